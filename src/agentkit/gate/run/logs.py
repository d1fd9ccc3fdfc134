"""The gates' logs: each locked while it is written, and the oldest deleted to save space."""

import fcntl
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from agentkit.files import try_lock
from agentkit.runs.access import READ_ONLY_FILE, follow_folder
from agentkit.runs.store import Store

LOGS_ALWAYS_KEPT = 5
MAX_LOG_BYTES = 100_000_000
"""Of the older logs together."""


@contextmanager
def live_log(path: Path) -> Iterator[BinaryIO]:
    """Locked while the gate lives, and read-only once it has ended well.

    `Receipt.with_current_status` reads both signs.
    """
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, stat.S_IRUSR | stat.S_IWUSR)
    with os.fdopen(descriptor, "wb", buffering=0) as log:
        fcntl.flock(log, fcntl.LOCK_EX)
        follow_folder(path)
        yield log
        os.fchmod(descriptor, os.fstat(descriptor).st_mode & READ_ONLY_FILE)


def prune_logs(store: Store) -> None:
    """Never the log of a running gate, nor of one that a report cites. Receipts all stay."""
    logs = []
    for path in store.folder("logs").glob("gate-*.log"):
        with suppress(FileNotFoundError):
            status = path.stat()
            logs.append((status.st_mtime_ns, status.st_size, path))
    room = MAX_LOG_BYTES
    for _, size, path in sorted(logs, reverse=True)[LOGS_ALWAYS_KEPT:]:
        if store.is_cited(path.stem):
            continue
        if size <= room:
            room -= size
        else:
            _delete_unless_locked(path)


def _delete_unless_locked(path: Path) -> None:
    with suppress(OSError), path.open("rb") as log:
        if try_lock(log.fileno(), shared=True):
            path.unlink()
