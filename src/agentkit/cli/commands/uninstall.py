import typer

from agentkit.cli.output import JsonFlag
from agentkit.cli.plans import DryRunFlag, YesFlag, carry_out
from agentkit.install import registry
from agentkit.install.removal import plan_uninstall
from agentkit.project.checkout import find_checkout
from agentkit.sources.scratch_checkout import remove_scratch_checkouts
from agentkit.terminal import say

app = typer.Typer()


@app.command(epilog="Example: agentkit uninstall --yes")
def uninstall(yes: YesFlag = False, dry_run: DryRunFlag = False, as_json: JsonFlag = False) -> None:
    """Take the install out again. Your edits, reports and runs stay."""
    checkout = find_checkout()
    plan = carry_out(
        checkout, lambda: plan_uninstall(checkout), yes=yes, dry_run=dry_run, as_json=as_json
    )
    if not dry_run:
        remove_scratch_checkouts(checkout)
        for root in checkout.worktrees() if plan.private_home else [checkout.root]:
            registry.forget(root)
    if as_json:
        return
    if not plan.changes:
        say("Nothing to take out.")
    else:
        say("Nothing was written." if dry_run else "Uninstalled. Reports and runs stay.")
