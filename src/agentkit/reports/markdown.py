"""The one Markdown parser. The check and the site share it, so they read a text alike."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token


@dataclass(frozen=True)
class Block:
    """One run of prose: a paragraph, a heading, a list item's text or a table cell."""

    index: int
    """Its `inline` token's position among the document's tokens."""
    line: int
    text: str
    """The `piece` of each of that token's children, joined."""

    def line_at(self, offset: int) -> int:
        return self.line + self.text.count("\n", 0, offset)


@dataclass(frozen=True)
class Place:
    """A stretch of one block's `text`."""

    block: int
    start: int
    end: int


@cache
def parser() -> MarkdownIt:
    """HTML and images are off: what a model writes stays text."""
    return MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")


def piece(child: Token) -> str:
    """What an inline token adds to its block's text. Emphasis and links add nothing."""
    if child.type == "code_inline":
        return f"`{child.content}`"
    if child.type in ("softbreak", "hardbreak"):
        return "\n"
    return child.content if child.type == "text" else ""


def blocks(tokens: list[Token]) -> Iterator[Block]:
    """Every run of prose, in order. Code blocks are not prose."""
    line = 1
    for index, token in enumerate(tokens):
        line = token.map[0] + 1 if token.map else line
        if token.type == "inline":
            yield Block(index, line, "".join(map(piece, token.children or ())))


def blank_leading_comments(text: str) -> str:
    """The text with the HTML comments that open it turned to blank lines, which keeps numbering."""
    start = 0
    while text[start:].lstrip().startswith("<!--") and (end := text.find("-->", start)) >= 0:
        start = end + len("-->")
    return "\n" * text.count("\n", 0, start) + text[start:]
