from typing import Annotated

import typer

from agentkit.calls.collecting import collect_recorded
from agentkit.cli.commands.runs import wait
from agentkit.cli.output import JsonFlag, say_json
from agentkit.project.checkout import find_checkout
from agentkit.runs.record import Record
from agentkit.runs.store import Store
from agentkit.terminal import say

app = typer.Typer(name="runs", help="The evidence.", epilog="Example: agentkit runs list")
app.add_typer(wait.app)


@app.command("list", epilog="Example: agentkit runs list --json")
def list_runs(as_json: JsonFlag = False) -> None:
    """List the stored runs, oldest first."""
    runs = sorted(_current_store().runs(Record), key=lambda run: run.started)
    if as_json:
        say_json({"runs": [run.describe() for run in runs]})
    else:
        say("\n".join(run.id for run in runs))


@app.command(epilog="Example: agentkit runs show gate-20261225-031502-7f3a9c")
def show(run_id: Annotated[str, typer.Argument(metavar="ID")], as_json: JsonFlag = False) -> None:
    """Show one run."""
    described = _current_store().load(run_id).describe()
    if as_json:
        say_json(described)
    else:
        say("\n".join(f"{key}: {value}" for key, value in described.items()))


def _current_store() -> Store:
    store = Store(find_checkout())
    collect_recorded(store)
    return store
