from typing import Annotated

import typer

from agentkit.cli.output import JsonFlag, say_json
from agentkit.project.checkout import find_checkout
from agentkit.project.project import open_project
from agentkit.reports.privacy import disclosure_of
from agentkit.runs.sharing import SHARED_REF, Transfer, fetch_receipts, push_receipts
from agentkit.runs.store import Store
from agentkit.terminal import counted, say

app = typer.Typer()

Remote = Annotated[str, typer.Argument(metavar="[REMOTE]", help="A git remote's name.")]


@app.command(epilog="Example: agentkit runs push")
def push(remote: Remote = "origin", as_json: JsonFlag = False) -> None:
    """Share this clone's receipts, redacted, under a git ref of their own."""
    project = open_project()
    transfer = push_receipts(Store(project.checkout), remote, disclosure_of(project))
    _report("Pushed", remote, transfer, as_json)


@app.command(epilog="Example: agentkit runs fetch")
def fetch(remote: Remote = "origin", as_json: JsonFlag = False) -> None:
    """Get the receipts that others have pushed, for `verify` and `runs show`."""
    _report("Fetched", remote, fetch_receipts(find_checkout(), remote), as_json)


def _report(verb: str, remote: str, transfer: Transfer, as_json: bool) -> None:
    if as_json:
        say_json({**transfer._asdict(), "remote": remote, "ref": SHARED_REF})
    else:
        new = counted(len(transfer.receipts), "new receipt")
        say(f"{verb} {new}. {remote} has {transfer.total:,} under {SHARED_REF}.")
