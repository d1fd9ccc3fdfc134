from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from agentkit.cli.output import PROBLEMS_FOUND, JsonFlag, say_json
from agentkit.cli.plans import DryRunFlag, YesFlag, carry_out, describe_plan
from agentkit.errors import AgentkitError
from agentkit.install import registry
from agentkit.install.plan import Plan
from agentkit.install.planning import is_installed, plan_update
from agentkit.project.checkout import find_checkout
from agentkit.terminal import counted, say

app = typer.Typer()


@app.command(epilog="Example: agentkit update --yes")
def update(
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="[PATH]...", help="Only these projects.")
    ] = None,
    yes: YesFlag = False,
    dry_run: DryRunFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Update every installed project. Git sources move to their newest commit."""
    results: list[dict[str, object]] = []
    for root in [path.resolve() for path in paths or ()] or _installed_projects():
        if not as_json:
            say(f"{root}:")
        try:
            plan = _update(root, yes, dry_run, as_json)
        except (AgentkitError, OSError) as error:
            remedy = error.remedy if isinstance(error, AgentkitError) else "Check its permissions."
            results.append({"root": root, "error": {"cause": str(error), "remedy": remedy}})
            outcome = f"failed  {error}\n        {remedy}"
        else:
            results.append({"root": root, **describe_plan(plan, dry_run)})
            outcome = "" if plan.changes else "Nothing to change."
        if outcome and not as_json:
            say(outcome)
    failed = sum("error" in result for result in results)
    if as_json:
        say_json({"projects": results})
    else:
        say(f"{counted(len(results), 'project')}, {failed} failed")
    raise typer.Exit(PROBLEMS_FOUND if failed else 0)


def _installed_projects() -> list[Path]:
    here = find_checkout()
    roots = registry.registered()
    if here.root not in roots and is_installed(here):
        roots.append(here.root)
    if not roots:
        raise AgentkitError("no installed project is known", "Name one, or run `agentkit init`.")
    return roots


def _update(root: Path, yes: bool, dry_run: bool, as_json: bool) -> Plan:
    if not root.is_dir():
        if not dry_run:
            registry.forget(root)
        raise AgentkitError("the folder is gone", "If it has moved, run `agentkit init` there.")
    checkout = find_checkout(root)
    make_plan = partial(plan_update, checkout)
    plan = carry_out(checkout, make_plan, yes=yes, dry_run=dry_run, as_json=as_json, quiet=as_json)
    if not dry_run:
        registry.register(checkout.root)
    return plan
