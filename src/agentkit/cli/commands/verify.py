from typing import Annotated

import typer

from agentkit.cli.output import PROBLEMS_FOUND, JsonFlag, say_json
from agentkit.gate.verify import verify_commits
from agentkit.project.project import open_project
from agentkit.terminal import counted, say

app = typer.Typer()


@app.command(epilog="Example: agentkit verify origin/main..HEAD")
def verify(
    revisions: Annotated[
        str, typer.Argument(metavar="[REV or RANGE]", help="One commit, or a range.")
    ] = "HEAD",
    gate: Annotated[
        str | None, typer.Option(metavar="NAME", help="A named gate; else the first.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Say which commits have a green receipt, and exit 1 if any has none."""
    commits = verify_commits(open_project(), revisions, gate)
    missing = [each.commit for each in commits if each.receipt is None]
    if as_json:
        say_json({"commits": commits, "missing": missing})
    else:
        for each in commits:
            say(f"{each.commit[:12]}  {each.receipt or 'no green receipt':27}  {each.subject}")
        total = counted(len(commits), "commit")
        say(f"{len(commits) - len(missing):,} of {total} verified.")
        if missing:
            say("Check each of the others out, and run `agentkit gate`.")
    if missing:
        raise typer.Exit(PROBLEMS_FOUND)
