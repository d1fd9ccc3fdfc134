"""What git shows of a path: whether it is tracked, ignored, or can be made so."""

import os
import re
from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path

from agentkit.install.draft import Draft
from agentkit.install.pieces.base import Document
from agentkit.project.git import GitError, git


class TrackedFiles:
    def __init__(self, roots: Sequence[Path]) -> None:
        self._roots = roots

    def __call__(self, path: Path) -> bool:
        """Tracked in its worktree, or inside a submodule of it."""
        return any(str(each) in self._names for each in (path, *path.parents))

    @cached_property
    def _names(self) -> set[str]:
        return {
            f"{root}/{name}"
            for root in self._roots
            for name in git(root, "ls-files", "-z").split("\0")
        }


def ignored(root: Path, paths: Collection[Path], lifted: Collection[str] = ()) -> set[Path]:
    rules = _ignore_rules(root, paths)
    return {path for path, rule in rules if not rule.startswith("!") and rule not in lifted}


def lifted_rules(draft: Draft) -> set[str]:
    """Those that the draft takes out of `info/exclude`. Until it is applied, git obeys them."""
    rules: set[str] = set()
    for path in (change.path for change in draft.changes() if change.path.name == "exclude"):
        rules |= {*Document(path).text.splitlines()} - {*Document(path, draft).text.splitlines()}
    return rules


def unhideable(root: Path, paths: Collection[Path]) -> set[Path]:
    """Those that a `!` rule brings back. A `.gitignore` outranks `info/exclude`."""
    return {path for path, rule in _ignore_rules(root, paths) if rule.startswith("!")}


def exclude_file(root: Path) -> Path:
    return Path(git(root, "rev-parse", "--path-format=absolute", "--git-path", "info/exclude"))


def exclude_pattern(name: Path) -> str:
    return "/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", name.as_posix())


def _ignore_rules(root: Path, paths: Collection[Path]) -> list[tuple[Path, str]]:
    names = b"".join(b"./" + os.fsencode(path.relative_to(root)) + b"\0" for path in paths)
    try:
        fields = git(root, "check-ignore", "--verbose", "-z", "--stdin", stdin=names).split("\0")
    except GitError:
        return []  # It exits 1 when no rule matches.
    return [(root / name, rule) for rule, name in zip(fields[2::4], fields[3::4], strict=True)]
