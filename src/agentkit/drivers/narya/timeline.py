"""A kept Narya, with the commands that made its state. From those it can be undone or rebuilt."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from agentkit.checkers.narya.commands import Command, split_commands
from agentkit.checkers.narya.compiled import compiled_files, reason_to_distrust
from agentkit.checkers.narya.imports import Closure, import_closure, imported_files
from agentkit.drivers.narya.batch import SOURCE_ONLY
from agentkit.drivers.narya.process import INTERRUPT_SECONDS, Process
from agentkit.drivers.narya.protocol import Reply
from agentkit.drivers.narya.screening import refusal_of_harm
from agentkit.drivers.narya.target import Target
from agentkit.process.budget import Budget
from agentkit.process.errors import ToolFailure
from agentkit.process.task import Task
from agentkit.stamps import Stamp, stamp_of

_NOT_UNDONE = ("chdir", "display")
_SPEND_A_HOLE_NUMBER = "def agentkit_spare : Type ≔ ?"


class OutOfStep(ToolFailure):
    """Narya's state is not the one that its commands should have made."""


@dataclass(frozen=True)
class Step:
    command: Command
    reply: Reply
    solved: int | None = None
    """The hole that it filled. That changes the hole's own instant, which only `undo` repairs."""


@dataclass(frozen=True)
class Limits:
    """Of one call."""

    task: Task
    seconds: float | None = None
    """For each command. Unless set, the settings decide."""


