"""Batch Agda's word on the whole file with proofs in it. Nothing else makes a hole `solved`."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from agentkit.checkers.diagnostics import Diagnostic
from agentkit.drivers.agda.driver import AgdaDriver
from agentkit.drivers.agda.output import HOLES
from agentkit.drivers.types import Edit
from agentkit.process.task import Task
from agentkit.prove.attempt import Attempt
from agentkit.prove.obligation import SourceFile
from agentkit.runs.proof import Outcome


@dataclass(frozen=True)
class Accepted:
    edit: Edit
    attempts: Sequence[Attempt]

    def outcomes(self) -> dict[int, Outcome]:
        """By the hole's index."""
        return {
            each.obligation.hole.index: replace(
                each.outcome, status="solved", proof=each.outcome.partial, partial=None
            )
            for each in self.attempts
        }


@dataclass(frozen=True)
class Objection:
    message: str


class Judge:
    def __init__(self, driver: AgdaDriver, file: SourceFile, task: Task, slot: int) -> None:
        self._driver = driver
        self._file = file
        self._task = task
        self._slot = slot
        self._verdicts: dict[bytes, Objection | None] = {}

    @property
    def judgments(self) -> int:
        return len(self._verdicts)

    def verdict(self, attempts: Sequence[Attempt]) -> Accepted | Objection:
        """Only the holes' own slots and the imports change, so each statement stands."""
        file = self._file
        proofs = [(each.obligation, each.proof) for each in attempts if each.proof]
        imports = dict.fromkeys(line for _, proof in proofs for line in proof.imports)
        first = min(obligation.span.start for obligation, _ in proofs)
        replacements = [obligation.replacement(proof.text) for obligation, proof in proofs]
        content = file.edited([*file.importing([*imports], first), *replacements]).content
        if content not in self._verdicts:
            self._verdicts[content] = self._objection(content, len(file.holes) - len(proofs))
        edit = Edit(file.path, file.source.content, content)
        return self._verdicts[content] or Accepted(edit, attempts)

    def _objection(self, content: bytes, holes_left: int) -> Objection | None:
        self._task.activity = "Batch Agda is checking the file"
        result = self._driver.check(self._file.path, self._task, content=content, slot=self._slot)
        if result.failure:
            return Objection(result.failure.message)
        if result.passed:
            return None
        complaints = [each for each in result.diagnostics if _counts(each)]
        if complaints or len(result.unsolved.get(HOLES, ())) not in range(1, holes_left + 1):
            first = (complaints or result.diagnostics)[0]
            return Objection(f"Line {first.line}: {first.message}" if first.line else first.message)
        return None


def _counts(diagnostic: Diagnostic) -> bool:
    """Agda 2.6 prints errors and warnings alike, and so one without a code counts."""
    return diagnostic.code != HOLES and (diagnostic.severity == "error" or not diagnostic.code)
