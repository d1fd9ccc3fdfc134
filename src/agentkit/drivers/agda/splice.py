"""Writing a candidate into a hole, so that it reads as one term there and nothing else changes."""

import re
from itertools import dropwhile
from typing import NamedTuple

from agentkit.drivers.agda.source import ENDS_CODE, LINE_END, Source
from agentkit.drivers.errors import Refusal
from agentkit.drivers.types import Span

_ATOM = re.compile(r"[^\s(){};@\"\\]+|\{! *!\}")
_CLAUSE_HEAD = re.compile(r"\S += +$")
_COMMENT = re.compile(r"(?<![^\s(){};])--")
_OPENS_BLOCK = re.compile(r"(?<![^\s(){};])(?:where|let|do) +\S")


class Splice(NamedTuple):
    source: Source
    span: Span
    """Where the candidate lies in the new source."""
    hole: Span
    """Where the hole lay in the old one."""


def splice(source: Source, hole: Span, candidate: str) -> Splice:
    start, end = source.offset(hole.start), source.offset(hole.end)
    first, *rest = lines = candidate_lines(candidate)
    if ENDS_CODE.search("\n".join(rest)):
        raise Refusal(
            "`candidate` has a line that would close a literate code block",
            "Give the term alone, without fences.",
        )
    is_right_side = _is_whole_right_side(source, hole)
    bare = is_right_side or _needs_no_brackets(source, start, end, lines)
    opening, closing = ("", "") if bare else ("(", ")")
    newline = source.newline
    # Later lines keep their place beneath the first, and so cannot open a new declaration.
    margin = " " * (hole.start.column - 1 + len(opening))
    term = opening + newline.join([first, *(line and margin + line for line in rest)])
    if _COMMENT.search(lines[-1]) and not is_right_side:
        term += newline + margin
    before = Source.of_text(source.text[:start] + term + closing)
    span = Span(hole.start, before.position(len(before.text)))
    padding = _padding(span, hole, newline) if _block_opens_after(source, hole) else ""
    return Splice(Source.of_text(before.text + padding + source.text[end:]), span, hole)


def candidate_lines(candidate: str) -> list[str]:
    """Without the blank lines around it, and the indentation that all of its lines share."""
    lines = list(dropwhile(lambda line: not line.strip(), LINE_END.split(candidate.rstrip())))
    shared = min((_indent(line) for line in lines if line.strip()), default=0)
    return [line[shared:] for line in lines] or [""]


def _needs_no_brackets(source: Source, start: int, end: int, lines: list[str]) -> bool:
    before, after = source.text[max(start - 1, 0) : start], source.text[end : end + 1]
    if (before, after) == ("(", ")"):
        return True
    stands_apart = (before.isspace() or before == "(") and (not after.strip() or after == ")")
    return stands_apart and len(lines) == 1 and bool(_ATOM.fullmatch(lines[0]))


def _is_whole_right_side(source: Source, hole: Span) -> bool:
    opening_line = source.lines[hole.start.line - 1]
    remainder, following = _text_after(source, hole)
    if remainder.strip():
        return False
    continues = _indent(following) > _indent(opening_line) and following.split()[0] != "where"
    # What follows a block comment is unknown, and brackets are always safe.
    continues |= following.lstrip().startswith("{-") and "{-#" not in following
    return not continues and bool(_CLAUSE_HEAD.search(opening_line[: hole.start.column - 1]))


def _block_opens_after(source: Source, hole: Span) -> bool:
    """Whether the next line depends on the column of a layout block later on the hole's line."""
    remainder, following = _text_after(source, hole)
    return bool(_OPENS_BLOCK.search(remainder)) and _indent(following) >= hole.start.column


def _padding(term: Span, hole: Span, newline: str) -> str:
    """What keeps the text after the hole in its column."""
    shortfall = hole.end.column - term.end.column
    return " " * shortfall if shortfall >= 0 else newline + " " * (hole.end.column - 1)


def _text_after(source: Source, hole: Span) -> tuple[str, str]:
    """The remainder of the hole's line, and the next line that is not blank or a comment."""
    last, *later = source.lines[hole.end.line - 1 :]
    code = (line for line in later if line.strip() and not line.lstrip().startswith("--"))
    return last[hole.end.column - 1 :], next(code, "")


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
