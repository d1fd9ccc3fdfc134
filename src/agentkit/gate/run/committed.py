"""Running a gate on a commit, in the worktree's scratch checkout."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from agentkit.gate.commits import Commit
from agentkit.gate.control import Control
from agentkit.gate.definition import Gate
from agentkit.gate.run.execute import RunSite
from agentkit.gate.run.worktree import run_in
from agentkit.runs.receipt import Receipt
from agentkit.sources.roles import PathRoles
from agentkit.sources.scratch_checkout import scratch_checkout
from agentkit.sources.snapshot import tree_snapshot, working_listing


def run_committed(
    commit: Commit, gate: Gate, control: Control, overruled: Sequence[Receipt] = ()
) -> Receipt:
    """`overruled` are receipts from elsewhere, which this run comes after."""
    project = commit.project
    roles = PathRoles(project, gate.profile)

    @contextmanager
    def place() -> Iterator[RunSite]:
        with scratch_checkout(project.checkout, commit.tree, roles, control.cancel) as scratch:
            reason = f"it judged the commit {commit.id[:12]}"
            yield RunSite(scratch, working_listing(scratch, roles), why_elsewhere=reason)

    snapshot = tree_snapshot(commit.tree, roles)
    return run_in(place(), project, gate, snapshot, control, commit=commit.id, overruled=overruled)
