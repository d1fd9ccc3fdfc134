import gc
import os
import sys

import typer

from agentkit.calls.relay import RECORDED_VARIABLE, record

app = typer.Typer()


@app.command(epilog="Example: claude mcp add agda -- agentkit serve")
def serve() -> None:
    """Run the built-in Agda MCP server on stdio, and log its calls."""
    if not os.environ.pop(RECORDED_VARIABLE, None):
        # -P keeps a project's own Python files from shadowing ours.
        raise typer.Exit(record([sys.executable, "-P", "-m", "agentkit", "serve"], "agda"))
    # The SDK's import makes many objects that last, and collecting among them only delays start-up.
    gc.disable()
    from agentkit.server import app as server

    gc.freeze()
    gc.enable()
    server.serve()
