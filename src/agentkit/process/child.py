"""A child process that is read under limits of time, memory and output, and ends whole."""

import os
import resource
import select
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

import psutil

from agentkit.process.budget import MEGABYTE, MEMORY, Budget
from agentkit.process.errors import SETUP_REMEDY, LimitReached, ToolFailure
from agentkit.process.family import Family
from agentkit.process.task import POLL_SECONDS
from agentkit.process.watchdog import WATCHDOG

CHUNK_BYTES = 1 << 16
MAX_OUTPUT_BYTES = 64 * MEGABYTE
TAIL_CHARACTERS = 2000
DRAIN_SECONDS = 1.0
"""How long what the child left in the background may go on writing."""

# Listing a family reads the whole process table, so it is done sparingly.
_LISTING_SECONDS, _LONGEST_LISTING_SECONDS = 0.25, 2.0
_MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Command(NamedTuple):
    arguments: Sequence[str]
    folder: Path
    environment: Mapping[str, str]


class Exit(NamedTuple):
    exit_code: int
    """As a shell gives it: 128 + N after signal N."""
    seconds: float
    stopped: bool
    cpu_seconds: float | None
    """None after a stop, when the use of the unfinished processes goes uncounted."""
    peak_memory_bytes: int | None
    """Of the largest single process, by the kernel's count."""


class Child:
    """The leader of a session of its own. Its stderr is merged into its stdout."""

    def __init__(self, command: Command, *, takes_input: bool = False) -> None:
        stdin = subprocess.PIPE if takes_input else subprocess.DEVNULL
        self.began = time.monotonic()
        try:
            self._process = WATCHDOG.start(*command, (stdin, subprocess.PIPE, subprocess.STDOUT))
        except OSError as error:
            cause = f"cannot start `{command.arguments[0]}`: {error.strerror}"
            raise ToolFailure("spawn-failure", cause, SETUP_REMEDY) from error
        self.pid = self._process.pid
        self.peak_memory_bytes = 0
        """Of the whole family, as far as it was seen under a budget."""
        assert self._process.stdout
        self._pipe = self._process.stdout
        self._poller = select.poll()
        self._poller.register(self._pipe, select.POLLIN)
        self._is_writing = True
        self._exit: Exit | None = None
        self._family = Family(self.pid)
        self._members = [psutil.Process(self.pid)]
        self._listed = self._sampled = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.end()

    @property
    def exit(self) -> Exit:
        assert self._exit, "known once the child has ended"
        return self._exit

    def send(self, text: str, *, is_last: bool = False) -> None:
        """Write to the child. If it has died, the next read finds the end of its output."""
        assert self._process.stdin
        with suppress(BrokenPipeError):
            self._process.stdin.write(text.encode(errors="surrogateescape"))
            self._process.stdin.flush()
            if is_last:
                self._process.stdin.close()

    def interrupt(self) -> None:
        """As Ctrl-C would, but spare any shell that waits for the program: that would end it."""
        self._family.interrupt()

    def interrupt_leader(self) -> None:
        """For one that passes the signal on itself."""
        if not self.has_exited():
            os.kill(self.pid, signal.SIGINT)

    def output(self, should_stop: Callable[[], bool] = lambda: False) -> Iterator[bytes]:
        """Everything that it prints, until it exits. An empty chunk marks a moment of silence."""
        while not self.has_exited():
            if should_stop():
                for _ in self._family.stopping():
                    yield self._read()
                self._reap(0, stopped=True)
                break
            yield self._read()
        # The time that the reader takes is not the background's.
        waited = 0.0
        while self._is_writing and waited < DRAIN_SECONDS:
            began = time.monotonic()
            chunk = self._read()
            waited += max(time.monotonic() - began, 0.005)
            yield chunk

    def lines(self, budget: Budget, prompt: bytes | None = None) -> Iterator[str]:
        """Lines up to the end of output, or up to a prompt that no newline follows.

        Raises EOFError where the output ends before the prompt.
        """
        pending, total = bytearray(), 0
        for chunk in self.output():
            budget.check_time()
            self._check_memory(budget)
            if (total := total + len(chunk)) > MAX_OUTPUT_BYTES:
                raise LimitReached("output", f"{MAX_OUTPUT_BYTES // MEGABYTE} MB", budget.program)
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
        return self._reap(os.WNOHANG, stopped=False)

    def wait(self, budget: Budget) -> int:
        """The leader's exit code, as `end` gives it. What it still prints is dropped."""
        for _ in self.output():
            budget.check_time()
        return self.end()

    def end(self) -> int:
        """Stop whatever is left of the family. Returns the leader's code; -N after signal N."""
        if not self._pipe.closed:
            self.has_exited()
            # A closed pipe would kill one that prints while it tidies up.
            for _ in self._family.stopping():
                self._read()
            self._pipe.close()
            self._is_writing = False
            self._reap(0, stopped=True)
            WATCHDOG.release(self.pid)
            MEMORY.release(self.pid)
            if self._process.stdin:
                with suppress(BrokenPipeError):
                    self._process.stdin.close()
        return self._process.returncode

    def _read(self) -> bytes:
        if not self._is_writing:
            time.sleep(0.001)
            return b""
        if not self._poller.poll(POLL_SECONDS * 1000):
            return b""
        chunk = os.read(self._pipe.fileno(), CHUNK_BYTES)
        self._is_writing = bool(chunk)
        return chunk

    def _check_memory(self, budget: Budget) -> None:
        # Counted from the request's start too, so that a quick answer pays for none of this.
        now = time.monotonic()
        if now - max(self._sampled, budget.began) < POLL_SECONDS / 2:
            return
        self._sampled = now
        # A long run seldom gains a member.
        pause = min(max(_LISTING_SECONDS, (now - budget.began) / 4), _LONGEST_LISTING_SECONDS)
        if now - max(self._listed, budget.began) > pause:
            self._listed, self._members = now, self._family.members()
        resident = sum(map(_resident_bytes, self._members))
        self.peak_memory_bytes = max(self.peak_memory_bytes, resident)
        try:
            MEMORY.charge(self.pid, resident, budget)
        except LimitReached:
            self._family.kill()  # Given time to tidy up, it would go on growing.
            raise

    def _reap(self, flags: int, stopped: bool) -> bool:
        if self._exit is None:
            pid, status, usage = os.wait4(self.pid, flags)
            if not pid:
                return False
            code = self._process.returncode = os.waitstatus_to_exitcode(status)
            peak = usage.ru_maxrss * _MAXRSS_UNIT
            # The kernel's figure starts at the parent's size, so only a larger one is the child's.
            if usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss:
                self.peak_memory_bytes = peak
            self._exit = Exit(
                exit_code=128 - code if code < 0 else code,
                seconds=round(time.monotonic() - self.began, 3),
                stopped=stopped,
                cpu_seconds=None if stopped else round(usage.ru_utime + usage.ru_stime, 3),
                peak_memory_bytes=None if stopped else peak,
            )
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
