"""Reading the next logs on other cores, while this process stores the last one."""

import os
import signal
import threading
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from agentkit.calls.formats import read_log
from agentkit.calls.formats.log_file import LogFile
from agentkit.calls.formats.unpacking import UnreadableLogError
from agentkit.calls.session_log import SessionLog

Reading = list[SessionLog] | str
"""What a log shows, or why it cannot be read."""

# Two readers are enough to keep the storing process busy.
MAX_READERS = 2
# Less than this is read sooner than readers can start.
MIN_BYTES_TO_SHARE = 16 * 1024 * 1024
# Keeps memory flat, however many logs there are.
MAX_LOGS_AHEAD = 8


def read_logs(paths: Sequence[Path], total_bytes: int) -> Generator[Reading, None, None]:
    """Each log's reading, in order."""
    readers = min(MAX_READERS, len(paths), os.cpu_count() or 1)
    done = 0
    # Forking is only safe where there is one thread.
    if readers > 1 and total_bytes >= MIN_BYTES_TO_SHARE and threading.active_count() == 1:
        for reading in _read_in_pool(paths, readers):
            done += 1
            yield reading
    yield from map(_read, paths[done:])


def _read_in_pool(paths: Sequence[Path], readers: int) -> Iterator[Reading]:
    """Ends early if a reader dies, or if a sandbox denies the semaphores that a pool needs."""
    # Imported here, since most imports of logs are too small for a pool.
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import get_context

    decoder: msgspec.msgpack.Decoder[Reading] = msgspec.msgpack.Decoder(Reading)
    with (
        suppress(BrokenExecutor, OSError, NotImplementedError),
        ProcessPoolExecutor(readers, get_context("fork"), _end_with_parent) as pool,
    ):
        ahead = deque(pool.submit(_read_packed, path) for path in paths[:MAX_LOGS_AHEAD])
        for path in paths[MAX_LOGS_AHEAD:]:
            yield decoder.decode(ahead.popleft().result())
            ahead.append(pool.submit(_read_packed, path))
        for future in ahead:
            yield decoder.decode(future.result())


def _read(path: Path) -> Reading:
    try:
        return read_log(LogFile(path))
    except UnreadableLogError as error:
        return str(error)
    except OSError as error:
        return f"cannot be read ({error.strerror})"
    except MemoryError:
        return "too large for the memory that is free"


def _read_packed(path: Path) -> bytes:
    """MessagePack, which the storing process unpacks faster than a pickle."""
    return msgspec.msgpack.encode(_read(path))


def _end_with_parent() -> None:
    """A reader inherits the store's lock, and would hold it for ever if its parent were killed."""
    from multiprocessing import parent_process

    def wait() -> None:
        if parent := parent_process():
            parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=wait, daemon=True).start()
