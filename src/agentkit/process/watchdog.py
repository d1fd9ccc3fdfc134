"""Starting a process that cannot outlive agentkit, however agentkit ends.

No handler runs on SIGKILL. So a small shell holds a pipe from agentkit, which the kernel closes.
It then runs this module, which stops the families that were left.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress

# Each line names the leaders that are alive. Without Python, their groups can still be killed.
_SCRIPT = """
while read -r line; do last=$line; done
[ -z "$last" ] || "$1" -P -m agentkit.process.watchdog $last ||
    for leader in $last; do kill -s KILL -- "-$leader"; done
"""
# Long enough for an orphaned server to stop its own gate.
_GRACE_SECONDS = 3.0


class Watchdog:
    def __init__(self) -> None:
        self._shell: subprocess.Popen[bytes] | None = None
        self._forget()
        os.register_at_fork(after_in_child=self._forget)

    def start(
        self,
        arguments: Sequence[str],
        folder: str | os.PathLike[str] | None,
        environment: Mapping[str, str],
        streams: tuple[int, int, int | None],
    ) -> subprocess.Popen[bytes]:
        """Start the leader of a new session. `release` it once its family has been stopped."""
        stdin, stdout, stderr = streams
        process = subprocess.Popen(
            arguments,
            cwd=folder,
            env=environment,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        )
        with self._lock:
            self._leaders.add(process.pid)
            self._tell()
        return process

    def release(self, leader: int) -> None:
        with self._lock:
            self._leaders.discard(leader)
            self._tell()

    def _tell(self) -> None:
        if self._shell is None or self._shell.poll() is not None:
            self._shell = subprocess.Popen(
                ["/bin/sh", "-c", _SCRIPT, "agentkit-watchdog", sys.executable],
                bufsize=0,
                cwd="/",
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        assert self._shell.stdin
        with suppress(BrokenPipeError):
            self._shell.stdin.write(" ".join(map(str, self._leaders)).encode() + b"\n")

    def _forget(self) -> None:
        """A fork has children of its own, and must not hold its parent's pipe open."""
        if self._shell and self._shell.stdin:
            self._shell.stdin.close()
        self._shell = None
        self._leaders: set[int] = set()
        self._lock = threading.Lock()


WATCHDOG = Watchdog()

if __name__ == "__main__":
    from agentkit.process.family import Family

    for _leader in sys.argv[1:]:
        threading.Thread(target=Family(int(_leader)).stop, args=[_GRACE_SECONDS]).start()
