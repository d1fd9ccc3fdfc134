"""Running the command once, and gathering everything that can be observed of it."""

import math
import os
import shlex
import time
from collections.abc import Iterator, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from agentkit.checkers.checker import Invocation
from agentkit.gate.control import Control, Progress
from agentkit.gate.definition import Gate
from agentkit.gate.run.output import Markers, OutputParser
from agentkit.gate.run.remote import RemoteEvidence, RemoteRun
from agentkit.gate.run.wrapper import Watch
from agentkit.process.child import CHUNK_BYTES, Child, Command, Exit
from agentkit.project.checkout import Checkout
from agentkit.sources.monitor import Monitor
from agentkit.sources.opens import OpenedFiles, OpenWatch, watching_opens
from agentkit.sources.roles import PathRoles
from agentkit.sources.snapshot import SourceListing
from agentkit.toolchain.launcher import checker_environment, command_environment, launched
from agentkit.toolchain.remote.connection import Unreachable, was_lost
from agentkit.toolchain.script import shell_script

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
    why_elsewhere: str | None = None
    """For a scratch checkout."""


@dataclass(frozen=True)
class Job:
    run_id: str
    gate: Gate
    roles: PathRoles
    place: RunSite
    worktrees: list[Path]
    """The user's own."""
    remote: RemoteRun | None = None

    @property
    def root(self) -> Path:
        return self.place.checkout.root

    def shell(self, script: str, environment: Mapping[str, str]) -> Command:
        """A further script, inside the launcher and where the command ran."""
        if self.remote:
            return self.remote.shell(script)
        return Command(launched(self.gate.launcher, script), self.root, environment)

    def relative(self, path: Path) -> str | None:
        return str(path.relative_to(self.root)) if path.is_relative_to(self.root) else None


@dataclass(frozen=True)
class Execution:
    job: Job
    environment: dict[str, str]
    began_ns: int
    """By the wall clock."""
    checker_began_ns: int
    ending: Exit
    parsed: OutputParser
    tail: str
    """The end of the output."""
    invocations: list[Invocation]
    monitor: Monitor
    rewritten: list[str]
    """Sources that were written to after the checker first started."""
    opened: OpenedFiles | None
    """None where that cannot be seen."""
    watch: Watch | None
    remote: RemoteEvidence | None = None
    """None also for a remote run that was stopped."""

    @property
    def variables(self) -> Mapping[str, str]:
        """The user's own, on the machine that ran it."""
        return self.remote.variables if self.remote else os.environ

    @property
    def programs(self) -> list[Path]:
        return self.watch.programs() if self.watch and not self.remote else []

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
    gate, before, markers = job.gate, job.place.before, Markers(job.run_id)
    roots = [job.root, *job.worktrees]
    parsed = OutputParser(gate.checker, roots, job.roles.expected_failures, markers, before.files)
    environment = checker_environment() if gate.checker else command_environment()
    command = f"sh -c {shlex.quote(shell_script(gate.command))}"
    script = markers.around(command) if gate.launcher else f"exec /bin/{command}"
    cores = math.inf if job.remote else os.cpu_count() or 1
    if watch and (jobs := min(gate.profile.jobs or 1, cores)) > 1:
        script = f"export AGENTKIT_JOBS={jobs}; {script}"
    opening = nullcontext() if job.remote else watching_opens(job.place.checkout, before.files)
    with opening as opens:
        is_reading, was_read = watch.is_busy if watch else None, opens.has_read if opens else bool
        monitor = Monitor(job.root, before, is_reading, was_read)
        script = "".join(each.preamble() for each in (watch, opens) if each) + script
        began_ns = time.time_ns()
        started = job.remote.gate_command(script) if job.remote else job.shell(script, environment)
        with Child(started) as process:
            follower = _Follower(process, parsed, monitor, opens, log, control)
            parsed.read(follower.chunks(gate.timeout))
        opened = opens.result() if opens else None
    evidence = None
    if job.remote and not process.exit.stopped:
        if was_lost(process.end()):
            last_words = follower.tail.decode(errors="replace").strip().rpartition("agentkit: ")[2]
            raise Unreachable(last_words.rstrip("."))
        evidence = job.remote.fetch_evidence(before, job.roles)
    # Another machine's clock says nothing of the files here.
    first_start = watch.first_start_ns() if watch and not job.remote else None
    execution = Execution(
        job=job,
        environment=evidence.variables if evidence else environment,
        began_ns=began_ns,
        checker_began_ns=first_start or began_ns,
        ending=_without_usage(process.exit) if job.remote else process.exit,
        parsed=parsed,
        tail=follower.tail.decode(errors="replace"),
        invocations=watch.invocations() if watch else [],
        monitor=monitor,
        rewritten=monitor.rewritten_since(first_start) if first_start else [],
        opened=opened,
        watch=watch,
        remote=evidence,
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
        opens: OpenWatch | None,
        log: BinaryIO,
        control: Control,
    ) -> None:
        self._process, self._parsed, self._monitor = process, parsed, monitor
        self._opens, self._log, self._control = opens, log, control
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
            if self._opens:
                self._opens.collect()
            self._monitor.look()
            if (seconds := self._seconds()) - reported >= PROGRESS_SECONDS:
                reported = seconds
                self._report()
        self._report()  # With the last modules, which a quick run's only report would lack.

    def _report(self) -> None:
        seen = self._parsed
        self._control.on_progress(Progress(self._seconds(), seen.modules, seen.module))

    def _seconds(self) -> float:
        return time.monotonic() - self._process.began


def _without_usage(ending: Exit) -> Exit:
    """What was measured here is only the connection's."""
    return ending._replace(cpu_seconds=None, peak_memory_bytes=None)


def _words(invocation: Invocation) -> list[str]:
    """Its arguments, less the folders given to options such as `-i test/fail`."""
    words = (word for word in invocation.arguments if not word.startswith("-"))
    return [word for word in words if not os.path.isdir(invocation.folder / word)]  # noqa: PTH112


def _file_chunks(path: Path) -> Iterator[bytes]:
    if path.exists():
        with path.open("rb") as file:
            yield from iter(lambda: file.read(CHUNK_BYTES), b"")
