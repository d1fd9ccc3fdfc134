"""The project's worktrees, and which of them holds a path."""

import os
from collections.abc import Iterable
from pathlib import Path

from agentkit.project.checkout import Checkout
from agentkit.stamps import Stamps


def owning_root(roots: Iterable[Path], path: str | Path) -> Path | None:
    """The deepest of those that hold the path, since one worktree may lie inside another."""
    # As text, since a gate asks about thousands of files and `is_relative_to` is slow.
    text = f"{path}{os.sep}"
    holders = (root for root in roots if text.startswith(f"{str(root).rstrip(os.sep)}{os.sep}"))
    return max(holders, default=None)


class Worktrees:
    """git is asked again only when its own list has changed, so new worktrees cost nothing."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._known: tuple[Stamps, list[Path]] | None = None

    def roots(self) -> list[Path]:
        """The deepest first, since one worktree may lie inside another."""
        if self._known is None or self._known[0].changed():
            stamps = Stamps(self._list_files())
            roots = [root.resolve() for root in self._anchor().worktrees()]
            self._known = stamps, sorted(roots, key=lambda root: -len(root.parts))
        return self._known[1]

    def owner(self, path: Path) -> Path | None:
        return owning_root(self.roots(), path)

    def _anchor(self) -> Checkout:
        """The worktree in which the server started may since have been removed."""
        survivors = (root for root in (self._known[1] if self._known else ()) if root.is_dir())
        return self._checkout._replace(root=next(survivors, self._checkout.root))

    def _list_files(self) -> list[Path]:
        if self._checkout.common_dir is None:
            return []
        folder = self._checkout.common_dir / "worktrees"
        return [folder, *folder.glob("*/gitdir")]
