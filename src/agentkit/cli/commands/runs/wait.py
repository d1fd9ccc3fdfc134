import time
from typing import Annotated

import typer

from agentkit.errors import AgentkitError
from agentkit.gate.running import exit_status
from agentkit.gate.summary import summarise
from agentkit.project.checkout import find_checkout
from agentkit.runs.receipt import Receipt
from agentkit.runs.store import Store
from agentkit.terminal import say

app = typer.Typer()


@app.command(epilog="Example: agentkit runs wait gate-20261225-031502-7f3a9c")
def wait(run_id: Annotated[str, typer.Argument(metavar="ID")]) -> None:
    """Wait for a gate to end, and exit as it did."""
    store = Store(find_checkout())
    while isinstance(run := store.load(run_id), Receipt) and run.verdict == "running":
        time.sleep(0.2)
    if not isinstance(run, Receipt):
        raise AgentkitError(f"`{run_id}` is not a gate run", "Name a run whose ID starts `gate-`.")
    say("\n".join(summarise(run)))
    raise typer.Exit(exit_status(run))
