"""What `init` and `uninstall` share: show the plan, ask, apply it."""

import sys
from collections.abc import Callable
from typing import Annotated

import typer

from agentkit.cli.output import say_json
from agentkit.errors import AgentkitError
from agentkit.files import locked
from agentkit.install import preview
from agentkit.install.draft import Change
from agentkit.install.ownership import state_folder
from agentkit.install.plan import Plan
from agentkit.install.transaction import commit, interrupted, recover
from agentkit.project.checkout import Checkout
from agentkit.terminal import counted, say, warn

YesFlag = Annotated[
    bool, typer.Option("--yes", "-y", help="Apply the plan without asking, also through links.")
]
DryRunFlag = Annotated[
    bool, typer.Option("--dry-run", help="Show the plan as a diff, and change nothing.")
]


def carry_out(
    checkout: Checkout,
    make_plan: Callable[[], Plan],
    *,
    yes: bool,
    dry_run: bool,
    as_json: bool,
    quiet: bool = False,
) -> Plan:
    state = state_folder(checkout)
    # One installer at a time. A lock on a folder leaves no file behind.
    with locked(checkout.common_dir or checkout.root):
        if dry_run and interrupted(state):
            raise AgentkitError(
                "an earlier run was interrupted", "Run the command without --dry-run to finish it."
            )
        if not dry_run and recover(state):
            warn("agentkit: finished the run that was interrupted")
        plan = make_plan()
        asks = bool(plan.changes) and not (yes or dry_run)
        if asks:
            _ask(plan, as_json)
        if plan.transaction.changes and not dry_run:
            commit(plan.transaction, state)
    if as_json and not quiet:
        say_json(describe_plan(plan, dry_run))
    elif not (asks or quiet):
        _show(plan, plan.changes if dry_run else [])
    return plan


def _show(plan: Plan, as_diffs: list[Change]) -> None:
    for change in as_diffs:
        say(preview.diff(plan, change))
    for line in (*preview.summary(plan), *(preview.describe(plan, note) for note in plan.notes)):
        say(line)


def _ask(plan: Plan, as_json: bool) -> None:
    if not as_json:
        _show(plan, [change for change in plan.changes if preview.action(change) == "edit"])
    if as_json or not sys.stdin.isatty():
        raise AgentkitError(
            "nothing was written, since there is no terminal on which to ask",
            "Add --yes to apply the plan, or --dry-run to see it whole.",
        )
    questions = [f"Change {counted(len(plan.changes), 'file')}?"]
    if plan.outside:
        questions.insert(
            0, f"Write to {counted(len(plan.outside), 'file')} outside the repository?"
        )
    if not all(map(typer.confirm, questions)):
        raise AgentkitError("nothing was written", "Run the command again to change your mind.")


def describe_plan(plan: Plan, dry_run: bool) -> dict[str, object]:
    changes = [
        {
            "path": preview.shown(plan, change.path),
            "action": preview.action(change),
            "outside": change.path in plan.outside,
            **({"diff": preview.diff(plan, change)} if dry_run else {}),
        }
        for change in plan.changes
    ]
    notes = [
        {**note._asdict(), "path": note.path and preview.shown(plan, note.path)}
        for note in plan.notes
    ]
    return {
        "applied": not dry_run,
        "changes": changes,
        "notes": notes,
        "private_home": plan.private_home,
    }
