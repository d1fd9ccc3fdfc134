"""A relayed server and all that it starts: one process group, which never outlives the relay."""

import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence

from agentkit.errors import AgentkitError

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
# Long enough for the built-in server to stop a running gate.
GRACE_SECONDS = 3

# No handler runs on SIGKILL. This shell sees its input close instead, and ends the group.
_WATCHDOG = f"""
read _
kill -s TERM -- "-$1"
tenths={GRACE_SECONDS}0
while kill -s 0 -- "-$1"; do
    [ $((tenths -= 1)) -gt 0 ] || {{ kill -s KILL -- "-$1"; break; }}
    sleep 0.1
done
"""


class ServerProcess:
    def __init__(self, command: Sequence[str], environment: Mapping[str, str]) -> None:
        server_input, self.input = os.pipe()
        self.output, server_output = os.pipe()
        self.told_to_stop = False
        self.signalled = False
        """Whether this process itself was asked to stop."""
        try:
            # stderr is inherited, so no flood there can fill a pipe of ours.
            self._process = subprocess.Popen(
                command,
                stdin=server_input,
                stdout=server_output,
                env=environment,
                start_new_session=True,
            )
        except OSError as error:
            raise AgentkitError(
                f"cannot start `{command[0]}`: {error.strerror}", "Check the server's command."
            ) from error
        finally:
            os.close(server_input)
            os.close(server_output)

    def __enter__(self) -> "ServerProcess":
        self._watchdog = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHDOG, "agentkit-watchdog", str(self._process.pid)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={"PATH": os.environ.get("PATH", "") + os.pathsep + os.defpath},
            start_new_session=True,
        )
        for number in STOP_SIGNALS:
            signal.signal(number, self._on_signal)
        return self

    def __exit__(self, *_: object) -> None:
        deadline = time.monotonic() + GRACE_SECONDS
        alive = self._signal(signal.SIGTERM)
        while alive and time.monotonic() < deadline:
            time.sleep(0.01)
            alive = self._signal(0)
        if alive:
            self._signal(signal.SIGKILL)
        self._watchdog.kill()
        self._watchdog.communicate()

    def wait(self) -> int:
        """The server's exit code, as a shell would give it."""
        code = self._process.wait()
        return 128 - code if code < 0 else code

    def close_input(self) -> None:
        # Another thread may be about to write, so the descriptor's number must stay taken.
        nowhere = os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, self.input, inheritable=False)
        os.close(nowhere)

    def stop_soon(self) -> None:
        """Stop the server, unless it ends by itself within the grace period."""
        _after_grace(lambda: self._stop(signal.SIGTERM))

    def _on_signal(self, number: int, _frame: object) -> None:
        self.signalled = True
        self._stop(number)

    def _stop(self, number: int) -> None:
        if self._process.returncode is None:
            self.told_to_stop = True
            self._signal(number)
            self.close_input()
            _after_grace(lambda: self._signal(signal.SIGKILL))

    def _signal(self, number: int) -> bool:
        """Whether the group still has a member."""
        try:
            os.killpg(self._process.pid, number)
        except (ProcessLookupError, PermissionError):
            return False
        return True


def _after_grace(action: Callable[[], object]) -> None:
    timer = threading.Timer(GRACE_SECONDS, action)
    timer.daemon = True
    timer.start()
