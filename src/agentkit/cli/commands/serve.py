import typer

from agentkit.server.startup import serve_recorded

app = typer.Typer()


@app.command(epilog="Example: claude mcp add agda -- agentkit serve")
def serve() -> None:
    """Run the built-in Agda MCP server on stdio, and log its calls."""
    raise typer.Exit(serve_recorded())
