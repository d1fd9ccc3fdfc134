"""A relayed server and all that it starts, none of which outlives the relay."""

import os
import signal
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

from agentkit.errors import AgentkitError
from agentkit.process.watchdog import WATCHDOG

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
# Long enough for the built-in server to stop a running gate.
GRACE_SECONDS = 3


class ServerProcess:
    def __init__(self, command: Sequence[str], environment: Mapping[str, str]) -> None:
        server_input, self.input = os.pipe()
        self.output, server_output = os.pipe()
        self.told_to_stop = False
        self.signalled = False
        """Whether this process itself was asked to stop."""
        self._stoppers: list[threading.Thread] = []
        try:
            # stderr is inherited, so no flood there can fill a pipe of ours.
            streams = (server_input, server_output, None)
            self._process = WATCHDOG.start(command, None, environment, streams)
        except OSError as error:
            raise AgentkitError(
                f"cannot start `{command[0]}`: {error.strerror}", "Check the server's command."
            ) from error
        finally:
            os.close(server_input)
            os.close(server_output)

    def __enter__(self) -> "ServerProcess":
        for number in STOP_SIGNALS:
            signal.signal(number, self._on_signal)
        return self

    def __exit__(self, *_: object) -> None:
        for stopper in self._stoppers:
            with suppress(RuntimeError):  # Another thread has yet to start it.
                stopper.join()
        self._stop_family(signal.SIGTERM)
        WATCHDOG.release(self._process.pid)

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
        timer = threading.Timer(GRACE_SECONDS, self._stop, [signal.SIGTERM])
        timer.daemon = True
        timer.start()

    def _on_signal(self, number: int, _frame: object) -> None:
        self.signalled = True
        self._stop(number)

    def _stop(self, number: int) -> None:
        if self._process.returncode is None:
            self.told_to_stop = True
            stopper = threading.Thread(target=self._stop_family, args=[number], daemon=True)
            self._stoppers.append(stopper)
            stopper.start()

    def _stop_family(self, number: int) -> None:
        # Imported only now: the server's start would wait for psutil.
        from agentkit.process.family import Family

        for _ in Family(self._process.pid).stopping(GRACE_SECONDS, number):
            self.close_input()
            time.sleep(0.01)
