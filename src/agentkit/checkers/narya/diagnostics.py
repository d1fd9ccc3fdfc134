"""Narya's messages. A column is known only where colour underlines the place."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from agentkit.checkers.diagnostics import MAX_MESSAGE_LINES, Diagnostic

INTERNAL_ERROR = "E0000"
INTERRUPTED = "user interrupt"
OPEN_HOLES = "E3002"
HOLE = "I3003"
FILE_LOADED = re.compile(r"file loaded: (?P<path>.*) \((?P<form>source|compiled)\)$")

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_UNDERLINED = re.compile(r"\x1b\[4;[0-9;]*m([^\x1b]*)")
_HEADING = re.compile(r" ￫ (error|bug|warning|hint|info)\[(\w+)\]$")
_EXCERPT = re.compile(r" +(\d+) \|(?: |$)")
_TEXT = re.compile(r" +[\^￮](?: |$)")
_HOLES_IN = re.compile(r"file (.*\.ny) contains open holes")


@dataclass(frozen=True, kw_only=True)
class Message:
    severity: str
    """`error`, `bug`, `warning`, `hint` or `info`. What a command printed itself is `output`."""
    code: str | None = None
    text: str
    file: str | None = None
    """None also for a place in a command that came from no file."""
    line: int | None = None
    column: int | None = None
    """Narya prints a tab as eight spaces, and this counts them so."""
    end_line: int | None = None
    end_column: int | None = None

    @property
    def is_error(self) -> bool:
        return self.severity in ("error", "bug")

    def diagnostic(self) -> Diagnostic:
        named = _HOLES_IN.fullmatch(self.text) if self.code == OPEN_HOLES else None
        return Diagnostic(
            file=named[1] if named else self.file,
            line=self.line,
            column=self.column,
            end_line=self.end_line,
            end_column=self.end_column,
            severity="error" if self.is_error else "warning",
            code=self.code,
            message=self.text,
        )


def parse_diagnostics(lines: Iterable[str]) -> Iterator[Diagnostic]:
    return complaints(parse_messages(lines, MAX_MESSAGE_LINES))


def complaints(messages: Iterable[Message]) -> Iterator[Diagnostic]:
    return (each.diagnostic() for each in messages if each.is_error or each.severity == "warning")


def parse_messages(lines: Iterable[str], max_lines: int | None = None) -> Iterator[Message]:
    """A message runs from its heading to an empty line. Its own blank lines are indented."""
    block: list[str] = []
    for line in lines:
        is_heading = " ￫ " in line and _HEADING.match(without_colour(line))
        if block and (is_heading or not line):
            yield _message(block)
            block = []
        if line and (max_lines is None or len(block) < max_lines):
            block.append(line)
    if block:
        yield _message(block)


def without_colour(text: str) -> str:
    return _COLOUR.sub("", text) if "\x1b" in text else text


def _message(block: list[str]) -> Message:
    plain = [without_colour(line) for line in block]
    if not (heading := _HEADING.match(plain[0])):
        return Message(severity="output", text="\n".join(plain))
    file, text, numbers, marks = None, "", [], []
    for index, line in enumerate(plain[1:], 1):
        if excerpt := _EXCERPT.match(line):
            numbers.append(int(excerpt[1]))
            for mark in _UNDERLINED.finditer(block[index]):
                column = len(without_colour(block[index][: mark.start()])) - excerpt.end() + 1
                width = 0 if mark[1] in ("‹EOF›", "‹EOL›") else len(mark[1])
                marks.append((column, column + width))
        elif opening := _TEXT.match(line):
            text = "\n".join(each[opening.end() :].rstrip() for each in plain[index:])
            break
        elif line.startswith(" ￭ ") and line.endswith(".ny"):
            file = line[3:]
    return Message(
        severity=heading[1],
        code=heading[2],
        text=text,
        file=file,
        line=numbers[0] if numbers else None,
        column=marks[0][0] if marks else None,
        end_line=numbers[-1] if numbers else None,
        end_column=marks[-1][1] if marks else None,
    )
