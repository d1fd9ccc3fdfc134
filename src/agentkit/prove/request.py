"""Searches a file's holes, has batch Agda judge what was found, and stores the run."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from queue import SimpleQueue

import psutil
from msgspec.structs import replace

from agentkit.drivers.agda.driver import AgdaDriver
from agentkit.drivers.agda.versions import has_mimer
from agentkit.drivers.base import Driver
from agentkit.drivers.edits import apply_edit
from agentkit.drivers.errors import Refusal
from agentkit.drivers.holes import addressed_hole
from agentkit.drivers.types import Address, Edit, Hole
from agentkit.index.index import Index
from agentkit.process.budget import MEGABYTE
from agentkit.process.task import Task
from agentkit.project.project import Project
from agentkit.prove.attempt import Attempt, Searcher
from agentkit.prove.judge import Accepted, Judge, Objection
from agentkit.prove.library import Library
from agentkit.prove.obligation import Obligation, SourceFile
from agentkit.prove.options import Options
from agentkit.runs.identity import is_scripted, new_run_id, now
from agentkit.runs.proof import Outcome, ProofRun
from agentkit.runs.record import Finding
from agentkit.runs.sessions import session_id
from agentkit.runs.store import Store
from agentkit.search.catalogue import Catalogue
from agentkit.search.for_statement import holder_at
from agentkit.search.propositions import Propositions

# Slot 0 holds the user's questions, and 1 is `search`'s.
_FIRST_SLOT = 2
_MEMORY_OF_ONE_AGDA = 2000 * MEGABYTE
_MOST_JOBS = 4


@dataclass(frozen=True, kw_only=True)
class Request:
    project: Project
    driver: Driver
    file: Path
    address: Address
    """`Address()` means all of the file's holes."""
    options: Options
    apply: bool = False


@dataclass(frozen=True)
class Answer:
    run: ProofRun
    edit: Edit | None
    """With every solved hole filled."""


def prove(request: Request, index: Index, catalogue: Callable[[], Catalogue], task: Task) -> Answer:
    started, began, driver = now(), time.monotonic(), request.driver
    if not isinstance(driver, AgdaDriver):
        raise Refusal(f"{request.file} is no Agda file", "`prove` searches only in Agda.")
    file, options = SourceFile(request.file, request.file.read_bytes()), request.options
    searcher = Searcher(driver, Library(file, index, catalogue), options, task)
    obligations = [Obligation(file, each) for each in _holes(file, request.address)]
    judge = Judge(driver, file, task, _FIRST_SLOT)
    outcomes, accepted = _settled(_searched(searcher, obligations), searcher, judge)
    store = Store(request.project.checkout)
    run = ProofRun(
        id=new_run_id("proof", started),
        started=started,
        project=request.project.checkout.name(),
        session=task.session or session_id(store),
        scripted=is_scripted(),
        findings=_findings(driver.version),
        file=os.path.relpath(request.file, request.project.root),
        toolchain=index.toolchain,
        seconds=round(time.monotonic() - began, 3),
        budget_seconds=options.seconds,
        budget_probes=options.probes,
        local=options.local,
        exclude=options.exclude,
        control=not options.excludes_twins,
        judgments=judge.judgments,
        goals=tuple(_labelled(outcomes, index, file.path)),
    )
    try:
        if request.apply and accepted:
            task.stop_if_cancelled()
            apply_edit(accepted.edit)
            run = replace(run, applied=True)
    finally:
        store.save(run)
    return Answer(run, accepted.edit if accepted else None)


def require_known(names: Sequence[str], index: Index, file: Path) -> None:
    """A misspelt name would leave its lemma in, under a run that says otherwise."""
    for name in names:
        if not index.ending_in(name) and name not in SourceFile(file, file.read_bytes()).words:
            remedy = "Give a declaration's name, or an ending of one. `agentkit search` finds it."
            raise Refusal(f"there is no `{name}` to exclude", remedy)


def _holes(file: SourceFile, address: Address) -> Sequence[Hole]:
    line, column, number = address
    if column is None and number is None:
        on_line = [
            e for e in file.holes if not line or e.span.start.line <= line <= e.span.end.line
        ]
        if on_line or not line:
            return on_line
    return [addressed_hole(file.holes, address)]


