"""The verdict on an answer. It takes only the file's bytes, and checks them in its own copy."""

from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from agentkit import __version__
from agentkit.bench.answer import CheckedAnswer
from agentkit.bench.case import Case
from agentkit.bench.solver import Anomaly
from agentkit.checkers.declarations import Reading
from agentkit.checkers.diagnostics import Diagnostic
from agentkit.checkers.registry import CHECKERS
from agentkit.drivers.types import CheckResult
from agentkit.files import write_atomically
from agentkit.index.folders import FORMAT
from agentkit.index.surface import digest_of
from agentkit.process.errors import ToolFailure
from agentkit.process.task import Task

Gate = Literal["preservation", "escape", "holes", "typecheck", "isolation"]

_REASON_CHARACTERS = 600


class Verdict(Struct, frozen=True, kw_only=True):
    solved: bool = False
    restated: bool = False
    gate: Gate | None = None
    """The first that failed."""
    reason: str | None = None

    @property
    def status(self) -> str:
        if self.gate:
            return f"failed gate: {self.gate}"
        return "solved" if self.solved else "restated"


class Judge:
    """Raises `Anomaly` where the checker gave no answer."""

    def __init__(self, case: Case, task: Task) -> None:
        self._case = case
        self._station = case.station
        self._task = task
        key = __version__, FORMAT, self._station.index.digest, case.place.file, case.problem.gold
        self._stored_gold = self._station.home / "golds" / digest_of(key)

    def verdict(self, answer: bytes, *, control: bool = False) -> Verdict:
        """In a `control`, the answer may import all of the library."""
        if failed := self._by_text(answer):
            return failed
        with self._station.holding(self._case.place, answer) as file:
            check = self._answered(self._station.driver.check(file, self._task))
            if not check.passed or check.holes:
                return self._rejected(check)
            reading = self._resolved(file)
        if answer == self._case.problem.gold:
            self._store_gold(reading)
        checked = CheckedAnswer(self._case, self._gold(), reading)
        if reason := checked.changed_statement():
            return Verdict(gate="preservation", reason=reason)
        if reason := checked.new_assumption():
            return Verdict(gate="escape", reason=reason)
        if reason := checked.restatement():
            return Verdict(restated=True, reason=reason)
        offered = self._station.index.entries.keys() - (() if control else self._case.hidden)
        if absent := sorted(checked.imported - offered - self._case.needed):
            reason = f"It imports {absent[0]}, which an attempt's copy does not hold."
            return Verdict(gate="isolation", reason=reason)
        if unread := checked.unread_imports():
            cause = f"the answer imports {unread[0]}, which the index has not read"
            raise Anomaly(cause, "`agentkit index` says why.")
        return Verdict(solved=True)

    def warm_up(self) -> None:
        """Check the imports once, here, so that no solver's copy begins cold."""
        if cold := self._station.cold(self._case.needed):
            with self._station.holding(self._case.place, self._case.problem.gold) as file:
                if not self._station.driver.load_imports(file, self._task):
                    self._answered(self._station.driver.check(file, self._task))
            self._station.mark_warm(cold)

    def check(self, content: bytes) -> CheckResult:
        with self._station.holding(self._case.place, content) as file:
            return self._answered(self._station.driver.check(file, self._task))

    def described(self, diagnostic: Diagnostic) -> str:
        message = " ".join(diagnostic.relative_to(self._station.project.root).message.split())
        place = f"Line {diagnostic.line}: " if diagnostic.line else ""
        return (place + message)[:_REASON_CHARACTERS]

    def _by_text(self, answer: bytes) -> Verdict | None:
        """Most failed attempts end here, and cost no run of the checker."""
        case, name = self._case, self._case.place.file
        read = {each.name: each for each in case.as_text(answer).module.declarations}
        if lost := [each.short_name for each in case.holes if each.name not in read]:
            reason = f"`{lost[0]}` is no longer declared where it was."
            return Verdict(gate="preservation", reason=reason)
        given, text = (each.decode(errors="replace") for each in (case.problem.content, answer))
        scan = CHECKERS[self._station.checker].scan
        allowed = Counter(each.message for each in scan(name, given))
        for hazard in scan(name, text):
            allowed[hazard.message] -= 1
            if allowed[hazard.message] < 0 and hazard.rule != "hole":
                return Verdict(gate="escape", reason=f"Line {hazard.line}: {hazard.message}")
        if tampering := self._station.driver.exercises.tampering(name, given, text):
            return Verdict(gate="escape", reason=tampering)
        if unfinished := [each.short_name for each in read.values() if "hole" in each.marks]:
            return Verdict(gate="holes", reason=f"`{unfinished[0]}` has a hole.")
        return None

    def _resolved(self, file: Path) -> Reading:
        station = self._station
        return station.driver.resolve(file, station.known, station.files, self._task)

    def _answered(self, check: CheckResult) -> CheckResult:
        if check.failure:
            raise Anomaly(check.failure.message.rstrip("."), "Judge it again once that is mended.")
        errors = [each for each in check.diagnostics if each.severity == "error"]
        own = self._case.problem.path.name
        if errors and all(each.file and Path(each.file).name != own for each in errors):
            cause = f"{errors[0].file} does not check: {self.described(errors[0])}"
            raise Anomaly(cause, "Mend the library first.")
        return check

    def _rejected(self, check: CheckResult) -> Verdict:
        if check.holes:
            return Verdict(
                gate="holes", reason=f"Line {check.holes[0].span.start.line} has a hole."
            )
        first = min(check.diagnostics, key=lambda each: each.severity != "error")
        return Verdict(gate="typecheck", reason=self.described(first))

    def _gold(self) -> Reading:
        """It says what the statement means. That is kept between runs, and no verdict is."""
        with suppress(OSError, msgspec.MsgspecError):
            return msgspec.msgpack.decode(self._stored_gold.read_bytes(), type=Reading)
        with self._station.holding(self._case.place, self._case.problem.gold) as file:
            try:
                reading = self._resolved(file)
            except ToolFailure as failure:
                cause = f"the gold solution cannot be read: {failure.cause}"
                raise Anomaly(cause, "`agentkit bench verify` says why.") from failure
        self._store_gold(reading)
        return reading

    def _store_gold(self, reading: Reading) -> None:
        write_atomically(self._stored_gold, msgspec.msgpack.encode(reading))
