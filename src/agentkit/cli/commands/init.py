import sys
from typing import Annotated

import typer

from agentkit.cli.output import short_path
from agentkit.errors import AgentkitError
from agentkit.files import write_atomically
from agentkit.install.planning import plan_install
from agentkit.project.project import open_project
from agentkit.terminal import say

app = typer.Typer()


@app.command(epilog="Example: agentkit init --yes")
def init(yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False) -> None:
    """Install the instruction, the skills, the MCP server and the commit hook."""
    writes = plan_install(open_project())
    for write in writes:
        say(f"write {short_path(write.path)}")
    if writes and not yes:
        if not sys.stdin.isatty():
            raise AgentkitError("there is no terminal on which to ask", "Add --yes.")
        typer.confirm("Apply?", abort=True)
    for write in writes:
        write_atomically(write.path, write.content.encode(), write.mode)
