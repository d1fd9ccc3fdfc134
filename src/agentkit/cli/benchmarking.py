"""What the `bench` commands share: opening a suite, and showing a run as it goes and ends."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

from agentkit.bench.running import Bench, open_bench
from agentkit.bench.station import close_stations
from agentkit.bench.suite import Suite
from agentkit.bench.workers import LEAST_MEGABYTES, Resources, shared_out
from agentkit.cli.indexing import shown_task
from agentkit.cli.output import say_json
from agentkit.project.project import open_project
from agentkit.runs.benchmark import Attempt, BenchmarkRun
from agentkit.terminal import counted, duration, say, tally, warn


@contextmanager
def opened_bench(suite: Suite) -> Iterator[Bench]:
    try:
        with shown_task() as task:
            bench = open_bench(open_project(), suite, task)
        for finding in bench.findings():
            warn(f"agentkit: {finding.message}")
        yield bench
    finally:
        close_stations()


def resources_for(jobs: int, memory: int | None) -> Resources:
    resources = shared_out(jobs, memory)
    if resources.jobs < jobs:
        fitting = counted(resources.jobs, "job")
        warn(f"agentkit: running {fitting}, since each needs {LEAST_MEGABYTES:,} MB of the budget.")
    return resources


def show_progress(attempt: Attempt, ended: int, total: int) -> None:
    note = f": {attempt.reason}" if attempt.is_anomaly else ""
    spent = duration((attempt.seconds or 0) + (attempt.judge_seconds or 0))
    warn(f"[{ended}/{total}] {attempt.obligation}  {spent}  {attempt.status}{note}")


def show_run(run: BenchmarkRun, as_json: bool) -> None:
    if as_json:
        described = run.describe()
        outcomes = [
            {"id": each.obligation, "restated": each.restated, **msgspec.to_builtins(each)}
            for each in run.attempts
        ]
        del described["attempts"]
        counts = {
            "total": len(outcomes),
            "solved": run.solved,
            "restated": sum(each.restated for each in run.attempts),
            "anomalies": run.anomalies,
            "cost_usd": run.cost_usd,
        }
        say_json(described | counts | {"outcomes": outcomes})
        return
    groups = {"tier (computed)" if run.computed_tiers else "tier": run.tiers, "stratum": run.strata}
    for title, group in groups.items():
        if scores := ", ".join(f"{name} {e.solved}/{e.total}" for name, e in group.items()):
            say(f"By {title}: {scores}")
    if unsolved := Counter(each.status for each in run.attempts if not each.solved):
        say(f"Not solved: {tally(unsolved)}")
    if seen := sum(bool(each.original_in_view) for each in run.attempts):
        say(f"The library's own proof was in view in {counted(seen, 'attempt')}.")
    if run.cost_usd is not None:
        say(f"Cost: {'at least ' if run.cost_is_partial else ''}${run.cost_usd:.2f}")
    say(f"{run.id}: {run.headline()}{' (scripted)' if run.scripted else ''}")
