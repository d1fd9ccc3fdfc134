"""Ending the server's children when the server ends, however it ends."""

import subprocess
import threading
from contextlib import suppress

# Each line names the groups that are alive. The pipe closes when the server dies, SIGKILL included.
_SCRIPT = 'while read -r line; do last=$line; done; [ -z "$last" ] || kill -s KILL -- $last'


class Reaper:
    """A shell outside the server's process group, which kills the groups left in its care."""

    def __init__(self) -> None:
        self._groups: set[int] = set()
        self._lock = threading.Lock()
        self._shell: subprocess.Popen[bytes] | None = None

    def adopt(self, group: int) -> None:
        with self._lock:
            self._groups.add(group)
            self._tell()

    def release(self, group: int) -> None:
        with self._lock:
            self._groups.discard(group)
            self._tell()

    def _tell(self) -> None:
        if self._shell is None or self._shell.poll() is not None:
            self._shell = subprocess.Popen(
                ["/bin/sh", "-c", _SCRIPT],
                bufsize=0,
                cwd="/",
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        assert self._shell.stdin
        with suppress(BrokenPipeError):
            self._shell.stdin.write(" ".join(f"-{each}" for each in self._groups).encode() + b"\n")


REAPER = Reaper()
