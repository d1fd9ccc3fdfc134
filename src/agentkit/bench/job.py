"""One attempt as plain values, which another process or machine can be sent and send back."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from agentkit.bench.solver import SolverOptions
from agentkit.bench.suite import Problem
from agentkit.runs.benchmark import Attempt


class Result(Struct, frozen=True):
    attempt: Attempt
    files: dict[str, bytes] = {}
    """By name: the final file, and whatever the solver keeps beside it."""


class Job(Struct, frozen=True, kw_only=True):
    root: Path
    """The project, which each machine must have at this path."""
    suite_files: frozenset[Path]
    """Every obligation and gold of the suite. No attempt sees them."""
    corpus_digest: str
    """Of the library that the run began on. With any other, the attempt is an anomaly."""
    problem: Problem
    solver: SolverOptions
    control: bool = False
    memory_mb: int | None = None
    """For all the checkers of the process that makes the attempt."""
    stored: Result | None = None
    """An earlier attempt. Its final file is judged again, and no solver runs."""


Scheduler = Callable[[Sequence[Job]], Iterator[Result]]
"""Has `bench.attempt.attempt` called on each job, and yields the results as they come."""


def anomaly(job: Job, cause: str) -> Result:
    """For a job that gave no result, as when its worker died."""
    row = job.problem.obligation
    attempt = Attempt(
        obligation=row.id,
        tier=row.difficulty,
        stratum=row.stratum or None,
        solved=False,
        status="anomaly",
        reason=cause,
    )
    if job.stored:
        unjudged = replace(job.stored.attempt, solved=False, status="anomaly", gate=None)
        return replace(job.stored, attempt=replace(unjudged, reason=cause))
    return Result(attempt)
