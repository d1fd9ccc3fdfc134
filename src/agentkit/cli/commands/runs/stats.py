import csv
import io
import re
import sys
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Annotated, Any

import msgspec
import typer

from agentkit.cli.output import JsonFlag, say_json
from agentkit.cli.run_display import (
    UNKNOWN,
    current_store,
    table,
)
from agentkit.errors import AgentkitError
from agentkit.runs.calls import OUTCOMES, CallsRun
from agentkit.runs.statistics import Selection, Statistics, in_total, per_session
from agentkit.terminal import counted, duration, local_time, printable, say, tally, write

app = typer.Typer()

# Where the decimal mark is a comma, spreadsheets also begin a cell after each semicolon.
_FORMULA_START = re.compile(r'(^|;)(?=[ "]*+[=+@-])')


def _day(help: str) -> Any:
    return typer.Option(formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help=help)


@app.command(epilog="Example: agentkit runs stats --since 2026-12-01 --client codex --csv")
def stats(
    since: Annotated[datetime | None, _day("Sessions begun on this day or later.")] = None,
    until: Annotated[datetime | None, _day("Sessions begun on this day or earlier.")] = None,
    client: Annotated[str | None, typer.Option(help="Such as `claude` or `codex`.")] = None,
    project: Annotated[str | None, typer.Option(help="As `owner/name` or `name`.")] = None,
    server: Annotated[
        str | None,
        typer.Option(help="Count only this server's calls; other servers' as other tools."),
    ] = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Figures on the logged calls, for each session and in total."""
    if as_csv and as_json:
        raise AgentkitError("--csv and --json exclude each other", "Choose one.")
    selection = Selection(since and since.date(), until and until.date(), client, project)
    runs = selection.among(map(_without_content, current_store().runs(CallsRun)))
    sessions, total = per_session(runs, server), in_total(runs, server)
    if as_json:
        say_json({"sessions": sessions, "total": total})
    elif as_csv:
        write(sys.stdout, _csv(sessions, total))
    elif sessions:
        say(table(_session_rows(sessions, total)))
        if total.tools:
            say("\n" + table(_tool_rows(total)))
        if notes := _notes(total):
            say("\n" + table(notes))
    else:
        say("No session matches. `agentkit runs import` reads this project's transcripts.")


def _without_content(run: CallsRun) -> CallsRun:
    """All runs are held at once, and their arguments and results are most of their size."""
    log = tuple(msgspec.structs.replace(call, arguments=None, result=None) for call in run.log)
    return msgspec.structs.replace(run, log=log)


def _session_rows(sessions: Sequence[Statistics], total: Statistics) -> Iterator[Sequence[str]]:
    yield (
        *("session", "started", "client", "model", "effort", "wall", "calls", "share"),
        *("median", "worst", "time", "shell", "outcomes"),
    )
    for each in sessions:
        names = (",".join(names) or UNKNOWN for names in (each.clients, each.models, each.efforts))
        yield ((each.session or UNKNOWN)[:13], local_time(each.started), *names, *_figures(each))
    yield ("total", counted(total.sessions, "session"), "", "", "", *_figures(total))


def _figures(each: Statistics) -> Sequence[str]:
    return (
        duration(each.wall_seconds),
        f"{each.total_calls}{'+' if each.incomplete else ''}",
        _percent(each.call_share),
        duration(each.median_seconds),
        duration(each.worst_seconds),
        _percent(each.time_share),
        UNKNOWN if each.checker_runs is None else str(sum(each.checker_runs.values())),
        tally(each.outcomes),
    )


def _tool_rows(total: Statistics) -> Iterator[Sequence[str]]:
    yield ("tool", "calls", *OUTCOMES, "median", "worst")
    for name, tool in total.tools.items():
        times = duration(tool.median_seconds), duration(tool.worst_seconds)
        yield (name, str(tool.calls), *map(str, tool.outcomes.values()), *times)


def _notes(total: Statistics) -> list[tuple[str, str]]:
    idle = f"{counted(total.idle_sessions, 'session')} had a server and never called it"
    notes = [
        ("reasons", tally(total.reasons)),
        ("codes", tally(total.codes)),
        ("never used", ", ".join(total.unused_tools)),
        ("never sent", tally(total.denied)),
        ("from the shell", tally(total.checker_runs or {})),
        ("idle", idle if total.idle_sessions else ""),
        ("incomplete", "a count with + is a lower bound" if total.incomplete else ""),
        ("scripted", "some of these calls came from a script" if total.scripted else ""),
    ]
    return [(label, text) for label, text in notes if text]


def _percent(share: float | None) -> str:
    return UNKNOWN if share is None else f"{share:.0%}"


def _csv(sessions: Sequence[Statistics], total: Statistics) -> str:
    rows = [*map(_csv_row, sessions), {**_csv_row(total), "session": "total"}]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[-1]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _csv_row(each: Statistics) -> dict[str, object]:
    fields = msgspec.to_builtins(each)
    del fields["tools"]
    fields.update(fields.pop("outcomes"))
    return {name: _csv_cell(value) for name, value in fields.items()}


def _csv_cell(value: object) -> object:
    if isinstance(value, dict):
        value = tally(value)
    elif isinstance(value, list | tuple):
        value = ", ".join(value)
    if not isinstance(value, str):
        return str(value).lower() if isinstance(value, bool) else value
    return _FORMULA_START.sub(r"\1'", " ".join(printable(value).split()))
