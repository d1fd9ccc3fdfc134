"""A file as the commands that Narya runs in turn.

A command's keyword is reserved, so each one starts a command, whatever the layout or the notations.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from agentkit.checkers.narya.tokens import CLOSING, COMMAND_KEYWORDS, OPENING, Token, code_tokens

_ESCAPE = re.compile(r"\\(.)", re.DOTALL)


class Clause(NamedTuple):
    """An axiom, or one definition of a `def … and …`."""

    keyword: Token
    name: Token
    """As written, without the enclosing sections."""
    statement: tuple[Token, ...]
    """The parameters, the colon and the type."""
    body: tuple[Token, ...]
    """What follows `≔`."""


@dataclass(frozen=True)
class Command:
    text: str
    """From its first token to its last. Comments around it belong to no command."""
    tokens: tuple[Token, ...]
    """Without comments. Their offsets are the file's."""
    line: int
    column: int

    @property
    def keyword(self) -> str | None:
        """None for text before the first command, which Narya will reject."""
        first = self.tokens[0].text
        return first if first in COMMAND_KEYWORDS else None

    @property
    def start(self) -> int:
        return self.tokens[0].start

    @property
    def end(self) -> int:
        return self.tokens[-1].end

    @property
    def end_line(self) -> int:
        return self.line + self.text.count("\n")

    @property
    def name(self) -> str | None:
        """What it declares first, or the section that it opens."""
        if self.keyword == "section" and len(self.tokens) > 1:
            return self.tokens[1].text
        return self.clauses[0].name.text if self.clauses else None

    @property
    def path(self) -> str | None:
        """The string after `import`, `export` or `chdir`."""
        if self.keyword in ("import", "export", "chdir") and len(self.tokens) > 1:
            string = self.tokens[1]
            return _ESCAPE.sub(r"\1", string.text[1:-1]) if string.kind == "string" else None
        return None

    @property
    def holes(self) -> tuple[Token, ...]:
        return tuple(token for token in self.tokens if token.kind == "hole")

    @cached_property
    def clauses(self) -> tuple[Clause, ...]:
        if self.keyword not in ("def", "axiom"):
            return ()
        starts = [0, *outermost(self.tokens, "and")]
        parts = (self.tokens[a:b] for a, b in zip(starts, [*starts[1:], None], strict=True))
        return tuple(filter(None, map(_clause, parts)))

    def place_of(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset in the file."""
        before = self.text[: offset - self.start]
        if "\n" in before:
            return self.line + before.count("\n"), len(before) - before.rfind("\n")
        return self.line, self.column + len(before)


def split_commands(text: str, start: int = 0) -> list[Command]:
    """From `start` on, which must lie outside every token."""
    groups: list[list[Token]] = []
    for token in code_tokens(text, start):
        if not groups or (token.text in COMMAND_KEYWORDS and not _awaits_a_command(groups[-1])):
            groups.append([])
        groups[-1].append(token)
    commands, line, position = [], 1, 0
    for group in groups:
        start = group[0].start
        line, position = line + text.count("\n", position, start), start
        column = start - text.rfind("\n", 0, start)
        commands.append(Command(text[start : group[-1].end], tuple(group), line, column))
    return commands


def commands_run(commands: Sequence[Command]) -> Sequence[Command]:
    """Those before a `quit`, after which Narya reads no further and still exits 0."""
    quits = (index for index, each in enumerate(commands) if each.keyword == "quit")
    return commands[: next(quits, None)]


def _awaits_a_command(group: list[Token]) -> bool:
    """`fmt N ≔` is followed by the command that it formats."""
    return len(group) == 3 and group[0].text == "fmt"


def _clause(part: tuple[Token, ...]) -> Clause | None:
    keyword, *rest = part
    if rest and rest[0].text == "#":  # An attribute: `axiom #(nonparametric) name`.
        rest = rest[next(outermost(rest, ")"), len(rest)) + 1 :]
    if not rest or rest[0].kind != "name":
        return None
    sign = next(outermost(rest, "≔"), len(rest))
    return Clause(keyword, rest[0], tuple(rest[1:sign]), tuple(rest[sign + 1 :]))


def outermost(tokens: Sequence[Token], spelling: str) -> Iterator[int]:
    """Where it stands outside all brackets, and outside every `let … in`."""
    depth = 0
    for index, token in enumerate(tokens):
        depth += (token.text in OPENING or token.text == "let") - (
            token.text in CLOSING or token.text == "in"
        )
        if depth <= 0 and token.spelling == spelling:
            yield index
