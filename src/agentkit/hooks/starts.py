"""How a session found each worktree, and whether a later difference is work. No clock is asked."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from agentkit.errors import AgentkitError
from agentkit.project.git import ask_git, git
from agentkit.project.project import Project, open_project
from agentkit.runs.sessions import Start, departed_sessions
from agentkit.runs.store import Store
from agentkit.sources.snapshot import Snapshot, snapshot_of, working_snapshot
from agentkit.sources.untracked import last_reads

# The entries of a reflog that only move to a commit. Every other entry makes one.
_MOVE = re.compile(
    r"$|(?:branch|checkout|clone|fetch|reset)\b|update by push|.*: [Ff]ast-forward"
    r"|[^:]*\((?:start|finish|abort)\)"
)


def start_of(project: Project, store: Store, snapshot: Snapshot) -> Start:
    return Start(
        sources=snapshot.sources,
        position=_position(project.root),
        reads=last_reads(project.checkout),
        departed=departed_sessions(store, project.root),
    )


def other_starts(project: Project, store: Store) -> dict[str, Start]:
    """For the repository's other worktrees. One whose settings are broken is left out."""

    def start_in(root: Path) -> Start | None:
        with suppress(AgentkitError, OSError):
            other = open_project(root)
            return (
                start_of(other, store, snapshot) if (snapshot := working_snapshot(other)) else None
            )
        return None

    roots = [root for root in project.checkout.worktrees() if root != project.root]
    with ThreadPoolExecutor() as pool:
        starts = zip(roots, pool.map(start_in, roots), strict=True)
        return {str(root): start for root, start in starts if start}


def branch_tips(project: Project) -> tuple[str, ...]:
    """With every worktree's HEAD. What they reach was committed before the session."""
    listed = ask_git(project.root, "worktree", "list", "--porcelain") or ""
    branches = ask_git(project.root, "rev-parse", "--branches") or ""
    return tuple(sorted({*re.findall(r"(?m)^HEAD (\w+)$", listed), *branches.split()}))


def has_changed(project: Project, start: Start | None, tips: tuple[str, ...], sources: str) -> bool:
    """Switching branches, pulling or stashing changes the sources too, but is no work.

    A worktree that is newer than the session has no `start`.
    """
    if start and sources == start.sources:
        return False
    # A gate may since have shown that an untracked file does not count.
    if start and start.reads != last_reads(project.checkout):
        as_then = working_snapshot(project, start.reads)
        if as_then and as_then.sources == start.sources:
            return False
    if (start and start.position == _position(project.root)) or not project.checkout.head():
        return True
    return sources != snapshot_of(project, "HEAD").sources or _holds_new_commit(project.root, tips)


def _position(root: Path) -> str:
    """What a switch, a pull or a stash moves."""
    return ask_git(root, "rev-list", "--no-walk=unsorted", "HEAD", "--glob=refs/stas[h]") or ""


def _holds_new_commit(root: Path, tips: tuple[str, ...]) -> bool:
    """Whether HEAD reaches a commit that was made in this clone since those were the tips."""
    old = "".join(f"^{tip}\n" for tip in tips).encode()
    new = set(git(root, "rev-list", "--ignore-missing", "HEAD", "--stdin", stdin=old).split())
    if not new:
        return False
    log = ask_git(root, "log", "--walk-reflogs", "--format=%H %gs", "HEAD", "--branches", "--")
    entries = [line.partition(" ") for line in log.split("\n")] if log else []
    made = {commit for commit, _, action in entries if not _MOVE.match(action)}
    return not entries or not new.isdisjoint(made)
