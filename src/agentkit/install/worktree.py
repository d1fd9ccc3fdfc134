"""One worktree, as the parts of a plan see it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agentkit.install.draft import Draft, real_path
from agentkit.install.notes import Note
from agentkit.install.ownership import Ownership
from agentkit.install.pieces import AnyPiece, MarkdownBlock
from agentkit.install.pieces.base import Document
from agentkit.install.reconciling import Want
from agentkit.install.visibility import ignored


@dataclass(frozen=True)
class Worktree:
    root: Path
    private: bool
    draft: Draft
    ownership: Ownership
    notes: list[Note]
    is_tracked: Callable[[Path], bool]
    """Asked only of a private install; never true in a shared one."""
    source: Path | None = None
    """Not read. Programs written for the first release pass it."""

    def exists(self, name: str) -> bool:
        path = self.root / name
        return path.is_symlink() or path.exists()

    def is_users(self, name: str) -> bool:
        """The file exists, and agentkit did not create it."""
        owned = self.ownership.files.get(real_path(self.root / name))
        return (self.root / name).exists() and not (owned and owned.created)

    def holds_users_text(self, name: str) -> bool:
        """It is the user's, or the user has written in it since agentkit created it."""
        if not (self.root / name).exists():
            return False
        document = self.document(name)
        start, end = MarkdownBlock().span(document) or (0, 0)
        return self.is_users(name) or bool((document.text[:start] + document.text[end:]).strip())

    def is_personal(self, name: str) -> bool:
        """A shared install must copy nothing from it, since other clones do not have it."""
        path = real_path(self.root / name)
        inside = path.is_relative_to(self.root)
        return not self.private and (not inside or bool(ignored(self.root, [path])))

    def may_edit(self, name: str | Path) -> bool:
        """A private install changes no tracked file."""
        return not self.is_tracked(real_path(self.root / name))

    def owns(self, name: str | Path, piece: AnyPiece) -> bool:
        recorded = self.ownership.pieces(real_path(self.root / name, piece.follows_links))
        return any(type(each) is type(piece) and each.label == piece.label for each in recorded)

    def links_out(self, name: str) -> bool:
        path = self.root / name
        return path.is_symlink() and not real_path(path).is_relative_to(self.root)

    def document(self, name: str | Path) -> Document:
        return Document(real_path(self.root / name), self.draft)

    def want(self, name: str | Path, piece: AnyPiece, content: Any = None) -> Want:
        return Want(real_path(self.root / name, piece.follows_links), piece, content)
