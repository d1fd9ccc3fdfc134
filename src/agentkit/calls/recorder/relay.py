"""Relaying a stdio server's bytes unchanged, while a journal watches them."""

import os
import select
import signal
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress

from agentkit.calls.recorder.server_process import STOP_SIGNALS, ServerProcess

# The server waits for whatever is imported here, and `typing` is slow to load.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentkit.calls.recorder.journal import Journal

# Set for a recorded server, so that `agentkit serve` does not log its calls a second time.
RECORDED_VARIABLE = "AGENTKIT_RECORDED"
# Set by whoever only probes a server, whose calls are then no evidence.
NO_LOG_VARIABLE = "AGENTKIT_NO_LOG"

_STDIN, _STDOUT = 0, 1
_CHUNK_BYTES = 1 << 16
_DRAIN_SECONDS = 0.2


def record(command: Sequence[str], name: str) -> int:
    """Serve this process's stdio from `command`, and return its exit code."""
    with ServerProcess(command, {**os.environ, RECORDED_VARIABLE: "1"}) as server:
        journal = _open_journal(name)
        requests = _Pump(_STDIN, server.input, journal.requests.feed if journal else None)
        answers = _Pump(server.output, _STDOUT, journal.answers.feed if journal else None)
        _in_background(lambda: _pass_requests(requests, server))
        answering = _in_background(lambda: _pass_answers(answers, server))
        code = server.wait()
        left_first = not server.told_to_stop and not requests.ended
        answering.join(_DRAIN_SECONDS)
    # A process that left the server's group may hold the pipe open for ever.
    while answering.is_alive() and answers.has_work() and not server.signalled:
        answering.join(_DRAIN_SECONDS)
    answering.join(_DRAIN_SECONDS)
    if journal:
        journal.close(server_left_first=left_first)
    return code


def _open_journal(name: str) -> "Journal | None":
    if any(
        os.environ.get(each, "") not in ("", "0") for each in (NO_LOG_VARIABLE, RECORDED_VARIABLE)
    ):
        return None
    # Imported only now, so that it loads while the server starts.
    from agentkit.calls.recorder.journal import open_journal

    return open_journal(name)


class _Pump:
    """Copies one descriptor to another. Raw ones, since a buffered read aborts Python's exit."""

    def __init__(self, source: int, sink: int, watch: Callable[[bytes], None] | None) -> None:
        self._source, self._sink = source, sink
        self._watch = watch or (lambda chunk: None)
        self._holding = False
        self.ended = False

    def run(self) -> None:
        """Returns at the source's end, or when the sink's reader has gone."""
        while chunk := self._read():
            self._holding = True
            # Logged first: whatever the other side has seen survives a kill.
            self._watch(chunk)
            delivered = self._write(chunk)
            self._holding = False
            if not delivered:
                return
        self.ended = True
        self._watch(b"")

    def has_work(self) -> bool:
        return bool(select.select([self._source], [], [], 0)[0]) or self._holding

    def _read(self) -> bytes:
        while True:
            try:
                return os.read(self._source, _CHUNK_BYTES)
            except BlockingIOError:
                select.select([self._source], [], [])
            except OSError:
                return b""

    def _write(self, chunk: bytes) -> bool:
        while chunk:
            try:
                chunk = chunk[os.write(self._sink, chunk) :]
            except BlockingIOError:
                select.select([], [self._sink], [])
            except OSError:
                return False
        return True


def _pass_requests(pump: _Pump, server: ServerProcess) -> None:
    pump.run()
    server.close_input()
    # A client that has said all may still wait for answers. It has gone when nobody reads them.
    hang_up = select.poll()
    hang_up.register(_STDOUT, select.POLLERR | select.POLLHUP)
    with suppress(OSError):
        hang_up.poll()
    server.stop_soon()


def _pass_answers(pump: _Pump, server: ServerProcess) -> None:
    pump.run()
    if not pump.ended:
        server.close_input()
    server.stop_soon()


def _in_background(work: Callable[[], None]) -> threading.Thread:
    def run() -> None:
        # Python's handlers run in the main thread, so that is the one to be woken.
        signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        work()

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    return thread
