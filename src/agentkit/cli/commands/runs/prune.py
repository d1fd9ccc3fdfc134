from collections import Counter
from typing import Annotated

import typer

from agentkit.cli.output import JsonFlag, say_json
from agentkit.cli.run_display import current_store
from agentkit.gate.pruning import DEFAULT_KEEP, prune_runs
from agentkit.project.project import open_project
from agentkit.terminal import counted, say, tally

app = typer.Typer()


@app.command(epilog="Example: agentkit runs prune --keep 50 --dry-run")
def prune(
    keep: Annotated[
        int, typer.Option(min=0, metavar="N", help="How many of the newest runs stay.")
    ] = DEFAULT_KEEP,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list what would go.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Remove old runs and their logs.

    Cited runs stay, as does the receipt that decides for each branch's head.
    """
    pruning = prune_runs(open_project(), current_store(), keep, dry_run)
    if as_json:
        say_json({**pruning._asdict(), "dry_run": dry_run})
        return
    if dry_run and pruning.removed:
        say("\n".join(sorted(pruning.removed)))
    verb = "Would remove" if dry_run else "Removed"
    size = f"{pruning.bytes_freed / 1e6:,.1f} MB"
    say(f"{verb} {counted(len(pruning.removed), 'run')}, {size}.")
    if pruning.kept:
        say(f"Kept {len(pruning.kept):,}: {tally(Counter(pruning.kept.values()))}.")
