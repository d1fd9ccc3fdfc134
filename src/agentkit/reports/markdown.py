"""The one Markdown parser. The check and the site share it, so they read a text alike."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin

from agentkit.reports.markdown_rules import project_rules

_LEADING_COMMENTS = re.compile(r"(?s)(?>(?:\s*+<!--.*?-->)+)")
_CODE_SPAN = re.compile(r"(?s)(?<![`\\])(`++)(.{1,2000}?)(?<!`)\1(?!`)")


@dataclass(frozen=True)
class Block:
    """One run of prose: a paragraph, a heading, a list item's text or a table cell."""

    index: int
    """Its `inline` token's position among the document's tokens."""
    line: int
    text: str
    """The `piece` of each of that token's children, joined."""
    folds: tuple[int, ...] = ()
    """Where a line ends inside a code span, which shows as a space in `text`."""

    def line_at(self, offset: int) -> int:
        folded = sum(fold < offset for fold in self.folds)
        return self.line + self.text.count("\n", 0, offset) + folded


@dataclass(frozen=True)
class Place:
    """A stretch of one block's `text`."""

    block: int
    start: int
    end: int


@cache
def parser() -> MarkdownIt:
    """HTML and images are off: what a model writes stays text."""
    markdown = MarkdownIt("commonmark", {"html": False}).disable("image")
    markdown.enable(["table", "strikethrough"])
    # Footnotes stay where they are written, so that blocks keep the order of their lines.
    return markdown.use(footnote_plugin, inline=False, move_to_end=False).use(project_rules)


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
            text = "".join(map(piece, token.children or ()))
            is_folded = text.count("\n") < token.content.count("\n")
            yield Block(index, line, text, tuple(_folds(token)) if is_folded else ())


def _folds(inline: Token) -> Iterator[int]:
    spans = _CODE_SPAN.finditer(inline.content)
    offset = 0
    for child in inline.children or ():
        if child.type == "code_inline" and (span := next(spans, None)):
            yield from [offset + 1] * span[0].count("\n")
        offset += len(piece(child))


def blank_leading_comments(text: str) -> str:
    """The text with the HTML comments that open it turned to blank lines, which keeps numbering."""
    start = comments.end() if (comments := _LEADING_COMMENTS.match(text)) else 0
    return "\n" * text.count("\n", 0, start) + text[start:]
