from pathlib import Path
from typing import Annotated

import typer

from agentkit.cli.output import JsonFlag, say_json
from agentkit.project.project import open_project
from agentkit.site.building import build_site
from agentkit.terminal import say

app = typer.Typer(name="site", help="The evidence site.", epilog="Example: agentkit site build")


@app.command(epilog="Example: agentkit site build --out public")
def build(
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Where the site goes.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Build the site from reports, cited runs and ADRs."""
    folder = build_site(open_project(), out and out.resolve())
    if as_json:
        say_json({"path": folder})
    else:
        say(str(folder / "index.html"))
