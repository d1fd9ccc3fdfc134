from typing import Annotated

import typer

from agentkit.cli.output import JsonFlag, say_json
from agentkit.project.project import open_project
from agentkit.reports.adr_scaffold import new_adr
from agentkit.terminal import say, short_path

EXAMPLE = "Example: agentkit adr new 'Prefer setoids to quotients'"

app = typer.Typer(name="adr", help="Architecture decision records.", epilog=EXAMPLE)


@app.command(epilog=EXAMPLE)
def new(
    title: Annotated[str, typer.Argument(help="The decision, in a few words.")],
    as_json: JsonFlag = False,
) -> None:
    """Start the next record, in the project's own style."""
    path = new_adr(open_project(), title)
    if as_json:
        say_json({"path": path})
    else:
        say(short_path(path))
