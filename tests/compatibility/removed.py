"""Released helpers that a redesign made needless. No document named them. Keep this list short."""

REMOVED = {
    # `runs.verdict` alone decides whether sources are green.
    "gate.state.RECEIPTS_SEARCHED",
    "gate.state.vouches_for_a_commit",
    "hooks.standing.green_receipt",
    # Each kind of run answers for itself.
    "reports.privacy.was_cited_in_public",
}
