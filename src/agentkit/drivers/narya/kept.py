"""A file that is loaded into a kept Narya command by command, and follows its edits."""

import os
import threading
import time
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import takewhile

from agentkit.checkers.narya.commands import Command, commands_run, split_commands
from agentkit.checkers.narya.diagnostics import Message
from agentkit.checkers.narya.imports import read_source
from agentkit.drivers.narya.drafts import Draft, Site, site_of, without_numbers
from agentkit.drivers.narya.places import moved_to, span_in
from agentkit.drivers.narya.protocol import HoleGoal, Reply
from agentkit.drivers.narya.screening import refusal_in_a_file
from agentkit.drivers.narya.target import NO_FILE, Target
from agentkit.drivers.narya.timeline import Limits, OutOfStep, Step, Timeline
from agentkit.drivers.types import Span
from agentkit.process.errors import ToolFailure
from agentkit.stamps import Stamp, stamp_of


@dataclass(frozen=True)
class OpenHole:
    number: int
    context: tuple[str, ...]
    type: str
    origin: str
    """`file`, or `solve` or `exec` for one that the file does not hold yet."""
    span: Span | None
    """None for a hole of a command that is not the file's."""
    command: Command | None
    """The file's command that it lies in."""


@dataclass(frozen=True, kw_only=True)
class Load:
    """Where a sync ended. All but the counts of work are as a fresh start would give them."""

    loaded: list[Command]
    failed: Command | None
    failed_in_preamble: bool
    failure: ToolFailure | None
    """If Narya broke on the command that failed, rather than reject it."""
    messages: list[tuple[Command, Message]]
    """Of every loaded command and the failed one, placed in the file."""
    retracted: int
    replayed: int
    restarted_because: str | None
    undid_extras: bool
    """Whether solutions or commands that the file does not hold were taken back."""

    @property
    def errors(self) -> list[Message]:
        return [message for _, message in self.messages if message.is_error]


