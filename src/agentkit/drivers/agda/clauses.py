"""Putting Agda's new left sides in the place of the clause that holds a hole.

Agda prints whole clauses, but without their `where` blocks, comments or layout. So only their
left sides are taken, and each gets the right side that the user wrote.
"""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from agentkit.checkers.agda.reading.layout import NESTING, Words, find, inner_statement
from agentkit.checkers.agda.reading.lexer import LAYOUT_KEYWORDS, lex
from agentkit.drivers.agda.source import Source
from agentkit.drivers.agda.statements import Statement, end_of, start_of
from agentkit.drivers.errors import Rejection
from agentkit.drivers.types import Position, Span

_ARROWS, _LAMBDAS = ("→", "->"), ("λ", "\\")


class Clause(NamedTuple):
    words: Words
    signs: Sequence[str]
    """What may stand between its two sides."""
    is_in_braces: bool = False

    @property
    def span(self) -> Span:
        return Span(start_of(self.words[0]), end_of(self.words[-1]))

    @property
    def left(self) -> Words:
        return self.words[: find(self.words, self.signs)]

    @property
    def right(self) -> Words:
        """From the sign on."""
        return self.words[len(self.left) :]


def function_clause(file: Statement, hole: Position) -> Clause | None:
    clauses = [each for each in file.path_to(hole) if each.is_clause]
    return Clause(clauses[-1].words, ("=",)) if clauses else None


def lambda_clause(file: Statement, hole: Position) -> Clause | None:
    """In the innermost pattern lambda around the hole."""
    words = file.path_to(hole)[-1].words
    for index in reversed(range(1, len(words) - 1)):
        opener = words[index]
        if words[index - 1].text not in _LAMBDAS or start_of(opener) > hole:
            continue
        rest = words[index + 1 :]
        while opener.text in ("{", "where") and rest:
            own = _until_semicolon(rest) if opener.text == "{" else _laid_out(rest)
            clause = Clause(own, _ARROWS, is_in_braces=opener.text == "{")
            if own and clause.right and clause.span.holds(hole):
                return clause
            following = rest[len(own) : len(own) + 1]
            if following and following[0].text == ";":
                rest = rest[len(own) + 1 :]
            elif own and following and following[0].column == rest[0].column:
                rest = rest[len(own) :]
            else:
                break
    return None


def rewritten(
    source: Source, clause: Clause, hole: Span, printed: Sequence[str], variables: Sequence[str]
) -> list[str]:
    """One clause for each that Agda printed. Later lines are indented as in the file."""
    clauses = []
    for text in printed:
        new = Clause(lex(text), clause.signs)
        left = " ".join(text[: new.right[0].start if new.right else None].split())
        if not new.right:  # An absurd clause.
            clauses.append(left)
            continue
        used = [name for name in variables if any(each.text == name for each in clause.right)]
        patterns = _patterns(clause.left, lex(left), variables) if used else {}
        if unknown := [name for name in used if name not in patterns]:
            raise Rejection(
                "split",
                f"The clause uses `{unknown[0]}` outside the hole, and its new pattern cannot be "
                "written there. Make the hole the whole right side, or use `with`.",
            )
        clauses.append(f"{left} {_right_side(source, clause, hole, patterns, len(left))}")
    return clauses


def replaced(source: Source, clause: Clause, clauses: Sequence[str]) -> Source:
    start, end = clause.span
    margin = " " * (start.column - 1)
    # A clause's first word may open a layout block of its own, so `;` starts a line too.
    separator = f"\n{margin[2:]}; " if clause.is_in_braces else f"\n{margin}"
    is_short = clause.is_in_braces and not any("\n" in each for each in clauses)
    return source.replaced(Span(start, end), (" ; " if is_short else separator).join(clauses))


def _right_side(
    source: Source, clause: Clause, hole: Span, patterns: Mapping[str, str], left_width: int
) -> str:
    text, position = "", start_of(clause.right[0])
    for word in clause.right:
        new = "?" if start_of(word) == hole.start else patterns.get(word.text)
        if new is not None:
            text += source.between(position, start_of(word)) + new
            position = end_of(word)
    first, *rest = (text + source.between(position, clause.span.end)).split("\n")
    # A block that opens within the first line moves with it.
    opened = [each for each in lex(first)[:-1] if each.text in LAYOUT_KEYWORDS]
    if opened and rest:
        old = next(each for each in clause.right if each.text in LAYOUT_KEYWORDS)
        shift = clause.words[0].column + left_width + 1 + opened[0].column - old.column
        rest = [" " * shift + line if shift >= 0 else _outdented(line, -shift) for line in rest]
    return "\n".join([first, *rest])


def _outdented(line: str, columns: int) -> str:
    return line[min(columns, len(line) - len(line.lstrip())) :]


def _patterns(old: Words, new: Words, variables: Sequence[str]) -> dict[str, str]:
    """What each variable has become, where the two left sides differ in nothing else."""
    found, index = {}, 0
    for number, word in enumerate(old):
        if index >= len(new):
            return {}
        if word.text not in variables:
            if new[index].text != word.text:
                return {}
            index += 1
            continue
        if number and old[number - 1].text in ("{", "⦃", "="):
            pattern = inner_statement(new[index:])
        else:
            pattern = new[index : index + _atom_length(new[index:])]
        text = re.sub(r"(?<=[({]) | (?=[)}])", "", " ".join(each.text for each in pattern))
        found[word.text] = text if _atom_length(pattern) == len(pattern) else f"({text})"
        index += len(pattern)
    return found


def _atom_length(words: Words) -> int:
    depth = 0
    for index, word in enumerate(words):
        if (depth := depth + NESTING.get(word.text, 0)) == 0:
            return index + 1
    return len(words)


def _until_semicolon(words: Words) -> Words:
    depth = 0
    for index, word in enumerate(words):
        depth += NESTING.get(word.text, 0)
        if depth < 0 or (depth == 0 and word.text == ";"):
            return words[:index]
    return words


def _laid_out(words: Words) -> Words:
    own = _until_semicolon(words)
    outdented = (n for n, w in enumerate(own) if n and w.gap and w.column <= own[0].column)
    return own[: next(outdented, None)]
