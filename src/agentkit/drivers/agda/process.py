"""One interactive Agda, with what it has read. Agda itself does not notice edits between loads."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from agentkit.checkers.agda.coverage import TRACE_OPTION, source_of
from agentkit.drivers.agda.load import Load, endings, fails_past_the_end, read_load
from agentkit.drivers.agda.mirror import Mirror
from agentkit.drivers.agda.output import announced_module
from agentkit.drivers.agda.protocol import Interaction, Message
from agentkit.drivers.agda.recovery import above, failed_statement
from agentkit.drivers.agda.source import Source
from agentkit.drivers.agda.target import Target
from agentkit.drivers.types import Span
from agentkit.process.budget import Budget
from agentkit.stamps import Stamps

# Scope errors come before type errors, so the part above one error can show another.
_MAX_RECOVERIES = 4


class AgdaProcess:
    def __init__(self, target: Target, slot: int) -> None:
        self._startup_inputs = _startup_inputs(target)
        self._slot = slot
        self._paths: set[str] = set()
        self._stamps = Stamps()
        self._is_settled = False
        self.modules: dict[str, str] = {}
        """The source of each module that it has read, by the module's name."""
        self.mirror = Mirror(target, "questions", slot)
        self.load: Load | None = None
        """What Agda holds. None once a command has changed that."""
        self.stand_ins: dict[Span, int] = {}
        """The goal that has taken a hole's place in Agda, since terms were tried there."""
        self.has_added_imports = False
        """Whether the top level has more in scope than the file gives it. No hole does."""
        self.may_have_stray_names = False
        """Whether Agda could give a new variable an earlier answer's name (see `binders`)."""
        self.mirror.root.mkdir(parents=True, exist_ok=True)
        arguments = [TRACE_OPTION, *self.mirror.arguments()]
        self.agda = Interaction(target.executable, self.mirror.root, arguments)

    def serves(self, target: Target) -> bool:
        return self._startup_inputs == _startup_inputs(target) and not self.agda.child.has_exited()

    def current(self, target: Target, content: bytes) -> Load | None:
        """The last load, if it is of this text and nothing that it imports has changed."""
        load = self.load
        if not (load and self._is_settled and load.path == target.source) or load.blames_import:
            return None
        return load if load.whole.content == content and not self._stamps.changed() else None

    def load_file(self, target: Target, source: Source, budget: Budget) -> Load:
        """Where the file has an error, Agda is left with the part above it."""
        first = load = self.load_text(target, source, budget)
        errors = [*first.diagnostics[:1]]
        blames_import = False
        for _ in range(_MAX_RECOVERIES):
            position = load.error_position
            if not (failed := position and failed_statement(load.path, load.source, position)):
                break
            blames_import |= any(word.text == "import" for word in failed.words)
            line = failed.start.line
            load = self.load_text(target, above(load.path, load.source, line), budget)
            if load.error is None:
                part = load.as_part_of(first, line, errors)
                self.load = replace(part, blames_import=blames_import)
                return self.load
            errors.append(load.diagnostics[0])
        self.load = first
        return first

    def load_again(self, target: Target, load: Load, budget: Budget) -> Load:
        """After a detour. Where the file is cut, its errors are not looked for a second time."""
        if not load.cut_at or (part := self.load_text(target, load.source, budget)).error:
            return self.load_file(target, load.whole, budget)
        self.load = load.renumbered_as(part)
        return self.load

    def load_text(
        self, target: Target, source: Source, budget: Budget, imports: Sequence[str] = ()
    ) -> Load:
        """`imports` are modules to import after the last line."""
        self._is_settled, self.load, self.stand_ins = False, None, {}
        self.has_added_imports, self.may_have_stray_names = bool(imports), False
        self.mirror = Mirror(target, "questions", self._slot)
        began = time.time_ns()
        with self.mirror.refreshed(budget.task):
            for ending in endings(target.source, imports):
                self.mirror.write_source(source.content + ending.encode())
                target.executable.environment.synchronise(budget)
                load = read_load(target.source, source, self._send_load(budget))
                if not fails_past_the_end(load):
                    break
        target.refuse_foreign_modules(self._paths)
        self.load = load
        self._stamps = Stamps(set(self.modules.values()) - {str(target.source)})
        self._is_settled = not (load.error or self._stamps.any_since(began))
        return load

    def ask(self, command: str, budget: Budget) -> list[Message]:
        budget.task.activity = "Asking Agda"
        return list(map(self._as_original, self.agda.ask(self.mirror.source, command, budget)))

    def ask_within(self, seconds: float, command: str, budget: Budget) -> list[Message] | None:
        """None where the command had to be interrupted."""
        budget.task.activity = "Asking Agda"
        self.may_have_stray_names = True  # These are trials and searches, which print terms.
        limit = replace(budget.renewed(), seconds=min(seconds, budget.seconds))
        messages = self.agda.ask_or_abort(self.mirror.source, command, limit)
        budget.check_time()
        return None if messages is None else list(map(self._as_original, messages))

    def _as_original(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._as_original(each) for key, each in value.items()}
        if isinstance(value, list):
            return [self._as_original(each) for each in value]
        return self.mirror.as_original(value) if isinstance(value, str) else value

    def _send_load(self, budget: Budget) -> list[Message]:
        path, messages = self.mirror.source, []
        for raw in self.agda.ask(path, f"Cmd_load {self.agda.quoted(path)} []", budget):
            self.mirror.refuse_bypass(raw.get("info", {}).get("error", {}).get("message", ""))
            messages.append(message := self._as_original(raw))
            # A module is announced only once, so these grow over the process's life.
            if module := announced_module(message.get("message", "")):
                budget.task.activity = module.activity
                self._paths.add(module.path)
                if source := source_of(module.path):
                    self.modules[module.name] = str(source)
        return messages


def _startup_inputs(target: Target) -> object:
    """What an Agda reads once, as it starts."""
    return target.executable, target.registry, target.library, target.flags
