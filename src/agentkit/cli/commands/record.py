from typing import Annotated

import typer

from agentkit.calls.recorder import relay

app = typer.Typer()


@app.command(epilog="Example: agentkit record -- agda-mcp --timeout 600")
def record(
    server: Annotated[list[str], typer.Argument(help="The server's command, after `--`.")],
    name: Annotated[str, typer.Option(help="The server's name in the log.")] = "agda",
) -> None:
    """Relay a stdio MCP server unchanged, and log its calls.

    Exits as the server did. With AGENTKIT_NO_LOG=1 it only relays.
    """
    raise typer.Exit(relay.record(server, name))