class KeptFile:
    """Its timeline holds the `preamble`, then the file's commands, then whatever was added."""

    def __init__(
        self, target: Target, preamble: tuple[Command, ...] = (), source_only: bool = False
    ) -> None:
        self.file = None if target.file.name == NO_FILE else target.file
        self.timeline = Timeline(target, source_only)
        self.lock = threading.Lock()
        self.created = self.used = time.monotonic()
        self.loaded: list[Command] = []
        """The file's commands that Narya has accepted, where they now stand."""
        self.total = 0
        self.failed: Command | None = None
        """Where the last sync stopped short."""
        self._preamble = preamble
        self._is_lost = False
        self._drafts = [Draft("", {})]
        self._saved: tuple[Stamp | None, str] = None, ""

    @property
    def text(self) -> str:
        """As of the last sync."""
        return self._drafts[0].text

    def sync(
        self, target: Target, limits: Limits, line: int | None = None, content: bytes | None = None
    ) -> Load:
        """Load the file, or `content`, up to the command that holds the line."""
        try:
            return self._sync(target, limits, line, content)
        except OutOfStep:  # The timeline is empty now, so this cannot happen twice.
            return self._sync(target, limits, line, content)

    def run(self, command: Command, limits: Limits) -> Reply:
        """A command that is not the file's. The next sync takes it back."""
        with self._watching_the_timeline():
            reply = self.timeline.run(command, limits)
        if reply.ok and command.keyword == "solve":
            number = self.timeline.steps[-1].solved
            if number is not None and number in (latest := self._drafts[-1]).holes:
                self._drafts.append(latest.solved(number, without_numbers(reply.reformatted)))
        return reply

    def holes(self, limits: Limits) -> list[OpenHole]:
        goals = self.ask("show holes", limits).goals if self.timeline.open_holes else ()
        return [self.placed_goal(goal) for goal in sorted(goals)]

    def ask(self, text: str, limits: Limits) -> Reply:
        with self._watching_the_timeline():
            return self.timeline.ask(text, limits)

    def placed_goal(self, goal: HoleGoal) -> OpenHole:
        site, command = self.site(goal.number), self._command_of(goal.number)
        span = span_in(site.draft.text, *site.offsets) if site else None
        is_written = goal.number in self._drafts[0].holes or (site is not None and site.is_on_disk)
        makers = (step for step in self.timeline.steps if goal.number in step.reply.holes)
        is_of_a_solution = any(step.solved is not None for step in makers)
        origin = "file" if is_written else "solve" if is_of_a_solution else "exec"
        return OpenHole(goal.number, goal.context, goal.type, origin, span, command)

    def site(self, number: int) -> Site | None:
        return site_of(number, self._drafts, self._saved_text())

    def follows_the_drafts(self) -> bool:
        """Whether the saved file is the loaded one, with none or the first few of the edits."""
        return self._saved_text() in (draft.text for draft in self._drafts)

    def staleness(self) -> str | None:
        """What has changed on disk since the last sync."""
        if self.file and not os.path.isfile(self.file):  # noqa: PTH113 (Path's can raise)
            return f"{self.file.name} no longer exists"
        if self.file and self._saved_text() != self.text:
            return f"{self.file.name} has changed since it was loaded"
        if changed := self.timeline.changed_import():
            return f"the import {changed} has changed since it was loaded"
        return "the session was lost, and holds nothing" if self._is_lost else None

    def close(self) -> None:
        self.timeline.stop()

    def _read(self, content: bytes | None) -> str:
        if content is None and self.file:
            self._saved = stamp_of(self.file), read_source(self.file.read_bytes())
            return self._saved[1]
        return read_source(content or b"")

    def _saved_text(self) -> str:
        if self.file and stamp_of(self.file) != self._saved[0]:
            try:
                self._read(None)
            except OSError:
                self._saved = None, ""
        return self._saved[1]

    def _split(self, text: str) -> list[Command]:
        """Commands above the first change are not read again, but for the last of them."""
        old = self.text
        same = bisect_left(
            self.loaded, True, key=lambda each: not text.startswith(old[: each.end + 1])
        )
        if not same:
            return split_commands(text)
        return [*self.loaded[: same - 1], *split_commands(text, self.loaded[same - 1].start)]

    def _restart_if_needed(self, target: Target) -> str | None:
        if changed := self.timeline.changed_import():
            reason = f"the import {changed} changed, and Narya cannot load a file twice"
        elif not target.runs_like(self.timeline.target):
            reason = "Narya or its flags changed"
        else:
            self.timeline.target = target
            return None
        self.timeline.reset(target)
        return reason

    def _shared_steps(self, wanted: list[Command]) -> int:
        steps = self.timeline.steps[: len(self._preamble) + len(self.loaded)]
        return _shared_length(steps[: self.timeline.unaltered_steps()], wanted)

    def _sync(
        self, target: Target, limits: Limits, line: int | None, content: bytes | None
    ) -> Load:
        text = self._read(content)
        commands = commands_run(self._split(text))
        wanted = [*self._preamble, *(each for each in commands if not line or each.line <= line)]
        timeline, before = self.timeline, len(self.loaded)
        undid_extras = len(timeline.steps) > len(self._preamble) + before
        restarted_because = self._restart_if_needed(target)
        kept = self._shared_steps(wanted)
        timeline.retract(kept)
        try:
            timeline.running(limits.task)
            stop = self._advance(wanted[kept:], limits)
        finally:
            self._note_loaded(text, wanted, len(commands))
        replies = [step.reply for step in timeline.steps]
        self.failed = wanted[len(replies)] if stop else None
        replies += [stop] if isinstance(stop, Reply) else []
        kept_of_file = max(kept - len(self._preamble), 0)
        return Load(
            loaded=self.loaded,
            failed=self.failed,
            failed_in_preamble=len(timeline.steps) < len(self._preamble),
            failure=stop if isinstance(stop, ToolFailure) else None,
            messages=[
                (command, self._placed(message, command))
                for command, reply in zip(wanted, replies, strict=False)
                for message in reply.messages
                if message.severity not in ("info", "hint")
            ],
            retracted=before - kept_of_file,
            replayed=len(self.loaded) - kept_of_file,
            restarted_because=restarted_because,
            undid_extras=undid_extras,
        )

    def _advance(self, commands: list[Command], limits: Limits) -> Reply | ToolFailure | None:
        """What became of the first command that failed."""
        for command in commands:
            limits.task.activity = f"Line {command.line}: {command.name or command.keyword}"
            try:
                reply = refusal_in_a_file(command) or self.timeline.run(command, limits)
            except OutOfStep:
                raise
            except ToolFailure as failure:
                return failure
            if not reply.ok:
                return reply
        return None

    def _note_loaded(self, text: str, wanted: list[Command], total: int) -> None:
        self.total, self._is_lost = total, False
        steps = self.timeline.steps[len(self._preamble) :]
        self.loaded = wanted[len(self._preamble) :][: len(steps)]
        holes = {
            number: (command.start + start, command.start + end)
            for command, step in zip(self.loaded, steps, strict=True)
            for number, (start, end) in step.reply.holes.items()
        }
        self._drafts = [Draft(text, holes)]

    @contextmanager
    def _watching_the_timeline(self) -> Iterator[None]:
        """An `undo`, or a rebuilding that fails, takes some of the file's commands away."""
        try:
            yield
        except OutOfStep:
            self._drafts, self._is_lost = [Draft(self.text, {})], True
            raise
        finally:
            steps = self.timeline.steps[len(self._preamble) :]
            self.loaded = self.loaded[: _shared_length(steps, self.loaded)]

    def _command_of(self, number: int) -> Command | None:
        """Through the solutions that made the hole, back to the file's own command."""
        steps = self.timeline.steps[len(self._preamble) :]
        for index in reversed(range(len(steps))):
            if number in steps[index].reply.holes:
                if (solved := steps[index].solved) is None:
                    return self.loaded[index] if index < len(self.loaded) else None
                number = solved
        return None

    def _placed(self, message: Message, command: Command) -> Message:
        if any(command is each for each in self._preamble):
            return message if message.file else replace(message, line=None, end_line=None)
        return moved_to(message, command, self.file)


def _shared_length(steps: list[Step], commands: list[Command]) -> int:
    """How many of the first steps ran those very commands."""
    same = (step.command.text == each.text for step, each in zip(steps, commands, strict=False))
    return sum(takewhile(bool, same))
