"""Finding what a report claims, and judging it against the runs.

    text ─► tokens ─► sentences ─► statements ─► claims
            `lexing`  `sentence`   `counts`, `failures`, `durations`, `gate`   `judging`

A false accusation is worse than a miss. So a statement can be contradicted only if it is `firm`:
its wording leaves no doubt about the tool, the figure, and that it speaks of this session.
"""
