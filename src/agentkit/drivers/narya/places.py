"""Narya's positions as lines and columns of the user's file."""

from dataclasses import replace
from pathlib import Path

from agentkit.checkers.narya.commands import Command
from agentkit.checkers.narya.diagnostics import Message
from agentkit.checkers.narya.imports import read_source
from agentkit.drivers.types import Position, Span

_TAB = " " * 8


def span_in(text: str, start: int, end: int) -> Span:
    return Span(_position_in(text, start), _position_in(text, end))


def characters_in(text: str, byte_offset: int) -> int:
    return len(read_source(text.encode(errors="surrogateescape")[:byte_offset]))


def with_true_columns(message: Message, text: str | None = None) -> Message:
    """Where a tab counts as one. Without `text`, that of the message's file."""
    if not (message.line and message.column and message.end_line and message.end_column):
        return message
    if text is None:
        if not (message.file and Path(message.file).is_file()):
            return message
        text = read_source(Path(message.file).read_bytes())
    lines = text.split("\n")
    if "\t" not in text or message.end_line > len(lines):
        return message
    return replace(
        message,
        column=_true_column(lines[message.line - 1], message.column),
        end_column=_true_column(lines[message.end_line - 1], message.end_column),
    )


def moved_to(message: Message, command: Command, file: Path | None) -> Message:
    """A message about a command that was sent alone, placed where the command stands."""
    if message.file or not message.line:
        return with_true_columns(message)
    message = with_true_columns(message, command.text)
    start = _moved(command, message.line or 1, message.column or 1)
    end = _moved(command, message.end_line or 1, message.end_column or 1)
    return replace(
        message,
        file=str(file) if file else None,
        line=start.line,
        column=start.column,
        end_line=end.line,
        end_column=end.column,
    )


def _moved(command: Command, line: int, column: int) -> Position:
    if line > command.text.count("\n") + 1:  # The end of input, past the newline that was added.
        return Position(*command.place_of(command.end))
    return Position(command.line + line - 1, column + (command.column - 1 if line == 1 else 0))


def _position_in(text: str, offset: int) -> Position:
    return Position(text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset))


def _true_column(line: str, shown: int) -> int:
    widths = (len(line[:end].replace("\t", _TAB)) for end in range(len(line)))
    return sum(width < shown - 1 for width in widths) + 1
