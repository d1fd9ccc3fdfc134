"""Following a gate from a terminal or an agent's shell."""

import codecs
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from agentkit.gate.control import Control, Progress, cancelled_by_signals
from agentkit.terminal import counted, printable, write


@contextmanager
def console_control(stream_to: TextIO | None = None) -> Iterator[Control]:
    """Stopped by signals. It streams all output if asked, and else shows a terminal progress."""
    control = Control()
    shows_progress = not stream_to and sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
    if stream_to:
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        control.on_output = lambda chunk: write(stream_to, printable(decoder.decode(chunk)))
    elif shows_progress:
        control.on_progress = _show_progress
    try:
        with cancelled_by_signals(control):
            yield control
    finally:
        if shows_progress:
            _redraw("")


def _redraw(line: str) -> None:
    with suppress(OSError):  # The terminal may have been closed.
        # A line that wraps cannot be redrawn. Standard output may be a file, of no width.
        columns = os.get_terminal_size(sys.stderr.fileno()).columns or 80
        write(sys.stderr, f"\r\x1b[K{printable(line)[: columns - 1]}")


def _show_progress(progress: Progress) -> None:
    minutes, seconds = divmod(int(progress.seconds), 60)
    doing = f"{counted(progress.modules, 'module')}, now {progress.module}"
    _redraw(f"{minutes}:{seconds:02} {doing if progress.module else 'running the gate'}")
