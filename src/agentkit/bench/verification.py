"""Whether an obligation is fit to be asked: its gold is a solve, and it lacks only its proofs."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from agentkit.bench.attempt import cause_of, opened_case
from agentkit.bench.case import Case
from agentkit.bench.job import Job
from agentkit.bench.judge import Judge
from agentkit.bench.running import Bench
from agentkit.bench.solver import SolverOptions
from agentkit.bench.suite import Problem
from agentkit.bench.workers import Resources, spread
from agentkit.errors import AgentkitError
from agentkit.process.task import Task


class Verified(Struct, frozen=True):
    id: str
    fault: str | None = None


def verify_all(
    bench: Bench, problems: Sequence[Problem], resources: Resources
) -> Iterator[Verified]:
    jobs = [bench.job(each, SolverOptions(name="gold"), resources) for each in problems]
    return spread(
        _verify, jobs, resources.jobs, lambda e, why: Verified(e.problem.obligation.id, why)
    )


def _verify(job: Job) -> Verified:
    task = Task()
    try:
        with opened_case(job, task) as case:
            judge = Judge(case, task)
            fault = _lost_original(case) or _mismatch(case)
            fault = fault or _fault_of_gold(case, judge) or _fault_of_holes(case, judge)
    except AgentkitError as error:
        fault = cause_of(error)
    return Verified(job.problem.obligation.id, fault)


def _lost_original(case: Case) -> str | None:
    """The judge would then know a restatement only by its statement."""
    for name in case.problem.obligation.tagged("restates"):
        if case.station.index.get(name) is None:
            return f"It restates `{name}`, which the library lacks."
    return None


def _mismatch(case: Case) -> str | None:
    """Answers are compared with the gold, so it must keep all that the obligation says."""
    gold, holes = case.as_text(case.problem.gold), {each.name for each in case.holes}
    for each in case.given.module.declarations:
        if each.local or "@" in each.name:
            continue
        if each.name not in gold.syntax:
            return f"The gold lacks `{each.short_name}`."
        given, solved = (
            [
                [token.text for token in tokens]
                for tokens in (*e.parameters, e.statement, () if each.name in holes else e.body)
            ]
            for e in (case.given.syntax[each.name], gold.syntax[each.name])
        )
        if given != solved:
            return f"The gold and the obligation differ in `{each.short_name}`."
    return None


def _fault_of_gold(case: Case, judge: Judge) -> str | None:
    verdict = judge.verdict(case.problem.gold)
    return None if verdict.solved else f"The gold is no solve ({verdict.status}). {verdict.reason}"


def _fault_of_holes(case: Case, judge: Judge) -> str | None:
    with case.station.holding(case.place, case.problem.content) as file:
        if case.station.driver.has_only_holes(file, Task()):
            return None
    check, exercises = judge.check(case.problem.content), case.station.driver.exercises
    if check.passed:
        return "The checker passes the obligation, holes and all."
    errors = (each for each in check.diagnostics if each.severity == "error")
    if others := [each for each in errors if not exercises.reports_a_hole(each)]:
        return f"The obligation fails for more than its holes. {judge.described(others[0])}"
    return None
