"""One run of a fresh Narya, which is the only source of a verdict."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from agentkit.checkers.narya.commands import Command, commands_run, split_commands
from agentkit.checkers.narya.compiled import compiled_files, reason_to_distrust
from agentkit.checkers.narya.diagnostics import Message, complaints, parse_messages, without_colour
from agentkit.checkers.narya.hazards import Gap, gaps
from agentkit.checkers.narya.imports import Closure, import_closure, imported_files, read_source
from agentkit.checkers.narya.tokens import Token
from agentkit.drivers.errors import Refusal
from agentkit.drivers.holes import numbered
from agentkit.drivers.narya.places import span_in, with_true_columns
from agentkit.drivers.narya.target import Target
from agentkit.drivers.types import CheckResult, CommandLine, Failure
from agentkit.process.budget import Budget
from agentkit.process.child import Child, tail
from agentkit.process.errors import LimitReached
from agentkit.process.task import milliseconds_since
from agentkit.toolchain.remote.connection import was_lost

REJECTED = 1
STOPPED = -1
_NOT_STARTED = (1, 2, 126, 127, 255)
SOURCE_ONLY = "-source-only"
# Only colour shows a column, and only `-v` the axioms, the goals and the compiled files.
_OPTIONS = ("-no-reformat", "-use-ansi", "-v")


@dataclass(frozen=True, kw_only=True)
class BatchRun:
    target: Target
    arguments: tuple[str, ...]
    text: str
    """What was checked."""
    commands: list[Command]
    imports: Closure
    exit_code: int
    output: list[str]
    messages: list[Message]
    limit: LimitReached | None
    elapsed_ms: int
    peak_memory_bytes: int | None
    retried_because: str | None = None
    """Why a first run, with compiled imports, was put aside for this one from source."""

    @property
    def errors(self) -> list[Message]:
        """Empty for a run that did not reach its own end, whatever it had printed by then."""
        is_finished = self.limit is None and self.exit_code == REJECTED
        return [each for each in self.messages if each.is_error] if is_finished else []

    @property
    def judged(self) -> bool:
        """Whether Narya said yes or no to the file."""
        is_no = bool(self.errors) and all(each.severity != "bug" for each in self.errors)
        return self.exit_code == 0 or is_no

    @property
    def never_began(self) -> bool:
        """Whether it stopped at its arguments, or the launcher could not start it."""
        is_mute = all(each.severity == "output" for each in self.messages)
        return is_mute and self.exit_code in _NOT_STARTED and "Fatal error" not in tail(self.output)

    @property
    def closure(self) -> Closure:
        """The imports, and the text that was checked."""
        return {**self.imports, self.target.file: self.commands}

    @cached_property
    def gaps(self) -> list[tuple[Path, Gap]]:
        """From the text of the whole import closure: a compiled import hides its axioms."""
        return list(gaps_in(self.closure))

    def result(self) -> CheckResult:
        command = self.target.command(self.arguments)
        spans = (span_in(self.text, each.start, each.end) for each in written_holes(self.commands))
        return CheckResult(
            setup=self.target.setup(),
            command=CommandLine(tuple(command.arguments), command.folder),
            equivalent=self.target.equivalent(self.arguments),
            exit_code=self.exit_code,
            elapsed_ms=self.elapsed_ms,
            peak_memory_bytes=self.peak_memory_bytes,
            checked_from_source=True,
            failure=self.failure(),
            diagnostics=tuple(complaints(self.messages)) if self.judged else (),
            holes=numbered(spans),
        )

    def failure(self) -> Failure | None:
        if self.judged:
            return None
        if self.limit:
            message = self.limit.cause
        elif self.errors:
            message = f"Narya met a fault of its own: {self.errors[0].text}"
        else:
            first = without_colour(self.output[0]) if self.output and self.never_began else ""
            message = f"Narya exited {self.exit_code}: {first or 'it named no fault in the file'}"
        limit = self.limit.limit if self.limit else None
        return Failure(message, limit, without_colour(tail(self.output)))


def written_holes(commands: list[Command]) -> list[Token]:
    return [hole for each in commands_run(commands) if each.clauses for hole in each.holes]


def gaps_in(closure: Closure) -> Iterator[tuple[Path, Gap]]:
    return ((file, gap) for file, commands in closure.items() for gap in gaps(commands or ()))


def run_batch(
    target: Target, budget: Budget, content: bytes | None = None, source_only: bool = False
) -> BatchRun:
    """`content` is read from standard input, in the file's folder, so nothing is written."""
    text = read_source(target.file.read_bytes() if content is None else content)
    commands = split_commands(text)
    imports = import_closure(path for _, path in imported_files(target.folder, commands))
    if content is not None and imports.get(target.file) is not None:
        cause = f"this text imports {target.file}, which it stands in for"
        raise Refusal(cause, "Remove the circular import.")

    def run(*options: str) -> BatchRun:
        arguments = (*_OPTIONS, *options, _as_argument(target.file) if content is None else "-")
        output: list[str] = []
        limit, exit_code = None, STOPPED
        budget.task.activity = f"Checking {target.file.name}"
        with Child(target.command(arguments), takes_input=content is not None) as child:
            try:
                if content is not None:
                    child.send(text, is_last=True)
                output.extend(child.lines(budget))
                exit_code = child.wait(budget)
            except LimitReached as reached:
                limit = reached
        return BatchRun(
            target=target,
            arguments=arguments,
            text=text,
            commands=commands,
            imports=imports,
            exit_code=exit_code,
            output=output,
            messages=[_placed(each, target.file, text) for each in parse_messages(output)],
            limit=limit,
            elapsed_ms=milliseconds_since(budget.began),
            peak_memory_bytes=None if target.is_remote else child.peak_memory_bytes or None,
        )

    budget.check_time()
    first = run(SOURCE_ONLY) if source_only else run()
    if source_only or first.limit or first.never_began or was_lost(first.exit_code):
        return first
    compiled = compiled_files(first.messages)
    fault = None if (failure := first.failure()) is None else failure.message
    reason = reason_to_distrust(imports, compiled, fault, target.is_remote)
    return replace(run(SOURCE_ONLY), retried_because=reason) if reason else first


def _as_argument(file: Path) -> str:
    return f"./{file.name}" if file.name.startswith("-") else file.name


def _placed(message: Message, file: Path, text: str) -> Message:
    if message.line and message.file in (None, str(file)):
        return with_true_columns(replace(message, file=str(file)), text)
    return with_true_columns(message)
