"""One unit of work, shared by the thread that does it and whoever watches or cancels it."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from agentkit.process.errors import Cancelled

# How long a waiting task may take to notice that it was cancelled or is out of time.
POLL_SECONDS = 0.05


@dataclass(eq=False)
class Task:
    session: str | None = None
    """The agent's session, where the request names it."""
    activity: str = "Starting"
    """What to show as its progress."""
    cancelled: threading.Event = field(default_factory=threading.Event)
    began: float = field(default_factory=time.monotonic)

    def stop_if_cancelled(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled

    @contextmanager
    def holding(self, lock: threading.Lock, activity: str | Callable[[], str]) -> Iterator[None]:
        """Hold the lock. The wait for it can be cancelled."""
        while not lock.acquire(timeout=POLL_SECONDS):
            self.activity = activity if isinstance(activity, str) else activity()
            self.stop_if_cancelled()
        try:
            yield
        finally:
            lock.release()


def milliseconds_since(moment: float) -> int:
    return round((time.monotonic() - moment) * 1000)
