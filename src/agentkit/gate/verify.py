"""Which commits have a green receipt for their sources."""

from collections import defaultdict
from contextlib import suppress

from msgspec import Struct

from agentkit.errors import AgentkitError
from agentkit.project.checkout import SETTINGS_FILE
from agentkit.project.git import GitError, git
from agentkit.project.project import Project
from agentkit.project.trees import TreeEntry, commit_tree
from agentkit.runs.cited import CitedRuns
from agentkit.runs.receipt import Receipt
from agentkit.runs.store import Store
from agentkit.runs.verdict import verdict_for
from agentkit.sources.roles import PathRoles
from agentkit.sources.snapshot import project_at, tree_snapshot
from agentkit.toolchain.detect import gate_profile


class Verified(Struct, frozen=True, kw_only=True):
    commit: str
    subject: str
    sources: str
    receipt: str | None
    """The ID of the receipt by which those sources are green, if they are."""


def verify_commits(project: Project, revisions: str, gate: str | None = None) -> list[Verified]:
    """One commit, or a range of them from the oldest. `gate` is by default the first gate."""
    commits = _commits(project, revisions)
    receipts = _receipts_by_sources(project)
    roles_by_settings: dict[TreeEntry | None, PathRoles] = {}
    verified = []
    for commit, subject in commits:
        tree = commit_tree(project.root, commit)
        # What is inert is decided by each commit's own settings.
        if (settings := tree.entries.get(SETTINGS_FILE)) not in roles_by_settings:
            roles_by_settings[settings] = PathRoles(project, gate_profile(project))
            with suppress(AgentkitError):
                then = project_at(project, tree)
                roles_by_settings[settings] = PathRoles(then, gate_profile(then))
        snapshot = tree_snapshot(tree, roles_by_settings[settings])
        green = verdict_for(receipts.get(snapshot.sources, ()), snapshot.sources, gate).green
        receipt = green.id if green else None
        verified.append(
            Verified(commit=commit, subject=subject, sources=snapshot.sources, receipt=receipt)
        )
    return verified


def _commits(project: Project, revisions: str) -> list[tuple[str, str]]:
    if project.checkout.common_dir is None:
        raise AgentkitError(
            f"{project.root} is not in a git repository", "Run `agentkit verify` inside one."
        )
    try:
        # `--no-walk` keeps a single revision single, and has no effect on a range.
        listed = git(
            project.root,
            *("rev-list", "--no-walk", "--reverse", "--no-commit-header", "--format=%H %s"),
            *("--end-of-options", revisions, "--"),
        )
        if not listed and ".." not in revisions:
            git(
                project.root, "rev-parse", "--verify", "--end-of-options", f"{revisions}^{{commit}}"
            )
    except GitError as error:
        raise AgentkitError(
            f"`{revisions}` names no commit or range of commits",
            "Give a revision such as HEAD, or a range such as origin/main..HEAD.",
        ) from error
    lines = (line.partition(" ") for line in listed.split("\n") if line)
    return [(commit, subject) for commit, _, subject in lines]


def _receipts_by_sources(project: Project) -> dict[str, list[Receipt]]:
    """Those that reports cite, which travel with a clone, and this machine's own."""
    cited = CitedRuns(project.reports_folder)
    receipts = (*cited.runs(Receipt), *Store(project.checkout).runs(Receipt))
    grouped = defaultdict(list)
    # A stored receipt replaces its redacted copy.
    for receipt in {each.id: each for each in receipts}.values():
        for sources in receipt.covered_sources:
            grouped[sources].append(receipt)
    return grouped
