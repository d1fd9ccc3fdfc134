from typing import Annotated

import typer

from agentkit.cli.output import JsonFlag, say_json
from agentkit.gate.definition import resolve_gate
from agentkit.gate.running import exit_status, run_gate
from agentkit.gate.summary import summarise
from agentkit.project.project import open_project
from agentkit.terminal import say

app = typer.Typer()


@app.command(epilog="Example: agentkit gate check-certificates")
def gate(
    name: Annotated[str | None, typer.Argument(help="A named gate; else the first.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Run the acceptance command, exit with its code, and write a receipt."""
    project = open_project()
    receipt = run_gate(project, resolve_gate(project, name))
    if as_json:
        say_json(receipt.describe())
    else:
        say("\n".join(summarise(receipt)))
    raise typer.Exit(exit_status(receipt))
