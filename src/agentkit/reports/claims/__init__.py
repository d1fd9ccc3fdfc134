"""Finding what a report claims, and judging it against the runs. Start at `reading`.

1. `lexing` and `quantities` turn a sentence into tokens. `figures` finds each quantity with what it
   counts, and `subjects` says what it is about.
2. A figure of calls goes to `counts` or `durations`, and any other to `reports.facts.matching`.
   `gate` and `disuse` read the outcomes that have no figure, and `tally` the header.
3. `assertion` and `scope` weigh the words around the resulting `Statement`, and `judging` sets it
   against the `facts`.

A false accusation is worse than a flag. So a statement can be contradicted only if it is `firm`:
its wording leaves no doubt about the subject, the figure, and that it speaks of this session.
"""
