"""Clauses in columns, and long terms over several lines."""

from collections.abc import Sequence
from itertools import groupby

from agentkit.checkers.agda.reading.layout import NESTING

WIDTH = 90
_WIDEST_ALIGNMENT = 24


def atoms(text: str) -> list[str]:
    """Its words, with each bracketed group as one."""
    found, depth = [""], 0
    for character in text:
        depth += NESTING.get(character, 0)
        if character == " " and depth == 0:
            found.append("")
        else:
            found[-1] += character
    return [each for each in found if each]


def laid_out_clauses(text: str, width: int) -> str:
    """With their `=` beneath one another, and long right sides broken."""
    runs = groupby(
        text.split("\n"),
        lambda line: (line.startswith("..."), " rewrite " in line, " with " in line),
    )
    return "\n".join(_aligned(list(lines), width) for _, lines in runs)


def _aligned(lines: Sequence[str], width: int) -> str:
    lefts, rights = [], []
    for line in lines:
        parts = atoms(line)
        sign = parts.index("=") if "=" in parts else len(parts)
        lefts.append(parts[:sign])
        rights.append(" ".join(parts[sign + 1 :]))
    sides = list(zip(_in_columns(lefts), rights, strict=True))
    lengths = [len(left) for left, right in sides if right]
    column = max(lengths, default=0)
    if column - min(lengths, default=0) > _WIDEST_ALIGNMENT:
        column = 0
    return "\n".join(_clause(left, right, column, width) for left, right in sides)


def _in_columns(lefts: Sequence[list[str]]) -> list[str]:
    if len({len(each) for each in lefts}) > 1:
        return [" ".join(each) for each in lefts]
    widths = [max(map(len, column)) for column in zip(*lefts, strict=True)]
    return [" ".join(map(str.ljust, each, widths)).rstrip() for each in lefts]


def _clause(left: str, right: str, column: int, width: int) -> str:
    if not right:
        return left
    if len(line := f"{left.ljust(column)} = {right}") <= width:
        return line
    if right.startswith("record {") and len(parts := atoms(right)) == 2:
        return f"{left.ljust(column)} = record\n  {_broken(parts[1], 2, width)}"
    return f"{left.ljust(column)} =\n  {_broken(right, 2, width)}"


def _broken(text: str, margin: int, width: int) -> str:
    """Its later lines are indented beyond `margin`, where it starts."""
    parts = atoms(text)
    if margin + len(text) <= width:
        return text
    newline = "\n" + " " * margin
    if len(parts) == 1 and text.startswith("{ "):
        groups = groupby(atoms(text[2:-2]), lambda each: each == ";")
        fields = [_broken(" ".join(e), margin + 2, width) for is_end, e in groups if not is_end]
        return "{ " + f"{newline}; ".join(fields) + newline + "}"
    if len(parts) == 1:
        return f"({_broken(text[1:-1], margin + 1, width)})" if text[0] == "(" else text
    if sign := next((n for n, each in enumerate(parts) if each in ("=", "→")), None):
        right = _broken(" ".join(parts[sign + 1 :]), margin + 2, width)
        return f"{' '.join(parts[: sign + 1])}{newline}  {right}"
    if "," in parts:
        halves = parts[: parts.index(",")], parts[parts.index(",") + 1 :]
        return f" ,{newline}".join(_broken(" ".join(each), margin, width) for each in halves)
    first = next((n for n, each in enumerate(parts) if n and " " in each), len(parts))
    rest = (f"{newline}  {_broken(each, margin + 2, width)}" for each in parts[first:])
    return " ".join(parts[:first]) + "".join(rest)
