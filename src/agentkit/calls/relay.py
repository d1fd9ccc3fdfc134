"""Relaying a stdio server's bytes unchanged, while a journal watches them."""

import os
import subprocess
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO

from agentkit.calls.journal import Journal
from agentkit.errors import AgentkitError
from agentkit.project.checkout import find_checkout

# Set for a recorded server, so that `agentkit serve` does not log its calls a second time.
RECORDED_VARIABLE = "AGENTKIT_RECORDED"


def record(command: Sequence[str], name: str) -> int:
    """Serve this process's stdio from `command`, and return its exit code."""
    journal = Journal(find_checkout(), name)
    try:
        server = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, RECORDED_VARIABLE: "1"},
        )
    except OSError as error:
        raise AgentkitError(
            f"cannot start `{command[0]}`: {error.strerror}", "Check the server's command."
        ) from error
    assert server.stdin and server.stdout
    threading.Thread(target=_feed, args=(server.stdin, journal), daemon=True).start()
    _pump(server.stdout.fileno(), 1, journal.saw_response)
    code = server.wait()
    return 128 - code if code < 0 else code


def _feed(server_input: IO[bytes], journal: Journal) -> None:
    _pump(0, server_input.fileno(), journal.saw_request)
    server_input.close()


def _pump(source: int, sink: int, watch: Callable[[bytes], None]) -> None:
    pending = b""
    with suppress(BrokenPipeError):
        while chunk := os.read(source, 1 << 16):
            *lines, pending = (pending + chunk).split(b"\n")
            for line in lines:
                watch(line)
            while chunk:
                chunk = chunk[os.write(sink, chunk) :]
