"""Released helpers that a redesign made needless. No document named them. Keep this list short."""

REMOVED = {}
