from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command(epilog="Example: agentkit demo /tmp/agentkit-demo")
def demo(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="A new or empty folder to work in.")
    ] = None,
) -> None:
    """Run the whole loop on a copy of the example library.

    Its MCP client is scripted. The calls, Agda and the gate are real.
    """
    # Late, since `--help` and completion load every command, and MCP's SDK takes a second.
    from agentkit.demo.walkthrough import run_demo

    run_demo(folder)
