"""What a report's runs show, in the shape that judging needs."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from agentkit.reports.claims.vocabulary import Vocabulary, vocabulary_of
from agentkit.reports.results import Status
from agentkit.runs.calls import Call, CallsRun
from agentkit.runs.encoding import Run
from agentkit.runs.receipt import Receipt


class Judgement(NamedTuple):
    status: Status
    logged: str
    runs: tuple[str, ...] = ()


class Facts:
    def __init__(self, runs: Sequence[Run], final_sources: Callable[[], str | None]) -> None:
        """`final_sources` gives the start of their digest. It is asked only if a claim needs it."""
        self.runs = [run for run in runs if isinstance(run, CallsRun)]
        self.receipts = sorted(
            (run for run in runs if isinstance(run, Receipt)), key=lambda run: run.started
        )
        self.final_sources = final_sources
        self.incomplete = any(run.incomplete for run in self.runs)
        self._calls: dict[str | None, list[Call]] = defaultdict(list)
        for run in self.runs:
            self._calls[None] += run.log
            for call in run.log:
                self._calls[call.tool].append(call)
        self.counts = Counter(call.tool for call in self.calls(None))

    def calls(self, tool: str | None) -> list[Call]:
        """That tool's calls, or all for None."""
        return self._calls.get(tool, [])

    def places(self, tool: str | None, only_failures: bool) -> tuple[tuple[str, int], ...]:
        """Where those calls are: each one's run, and its number there."""
        return tuple(
            (run.id, number)
            for run in self.runs
            for number, call in enumerate(run.log, 1)
            if tool in (None, call.tool) and not (only_failures and call.outcome == "ok")
        )

    def denied(self, tool: str | None) -> int:
        """Attempts that never reached the server, which an author may well count as calls."""
        return sum(
            number
            for run in self.runs
            for name, number in run.denied.items()
            if tool in (None, name)
        )

    def runs_of(self, tool: str | None) -> tuple[str, ...]:
        """The runs that hold the tool's calls; or all, which together show that it had none."""
        holding = [run for run in self.runs if any(call.tool == tool for call in run.log)]
        return tuple(run.id for run in holding or self.runs)

    def vocabulary(self) -> Vocabulary:
        offered = [tool for run in self.runs for tool in run.tools_offered]
        offered += [tool for run in self.runs for tools in run.servers.values() for tool in tools]
        return vocabulary_of(
            (tool for tool, _ in self.counts.most_common()),
            offered,
            (receipt.command for receipt in self.receipts if receipt.acceptance),
        )
