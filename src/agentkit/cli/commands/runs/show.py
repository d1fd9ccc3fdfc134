from collections.abc import Iterator
from typing import Annotated

import typer

from agentkit.cli.output import JsonFlag, say_json
from agentkit.cli.run_display import (
    UNKNOWN,
    current_store,
    duration,
    headline,
    local_time,
    table,
    tally,
)
from agentkit.runs.benchmark import BenchmarkRun
from agentkit.runs.calls import CallsRun, OtherUse
from agentkit.runs.receipt import Receipt
from agentkit.runs.record import Finding
from agentkit.terminal import say

app = typer.Typer()


@app.command(epilog="Example: agentkit runs show calls-20261225-031502-7f3a9c --calls")
def show(
    run_id: Annotated[str, typer.Argument(metavar="ID", help="As `runs list` gives it.")],
    each_call: Annotated[bool, typer.Option("--calls", help="List every call.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show one run."""
    run = current_store().load(run_id)
    if as_json:
        say_json(run.describe())
    elif isinstance(run, Receipt):
        # The other `runs` commands have no need of the gate and its libraries.
        from agentkit.gate.summary import summarise

        say("\n".join(summarise(run)))
    else:
        say(f"{run.id}: {headline(run)}")
        say(table(_tiers(run) if isinstance(run, BenchmarkRun) else _facts(run)))
        for finding in run.findings:
            say(_finding(finding))
        if each_call and isinstance(run, CallsRun) and run.log:
            say("\n" + table(_calls(run)))


def _facts(run: CallsRun) -> list[tuple[str, str]]:
    facts = [
        ("session", run.session),
        ("project", run.project),
        ("started", local_time(run.started)),
        ("client", " ".join(filter(None, (run.client, run.client_version)))),
        ("model", ", ".join(run.models)),
        ("effort", ", ".join(run.efforts)),
        ("seen by", ", ".join(run.seen_by)),
        ("calls", tally(run.calls)),
        ("never sent", tally(run.denied)),
        *(("shell", _checker_run(use)) for use in run.checker_runs),
    ]
    return [(label, value) for label, value in facts if value]


def _checker_run(use: OtherUse) -> str:
    if use.exit_code is None:
        return f"{use.command} (no exit code logged)"
    return f"{use.command} (exit {use.exit_code}{', masked' if use.masked else ''})"


def _calls(run: CallsRun) -> Iterator[tuple[str, ...]]:
    yield "#", "time", "tool", "took", "outcome", "reason", "codes"
    for number, call in enumerate(run.log, 1):
        when, took = local_time(call.started, "%H:%M:%S"), duration(call.seconds)
        reason = call.reason or UNKNOWN
        yield str(number), when, call.tool, took, call.outcome, reason, " ".join(call.codes)


def _tiers(run: BenchmarkRun) -> list[tuple[str, str]]:
    return [(name, f"{tier.solved} of {tier.total}") for name, tier in run.tiers.items()]


def _finding(finding: Finding) -> str:
    place = f"{finding.file}:{finding.line}: " if finding.file else ""
    return f"{place}[{finding.rule}] {finding.message}"
