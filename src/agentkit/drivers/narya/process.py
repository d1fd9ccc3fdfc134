"""A kept Narya, which is sent one command at a time."""

import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from agentkit.checkers.narya.diagnostics import INTERRUPTED, Message, without_colour
from agentkit.drivers.narya.executable import SETUP_REMEDY
from agentkit.drivers.narya.protocol import OPTION, PROMPT, Reply, framed, read_reply
from agentkit.drivers.narya.target import Target
from agentkit.process.budget import Budget
from agentkit.process.child import Child, tail
from agentkit.process.errors import Cancelled, LimitReached, ToolFailure
from agentkit.process.task import Task
from agentkit.stamps import Stamps

INTERRUPT_SECONDS = 3.0
"""How long an interrupted Narya may take to show its prompt again."""
_INTERRUPTION = Message(severity="error", code="E0201", text=INTERRUPTED)


class Process:
    """After an exception it is either at its prompt again, or no longer `is_alive`."""

    def __init__(self, target: Target, options: tuple[str, ...], budget: Budget) -> None:
        self.command = target.command([OPTION, *options])
        self._environment = target.executable.environment
        self._synchronised_ns = time.time_ns()
        self._child = Child(self.command, takes_input=True)
        self._is_closed = False
        self.pid = self._child.pid
        try:
            self._read(budget, is_starting=True)
        except BaseException:
            self.close()
            raise

    @property
    def is_alive(self) -> bool:
        return not (self._is_closed or self._child.has_exited())

    def send(self, command: str, budget: Budget) -> Reply:
        """At the time limit, the reply says that it was interrupted. Other limits raise."""
        self._child.send(framed(command))
        try:
            return read_reply(self._read(budget), command)
        except (LimitReached, Cancelled) as stop:
            is_slow = isinstance(stop, Cancelled) or stop.limit == "time"
            if not (is_slow and self._interrupt(command, budget)):
                self.close()
                raise
            if isinstance(stop, Cancelled):
                raise
            return Reply(ok=False, messages=(_INTERRUPTION,))
        except BaseException:
            self.close()
            raise

    def prepare_to_read(self, files: Iterable[Path], budget: Budget) -> None:
        """A remote host has the files as they were when this process started."""
        # File times come from a coarser clock, and may lag it.
        if self._environment.host and Stamps(files).any_since(self._synchronised_ns - 50_000_000):
            self._synchronised_ns = time.time_ns()
            self._environment.synchronise(budget)

    def close(self) -> None:
        self._is_closed = True
        self._child.end()

    def _interrupt(self, command: str, budget: Budget) -> bool:
        """Whether Narya gave the command up. One that ended first leaves the signal to kill it."""
        if self._environment.interrupt(self._child):
            with suppress(ToolFailure):
                grace = replace(budget, task=Task(), seconds=INTERRUPT_SECONDS).renewed()
                return read_reply(self._read(grace), command).is_interrupted
        return False

    def _read(self, budget: Budget, is_starting: bool = False) -> list[str]:
        lines = []
        for line in self._child.lines(budget):
            lines.append(line)
            if line.endswith(PROMPT):
                return lines
        said, code = without_colour(tail(lines)), self._child.wait(budget)
        if is_starting:
            cause = f"Narya exited {code} before its first prompt: {_first_line(lines)}"
            raise ToolFailure("spawn-failure", cause, SETUP_REMEDY, stderr_tail=said)
        remedy = "Call again, and the session is rebuilt."
        raise ToolFailure(
            "crash", f"Narya exited {code} during a command", remedy, stderr_tail=said
        )


def _first_line(lines: list[str]) -> str:
    return without_colour(next(filter(None, lines), "it printed nothing"))
