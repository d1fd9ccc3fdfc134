"""What the search for one hole spends and does, which is closed into its ledger."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from agentkit.process.task import Task
from agentkit.prove.options import Options
from agentkit.runs.proof import Ending, Event, Exclusion, Ledger

# No single probe may use up the search: one that computes for ever is interrupted.
_SHARE_OF_ONE_PROBE = 0.3


class Spent(Exception):
    def __init__(self, ending: Ending) -> None:
        self.ending = ending


class Account:
    def __init__(self, options: Options, task: Task) -> None:
        self._options = options
        self._task = task
        self._began = time.monotonic()
        self.checker_cpu: Callable[[], float] = lambda: 0.0
        self._cpu_apart = time.thread_time()
        self.seconds_apart = 0.0
        self.probes = 0
        self.loads = 0
        self.events: list[Event] = []
        self.retrieved: set[str] = set()
        self.in_scope: set[str] = set()
        self.proposed: dict[str, None] = {}
        self.excluded: dict[str, Exclusion] = {}

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began - self.seconds_apart

    @property
    def cpu_seconds(self) -> float:
        """This thread's and the checker's, loading and indexing apart."""
        return time.thread_time() + self.checker_cpu() - self._cpu_apart

    def watch(self, checker_cpu: Callable[[], float]) -> None:
        self.checker_cpu = checker_cpu
        self._cpu_apart += checker_cpu()

    def tick(self) -> None:
        self._task.stop_if_cancelled()
        if self.seconds > self._options.seconds:
            raise Spent("time")

    def allowance(self) -> float:
        """Count a probe, and say how long it may take."""
        self.tick()
        if self.probes == self._options.probes:
            raise Spent("probes")
        self.probes += 1
        whole = self._options.seconds
        return min(whole - self.seconds, max(2.0, whole * _SHARE_OF_ONE_PROBE))

    @contextmanager
    def apart(self) -> Iterator[None]:
        """For loading and indexing, which the deadline does not count."""
        began, cpu = time.monotonic(), self.cpu_seconds
        try:
            yield
        finally:
            self.seconds_apart += time.monotonic() - began
            self._cpu_apart += self.cpu_seconds - cpu

    def note(
        self, goal: int, tactic: str, outcome: str, text: str = "", opens: Sequence[int] = ()
    ) -> None:
        at = round(self.seconds, 3)
        self.events.append(
            Event(
                at=at,
                probes=self.probes,
                goal=goal,
                tactic=tactic,
                outcome=outcome,
                text=text,
                opens=tuple(opens),
            )
        )

    def note_nothing(self, goal: int, tactic: str) -> None:
        """Tactics that find nothing one after another share a line."""
        last = self.events[-1]
        if (last.goal, last.outcome) == (goal, "nothing"):
            tactic = f"{self.events.pop().tactic}, {tactic}"
        self.note(goal, tactic, "nothing")

    def closed(self, ending: Ending) -> Ledger:
        return Ledger(
            ending=ending,
            seconds=round(self.seconds, 3),
            cpu_seconds=round(self.cpu_seconds, 3),
            seconds_apart=round(self.seconds_apart, 3),
            probes=self.probes,
            loads=self.loads,
            retrieved=len(self.retrieved),
            in_scope=len(self.in_scope),
            proposed=tuple(self.proposed),
            excluded=tuple(self.excluded.values()),
            events=tuple(self.events),
        )
