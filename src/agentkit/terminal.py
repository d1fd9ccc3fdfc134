"""Plain lines for a terminal or an agent's shell. Text from outside never controls either."""

import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, TextIO, TypeVar

if TYPE_CHECKING:
    from datetime import datetime

_Name = TypeVar("_Name", bound=str)

_ESCAPE_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Drop escape sequences, and show other control codes and lone surrogates as U+FFFD."""
    return _UNPRINTABLE.sub("\ufffd", _ESCAPE_SEQUENCE.sub("", text.replace("\r\n", "\n")))


def say(text: str = "") -> None:
    """Print part of a command's result."""
    write(sys.stdout, printable(text) + "\n")


def warn(text: str) -> None:
    """Print to stderr, which keeps stdout free for JSON and for MCP."""
    write(sys.stderr, printable(text) + "\n")


def write(stream: TextIO | None, text: str) -> None:
    """A reader that has gone, as after `| head`, changes neither the work nor its exit code."""
    if stream is None:
        return
    try:
        stream.write(text)
        stream.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """`1 call`, `2 calls`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def tally(counts: Mapping[_Name, int]) -> str:
    """`ok 3, failed 1`. A count of zero is left out."""
    return ", ".join(f"{name} {count}" for name, count in counts.items() if count)


def duration(seconds: float | None, unknown: str = "-") -> str:
    """`40 ms`, `2.5 s`, `3 min 10 s`, `1 h 5 min`."""
    if seconds is None:
        return unknown
    if seconds < 0.9995:
        return f"{seconds * 1000:.0f} ms" if seconds >= 0.0095 else f"{seconds * 1000:.2g} ms"
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def local_time(moment: "datetime | None", layout: str = "%Y-%m-%d %H:%M") -> str:
    return moment.astimezone().strftime(layout) if moment else "-"


def short_path(path: Path) -> str:
    """Relative to the current folder when it lies beneath it."""
    here = Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)
