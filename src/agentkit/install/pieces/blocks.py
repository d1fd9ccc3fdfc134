"""Pieces that are lines between two markers."""

import re
from typing import Annotated, Any, ClassVar, Self

from msgspec import Meta
from msgspec.structs import replace

from agentkit.install.draft import Blob, new_mode
from agentkit.install.pieces.base import Document, Piece, digest_of

CODEX_INSTRUCTION_BYTES = 32 * 1024
"""Codex drops whatever follows, so a block that would end past this goes first."""
SHEBANG = "#!/bin/sh\n"


class Block(Piece, frozen=True, kw_only=True):
    opener: ClassVar[str] = "#"
    closer: ClassVar[str] = ""

    before: Annotated[int, Meta(le=2)] = 0
    """Line ends that were added before the block."""
    after: int = 0

    @property
    def label(self) -> str:
        return "the agentkit block"

    def span(self, document: Document) -> tuple[int, int] | None:
        """From the start of the first marker's line to the end of the second's."""
        pattern = rf"(?m)^[ \t]*{self.opener} agentkit:(begin|end)\b.*\n?"
        markers = list(re.finditer(pattern, document.text))
        if not markers:
            return None
        if [marker[1] for marker in markers] != ["begin", "end"]:
            raise document.fault(
                markers[min(2, len(markers) - 1)].start(),
                "agentkit's markers are not one `begin` followed by one `end`",
                "Restore the missing marker, or delete the extra block.",
            )
        return markers[0].start(), markers[1].end()

    def marked(self, body: str) -> str:
        begin, end = (f"{self.opener} agentkit:{word}{self.closer}\n" for word in ("begin", "end"))
        return begin + body + ("" if body.endswith("\n") else "\n") + end

    def expected(self, content: Any) -> str:
        return digest_of(self.marked(content).rstrip())

    def find(self, document: Document) -> str | None:
        span = self.span(document)
        return span and digest_of(document.text[slice(*span)].rstrip())

    def add(self, document: Document, content: Any) -> Self:
        return self.append(document, self.marked(content))

    def append(self, document: Document, block: str) -> Self:
        text = document.text
        return self.insert(document, len(text), block, before=1 if text else 0)

    def insert(
        self, document: Document, offset: int, block: str, before: int = 0, after: int = 0
    ) -> Self:
        """Insert at the start of a line, or at the end of a last line that has no line end."""
        before += offset > 0 and document.text[offset - 1] != "\n"
        document.splice(offset, offset, document.lines("\n" * before + block + "\n" * after))
        return replace(self, before=before, after=after)

    def replace(self, document: Document, content: Any) -> Self:
        if span := self.span(document):
            lines = self.marked(content).replace("\r\n", "\n")
            document.splice(*span, lines.replace("\n", _newline_in(document, span)))
        return self

    def remove(self, document: Document) -> None:
        if not (span := self.span(document)):
            return
        head, tail = document.text[: span[0]], document.text[span[1] :]
        newline = _newline_in(document, span)
        if self.after:
            tail = tail.removeprefix(newline)
        for _ in range(self.before):
            # The user's last line keeps its end once other lines follow the block.
            if not tail or head.removesuffix(newline).endswith("\n"):
                head = head.removesuffix(newline)
        document.text = head + tail


class MarkdownBlock(Block, frozen=True, kw_only=True, tag="markdown-block"):
    opener: ClassVar[str] = "<!--"
    closer: ClassVar[str] = " -->"

    def add(self, document: Document, content: str) -> Self:
        block = self.marked(content)
        size = len(document.lines(document.text + block).encode(errors="replace"))
        if document.path.name.startswith("AGENTS") and size > CODEX_INSTRUCTION_BYTES - 1024:
            return self.insert(document, 0, block, after=1)
        return self.append(document, block)


class IgnoreBlock(Block, frozen=True, kw_only=True, tag="ignore-block"):
    pass


class HookBlock(Block, frozen=True, kw_only=True, tag="hook-block"):
    """Straight after a shell script's `#!` line, where no `exit` or `exec` can skip it."""

    own_shebang: bool = False

    def add(self, document: Document, content: str) -> Self:
        new = document.node is None
        if new:
            document.node = Blob(SHEBANG.encode(), new_mode(executable=True))
        # A script that a hook manager hands to `sh` need not name an interpreter.
        first_line = len(re.findall(r"(?:#!.*\n?)?", document.text)[0])
        return replace(self.insert(document, first_line, self.marked(content)), own_shebang=new)

    def remove(self, document: Document) -> None:
        super().remove(document)
        if self.own_shebang and document.text == SHEBANG:
            document.node = None


def _newline_in(document: Document, span: tuple[int, int]) -> str:
    """The block's own line end. In a file with several kinds, the first may be another."""
    return "\r\n" if "\r\n" in document.text[slice(*span)] else "\n"
