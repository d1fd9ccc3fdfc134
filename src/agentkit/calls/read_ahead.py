"""Reading the next logs on other cores, while this process stores the last one."""

import os
import signal
import threading
from collections.abc import Generator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO, NoReturn

import msgspec

from agentkit.calls.formats import read_log
from agentkit.calls.formats.log_file import LogFile
from agentkit.calls.formats.unpacking import UnreadableLogError
from agentkit.calls.session_log import Sighting

Reading = list[Sighting] | str
"""What a log shows, or why it cannot be read."""

# Two readers keep the storing process busy, and less than this is read before they could start.
MAX_READERS = 2
MIN_BYTES_TO_SHARE = 16 * 1024 * 1024
_LENGTH_BYTES = 8


def read_logs(paths: Sequence[Path], total_bytes: int) -> Generator[Reading, None, None]:
    """Each log's reading, in order. A full pipe holds a reader back, so memory stays flat."""
    count = min(MAX_READERS, len(paths), os.cpu_count() or 1)
    # Forking is only safe where there is one thread.
    if count < 2 or total_bytes < MIN_BYTES_TO_SHARE or threading.active_count() > 1:
        yield from map(_read, paths)
        return
    decoder: msgspec.msgpack.Decoder[Reading] = msgspec.msgpack.Decoder(Reading)
    with ExitStack() as stack:
        pipes: list[BinaryIO] = []
        for first in range(count):
            _start_reader(paths[first::count], pipes, stack)
        for number, path in enumerate(paths):
            pipe = pipes[number % count]
            length = int.from_bytes(pipe.read(_LENGTH_BYTES))
            try:
                reading = decoder.decode(pipe.read(length))
            except msgspec.DecodeError:
                reading = _read(path)  # Its reader has died. If a fault did that, it shows here.
            yield reading


def _read(path: Path) -> Reading:
    try:
        return read_log(LogFile(path))
    except UnreadableLogError as error:
        return str(error)
    except OSError as error:
        return f"cannot be read ({error.strerror})"
    except MemoryError:
        return "too large for the memory that is free"


def _start_reader(paths: Sequence[Path], pipes: list[BinaryIO], stack: ExitStack) -> None:
    source, sink = os.pipe()
    pipes.append(stack.enter_context(os.fdopen(source, "rb")))
    with os.fdopen(sink, "wb") as output:
        if (pid := os.fork()) == 0:
            _serve(paths, output, pipes)
    stack.callback(os.waitpid, pid, 0)
    stack.callback(os.kill, pid, signal.SIGKILL)


def _serve(paths: Sequence[Path], output: BinaryIO, inherited: Sequence[BinaryIO]) -> NoReturn:
    try:
        # Then the parent's death breaks the pipe, which ends this process too.
        for pipe in inherited:
            pipe.close()
        for path in paths:
            packed = msgspec.msgpack.encode(_read(path))
            output.write(len(packed).to_bytes(_LENGTH_BYTES) + packed)
            output.flush()
    finally:
        os._exit(0)
