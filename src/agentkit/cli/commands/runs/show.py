from collections.abc import Iterator
from functools import singledispatch
from typing import Annotated

import typer

from agentkit.cli.output import JsonFlag, say_json
from agentkit.cli.run_display import (
    UNKNOWN,
    finding_line,
    headline,
    table,
)
from agentkit.cli.run_lookup import find_run
from agentkit.runs.calls import CallsRun
from agentkit.runs.receipt import Receipt
from agentkit.runs.record import Record
from agentkit.terminal import duration, local_time, say

app = typer.Typer()


@app.command(epilog="Example: agentkit runs show calls-20261225-031502-7f3a9c --calls")
def show(
    run_id: Annotated[str, typer.Argument(metavar="ID", help="As `runs list` gives it.")],
    each_call: Annotated[bool, typer.Option("--calls", help="List every call.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show one run: this clone's, one that a report cites on any branch, or a fetched receipt."""
    run, origin = find_run(run_id)
    if as_json:
        say_json({**run.describe(), **({"origin": origin} if origin else {})})
        return
    say("\n".join(_lines(run, each_call)))
    if origin:
        say(f"This is a redacted copy, {origin}.")


@singledispatch
def _lines(run: Record, _each_call: bool) -> Iterator[str]:
    """A kind registers its own view only where its headline and facts are not enough."""
    return _summary(run)


@_lines.register
def _receipt_lines(run: Receipt, _each_call: bool) -> Iterator[str]:
    # The other `runs` commands have no need of the gate and its libraries.
    from agentkit.gate.summary import summarise

    yield from summarise(run)


@_lines.register
def _calls_lines(run: CallsRun, each_call: bool) -> Iterator[str]:
    yield from _summary(run)
    if each_call and run.log:
        yield "\n" + table(_calls(run))


def _summary(run: Record) -> Iterator[str]:
    yield f"{run.id}: {headline(run)}"
    if facts := run.facts():
        yield table(facts)
    yield from map(finding_line, run.findings)


def _calls(run: CallsRun) -> Iterator[tuple[str, ...]]:
    yield "#", "time", "tool", "took", "outcome", "reason", "codes"
    for number, call in enumerate(run.log, 1):
        when, took = local_time(call.started, "%H:%M:%S"), duration(call.seconds)
        reason = call.reason or UNKNOWN
        yield str(number), when, call.tool, took, call.outcome, reason, " ".join(call.codes)
