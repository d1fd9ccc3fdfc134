"""A commit as a gate sees it: its files, under its own settings."""

from dataclasses import dataclass

from agentkit.errors import AgentkitError
from agentkit.project.checkout import SETTINGS_FILE
from agentkit.project.git import GitError, git
from agentkit.project.project import Project
from agentkit.project.trees import Tree, TreeEntry, commit_tree
from agentkit.sources.roles import PathRoles
from agentkit.sources.snapshot import project_at, tree_snapshot
from agentkit.toolchain.detect import GateSetup, gate_setup


@dataclass(frozen=True)
class Commit:
    id: str
    subject: str
    tree: Tree
    project: Project
    """Under the commit's settings, or the present ones where those cannot be read."""
    setup: GateSetup

    def sources(self, gate: str | None = None) -> str:
        """Their digest for that gate, or else for the first."""
        roles = PathRoles(self.project, self.setup.profile_of(gate))
        return tree_snapshot(self.tree, roles).sources


def read_commits(project: Project, *revisions: str) -> list[Commit]:
    """Single commits, or a range of them from the oldest."""
    by_settings: dict[TreeEntry | None, tuple[Project, GateSetup]] = {}
    commits = []
    for commit, subject in _listed(project, revisions):
        tree = commit_tree(project.root, commit)
        if (settings := tree.entries.get(SETTINGS_FILE)) not in by_settings:
            try:
                then = project_at(project, tree)
                by_settings[settings] = then, gate_setup(then)
            except AgentkitError:
                by_settings[settings] = project, gate_setup(project)
        commits.append(Commit(commit, subject, tree, *by_settings[settings]))
    return commits


def _listed(project: Project, revisions: tuple[str, ...]) -> list[tuple[str, str]]:
    if project.checkout.common_dir is None:
        raise AgentkitError(
            f"{project.root} is not in a git repository", "Run `agentkit verify` inside one."
        )
    try:
        # `--no-walk` keeps a single revision single, and has no effect on a range.
        listed = git(
            project.root,
            *("rev-list", "--no-walk", "--reverse", "--no-commit-header", "--format=%H %s"),
            *("--end-of-options", *revisions, "--"),
        )
        for name in (each for each in revisions if not listed and ".." not in each):
            git(project.root, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")
    except GitError as error:
        raise AgentkitError(
            f"`{' '.join(revisions)}` names no commit or range of commits",
            "Give a revision such as HEAD, or a range such as origin/main..HEAD.",
        ) from error
    lines = (line.partition(" ") for line in listed.split("\n") if line)
    return [(commit, subject) for commit, _, subject in lines]
