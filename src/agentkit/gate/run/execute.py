"""Running the command once, and gathering everything that can be observed of it."""

import os
import shlex
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from agentkit.checkers.checker import Invocation
from agentkit.gate.control import Control, Progress
from agentkit.gate.definition import Gate
from agentkit.gate.run.output import Markers, OutputParser
from agentkit.gate.run.wrapper import Watch
from agentkit.process.child import CHUNK_BYTES, Child, Command, Exit
from agentkit.project.checkout import Checkout
from agentkit.sources.monitor import Monitor
from agentkit.sources.roles import PathRoles
from agentkit.sources.snapshot import SourceListing
from agentkit.toolchain.launcher import checker_environment, command_environment, launched

PROGRESS_SECONDS = 0.2
TAIL_BYTES = 1 << 13

# Agda's crashes start at 113, and the shell's own codes at 126.
_REJECTIONS = range(1, 113)


@dataclass(frozen=True)
class RunSite:
    """Where a command runs, and what it finds there."""

    checkout: Checkout
    before: SourceListing
    index: Path | None = None


@dataclass(frozen=True)
class Job:
    run_id: str
    gate: Gate
    roles: PathRoles
    place: RunSite
    worktrees: list[Path]
    """The user's own."""

    @property
    def root(self) -> Path:
        return self.place.checkout.root

    def relative(self, path: Path) -> str | None:
        return str(path.relative_to(self.root)) if path.is_relative_to(self.root) else None


@dataclass(frozen=True)
class Execution:
    job: Job
    environment: dict[str, str]
    began: float
    """By the wall clock."""
    ending: Exit
    parsed: OutputParser
    tail: str
    """The end of the output."""
    invocations: list[Invocation]
    monitor: Monitor
    rewritten: list[str]
    """Sources that were written to after the checker first started."""

    def is_expected(self, invocation: Invocation) -> bool:
        """A kill or a crash is no rejection, so it is never the failure that was meant."""
        if invocation.exit_code not in _REJECTIONS:
            return False
        paths = (
            self.job.relative((invocation.folder / each).resolve()) for each in _words(invocation)
        )
        return any(path in self.job.roles.expected_failures for path in filter(None, paths))

    @property
    def failures(self) -> list[Invocation]:
        """Those not expected, and not made good by the same call later on."""
        latest = {each[:3]: each for each in self.invocations}
        return [
            each for each in latest.values() if each.exit_code != 0 and not self.is_expected(each)
        ]


def execute(job: Job, watch: Watch | None, log: BinaryIO, control: Control) -> Execution:
    gate, markers = job.gate, Markers(job.run_id)
    parsed = OutputParser(
        gate.checker, [job.root, *job.worktrees], job.roles.expected_failures, markers
    )
    monitor = Monitor(job.root, job.place.before, watch.is_busy if watch else None)
    environment = checker_environment() if gate.checker else command_environment()
    script = watch.preamble() if watch else ""
    if watch and (jobs := min(gate.profile.jobs or 1, os.cpu_count() or 1)) > 1:
        script += f"export AGENTKIT_JOBS={jobs}; "
    if gate.launcher:
        script += markers.around(f"sh -c {shlex.quote(gate.command)}")
    else:
        script += f"exec /bin/sh -c {shlex.quote(gate.command)}"
    began = time.time()
    with Child(Command(launched(gate.launcher, script), job.root, environment)) as process:
        follower = _Follower(process, parsed, monitor, log, control)
        parsed.read(follower.chunks(gate.timeout))
    first_start = watch and watch.first_start_ns()
    execution = Execution(
        job=job,
        environment=environment,
        began=began,
        ending=process.exit,
        parsed=parsed,
        tail=follower.tail.decode(errors="replace"),
        invocations=watch.invocations() if watch else [],
        monitor=monitor,
        rewritten=monitor.rewritten_since(first_start) if first_start else [],
    )
    # A recipe that hides a failure often hides its message as well.
    for each in execution.invocations if not parsed.errors else ():
        if each.exit_code != 0 and not execution.is_expected(each):
            parsed.read(_file_chunks(each.output))
    return execution


class _Follower:
    """Hands each chunk of output to all who want it, and does the chores between chunks."""

    def __init__(
        self,
        process: Child,
        parsed: OutputParser,
        monitor: Monitor,
        log: BinaryIO,
        control: Control,
    ) -> None:
        self._process, self._parsed, self._monitor = process, parsed, monitor
        self._log, self._control = log, control
        self.tail = b""

    def chunks(self, timeout: float | None) -> Iterator[bytes]:
        def should_stop() -> bool:
            return self._control.cancel.is_set() or bool(timeout and self._seconds() > timeout)

        reported = 0.0
        for chunk in self._process.output(should_stop):
            if chunk:
                with suppress(OSError):  # On a full disk the verdict matters more than the log.
                    self._log.write(chunk)
                self.tail = (self.tail + chunk[-TAIL_BYTES:])[-TAIL_BYTES:]
                self._control.on_output(chunk)
                yield chunk
            self._monitor.look()
            if (seconds := self._seconds()) - reported >= PROGRESS_SECONDS:
                reported, seen = seconds, self._parsed
                self._control.on_progress(Progress(seconds, seen.modules, seen.module))

    def _seconds(self) -> float:
        return time.monotonic() - self._process.began


def _words(invocation: Invocation) -> list[str]:
    """Its arguments, less the folders given to options such as `-i test/fail`."""
    words = (word for word in invocation.arguments if not word.startswith("-"))
    return [word for word in words if not os.path.isdir(invocation.folder / word)]  # noqa: PTH112


def _file_chunks(path: Path) -> Iterator[bytes]:
    if path.exists():
        with path.open("rb") as file:
            yield from iter(lambda: file.read(CHUNK_BYTES), b"")
