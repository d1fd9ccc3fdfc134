"""`agentkit prove`, with the original and its twins excluded."""

from collections import Counter
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from agentkit.bench.solver import Effort, Sandbox, SolverKind, SolverOptions
from agentkit.bench.solvers.settings import read_settings
from agentkit.drivers.types import Address
from agentkit.process.task import Task
from agentkit.prove.options import DEFAULT_SECONDS, Options
from agentkit.prove.request import Request, prove
from agentkit.runs.benchmark import Retrieval, Step
from agentkit.runs.proof import Ledger


class Settings(Struct, frozen=True):
    probes: Annotated[int, Meta(ge=1)] | None = None
    local: bool = False


class Prove:
    def __init__(self, options: SolverOptions) -> None:
        self._settings = read_settings(options, Settings)
        options.refuse_all_but("--seconds", "--set probes", "--set local")
        self._seconds = options.seconds or DEFAULT_SECONDS

    def solve(self, sandbox: Sandbox, task: Task) -> Effort:
        options = Options(
            seconds=self._seconds,
            probes=self._settings.probes,
            local=self._settings.local,
            exclude=sandbox.excluded,
            excludes_twins=not sandbox.control,
            jobs=1,
        )
        request = Request(
            project=sandbox.project,
            driver=sandbox.driver,
            file=sandbox.file,
            address=Address(),
            options=options,
            apply=True,
        )
        run = prove(request, sandbox.library, sandbox.catalogue, task).run
        ledgers = [each.ledger for each in run.goals]
        events = [event for each in ledgers for event in each.events]
        unsolved = (each for each in run.goals if each.status != "solved")
        return Effort(
            ending=next(
                (e.ledger.ending if e.status == "open" else e.status for e in unsolved), None
            ),
            search_seconds=round(sum(each.seconds for each in ledgers), 3),
            tool_calls=Counter(tactic for each in run.goals for tactic in each.tactics),
            probes=sum(each.probes for each in ledgers),
            retrieval=_retrieval(ledgers),
            steps=tuple(
                Step(at=each.at, action=each.tactic, outcome=each.outcome, result=each.text or None)
                for each in events
                if each.outcome in ("closed", "proposed")
            ),
            files={"ledger.json": msgspec.json.encode(run)},
        )


def _retrieval(ledgers: list[Ledger]) -> Retrieval:
    excluded = tuple(f"{e.reason}:{e.name}" for ledger in ledgers for e in ledger.excluded)
    proposed = tuple(name for ledger in ledgers for name in ledger.proposed)
    return Retrieval(
        hits=sum(each.retrieved for each in ledgers),
        in_scope=sum(each.in_scope for each in ledgers),
        excluded=len(excluded),
        proposed=len(proposed),
        excluded_names=excluded,
        proposed_names=proposed,
    )


def _with_defaults(options: SolverOptions) -> SolverOptions:
    return replace(options, seconds=options.seconds or DEFAULT_SECONDS)


SOLVER = SolverKind(Prove, defaults=_with_defaults)
