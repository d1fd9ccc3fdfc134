"""One run of a fresh batch Agda. Its exit code is the only source of a verdict on a file."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from agentkit.checkers.agda import parse_diagnostics
from agentkit.checkers.agda.coverage import TRACE_OPTION, source_of
from agentkit.checkers.diagnostics import Diagnostic
from agentkit.drivers.agda.causes import find_causes
from agentkit.drivers.agda.mirror import Mirror
from agentkit.drivers.agda.output import announced_module, unsolved_places
from agentkit.drivers.agda.target import Target
from agentkit.drivers.types import CheckResult, CommandLine, Failure, Place
from agentkit.process.budget import MEGABYTE, Budget
from agentkit.process.child import Child, Command, tail
from agentkit.process.errors import LimitReached, ToolFailure
from agentkit.process.task import milliseconds_since
from agentkit.toolchain.remote.connection import Unreachable, was_lost

REJECTED, HEAP_EXHAUSTED = 42, 251
TIMED_OUT = -1
"""In place of an exit code, as agda-mcp writes it."""


@dataclass(frozen=True)
class BatchRun:
    target: Target
    command: Command
    equivalent: str
    exit_code: int
    output: list[str]
    """With the user's paths for a mirror's."""
    modules: list[str]
    """The sources and interfaces that Agda read."""
    limit: LimitReached | None
    checked_from_source: bool | None
    elapsed_ms: int
    peak_memory_bytes: int | None

    @property
    def judged(self) -> bool:
        """Whether Agda ran to its own end, and so said something about the file."""
        return self.limit is None and self.exit_code in (0, REJECTED)

    @property
    def timed_out(self) -> bool:
        return self.exit_code == TIMED_OUT

    @cached_property
    def diagnostics(self) -> list[Diagnostic]:
        """Empty for a run that judged nothing, whatever it had printed by then."""
        return list(dict.fromkeys(parse_diagnostics(self.output))) if self.judged else []

    @cached_property
    def unsolved(self) -> dict[str, list[Place]]:
        return unsolved_places(self.output)

    def result(self) -> CheckResult:
        is_explained = self.exit_code == 0 or bool(self.diagnostics)
        read = self.modules if self.exit_code else ()
        sources = {str(source) for each in read if (source := source_of(each))}
        return CheckResult(
            setup=self.target.setup(),
            command=CommandLine(tuple(self.command.arguments), self.command.folder),
            equivalent=self.equivalent,
            exit_code=self.exit_code,
            elapsed_ms=self.elapsed_ms,
            peak_memory_bytes=self.peak_memory_bytes,
            checked_from_source=self.checked_from_source,
            failure=None if is_explained else self._failure(),
            diagnostics=tuple(self.diagnostics),
            unsolved={code: tuple(places) for code, places in self.unsolved.items()},
            causes=find_causes(self.diagnostics, sources),
        )

    def _failure(self) -> Failure:
        error = self.limit or ToolFailure(
            "crash",
            f"Agda ended with code {self.exit_code}, and named no fault in the file",
            "See `outputTail`. Code -9 is usually the system's answer to a lack of memory.",
        )
        if (host := self.target.executable.environment.host) and was_lost(self.exit_code):
            error = Unreachable(f"no exit code came back from {host}, so nothing was judged")
        limit = self.limit.limit if self.limit else None
        return Failure(f"{error.cause}. {error.remedy}", limit, tail(self.output) or error.cause)


def run_batch(
    target: Target,
    budget: Budget,
    options: Sequence[str] = (),
    mirror: Mirror | None = None,
    max_heap_mb: int | None = None,
    root: Path | None = None,
) -> BatchRun:
    """Check the target's file, its copy in a mirror, or a `root` that imports it."""
    agda = target.executable
    if mirror:
        folder, arguments = mirror.root, [*mirror.arguments(), str(mirror.source)]
    else:
        folder, arguments = target.library.root, target.command(root or target.source)
    heap_cap = agda.heap_cap(max_heap_mb, budget) if max_heap_mb else []
    if max_heap_mb and not heap_cap:
        budget = replace(budget, memory_bytes=min(budget.memory_bytes, max_heap_mb * MEGABYTE))
    arguments = [*heap_cap, *options, *arguments]
    command = agda.command(folder, [TRACE_OPTION, *arguments])

    began = time.monotonic()
    reader = _Reader(target.source, mirror)
    with Child(command) as child:
        exit_code, limit = reader.read(child, budget)
    if exit_code == HEAP_EXHAUSTED:
        limit = LimitReached("memory", f"{max_heap_mb:,} MB" if heap_cap else "its heap")
    target.refuse_foreign_modules(reader.modules)
    return BatchRun(
        target=target,
        command=command,
        equivalent=agda.equivalent(folder, arguments),
        exit_code=exit_code,
        output=reader.output,
        modules=reader.modules,
        limit=limit,
        checked_from_source=reader.checked_from_source if reader.modules else None,
        elapsed_ms=milliseconds_since(began),
        peak_memory_bytes=(child.peak_memory_bytes or None) if agda.environment.is_local else None,
    )


class _Reader:
    def __init__(self, source: Path, mirror: Mirror | None) -> None:
        self._source = str(source)
        self._mirror = mirror
        self.output: list[str] = []
        self.modules: list[str] = []
        self.checked_from_source = False

    def read(self, child: Child, budget: Budget) -> tuple[int, LimitReached | None]:
        try:
            for line in child.lines(budget):
                self._take(self._mirror.as_original(line) if self._mirror else line, budget)
            return child.wait(budget), None
        except LimitReached as reached:
            killed = child.end()
            return TIMED_OUT if reached.limit == "time" else killed, reached

    def _take(self, line: str, budget: Budget) -> None:
        self.output.append(line)
        if module := announced_module(line):
            budget.task.activity = module.activity
            self.modules.append(module.path)
            self.checked_from_source |= module.path == self._source
