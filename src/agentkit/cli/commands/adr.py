from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from agentkit.cli.command_list import CommandList
from agentkit.cli.output import PROBLEMS_FOUND, JsonFlag, say_json
from agentkit.cli.submission import PushFlag, RemoteOption, reviewed
from agentkit.project.project import open_project
from agentkit.reports.adr_scaffold import new_adr
from agentkit.terminal import say, short_path

EXAMPLE = "Example: agentkit adr new 'Prefer setoids to quotients'"

app = typer.Typer(
    name="adr",
    cls=CommandList,
    help="Write and submit ADRs, which explain decisions.",
    epilog=EXAMPLE,
)


@app.command(epilog=EXAMPLE)
def new(
    title: Annotated[str, typer.Argument(help="The decision, in a few words.")],
    as_json: JsonFlag = False,
) -> None:
    """Start the next ADR, in the project's own style."""
    path = new_adr(open_project(), title)
    if as_json:
        say_json({"path": path})
    else:
        say(short_path(path))


@app.command(epilog="Example: agentkit adr submit --to ../record --push")
def submit(
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="[PATH]...", help="By default, all of them.")
    ] = None,
    to: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A clone of the record. Else where the reports go."),
    ] = None,
    push: PushFlag = False,
    remote: RemoteOption = "origin",
    as_json: JsonFlag = False,
) -> None:
    """Commit this project's ADRs on a branch of the record repository."""
    from agentkit.reports.adr_submitting import submit_adrs

    outcome = reviewed(partial(submit_adrs, open_project(), paths or (), to, remote, push))
    if as_json:
        say_json(outcome.described())
    else:
        outcome.show(remote)
    raise typer.Exit(0 if outcome.done else PROBLEMS_FOUND)
