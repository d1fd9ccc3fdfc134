"""The sessions that callers have opened by name, in one worktree."""

import itertools
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from agentkit.drivers.errors import Refusal
from agentkit.drivers.narya.kept import KeptFile
from agentkit.process.task import Task

# One series for all worktrees, so that an ID alone finds its session.
_NUMBERS = itertools.count(1)


class AllBusy(Refusal):
    pass


class Pool:
    def __init__(self) -> None:
        self._sessions: dict[str, KeptFile] = {}
        self._lock = threading.Lock()

    @property
    def sessions(self) -> Mapping[str, KeptFile]:
        with self._lock:
            return dict(self._sessions)

    def add(self, kept: KeptFile, capacity: int) -> tuple[str, list[str]]:
        """Its ID, and those of the longest unused sessions that were closed to make room."""
        evicted = []
        with self._lock:
            for name, other in sorted(self._sessions.items(), key=lambda each: each[1].used):
                with if_free(other) as is_free:
                    if is_free and len(self._sessions) >= capacity:
                        self._sessions.pop(name).close()
                        evicted.append(name)
            if len(self._sessions) >= capacity:
                cause = f"all {len(self._sessions)} sessions are at work"
                raise AllBusy(cause, "Wait for one, or raise `server.max_sessions`.")
            self._sessions[name := f"s{next(_NUMBERS)}"] = kept
        return name, evicted

    def remove(self, name: str) -> None:
        """By the holder of that session's lock."""
        with self._lock:
            kept = self._sessions.pop(name, None)
        if kept:
            kept.close()


@contextmanager
def using(kept: KeptFile, task: Task) -> Iterator[KeptFile]:
    with task.holding(kept.lock, "Waiting for the session"):
        try:
            yield kept
        finally:
            kept.used = time.monotonic()


@contextmanager
def if_free(kept: KeptFile) -> Iterator[bool]:
    """Whether nobody is using it. If so, nobody else can meanwhile."""
    is_free = kept.lock.acquire(blocking=False)
    try:
        yield is_free
    finally:
        if is_free:
            kept.lock.release()


def stop_if_idle(kept: KeptFile) -> None:
    """That frees its memory. The session lives on, and is rebuilt when it is next used."""
    workspace = kept.timeline.target.workspace
    is_idle = time.monotonic() - kept.used > workspace.settings.idle_timeout
    if is_idle or not workspace.root.is_dir():
        with if_free(kept) as is_free:
            if is_free:
                kept.close()
