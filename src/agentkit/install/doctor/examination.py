"""The checks, in the order in which one's cause explains the next."""

import shutil
from collections.abc import Iterator

from agentkit.errors import FileError
from agentkit.install import preview
from agentkit.install.choices import Choices, with_clients
from agentkit.install.doctor.check import Check, Status, Topic
from agentkit.install.doctor.checkers import check_gate
from agentkit.install.doctor.commit_hook import check_commit_hook
from agentkit.install.doctor.servers import check_clients
from agentkit.install.draft import Draft
from agentkit.install.notes import NoteKind
from agentkit.install.ownership import load_ownership, state_folder
from agentkit.install.plan import Plan
from agentkit.install.planning import is_installed, plan_install
from agentkit.install.private import is_private
from agentkit.install.transaction import interrupted
from agentkit.install.visibility import TrackedFiles
from agentkit.install.worktree import Worktree
from agentkit.project.checkout import Checkout
from agentkit.project.project import open_project
from agentkit.toolchain.detect import gate_setup

_INIT = "Run `agentkit init`."
_NOTES: dict[NoteKind, tuple[Topic, Status]] = {
    "edited": ("drift", "warning"),
    "yours": ("install", "warning"),
    "advice": ("install", "warning"),
    "skipped": ("install", "problem"),
}


def examine(checkout: Checkout) -> Iterator[Check]:
    if interrupted(state_folder(checkout)):
        remedy = "Run that command again to finish it."
        yield Check("install", "problem", "an `init` or `uninstall` was interrupted", remedy)
        return
    try:
        yield from _examine(checkout)
    except FileError as fault:
        yield Check("install", "problem", fault.cause, fault.remedy)


def _examine(checkout: Checkout) -> Iterator[Check]:
    project, private, draft = open_project(checkout.root), is_private(checkout), Draft()
    ownership = load_ownership(checkout, draft, private)
    if not is_installed(checkout):
        yield Check("install", "problem", "agentkit is not installed in this worktree", _INIT)
        return
    if not shutil.which("agentkit"):
        message = "`agentkit` is not on PATH, where the clients look for it"
        yield Check("install", "problem", message, "Install it with pipx or uv, or extend PATH.")
    yield from _drift(plan_install(project, Choices()))
    if project.settings.reports.shared:
        return
    setup = gate_setup(project)
    yield from check_gate(project, setup)
    if setup.commands:
        yield from check_commit_hook(project, private)
    tracked = TrackedFiles([checkout.root] if private else [])
    here = Worktree(checkout.root, private, draft, ownership, [], tracked)
    yield from check_clients(with_clients(project, ownership.clients), setup, here)


def _drift(plan: Plan) -> Iterator[Check]:
    """What `init` would do is what differs."""
    if lines := list(preview.summary(plan)):
        steps = "; ".join(" ".join(line.split(maxsplit=1)) for line in lines)
        yield Check("drift", "problem", f"the install is out of date: `init` would {steps}", _INIT)
    else:
        kind = "private" if plan.private_home else "shared"
        yield Check("install", "ok", f"the {kind} install is up to date")
    for note in plan.notes:
        topic, status = _NOTES[note.kind]
        yield Check(topic, status, preview.sentence(plan, note), note.remedy)
