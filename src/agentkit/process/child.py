"""A child process that is read under limits of time, memory and output, and can be cancelled."""

import os
import resource
import selectors
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Self

import psutil

from agentkit.process.errors import SETUP_REMEDY, Answer, Breakdown, LimitReached
from agentkit.process.task import POLL_SECONDS, Call
from agentkit.process.watchdog import REAPER

MEGABYTE = 1 << 20
MAX_OUTPUT_BYTES = 64 * MEGABYTE
TAIL_CHARACTERS = 2000
# Listing a process's descendants reads the whole process table, so it is done sparingly.
_DESCENDANTS_SECONDS = 0.25
_MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Command(NamedTuple):
    arguments: Sequence[str]
    folder: Path
    environment: Mapping[str, str]

    def describe(self) -> Answer:
        return {"binary": self.arguments[0], "args": self.arguments[1:], "cwd": self.folder}


@dataclass(frozen=True)
class Budget:
    """What a call may spend, counted from when this was made."""

    call: Call
    seconds: float
    memory_bytes: int
    began: float = field(default_factory=time.monotonic)

    def renewed(self) -> Self:
        """The same from now, for a call that had to wait its turn."""
        return replace(self, began=time.monotonic())

    def check_time(self) -> None:
        self.call.stop_if_cancelled()
        if time.monotonic() - self.began > self.seconds:
            raise LimitReached("time", f"{self.seconds:g} s")


class Child:
    """The leader of a process group of its own. Its stderr is merged into its stdout."""

    def __init__(self, command: Command, *, takes_input: bool = False) -> None:
        try:
            self._process = subprocess.Popen(
                command.arguments,
                cwd=command.folder,
                env=command.environment,
                stdin=subprocess.PIPE if takes_input else subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        except OSError as error:
            raise Breakdown(
                "spawn-failure",
                f"cannot start `{command.arguments[0]}`: {error.strerror}",
                SETUP_REMEDY,
            ) from error
        self.pid = self._process.pid
        REAPER.adopt(self.pid)
        assert self._process.stdout
        self._output = self._process.stdout
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._output, selectors.EVENT_READ)
        self._family = [psutil.Process(self.pid)]
        self._listed = self._sampled = 0.0
        self.peak_memory_bytes = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.end()

    def send(self, text: str) -> None:
        """Write to the child. If it has died, the next read finds the end of its output."""
        assert self._process.stdin
        with suppress(BrokenPipeError):
            self._process.stdin.write(text.encode())
            self._process.stdin.flush()

    def lines(self, budget: Budget, prompt: bytes | None = None) -> Iterator[str]:
        """Lines up to the end of output, or up to a prompt that no newline follows.

        Raises EOFError where the output ends before the prompt.
        """
        pending = bytearray()
        for chunk in self._chunks(budget):
            pending += chunk
            if b"\n" in chunk:
                *complete, pending = pending.split(b"\n")
                yield from (line.decode(errors="replace") for line in complete)
            # A banner may run into the prompt. Half a line of JSON may only happen to end like it.
            if prompt and pending.endswith(prompt) and not pending.startswith(b"{"):
                return
        if pending:
            yield pending.decode(errors="replace")
        if prompt:
            raise EOFError

    def has_exited(self) -> bool:
        return self._reap(os.WNOHANG)

    def wait(self, budget: Budget) -> int:
        """The exit code of a child whose output has ended; -N after signal N."""
        while not self.has_exited():
            budget.check_time()
            time.sleep(0.001)
        return self.end()

    def end(self) -> int:
        """Kill whatever is left of the group, and return the leader's exit code."""
        if not self._output.closed:
            # macOS answers EPERM for a group that holds only zombies.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGKILL)
            self._reap(0)
            REAPER.release(self.pid)
            self._selector.close()
            self._output.close()
            if self._process.stdin:
                with suppress(BrokenPipeError):
                    self._process.stdin.close()
        return self._process.returncode

    def _chunks(self, budget: Budget) -> Iterator[bytes]:
        total = 0
        while True:
            ready = self._selector.select(POLL_SECONDS)
            budget.check_time()
            self._check_memory(budget)
            if not ready:
                continue
            if not (chunk := os.read(self._output.fileno(), 1 << 16)):
                return
            if (total := total + len(chunk)) > MAX_OUTPUT_BYTES:
                raise LimitReached("output", f"{MAX_OUTPUT_BYTES // MEGABYTE} MB")
            yield chunk

    def _check_memory(self, budget: Budget) -> None:
        # Counted from the request's start too, so that a quick answer pays for none of this.
        now, limit = time.monotonic(), budget.memory_bytes
        if now - max(self._sampled, budget.began) < POLL_SECONDS / 2:
            return
        self._sampled = now
        if now - max(self._listed, budget.began) > _DESCENDANTS_SECONDS:
            self._listed = now
            with suppress(psutil.Error):
                self._family[1:] = self._family[0].children(recursive=True)
        resident = sum(map(_resident_bytes, self._family))
        self.peak_memory_bytes = max(self.peak_memory_bytes, resident)
        if resident > limit:
            raise LimitReached("memory", f"{limit // MEGABYTE:,} MB")

    def _reap(self, flags: int) -> bool:
        if self._process.returncode is None:
            pid, status, usage = os.wait4(self.pid, flags)
            if not pid:
                return False
            self._process.returncode = os.waitstatus_to_exitcode(status)
            # The kernel's figure starts at the parent's size, so only a larger one is the child's.
            if usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss:
                self.peak_memory_bytes = usage.ru_maxrss * _MAXRSS_UNIT
        return True


def run_briefly(command: Command, budget: Budget) -> tuple[int, str]:
    """A command's exit code and output."""
    with Child(command) as child:
        output = "\n".join(child.lines(budget))
        return child.wait(budget), output


def tail(lines: Sequence[str]) -> str:
    return "\n".join(lines[-20:])[-TAIL_CHARACTERS:]


def _resident_bytes(process: psutil.Process) -> int:
    try:
        return process.memory_info().rss
    except psutil.Error:
        return 0
