"""Loads several tries at once, and says of each whether Agda holds anything against it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from agentkit.checkers.diagnostics import Diagnostic
from agentkit.drivers.agda.load import Load
from agentkit.drivers.agda.output import CONSTRAINTS, METAS
from agentkit.drivers.agda.probes import Prober
from agentkit.prove.account import Account
from agentkit.prove.drafts import Drafts, Try

_MARKED = re.compile(r"\{!#(\d+)!\}")
# Under `--cubical-compatible`, most matches on `refl` get the last of these.
_NO_FAULTS = (METAS, CONSTRAINTS, "UnsupportedIndexedMatch")


class Loaded(NamedTuple):
    fault: str | None
    is_settled: bool = False
    """It leaves nothing for Agda to infer."""


class LoadedGoal(NamedTuple):
    id: int
    type: str


class Loader:
    def __init__(self, drafts: Drafts, prober: Prober, account: Account) -> None:
        self.capacity = drafts.capacity
        self._drafts = drafts
        self._prober = prober
        self._account = account
        self._refused: set[str] = set()
        """The imports that Agda does not allow here."""
        self.goals: dict[int, LoadedGoal] = {}
        """Those that Agda holds, by their numbers in the sketch."""

    def load(self, texts: Sequence[str], imports: Sequence[str]) -> list[Loaded]:
        """A fatal error stops a load, so the try that has it is dropped and the rest load again."""
        results: dict[int, Loaded] = {}
        while waiting := [n for n in range(len(texts)) if n not in results][: self.capacity]:
            imports = [each for each in imports if each not in self._refused]
            draft = self._drafts.of([texts[each] for each in waiting], imports)
            with self._account.apart():
                load = self._prober.load(draft.source)
            self._account.loads += 1
            self.hold(load)
            tries = dict(zip(waiting, draft.tries, strict=True))
            at = load.error_position
            if at and (line := draft.source.lines[at.line - 1].strip()) in imports:
                self._refused.add(line)
            elif load.error:
                guilty = [n for n, each in tries.items() if at and each.whole.holds(at)]
                results |= dict.fromkeys(guilty or waiting, Loaded(load.diagnostics[0].message))
            else:
                results |= {number: judged(load, each) for number, each in tries.items()}
        return [results[number] for number in range(len(texts))]

    def hold(self, load: Load) -> None:
        self.goals = {
            int(marked[1]): LoadedGoal(point.id, point.type or "")
            for span, point in load.goals.items()
            if (marked := _MARKED.fullmatch(load.source.between(*span)))
        }


def judged(load: Load, attempt: Try) -> Loaded:
    def is_about_it(diagnostic: Diagnostic) -> bool:
        # A pattern that is too wide is reported at the later clause whose cases it takes.
        is_grave = diagnostic.severity == "error" or diagnostic.code == "UnreachableClauses"
        first, last = attempt.whole if is_grave else attempt.focus
        return (
            diagnostic.file == str(load.path) and first.line <= (diagnostic.line or 0) <= last.line
        )

    own = [each for each in load.diagnostics if is_about_it(each)]
    faults = [each.message for each in own if each.code not in _NO_FAULTS]
    is_settled = not any(attempt.focus.holds(each.start) for each in load.metas.values())
    return Loaded(faults[0] if faults else None, is_settled)
