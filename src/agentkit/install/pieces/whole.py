"""Pieces that are a whole file, which did not exist before."""

from pathlib import Path
from typing import ClassVar, Self

from agentkit.install.draft import Blob, Node, Symlink
from agentkit.install.pieces.base import Document, Piece, digest_of

SET_ASIDE_SUFFIX = ".before-agentkit"


class _Whole(Piece, frozen=True, kw_only=True):
    follows_links: ClassVar[bool] = False

    @property
    def label(self) -> str:
        return "the file"

    def expected(self, content: Node) -> str:
        return digest_of(content.data if isinstance(content, Blob) else repr(content))

    def find(self, document: Document) -> str | None:
        return None if document.node is None else self.expected(document.node)

    def add(self, document: Document, content: Node) -> Self:
        document.node = content
        return self

    def replace(self, document: Document, content: Node) -> Self:
        old = document.node
        if isinstance(old, Blob) and isinstance(content, Blob):
            content = Blob(content.data, old.mode)
        document.node = content
        return self

    def remove(self, document: Document) -> None:
        document.node = None


class WholeFile(_Whole, frozen=True, kw_only=True, tag="file"):
    pass


class Link(_Whole, frozen=True, kw_only=True, tag="link"):
    def expected(self, content: Node) -> str:
        # Where git checks links out as plain files, such a file holds the target.
        if isinstance(content, Symlink):
            return digest_of(content.target)
        return super().expected(content)


class HookWrapper(_Whole, frozen=True, kw_only=True, tag="hook-wrapper"):
    """A git hook that stands in for one that cannot take a block, which is set aside beside it."""

    def find(self, document: Document) -> str | None:
        return super().find(document) if document.draft[set_aside(document.path)] else None

    def add(self, document: Document, content: Node) -> Self:
        if document.node is not None:
            document.draft[set_aside(document.path)] = document.node
        return super().add(document, content)

    def remove(self, document: Document) -> None:
        aside = set_aside(document.path)
        document.node = document.draft[aside]
        document.draft[aside] = None


def set_aside(hook: Path) -> Path:
    return hook.with_name(hook.name + SET_ASIDE_SUFFIX)
