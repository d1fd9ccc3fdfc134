"""A session's leader and all that it starts, and the one way in which they are stopped.

A process group is not enough: `timeout` leaves the group, and `setsid` the session too.
"""

import os
import signal
import time
from collections.abc import Iterator
from contextlib import suppress

import psutil

GRACE_SECONDS = 2.0
"""Between the request to stop and SIGKILL."""


class Family:
    def __init__(self, leader: int) -> None:
        self._leader = leader
        # Remembered, since a process of another session cannot be traced once its parent is dead.
        self._known: set[psutil.Process] = set()

    def members(self) -> list[psutil.Process]:
        """The session and its descendants. This reads the whole process table."""
        self._note_descendants(self._session())
        return list(self._known)

    def stop(self, grace: float = GRACE_SECONDS) -> None:
        for _ in self.stopping(grace):
            time.sleep(0.002)

    def kill(self) -> None:
        self._signal(signal.SIGKILL, self.members())

    def interrupt(self) -> None:
        for process in self.members():
            with suppress(psutil.Error):
                if not process.children():
                    process.send_signal(signal.SIGINT)

    def stopping(
        self, grace: float = GRACE_SECONDS, number: int = signal.SIGTERM
    ) -> Iterator[None]:
        """Ask the session to end, yield while it takes its time, and kill whatever remains.

        Other sessions are not asked. Their parent may be stopping them in good order, as the
        server does a gate, which must not look as if its command had failed.
        """
        deadline = time.monotonic() + grace
        session = self._session()
        self._note_descendants(session)
        self._signal(number, session)
        while session and time.monotonic() < deadline:
            yield
            session = [each for each in session if _is_alive(each)] or self._session()
        self._note_descendants(session)
        self._signal(signal.SIGKILL, list(self._known))

    def _session(self) -> list[psutil.Process]:
        found = []
        for pid in psutil.pids():
            with suppress(OSError, psutil.Error):
                if os.getsid(pid) == self._leader and _is_alive(process := psutil.Process(pid)):
                    found.append(process)
        return found

    def _note_descendants(self, session: list[psutil.Process]) -> None:
        self._known = {*session, *filter(_is_alive, self._known)}
        pids = {each.pid for each in self._known}
        for process in list(self._known):
            with suppress(psutil.Error):
                if process.ppid() not in pids:
                    self._known.update(process.children(recursive=True))

    def _signal(self, number: int, processes: list[psutil.Process]) -> None:
        if not processes:
            return  # The leader's number may be another process's by now.
        # The group at once, which catches a member that forks meanwhile.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._leader, number)
        for process in processes:
            with suppress(OSError, psutil.Error):
                if os.getpgid(process.pid) != self._leader:
                    process.send_signal(number)


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
