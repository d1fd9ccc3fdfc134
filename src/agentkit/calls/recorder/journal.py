"""Writing a recorder's journal. Each line is `MARK TIME TEXT`.

Messages go in as they came, and are read only when collected: a call then costs two writes.
"""

import fcntl
import json
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from agentkit.errors import AgentkitError
from agentkit.project.checkout import Checkout, find_checkout
from agentkit.runs.access import follow_folder, make_folder
from agentkit.runs.identity import SESSION_VARIABLES, current_session, is_scripted
from agentkit.runs.location import writable_store
from agentkit.terminal import warn

JOURNAL_FORMAT_VERSION = 1
JOURNALS_FOLDER = "journals"
JOURNAL_SUFFIX = ".journal"
# The name marks an incomplete journal, since a full disk still allows a rename.
INCOMPLETE_SUFFIX = f".incomplete{JOURNAL_SUFFIX}"
REQUEST, ANSWER, EVENT = b">", b"<", b"!"

MAX_VERBATIM_BYTES = 64 * 1024
MAX_MESSAGE_BYTES = 128 * 1024 * 1024
MAX_UNWRITTEN_BYTES = 16 * 1024 * 1024
_MAX_SESSION_DIGITS = 160


def open_journal(server: str) -> "Journal | None":
    """None, with a warning, where git cannot say where to keep one. The relay goes on."""
    try:
        return Journal(find_checkout(), server)
    except (AgentkitError, OSError) as error:
        _complain(f"calls are not logged: {error}")
        return None


class Journal:
    def __init__(self, checkout: Checkout, server: str) -> None:
        self._checkout = checkout
        self._lock = threading.Lock()
        self._file: tuple[int, Path] | None = None
        self._unwritten = bytearray()
        self._failed = False
        self._name = _journal_name(current_session() or "")
        self.requests = _Lines(partial(self._message, REQUEST))
        self.answers = _Lines(partial(self._message, ANSWER))
        self._event(
            event="open",
            version=JOURNAL_FORMAT_VERSION,
            server=os.fsencode(server).decode(errors="replace"),
            session=current_session(),
            session_named=bool(os.environ.get(SESSION_VARIABLES[0])),
            scripted=is_scripted(),
        )

    def close(self, server_left_first: bool) -> None:
        """Say how it ended. The lock is held until this process exits."""
        self._event(event="close", server_left_first=server_left_first)

    def _message(self, mark: bytes, line: bytes | None) -> None:
        at = time.time()
        if line is None or len(line) > MAX_VERBATIM_BYTES:
            for event in _condensed(mark, line):
                self._write(EVENT, at, event)
        elif b'"id"' in line or b"cancelled" in line:
            self._write(mark, at, line)

    def _event(self, **fields: object) -> None:
        self._write(EVENT, time.time(), json.dumps(fields).encode())

    def _write(self, mark: bytes, at: float, text: bytes) -> None:
        """Never raises. What the disk refuses is kept, and offered again with the next line."""
        with self._lock:
            if len(self._unwritten) < MAX_UNWRITTEN_BYTES:
                self._unwritten += b"%b %.6f %b\n" % (mark, at, text)
            try:
                descriptor, _ = self._file or self._create()
                while self._unwritten:
                    del self._unwritten[: os.write(descriptor, self._unwritten)]
            except (AgentkitError, OSError) as error:
                self._mark_incomplete(error)

    def _create(self) -> tuple[int, Path]:
        folder = make_folder(writable_store(self._checkout) / JOURNALS_FOLDER)
        # A journal without its lock counts as finished, so it gets its name only once locked.
        hidden = folder / f".{self._name}"
        descriptor = os.open(hidden, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            follow_folder(hidden)
            suffix = INCOMPLETE_SUFFIX if self._failed else JOURNAL_SUFFIX
            self._file = descriptor, hidden.rename(folder / f"{self._name}{suffix}")
        except OSError:
            os.close(descriptor)
            hidden.unlink(missing_ok=True)
            raise
        return self._file

    def _mark_incomplete(self, error: Exception) -> None:
        if not self._failed:
            self._failed = True
            _complain(f"the log of calls cannot be written, so its run is incomplete: {error}")
        if self._file and not self._file[1].name.endswith(INCOMPLETE_SUFFIX):
            descriptor, path = self._file
            with suppress(OSError):
                self._file = descriptor, path.rename(path.with_suffix(INCOMPLETE_SUFFIX))


class _Lines:
    """Cuts a stream into lines. One that is past the limit is delivered as None."""

    def __init__(self, deliver: Callable[[bytes | None], None]) -> None:
        self._deliver = deliver
        self._begun = bytearray()
        self._too_long = False

    def feed(self, chunk: bytes) -> None:
        """An empty chunk is the stream's end."""
        *lines, rest = (chunk or b"\n").split(b"\n")
        for line in lines:
            if self._begun:
                line = bytes(self._begun) + line
                self._begun.clear()
            self._deliver(None if self._too_long else line)
            self._too_long = False
        if rest and not self._too_long:
            self._begun += rest
            if len(self._begun) > MAX_MESSAGE_BYTES:
                self._too_long = True
                self._begun.clear()


def _journal_name(session: str) -> str:
    """It holds the session too, for a disk so full that the journal stays empty."""
    told = os.fsencode(session).hex()
    return f"{os.urandom(8).hex()}-{told if len(told) <= _MAX_SESSION_DIGITS else ''}"


def _condensed(mark: bytes, line: bytes | None) -> list[bytes]:
    # Memory may run out, or an upgrade may have removed the module. The relay must go on.
    with suppress(MemoryError, RecursionError, ImportError):
        from agentkit.calls.lenient_json import has_too_many_values
        from agentkit.calls.recorder.messages import condense

        if line is not None and not has_too_many_values(line):
            return condense(line, from_client=mark == REQUEST)
    return [b'{"event": "oversized"}']


def _complain(text: str) -> None:
    with suppress(OSError):
        warn(f"agentkit: {text}")
