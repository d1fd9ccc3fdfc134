"""What lets a checker pass without proving: assumptions, unsafe options, and skipped code."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple


class Hazard(NamedTuple):
    rule: str
    message: str
    """Never quotes the source, beyond a keyword, so that it may leave the machine."""
    line: int


class PlacedHazard(NamedTuple):
    """One that no single file's text shows. The message may hold a declaration's name."""

    rule: str
    message: str
    file: str | None = None
    line: int | None = None


def blank(text: str) -> str:
    """Nothing but its line ends, so that what follows keeps its line number."""
    return " " + "\n" * text.count("\n")


def without_comments(text: str, tokens: re.Pattern[str], nesting: re.Pattern[str]) -> str:
    """The text with each match of `tokens` blanked, unless its group is `keep`.

    The group `open` starts a nested comment, inside which `nesting` finds `open` and `close`.
    """
    parts, position = [], 0
    while token := tokens.search(text, position):
        end = token.end()
        if token.lastgroup == "open":
            end = comment_end(text, end, nesting)
        skipped = text[token.start() : end]
        parts.append(text[position : token.start()])
        parts.append(skipped if token.lastgroup == "keep" else blank(skipped))
        position = end
    return "".join([*parts, text[position:]])


def with_lines(text: str, matches: Iterable[re.Match[str]]) -> Iterator[tuple[re.Match[str], int]]:
    """Each match in `text`, in order, with the number of its first line."""
    line, position = 1, 0
    for match in matches:
        line += text.count("\n", position, match.start())
        position = match.start()
        yield match, line


def comment_end(text: str, start: int, nesting: re.Pattern[str]) -> int:
    depth = 1
    for mark in nesting.finditer(text, start):
        depth += (mark.lastgroup == "open") - (mark.lastgroup == "close")
        if depth == 0:
            return mark.end()
    return len(text)
