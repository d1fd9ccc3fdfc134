"""Finding what a report claims, and judging it against the runs.

1. `lexing` and `quantities` turn a sentence into tokens, and `idioms` puts plain words for some.
2. `counts`, `disuse`, `failures`, `durations` and `gate` match `phrases` over those, and `tally`
   and `tables` read the header and tables. `assertion` and `scope` weigh the words around a match.
3. `judging` sets each resulting `Statement` against the `Facts` of the runs.
4. `reading` does all this for a whole report.

A false accusation is worse than a miss. So a statement can be contradicted only if it is `firm`:
its wording leaves no doubt about the tool, the figure, and that it speaks of this session.
"""
