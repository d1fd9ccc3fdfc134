"""What a report's runs show, in the shape that judging needs."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from agentkit.reports.claims.vocabulary import Vocabulary, spelling_of, vocabulary_of
from agentkit.reports.facts.listing import RunFact, list_facts
from agentkit.reports.results import Status
from agentkit.runs.calls import Call, CallsRun
from agentkit.runs.kinds import Run
from agentkit.runs.receipt import Receipt
from agentkit.terminal import counted

# The witnesses that see a call arrive. A transcript also sees it wait for permission.
AT_THE_SERVER = frozenset({"recorder", "server-log"})


class Judgement(NamedTuple):
    status: Status
    logged: str
    runs: tuple[str, ...] = ()
    fact: str | None = None


def calls_of(number: int, tool: str | None) -> str:
    return counted(number, f"{tool} call" if tool else "call")


class Facts:
    def __init__(
        self,
        runs: Sequence[Run],
        final_sources: Callable[[], str | None] = lambda: None,
        is_declared: Callable[[str], bool | None] = lambda name: None,
    ) -> None:
        """`final_sources` gives the start of their digest, and `is_declared` None if unknown."""
        self.cited = runs
        self.is_declared = is_declared
        self.runs = [run for run in runs if isinstance(run, CallsRun)]
        receipts = (run for run in runs if isinstance(run, Receipt))
        self.receipts = sorted(receipts, key=lambda run: run.started)
        self.final_sources = final_sources
        self.incomplete = any(run.incomplete for run in self.runs)
        # Letter case means nothing in a report, so names that differ only by it are one tool.
        names: dict[str, str] = {}
        self._calls: dict[str | None, dict[tuple[str, int], Call]] = defaultdict(dict)
        for run in self.runs:
            for number, call in enumerate(run.log, 1):
                tool = names.setdefault(spelling_of(call.tool).lower(), call.tool)
                self._calls[None][run.id, number] = self._calls[tool][run.id, number] = call
        self.counts = Counter({tool: len(self._calls[tool]) for tool in names.values()})

    def calls(self, tool: str | None) -> list[Call]:
        """That tool's calls, or all for None."""
        return list(self._calls[tool].values())

    def places(self, tool: str | None, only_failures: bool = False) -> tuple[tuple[str, int], ...]:
        """Where those calls are: each one's run, and its number there."""
        placed = self._calls[tool].items()
        return tuple(place for place, call in placed if not only_failures or call.outcome != "ok")

    def denied(self, tool: str | None) -> int:
        """Attempts that never reached the server, which an author may well count as calls."""
        denied = (each for run in self.runs for each in run.denied.items())
        return sum(number for name, number in denied if tool in (None, name))

    def runs_of(self, tool: str | None) -> tuple[str, ...]:
        """The runs that hold the tool's calls; or all, which together show that it had none."""
        holding = dict.fromkeys(run_id for run_id, _ in self.places(tool))
        return tuple(holding or (run.id for run in self.runs))

    def vocabulary(self) -> Vocabulary:
        offered = [tool for run in self.runs for tool in run.tools_offered]
        offered += [tool for run in self.runs for tools in run.servers.values() for tool in tools]
        gates = (receipt.command for receipt in self.receipts if receipt.acceptance)
        vocabulary = vocabulary_of((tool for tool, _ in self.counts.most_common()), offered, gates)
        named = {name.lower(): run for run in self.cited for name in run.names_in_prose()}
        # A time has no words of its own, but a call's is read with its tool.
        facts = (e for e in self.listed if e.fact.words or e.kind != "calls")
        return replace(vocabulary, facts=tuple(e for e in facts if not e.is_summed), runs=named)

    @cached_property
    def listed(self) -> list[RunFact]:
        return list_facts(self.cited)
