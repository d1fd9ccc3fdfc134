from enum import StrEnum
from typing import Annotated

import typer

from agentkit.cli.output import JsonFlag
from agentkit.cli.run_display import (
    current_store,
    headline,
    say_runs_as_json,
    table,
)
from agentkit.runs.kinds import KINDS
from agentkit.runs.record import Record
from agentkit.terminal import local_time, say

app = typer.Typer()


KindName = StrEnum("KindName", list(KINDS))  # type: ignore[misc]


@app.command("list", epilog="Example: agentkit runs list --kind gate --last 5")
def list_runs(
    kind: Annotated[KindName | None, typer.Option(help="Only runs of this kind.")] = None,
    session: Annotated[
        str | None, typer.Option(metavar="ID", help="Only sessions whose ID starts like this.")
    ] = None,
    last: Annotated[int | None, typer.Option(min=1, metavar="N", help="Only the latest N.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """List the stored runs, oldest first."""
    store = current_store()
    rows = sorted(
        (run.started, run.id, headline(run))
        for run in store.runs(Record)
        if kind in (None, run.kind) and (run.session or "").startswith(session or "")
    )[-(last or 0) :]
    if as_json:
        say_runs_as_json(filter(None, (store.find(run_id) for _, run_id, _ in rows)))
    elif rows:
        say(table((run_id, local_time(started), text) for started, run_id, text in rows))
    else:
        say("No runs. `agentkit gate`, `agentkit record` and `agentkit runs import` make them.")
