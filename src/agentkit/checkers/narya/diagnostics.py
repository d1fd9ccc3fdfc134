"""Narya's messages. A column is known only where colour underlines the place."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from agentkit.checkers.diagnostics import MAX_MESSAGE_LINES, Diagnostic

INTERRUPTED = "user interrupt"
OPEN_HOLES = "E3002"
HOLE = "I3003"
COMPILED = "compiled"
FILE_LOADED = re.compile(r"file loaded: (?P<path>.*) \((?P<form>source|compiled)\)$")

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_UNDERLINED = re.compile(r"\x1b\[4;[0-9;]*m([^\x1b]*)")
_HEADING = re.compile(r" ￫ (error|bug|warning|hint|info)\[(\w+)\]$")
_EXCERPT = re.compile(r" +(\d+) \|(?: |$)")
_TEXT = re.compile(r" +[\^￮](?: |$)")
_ASIDES = ("previous definition", "argument")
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

    @property
    def is_complaint(self) -> bool:
        return self.is_error or self.severity == "warning"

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
    return (each.diagnostic() for each in messages if each.is_complaint)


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
    if not (heading := _HEADING.match(without_colour(block[0]))):
        return Message(severity="output", text=without_colour("\n".join(block)))
    parts = list(_parts(block[1:], Message(severity=heading[1], code=heading[2], text="")))
    return next((each for each in parts if each.text not in _ASIDES), parts[0])


def _parts(lines: list[str], blank: Message) -> Iterator[Message]:
    """Each text, with the place above it. Most messages have one."""
    part, indent = blank, 0
    for line in lines:
        plain = without_colour(line)
        if indent and not plain[:indent].strip():
            part = replace(part, text=f"{part.text}\n{plain[indent:].rstrip()}")
        elif opening := _TEXT.match(plain):
            yield from [part] if indent else []
            part, indent = replace(part, text=plain[opening.end() :].rstrip()), opening.end()
        else:
            if indent:
                yield part
                part, indent = replace(blank, file=part.file), 0
            if excerpt := _EXCERPT.match(plain):
                part = _reaching(part, line, excerpt)
            elif plain.startswith(" ￭ "):
                part = replace(part, file=plain[3:] if plain.endswith(".ny") else None)
    yield part


def _reaching(part: Message, line: str, excerpt: re.Match[str]) -> Message:
    """With its place extended to that quoted line."""
    part = replace(part, line=part.line or int(excerpt[1]), end_line=int(excerpt[1]))
    for mark in _UNDERLINED.finditer(line):
        column = len(without_colour(line[: mark.start()])) - excerpt.end() + 1
        width = 0 if mark[1] in ("‹EOF›", "‹EOL›") else len(mark[1])
        part = replace(part, column=part.column or column, end_column=column + width)
    return part