def _searched(searcher: Searcher, obligations: Sequence[Obligation]) -> list[Attempt]:
    by_memory = psutil.virtual_memory().available // _MEMORY_OF_ONE_AGDA
    jobs = searcher.options.jobs or max(1, min(os.cpu_count() or 1, by_memory, _MOST_JOBS))
    slots: SimpleQueue[int] = SimpleQueue()
    for number in range(jobs):
        slots.put(_FIRST_SLOT + number)

    def attempt(obligation: Obligation) -> Attempt:
        slot = slots.get()
        try:
            return searcher.attempt(obligation, slot)
        finally:
            slots.put(slot)

    if min(jobs, len(obligations)) <= 1:
        return [searcher.attempt(each, _FIRST_SLOT) for each in obligations]
    with ThreadPoolExecutor(jobs, "prove") as pool:
        try:
            return list(pool.map(attempt, obligations))
        except BaseException:
            searcher.task.cancelled.set()  # So that Ctrl-C does not wait for the other holes.
            raise


def _settled(
    attempts: Sequence[Attempt], searcher: Searcher, judge: Judge
) -> tuple[list[Outcome], Accepted | None]:
    """All at once if batch Agda takes that, and else one more at a time."""
    file = searcher.library.file
    again = cache(lambda obligation, barred: searcher.attempt(obligation, _FIRST_SLOT, barred))
    outcomes, accepted = _in_order(attempts, file, again, lambda _: None)
    verdict = judge.verdict(accepted) if accepted else None
    if isinstance(verdict, Objection):
        outcomes, accepted = _in_order(attempts, file, again, judge.verdict)
        verdict = judge.verdict(accepted) if accepted else None
    if not isinstance(verdict, Accepted):
        return list(outcomes.values()), None
    return list((outcomes | verdict.outcomes()).values()), verdict


def _in_order(
    attempts: Sequence[Attempt],
    file: SourceFile,
    again: Callable[[Obligation, frozenset[str]], Attempt],
    verdict: Callable[[Sequence[Attempt]], Accepted | Objection | None],
) -> tuple[dict[int, Outcome], list[Attempt]]:
    """Those that rest on no open lemma and meet no objection. `again` searches without those."""
    holders = {each: Obligation(file, each).name for each in file.holes}
    outcomes: dict[int, Outcome] = {}
    accepted: list[Attempt] = []
    for attempt in attempts:
        obligation = attempt.obligation
        filled = {each.obligation.hole for each in (*accepted, attempt)}
        still_open = {name for hole, name in holders.items() if hole not in filled}
        if attempt.open_lemmas & still_open:
            second = again(obligation, frozenset(still_open))
            attempt = second if second.proof else _conditional(attempt, still_open)
        if attempt.proof and isinstance(objection := verdict([*accepted, attempt]), Objection):
            reason = f"Batch Agda rejects the file with this proof in it. {objection.message}"
            rejected = replace(attempt.outcome, status="rejected", reason=reason)
            attempt = Attempt(obligation, rejected)
        outcomes[obligation.hole.index] = attempt.outcome
        accepted += [attempt] if attempt.proof else []
    return outcomes, accepted


def _conditional(attempt: Attempt, still_open: set[str]) -> Attempt:
    names = ", ".join(f"`{each}`" for each in sorted(attempt.open_lemmas & still_open))
    reason = f"This proof rests on {names}, which still has a hole."
    return Attempt(
        attempt.obligation, replace(attempt.outcome, status="conditional", reason=reason)
    )


def _labelled(outcomes: Sequence[Outcome], index: Index, file: Path) -> Iterator[Outcome]:
    """With whether a solved definition's type leaves its meaning open, if it is indexed."""
    module, propositions = index.module_at(file), Propositions(index)
    for outcome in outcomes:
        holder = holder_at(index, module, outcome.line) if module else None
        if holder and outcome.status == "solved":
            yield replace(outcome, meaning_open=not propositions.fixes_meaning(holder))
        else:
            yield outcome


def _findings(version: str | None) -> tuple[Finding, ...]:
    if version and not has_mimer(version):
        message = (
            f"Agda {version} has no Mimer, and cannot show some checked terms. "
            "Agda 2.7 or later finds more proofs."
        )
        return (Finding(rule="old-checker", message=message),)
    return ()
