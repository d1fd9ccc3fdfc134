"""Finding what a report claims, and judging it against the runs.

1. `facts` gathers what the runs show, and `vocabulary` the words that they have for it.
2. `lexing` and `quantities` turn a sentence into tokens. `figures` finds each quantity with what it
   counts, and `subjects` says what it is about.
3. Each figure goes to `counts`, `failures` or `durations` if it is of calls, and else to
   `reports.facts.matching`, which knows any kind of run by its facts alone. `gate` and `disuse`
   read the outcomes that have no figure, and `tally` the header.
4. `assertion`, `scope` and `parts` weigh the words around the resulting `Statement`.
5. `judging` sets it against the facts. `reading` does all this for a whole report.

A false accusation is worse than a flag. So a statement can be contradicted only if it is `firm`:
its wording leaves no doubt about the subject, the figure, and that it speaks of this session.
"""
