from typing import Annotated

import typer

from agentkit.cli.commands.gate import report
from agentkit.cli.output import JsonFlag
from agentkit.gate.exit_codes import TIMED_OUT, Outcome, exit_status
from agentkit.project.checkout import find_checkout
from agentkit.runs.store import Store

app = typer.Typer()


@app.command(epilog="Example: agentkit runs wait gate-20261225-031502-7f3a9c --timeout 100")
def wait(
    run_id: Annotated[str, typer.Argument(metavar="ID", help="As `gate --detach` printed it.")],
    timeout: Annotated[
        float | None,
        typer.Option(
            min=0,
            metavar="SECONDS",
            help="Stop waiting after this long, with 124. The gate goes on.",
        ),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Wait for a gate to end, and exit as it did."""
    from agentkit.gate.detach import wait_for

    receipt = wait_for(Store(find_checkout()), run_id, timeout)
    report(Outcome(receipt), as_json)
    raise typer.Exit(TIMED_OUT if receipt.verdict == "running" else exit_status(receipt))
