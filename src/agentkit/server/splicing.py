"""Writing a candidate into a hole, so that it reads as one term there and nothing else changes."""

import re
from typing import NamedTuple

from agentkit.server.failures import Refusal
from agentkit.server.source import ENDS_CODE, LINE_END, Source, Span

_ATOM = re.compile(r"[^\s(){};@\"\\]+|\{! *!\}")
_CLAUSE_HEAD = re.compile(r"\S += +$")


class Splice(NamedTuple):
    source: Source
    span: Span
    """Where the candidate lies in the new source."""


def splice(source: Source, hole: Span, candidate: str) -> Splice:
    start, end = source.offset(hole.start), source.offset(hole.end)
    first, *rest = LINE_END.split(candidate.strip())
    if ENDS_CODE.search("\n".join(rest)):
        raise Refusal(
            "`candidate` has a line that would close a literate code block",
            "Give the term alone, without fences.",
        )
    bare = _is_whole_right_side(source, hole) or _needs_no_brackets(source, start, end, first, rest)
    opening, closing = ("", "") if bare else ("(", ")")
    # Later lines keep their place beneath the first, and so cannot open a new declaration.
    newline = "\r\n" if "\r\n" in source.text else "\n"
    margin = " " * (hole.start.column - 1 + len(opening))
    term = opening + newline.join([first, *(line and margin + line for line in rest)]) + closing
    patched = Source.of_text(source.text[:start] + term + source.text[end:])
    return Splice(patched, Span(hole.start, patched.position(start + len(term))))


def _needs_no_brackets(source: Source, start: int, end: int, first: str, rest: list[str]) -> bool:
    before, after = source.text[max(start - 1, 0) : start], source.text[end : end + 1]
    if (before, after) == ("(", ")"):
        return True
    stands_apart = (before.isspace() or before == "(") and (not after.strip() or after == ")")
    return stands_apart and not rest and bool(_ATOM.fullmatch(first))


def _is_whole_right_side(source: Source, hole: Span) -> bool:
    lines = source.lines
    opening_line = lines[hole.start.line - 1]
    if lines[hole.end.line - 1][hole.end.column - 1 :].strip():
        return False
    following = next((line for line in lines[hole.end.line :] if line.strip()), "")
    continues = _indent(following) > _indent(opening_line) and following.split()[0] != "where"
    return not continues and bool(_CLAUSE_HEAD.search(opening_line[: hole.start.column - 1]))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
