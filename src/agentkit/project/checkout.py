"""One worktree of the client repository, or a plain folder where there is no repository."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from agentkit.errors import AgentkitError
from agentkit.project.git import GitError, ask_git, git

SETTINGS_FILE = "agentkit.yaml"

_HOSTED_URL = re.compile(
    r"(?:(?!file:)[a-z+]+://[^/]+/|[^/]+:(?!/))(?:.*/)?([\w.-]+/[\w.-]+?)(?:\.git)?/?"
)


class Checkout(NamedTuple):
    root: Path
    common_dir: Path | None
    """git's folder that all worktrees share; None outside a repository."""

    def head(self) -> str | None:
        """The current commit; None before the first."""
        return ask_git(self.root, "rev-parse", "--verify", "--quiet", "HEAD")

    def branch(self) -> str | None:
        """The current branch; None on a detached HEAD."""
        return ask_git(self.root, "symbolic-ref", "--short", "--quiet", "HEAD")

    def worktrees(self) -> list[Path]:
        """Every worktree that still exists, the main one first."""
        if self.common_dir is None:
            return [self.root]
        # Without `-z`, which git 2.34 lacks.
        entries = git(self.root, "worktree", "list", "--porcelain").split("\n\n")
        listed = [
            Path(fields[0].removeprefix("worktree "))
            for entry in entries
            if entry and "bare" not in (fields := entry.split("\n"))
        ]
        # Inside a submodule, git names the git folder in place of the main worktree.
        found = [path for path in listed if path != self.common_dir and path.is_dir()]
        found = [path for path in found if path == self.root or not self._is_foreign(path)]
        return found if self.root in found else [self.root, *found]

    def _is_foreign(self, worktree: Path) -> bool:
        """A copy of a repository still lists the worktrees of the original."""
        try:
            pointer = os.fsdecode((worktree / ".git").read_bytes())
        except OSError:
            return False
        folder = (worktree / pointer.removeprefix("gitdir: ").rstrip("\r\n")).resolve()
        return folder.is_dir() and self.common_dir not in (folder, *folder.parents)

    def name(self) -> str:
        """`owner/name` where the origin is hosted; otherwise the main worktree's folder name."""
        origin = ask_git(self.root, "config", "remote.origin.url") or ""
        if hosted := _HOSTED_URL.fullmatch(origin):
            return hosted[1]
        return self.worktrees()[0].name


def find_checkout(start: Path | None = None) -> Checkout:
    """The checkout that holds the folder `start`, by default the current one."""
    folder = (start or Path.cwd()).resolve()
    try:
        answer = git(
            folder, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir"
        )
    except GitError as error:
        if "not a git repository (or any" not in error.cause:
            raise
        marked = (path for path in (folder, *folder.parents) if (path / SETTINGS_FILE).is_file())
        return Checkout(next(marked, folder), None)
    if answer.startswith("--path-format"):  # git prints an option that it does not know.
        raise AgentkitError(f"{git(folder, '--version')} is too old", "Install git 2.34 or later.")
    root, common_dir = answer.split("\n")
    return Checkout(Path(root), Path(common_dir))
