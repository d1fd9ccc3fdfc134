"""A program that stands in here for a command on the other machine.

It brings the copies up to date, and passes input, output, an interrupt and the exit code through,
with this machine's paths in the output. If no exit code comes back, it dies of `LOST`, which no
exit code of the command can be mistaken for.
"""

import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple, NoReturn

from agentkit.errors import AgentkitError
from agentkit.files import locked
from agentkit.toolchain.remote.listing import files_to_send, manifest
from agentkit.toolchain.remote.machine import LOOKBEHIND, Machine, PathMap, script_line
from agentkit.toolchain.remote.scripts import PREPARE_COPY, SUPERVISE, with_variables

LOST = signal.SIGPIPE
_MODULE = "agentkit.toolchain.remote.relay"
_SEPARATOR = b"\036"
_FILES_VANISHED = 24


class Order(NamedTuple):
    machine: Machine
    script: str
    """Empty where the copies only have to be brought up to date."""
    mapped: Sequence[str]
    """The local folders that have copies."""
    sent: Sequence[str] = ()
    """Those to bring up to date first."""
    generated: Sequence[str] = ()
    memory_mb: int | None = None

    def arguments(self) -> list[str]:
        return [sys.executable, "-P", "-m", _MODULE, json.dumps(self)]


def _synchronise(machine: Machine, folder: str, generated: Sequence[str]) -> None:
    files = files_to_send(Path(folder), generated)
    if broken := next((name for name in files if "\n" in name), None):
        _give_up(f"cannot send {broken!r}, whose name has a line break. Rename it")
    script = with_variables(PREPARE_COPY, home=machine.home_of(folder))
    listed = _joined([*manifest(Path(folder), files), "/end"], "\n")
    # By content, since times can lie. A changed file gets the time there, which its make can trust.
    options = ("--checksum", "--links", "--perms", "--ignore-missing-args", "--from0")
    target = f"{machine.host}:{machine.copy_of(folder)}/"
    for arguments, data in (
        (machine.shell(), script_line(script) + listed),
        (machine.rsync(*options, "--files-from=-", f"{folder}/", target), name_list(files)),
    ):
        code = subprocess.run(arguments, input=data, stdout=sys.stderr).returncode
        if code not in (0, _FILES_VANISHED):
            _give_up(f"could not copy {folder} to {machine.host}")


def name_list(names: Iterable[str]) -> bytes:
    """For rsync's `--files-from`, which takes a name that starts with `#` or `;` for a comment."""
    return _joined((f"./{name}" for name in names), "\0")


def _joined(names: Iterable[str], end: str) -> bytes:
    return os.fsencode("".join(name + end for name in names))


class _Uplink:
    """The lines that the supervisor reads."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe, self._lock = pipe, threading.RLock()

    def send(self, line: bytes) -> None:
        with self._lock, suppress(BrokenPipeError):
            self._pipe.write(line)
            self._pipe.flush()

    def beat(self, seconds: float) -> None:
        while True:
            self.send(b"B\n")
            time.sleep(seconds)

    def pass_input(self) -> None:
        for line in sys.stdin.buffer:
            self.send(b"D" + line if line.endswith(b"\n") else b"E%s\n" % line)
        self.send(b"E\n")


def _run(order: Order) -> int | None:
    """None where the output ended without the exit code."""
    machine, token = order.machine, os.urandom(8).hex()
    supervisor = with_variables(
        SUPERVISE,
        script=order.script,
        token=token,
        patience=machine.patience,
        memory_kb=order.memory_mb * 1024 if order.memory_mb else "",
    )
    ssh = subprocess.Popen(machine.shell(), stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert ssh.stdin and ssh.stdout
    uplink = _Uplink(ssh.stdin)
    uplink.send(script_line(supervisor))
    signal.signal(signal.SIGINT, lambda *_: uplink.send(b"I\n"))
    threading.Thread(target=uplink.beat, args=[machine.patience / 4], daemon=True).start()
    threading.Thread(target=uplink.pass_input, daemon=True).start()
    chunks = iter(partial(os.read, ssh.stdout.fileno(), 1 << 16), b"")
    return mapped_back(chunks, _write, PathMap(machine, order.mapped), token.encode())


def mapped_back(
    chunks: Iterable[bytes], write: Callable[[bytes], object], paths: PathMap, token: bytes
) -> int | None:
    """Write the output as it comes, and return the exit code that follows it."""
    trailer = re.compile(rb"%s%s (\d+)\n" % (_SEPARATOR, token))
    written = pending = b""
    for chunk in chunks:
        pending += chunk
        if ending := trailer.search(pending):
            write(paths.here(pending[: ending.start()], after=written))
            return int(ending[1])
        separator = pending.rfind(_SEPARATOR, -len(token) - len(b"  255"))
        end = paths.settled(pending[:separator] if separator >= 0 else pending)
        write(paths.here(pending[:end], after=written))
        written, pending = (written + pending[:end])[-LOOKBEHIND:], pending[end:]
    return None


def _write(data: bytes) -> None:
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def _give_up(reason: str) -> NoReturn:
    _write(os.fsencode(f"\nagentkit: {reason}.\n"))
    signal.signal(LOST, signal.SIG_DFL)
    signal.raise_signal(LOST)
    raise AssertionError


def main(text: str) -> NoReturn:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Until there is a command to pass it to.
    machine, *rest = json.loads(text)
    order = Order(Machine(*machine), *rest)
    try:
        for folder in order.sent:
            # Or a slower relay could overwrite a newer file with the one that it had read.
            with locked(Path(folder)):
                _synchronise(order.machine, folder, order.generated)
        code = _run(order) if order.script else 0
    except (OSError, AgentkitError) as error:
        _give_up(f"could not run on {order.machine.host}: {error}")
    if code is None:
        _give_up(f"the connection to {order.machine.host} was lost")
    os._exit(code)  # The threads are blocked on their pipes.


if __name__ == "__main__":
    main(sys.argv[1])
