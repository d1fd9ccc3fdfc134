"""One attempt from start to end: a copy, the solver in it, and then the judge."""

import hashlib
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from agentkit.bench.case import Case
from agentkit.bench.job import Job, Result, anomaly
from agentkit.bench.judge import Judge
from agentkit.bench.solver import Anomaly, Effort, Sandbox
from agentkit.bench.solvers import SOLVERS
from agentkit.bench.station import borrowed_station
from agentkit.drivers.edits import unified_diff
from agentkit.drivers.registry import Drivers
from agentkit.drivers.types import Edit
from agentkit.errors import AgentkitError
from agentkit.files import MAX_TEXT_BYTES
from agentkit.process.budget import MEGABYTE, MEMORY
from agentkit.process.errors import Cancelled
from agentkit.process.task import Task
from agentkit.project.project import open_project
from agentkit.runs.benchmark import Attempt
from agentkit.search.catalogues import Catalogues

_PATCH_CHARACTERS = 20_000
_BROKE_OFF = "broke off"


def attempt(job: Job, task: Task | None = None) -> Result:
    """Whatever goes wrong is an anomaly in the result. Any thread may call it."""
    task = task or Task()
    if job.stored and (job.stored.attempt.ending == _BROKE_OFF or not job.stored.files):
        return job.stored  # The solver did not finish, so there is nothing to judge.
    result = anomaly(job, "It was not judged.")
    try:
        with opened_case(job, task) as case:
            judge = Judge(case, task)
            if not job.stored:
                judge.warm_up()
                result = _solved(job, case, task, result.attempt)
            return result if result.attempt.ending == _BROKE_OFF else _judged(job, judge, result)
    except Cancelled:
        raise
    except Exception as error:
        return replace(result, attempt=replace(result.attempt, reason=cause_of(error)))


@contextmanager
def opened_case(job: Job, task: Task) -> Iterator[Case]:
    share = job.memory_mb and job.memory_mb * MEGABYTE
    with MEMORY.limited_to(share), borrowed_station(job.root, job.suite_files, task) as station:
        if station.index.digest != job.corpus_digest:
            cause = "the library or its checker is not the one that the run began with"
            raise Anomaly(cause, "Restore it and resume, or begin a new run.")
        yield Case(station, job.problem)


def cause_of(error: Exception) -> str:
    if isinstance(error, AgentkitError):
        return f"{error.cause.rstrip('.')}. {error.remedy}"
    return f"{type(error).__name__}: {error}"


def _solved(job: Job, case: Case, task: Task, blank: Attempt) -> Result:
    problem, kind = job.problem, SOLVERS[job.solver.name]
    with _sandbox(job, case, problem.gold if kind.sees_gold else None) as sandbox:
        began, fault = time.monotonic(), None
        try:
            effort = kind.make(job.solver).solve(sandbox, task)
        except AgentkitError as error:
            effort = error.effort if isinstance(error, Anomaly) else Effort()
            fault = cause_of(error)
        seconds = round(time.monotonic() - began, 3)
        final = _final(sandbox.file)
    name = Path(problem.path.name)
    made = replace(
        blank,
        reason=fault or blank.reason,
        ending=_BROKE_OFF if fault else effort.ending,
        seconds=seconds,
        search_seconds=effort.search_seconds,
        turns=effort.turns,
        cost_usd=effort.cost_usd,
        tool_calls=dict(effort.tool_calls),
        probes=effort.probes,
        retrieval=effort.retrieval,
        steps=effort.steps,
        scripted=effort.scripted,
        original_in_view=job.control or case.original_in_view,
        digest=hashlib.sha256(problem.content).hexdigest()[:16],
        patch=_patch(Edit(name, problem.content, final)),
    )
    return Result(made, {**effort.files, str(name): final})


def _judged(job: Job, judge: Judge, result: Result) -> Result:
    began = time.monotonic()
    verdict = judge.verdict(result.files[job.problem.path.name], control=job.control)
    judged = replace(
        result.attempt,
        solved=verdict.solved,
        status=verdict.status,
        gate=verdict.gate,
        reason=verdict.reason,
        judge_seconds=round(time.monotonic() - began, 3),
    )
    return replace(result, attempt=judged)


@contextmanager
def _sandbox(job: Job, case: Case, gold: bytes | None) -> Iterator[Sandbox]:
    station = case.station
    hidden = set() if job.control else case.hidden
    with station.copy_without(hidden) as project, Drivers(project.checkout) as drivers:
        file = project.root / case.place.file
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(job.problem.content)
        library = station.index.only(station.index.entries.keys() - hidden, project.root)
        yield Sandbox(
            id=job.problem.obligation.id,
            project=project,
            file=file,
            holes=tuple(each.short_name for each in case.holes),
            drivers=drivers,
            library=library,
            catalogue=lambda: Catalogues(open_project(job.root)).of(library, Task()),
            excluded=() if job.control else (*case.originals, *case.twins),
            control=job.control,
            seed_index=lambda: station.indexer.lend(library.entries, project),
            gold=gold,
        )


def _final(file: Path) -> bytes:
    """Empty if the solver left no plain file of a sane size: a link could lead to the gold."""
    if not file.exists() or not stat.S_ISREG((status := file.lstat()).st_mode):
        return b""
    return file.read_bytes() if status.st_size <= MAX_TEXT_BYTES else b""


def _patch(edit: Edit) -> str | None:
    text = unified_diff(edit, Path()).encode(errors="replace").decode()
    return (text if len(text) <= _PATCH_CHARACTERS else f"{text[:_PATCH_CHARACTERS]}…") or None
