import contextlib
import shlex
from pathlib import Path
from typing import Annotated

import typer

from agentkit.errors import AgentkitError
from agentkit.server.startup import serve_recorded
from agentkit.terminal import warn

app = typer.Typer()

Unused = Annotated[str | None, typer.Option(hidden=True)]


@app.command(epilog="Example: claude mcp add agda -- agentkit serve")
def serve(
    agda_flags: Annotated[
        str, typer.Option(metavar="FLAGS", help="More flags for Agda, in one argument.")
    ] = "",
    agda_bin: Annotated[
        str | None, typer.Option(metavar="PATH", help="In place of server.agda.")
    ] = None,
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", min=0, help="In place of server.timeout.")
    ] = None,
    cwd: Annotated[
        Path, typer.Option(metavar="DIR", help="Serve the project there.", show_default=False)
    ] = Path(),
    expose: Annotated[
        list[str] | None, typer.Option(metavar="TOOLS", help="Offer only these, comma-separated.")
    ] = None,
    name: Annotated[str, typer.Option(help="The server's name in the log.")] = "agda",
    # agda-mcp's other options, so that its registration starts this server too.
    corpus: Unused = None,
    check_command: Unused = None,
    check_timeout: Unused = None,
    _auto: Annotated[bool, typer.Option("--auto", "--verbose", hidden=True)] = False,
) -> None:
    """Run the built-in MCP server on stdio, and log its calls."""
    from agentkit.drivers.types import Overrides

    if corpus:
        warn("agentkit: --corpus is ignored. Searches use the project's own index.")
    if check_command or check_timeout:
        warn("agentkit: --check-command and --check-timeout are ignored. Set them under `gate`.")
    try:
        overrides = Overrides(agda_bin, timeout, tuple(shlex.split(agda_flags)))
    except ValueError as error:
        raise AgentkitError(f"--agda-flags: {error}", "Close each quotation in it.") from error
    exposed = " ".join(expose or ()).replace(",", " ").split()
    given = {"agda-flags": agda_flags, "agda-bin": agda_bin, "timeout": timeout}
    arguments = [f"--{name}={value}" for name, value in given.items() if value]
    arguments += [f"--expose={each}" for each in exposed]
    with contextlib.chdir(cwd):
        raise typer.Exit(serve_recorded(arguments, overrides=overrides, exposed=exposed, name=name))
