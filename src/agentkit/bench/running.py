"""A run of a solver on a suite: begun or resumed, carried out, and stored."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from agentkit.bench.attempt import attempt
from agentkit.bench.attempt_files import AttemptFiles, Plan, Request, unfinished_run
from agentkit.bench.case import Case
from agentkit.bench.job import Job, Result, Scheduler, anomaly
from agentkit.bench.judge import Judge, Verdict
from agentkit.bench.solver import SolverOptions
from agentkit.bench.station import borrowed_station
from agentkit.bench.suite import Problem, Suite
from agentkit.bench.workers import Resources, spread
from agentkit.errors import AgentkitError
from agentkit.process.task import Task
from agentkit.project.project import Project
from agentkit.runs.benchmark import Attempt, BenchmarkRun
from agentkit.runs.identity import RUN_ID, is_scripted, new_run_id, now
from agentkit.runs.record import Finding
from agentkit.runs.sessions import session_id
from agentkit.runs.store import Store

Progress = Callable[[Attempt, int, int], None]
"""Told of each attempt as it ends, with how many have ended and how many there are."""


@dataclass(frozen=True)
class Bench:
    """A suite, and the library that it is put to."""

    project: Project
    suite: Suite
    corpus_digest: str
    toolchain: str

    def job(
        self, problem: Problem, solver: SolverOptions, resources: Resources, control: bool = False
    ) -> Job:
        return Job(
            root=self.project.root,
            suite_files=self.suite.files,
            corpus_digest=self.corpus_digest,
            problem=problem,
            solver=solver,
            control=control,
            memory_mb=resources.megabytes_each,
        )

    def judge(self, problem: Problem, answer: bytes, task: Task) -> Verdict:
        with borrowed_station(self.project.root, self.suite.files, task) as station:
            return Judge(Case(station, problem), task).verdict(answer)

    def findings(self) -> Iterator[Finding]:
        mined = self.suite.provenance
        if mined and mined.corpus_digest != self.corpus_digest:
            message = (
                "The library or its checker differs from the one that the suite was mined from."
            )
            yield Finding(rule="other-corpus", message=message)


def open_bench(project: Project, suite: Suite, task: Task) -> Bench:
    """It indexes the library here, once, so that no worker has to."""
    with borrowed_station(project.root, suite.files, task) as station:
        return Bench(project, suite, station.index.digest, station.index.toolchain)


class Runner:
    def __init__(self, bench: Bench, files: AttemptFiles, plan: Plan) -> None:
        self._bench = bench
        self._files = files
        self._plan = plan
        self._request = plan.request
        self.run_id = files.run_id

    @classmethod
    def begun(
        cls,
        bench: Bench,
        problems: Sequence[Problem],
        solver: SolverOptions,
        *,
        control: bool = False,
        resume: str | None = None,
        fresh: bool = False,
    ) -> "Runner":
        """An unfinished run of the same request is taken up, unless `fresh`. Nothing is written."""
        store = Store(bench.project.checkout)
        request = Request(
            suite_digest=bench.suite.digest,
            corpus_digest=bench.corpus_digest,
            ids=tuple(each.obligation.id for each in problems),
            solver=solver,
            control=control,
        )
        if resume:
            files, plan = stored_plan(store, resume)
            _refuse_to_resume(store, files, plan, request)
            return cls(bench, files, plan)
        if not fresh and (earlier := unfinished_run(store, request)):
            return cls(bench, *stored_plan(store, earlier.run_id))
        return cls._new(bench, request)

    @classmethod
    def rejudging(cls, bench: Bench, run_id: str) -> "Runner":
        """A new run, in which an earlier one's final files stand for the solver."""
        _, plan = stored_plan(Store(bench.project.checkout), run_id)
        if bench.suite.digest != plan.request.suite_digest:
            raise AgentkitError(f"{run_id} was run on another suite", "Name its own with --suite.")
        return cls._new(bench, replace(plan.request, corpus_digest=bench.corpus_digest), run_id)

    @classmethod
    def _new(cls, bench: Bench, request: Request, rejudges: str | None = None) -> "Runner":
        suite = str(bench.suite.index_file)
        plan = Plan(started=now(), suite=suite, request=request, rejudges=rejudges)
        run_id = new_run_id("benchmark", plan.started)
        return cls(bench, AttemptFiles(Store(bench.project.checkout), run_id), plan)

    def pending(self) -> list[str]:
        """The obligations that have no attempt yet, or an anomaly."""
        attempts = ((each, self._files.attempt(each)) for each in self._request.ids)
        return [each for each, made in attempts if made is None or made.is_anomaly]

    def run(
        self, resources: Resources, progress: Progress, scheduler: Scheduler | None = None
    ) -> BenchmarkRun:
        def here(jobs: Sequence[Job]) -> Iterator[Result]:
            return spread(attempt, jobs, resources.jobs, anomaly)

        with self._files.held():
            jobs = self._jobs(self.pending(), resources)
            return self._collect((scheduler or here)(jobs), len(jobs), progress)

    def _jobs(self, ids: Iterable[str], resources: Resources) -> list[Job]:
        bench, request = self._bench, self._request
        problems = map(bench.suite.problem, ids)
        jobs = [bench.job(each, request.solver, resources, request.control) for each in problems]
        if not self._plan.rejudges:
            return jobs
        earlier = AttemptFiles(Store(bench.project.checkout), self._plan.rejudges)
        return [replace(each, stored=earlier.final(each.problem.obligation.id)) for each in jobs]

    def _collect(self, results: Iterable[Result], count: int, progress: Progress) -> BenchmarkRun:
        self._files.save_plan(self._plan)
        began, total = time.monotonic(), len(self._request.ids)
        for number, result in enumerate(results, total - count + 1):
            self._files.save(self._with_earlier_cost(result))
            progress(result.attempt, number, total)
        # Only a run that was never stopped knows how long it took.
        run = self._record(round(time.monotonic() - began, 3) if count == total else None)
        Store(self._bench.project.checkout).save(run)
        return run

    def _with_earlier_cost(self, result: Result) -> Result:
        """What an anomaly spent stays spent when it is tried again."""
        made, earlier = result.attempt, self._files.attempt(result.attempt.obligation)
        if not (earlier and earlier.cost_usd) or self._plan.rejudges:
            return result
        cost = earlier.cost_usd + (made.cost_usd or 0)
        return replace(result, attempt=replace(made, cost_usd=cost))

    def _record(self, seconds: float | None) -> BenchmarkRun:
        bench, request, solver = self._bench, self._request, self._request.solver
        found = (self._files.attempt(each) for each in request.ids)
        if len(attempts := tuple(filter(None, found))) < len(request.ids):
            raise AgentkitError("some attempts gave no result", "Run the same command again.")
        options = msgspec.to_builtins(solver) | solver.extra | {"rejudges": self._plan.rejudges}
        return BenchmarkRun(
            id=self.run_id,
            started=self._plan.started,
            project=bench.project.checkout.name(),
            session=session_id(Store(bench.project.checkout)),
            scripted=is_scripted() or any(each.scripted for each in attempts),
            findings=tuple(bench.findings()),
            harness="agentkit",
            control=request.control,
            configuration={
                key: str(value)
                for key, value in options.items()
                if value is not None and key not in ("name", "extra")
            },
            attempts=attempts,
            solver=solver.name,
            arm=solver.arm,
            suite=bench.suite.name,
            suite_digest=request.suite_digest,
            corpus_digest=request.corpus_digest,
            commit=bench.project.checkout.head(),
            toolchain=bench.toolchain,
            computed_tiers=all("tier:computed" in e.obligation.tags for e in bench.suite.problems),
            seconds=seconds,
        )


def stored_plan(store: Store, run_id: str) -> tuple[AttemptFiles, Plan]:
    files = AttemptFiles(store, run_id)
    if not RUN_ID.fullmatch(run_id) or (plan := files.plan()) is None:
        cause = f"the attempts of `{run_id}` are not stored here"
        raise AgentkitError(cause, "Name a run that `agentkit bench run` made in this repository.")
    return files, plan


def _refuse_to_resume(store: Store, files: AttemptFiles, plan: Plan, request: Request) -> None:
    if store.is_cited(files.run_id):
        raise AgentkitError(f"{files.run_id} is cited, so it cannot change", "Begin a new run.")
    labels = {
        "suite_digest": "another suite",
        "corpus_digest": "another library or checker",
        "ids": "other obligations",
        "solver": "another solver or other limits",
        "control": "--control the other way",
    }
    for field, label in labels.items():
        if getattr(plan.request, field) != getattr(request, field):
            remedy = "Give the arguments that it began with, or begin a new run."
            raise AgentkitError(f"{files.run_id} was run with {label}", remedy)