class Timeline:
    def __init__(self, target: Target, source_only: bool = False) -> None:
        self.target = target
        self.steps: list[Step] = []
        self.from_source_because: str | None = None
        self.rebuilt = False
        """Whether a new process has replayed the steps since the caller last cleared this."""
        self.process: Process | None = None
        self._source_only = source_only
        self._closure: Closure = {}
        self._stamps: dict[Path, Stamp | None] = {}

    @property
    def is_alive(self) -> bool:
        return self.process is not None and self.process.is_alive

    @property
    def instant(self) -> int:
        return (self.steps[-1].reply.instant or 0) if self.steps else 0

    @property
    def open_holes(self) -> set[int]:
        made = {number for step in self.steps for number in _kept_holes(step)}
        return made - {step.solved for step in self.steps}

    def changed_import(self) -> Path | None:
        """Narya cannot load a file a second time, so after this only `reset` helps."""
        return next((file for file, was in self._stamps.items() if stamp_of(file) != was), None)

    def running(self, task: Task) -> Process:
        return self.process if self.process and self.is_alive else self._rebuild(task)

    def ask(self, text: str, limits: Limits) -> Reply:
        """Send a command that changes nothing."""
        refusal = refusal_of_harm(split_commands(text)[0], self.instant)
        return refusal or self._answer(text, limits, None)

    def run(self, command: Command, limits: Limits) -> Reply:
        """Send any command, and remember it if it succeeds."""
        refusal = refusal_of_harm(command, self.instant)
        reply = refusal or self._answer(command.text, limits, self._note_imports(command))
        if reply.ok and command.keyword == "undo":
            self._forget_after(reply.instant or 0)
        elif reply.ok:
            solved = int(command.tokens[1].text) if command.keyword == "solve" else None
            self.steps.append(Step(command, reply, solved))
        return reply

    def unaltered_steps(self) -> int:
        """How many come before the first that made a hole which has since been solved."""
        solved = {step.solved for step in self.steps}
        altered = (at for at, step in enumerate(self.steps) if solved & step.reply.holes.keys())
        return next(altered, len(self.steps))

    def retract(self, keep: int) -> None:
        """Go back to the state after that many steps."""
        dropped, count = self.steps[keep:], self.instant
        del self.steps[keep:]
        count -= self.instant
        is_lasting = any(step.command.keyword in _NOT_UNDONE for step in dropped)
        if is_lasting or self.open_holes & {step.solved for step in dropped}:
            self.stop()
        elif count and self.process and self.is_alive:
            try:
                reply = self.process.send(f"undo {count}", self._budget(Limits(Task())))
            except ToolFailure:
                return
            if reply.instant != self.instant:
                self.stop()

    def reset(self, target: Target) -> None:
        """Forget every step, and every import."""
        self.stop()
        self.target, self.steps, self.from_source_because = target, [], None
        self._closure, self._stamps = {}, {}

    def stop(self) -> None:
        """End the process. The next command starts another, and replays the steps."""
        if self.process:
            self.process.close()

    def _answer(self, text: str, limits: Limits, imports: Closure | None) -> Reply:
        try:
            reply = self._send(text, limits, is_import=imports is not None)
        except ToolFailure as failure:
            # A damaged compiled file takes Narya down.
            is_crash = type(failure) is ToolFailure and failure.details["event"] == "crash"
            if not (is_crash and imports and self._turn_to_source(imports, [], failure.cause)):
                raise
        else:
            compiled = compiled_files(reply.messages)
            if not self._turn_to_source(self._closure, compiled, reply.fault):
                return reply
        return self._send(text, limits, is_import=imports is not None)

    def _turn_to_source(self, closure: Closure, compiled: list[Path], fault: str | None) -> bool:
        if self._source_only or self.from_source_because or not (compiled or fault):
            return False
        if reason := reason_to_distrust(closure, compiled, fault, self.target.is_remote):
            self.from_source_because = reason
            self.stop()
        return bool(reason)

    def _send(self, text: str, limits: Limits, is_import: bool) -> Reply:
        process = self.running(limits.task)
        if is_import:
            process.prepare_to_read(self._closure, self._budget(limits, is_import))
        try:
            reply = process.send(text, self._budget(limits, is_import))
        except BaseException:
            self._confirm_state(process)
            raise
        if reply.is_interrupted:
            self._confirm_state(process)
        elif reply.fault:
            process.close()
        return reply

    def _confirm_state(self, process: Process) -> None:
        """An interrupt can come after a command took effect, while its answer is being printed."""
        try:
            budget = self._budget(Limits(Task(), INTERRUPT_SECONDS))
            shown = process.send("show holes", budget) if process.is_alive else Reply(ok=False)
        except ToolFailure:
            return
        numbers = {goal.number for goal in shown.goals}
        if (shown.instant, numbers) != (self.instant, self.open_holes):
            process.close()

    def _rebuild(self, task: Task) -> Process:
        self.stop()
        if self.steps and (changed := self.changed_import()):
            raise self._lost(f"{changed} has changed since it was imported")
        patient = Limits(task, self.target.workspace.settings.timeout)
        options = (SOURCE_ONLY,) if self._source_only or self.from_source_because else ()
        task.activity = "Rebuilding the session" if self.steps else "Starting Narya"
        self.process = process = Process(self.target, options, self._budget(patient))
        try:
            is_faithful = self._replay(process, self.steps, patient)
        except BaseException:
            process.close()
            raise
        if not is_faithful:
            raise self._lost("its commands did not give the same state a second time")
        self.rebuilt |= bool(self.steps)
        return process

    def _replay(self, process: Process, steps: Sequence[Step], limits: Limits) -> bool:
        """Holes keep their numbers, which the caller still holds."""
        next_number = 0
        for step in steps:
            while next_number < min(step.reply.holes, default=0):
                if not (spent := process.send(_SPEND_A_HOLE_NUMBER, self._budget(limits)).holes):
                    return False
                process.send("undo 1", self._budget(limits))
                next_number = max(spent) + 1
            reply = process.send(step.command.text, self._budget(limits))
            if (reply.instant, reply.holes) != (step.reply.instant, step.reply.holes):
                return False
            next_number = max(reply.holes, default=next_number - 1) + 1
        return True

    def _lost(self, reason: str) -> OutOfStep:
        self.reset(self.target)
        cause = f"the session's Narya has ended, and could not be rebuilt: {reason}"
        return OutOfStep("crash", cause, "Sync the session, which loads its file afresh.")

    def _note_imports(self, command: Command) -> Closure | None:
        """What an import is about to read. It is stamped first, so that no edit slips between."""
        if command.path is None or command.keyword == "chdir":
            return None
        moves = [step.command for step in self.steps if step.command.keyword == "chdir"]
        files = (path for _, path in imported_files(self.target.folder, [*moves, command]))
        new = import_closure(files, known=self._closure)
        self._closure |= new
        self._stamps |= {file: stamp_of(file) for file in new}
        return self._closure

    def _forget_after(self, instant: int) -> None:
        """After the user's own `undo`, which spares `chdir`, and solutions of older holes."""
        kept = [step for step in self.steps if (step.reply.instant or 0) <= instant]
        for step in self.steps[len(kept) :]:
            holes = {number for each in kept for number in each.reply.holes}
            if step.command.keyword in _NOT_UNDONE or step.solved in holes:
                kept.append(replace(step, reply=replace(step.reply, instant=instant)))
        self.steps = kept

    def _budget(self, limits: Limits, is_import: bool = False) -> Budget:
        workspace = self.target.workspace
        usual = workspace.settings.timeout if is_import else workspace.settings.command_timeout
        return workspace.budget(limits.task, limits.seconds or usual)


def _kept_holes(step: Step) -> list[int]:
    """Those of an `echo` or a `synth` are forgotten at once."""
    return [] if step.command.keyword in ("echo", "synth") else list(step.reply.holes)
