"""The kept, interactive Agda of one library. It answers questions, and never gives a verdict.

It reads a mirror, so that it shares no interface with the gate, and so that the file can be
given one more hole (see `load`).
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

from agentkit.checkers.agda.coverage import TRACE_OPTION, source_of
from agentkit.drivers.agda.load import Load, endings, fails_past_the_end, read_load
from agentkit.drivers.agda.mirror import Mirror
from agentkit.drivers.agda.output import announced_module
from agentkit.drivers.agda.protocol import Interaction, Message, haskell_string
from agentkit.drivers.agda.session import AgdaSession
from agentkit.drivers.agda.source import Source
from agentkit.drivers.agda.target import Target
from agentkit.drivers.errors import Refusal
from agentkit.drivers.holes import numbered
from agentkit.drivers.types import CommandLine, SessionState, Span
from agentkit.process.budget import Budget
from agentkit.process.task import milliseconds_since
from agentkit.stamps import Stamps


class KeptAgda:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: _Process | None = None
        self._closes_at = 0.0

    @contextmanager
    def session(
        self, target: Target, budget: Budget, restart: bool = False
    ) -> Iterator[AgdaSession]:
        """Sole use of this Agda, with the file loaded as it now stands on disk."""
        with budget.task.holding(self._lock, "Waiting for an earlier question"):
            session = None
            try:
                session = self._load(target, budget.renewed(), restart)
                yield session
            except BaseException as error:
                # Only a wrong request, made of a loaded file, leaves Agda in a known state.
                if session is None or not isinstance(error, Refusal):
                    self.close()
                raise
            finally:
                self._closes_at = time.monotonic() + target.workspace.settings.idle_timeout

    def known_goals(self, target: Target) -> dict[Span, str]:
        """The goals' types if they are at hand, without asking Agda or waiting for it."""
        process = self._process
        load = process and process.current(target)
        return load.goal_types if load else {}

    def close_if_idle(self) -> None:
        if self._lock.acquire(blocking=False):
            try:
                if time.monotonic() > self._closes_at:
                    self.close()
            finally:
                self._lock.release()

    def close(self) -> None:
        if self._process:
            self._process.agda.child.end()
            self._process = None

    def _load(self, target: Target, budget: Budget, restart: bool) -> AgdaSession:
        if restart or (self._process and not self._process.serves(target)):
            self.close()
        spawned = self._process is None
        process = self._process = self._process or _Process(target)
        previous, began = process.load, time.monotonic()
        reused = process.current(target)
        load = reused or process.load_file(target, budget)
        command = process.agda.command
        state = SessionState(
            setup=target.setup(),
            command=CommandLine(tuple(command.arguments), command.folder),
            pid=process.agda.child.pid,
            spawned=spawned,
            load="reused" if reused else _reason(previous, load),
            load_ms=None if reused else milliseconds_since(began),
            error=load.error,
            holes=numbered(load.goals, load.goal_types),
        )
        return AgdaSession(state, load, lambda request: process.ask(request, budget))


class _Process:
    """One Agda, with what it has read. Agda itself does not notice edits between loads."""

    def __init__(self, target: Target) -> None:
        self._startup_inputs = _startup_inputs(target)
        self._sources: set[str] = set()
        self._modules: set[str] = set()
        self._stamps = Stamps()
        self._is_settled = False
        self.mirror = Mirror(target, "questions")
        self.load: Load | None = None
        self.mirror.root.mkdir(parents=True, exist_ok=True)
        arguments = [TRACE_OPTION, *self.mirror.registry_arguments()]
        self.agda = Interaction(target.executable, self.mirror.root, arguments)

    def serves(self, target: Target) -> bool:
        return self._startup_inputs == _startup_inputs(target) and not self.agda.child.has_exited()

    def current(self, target: Target) -> Load | None:
        """The last load, if it is of this file and nothing that it read has changed."""
        load = self.load
        if not (load and self._is_settled and load.path == target.source):
            return None
        return None if self._stamps.changed() else load

    def load_file(self, target: Target, budget: Budget) -> Load:
        self._is_settled = False
        self.mirror = Mirror(target, "questions")
        began = time.time_ns()
        source = Source(target.source.read_bytes())
        with self.mirror.refreshed(budget.task):
            for ending in endings(target.source):
                self.mirror.write_source(source.content + ending.encode())
                load = read_load(target.source, source, self._send_load(budget))
                if not fails_past_the_end(load):
                    break
        self.load = load
        target.refuse_foreign_modules(self._modules)
        self._stamps = Stamps([target.source, *self._sources])
        # What mends a failed load may be any file, even a new one, so it is always tried again.
        self._is_settled = load.error is None and not self._stamps.any_since(began)
        return load

    def ask(self, command: str, budget: Budget) -> list[Message]:
        budget.task.activity = "Asking Agda"
        return list(map(self._as_original, self.agda.ask(self.mirror.source, command, budget)))

    def _as_original(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._as_original(each) for key, each in value.items()}
        if isinstance(value, list):
            return [self._as_original(each) for each in value]
        return self.mirror.as_original(value) if isinstance(value, str) else value

    def _send_load(self, budget: Budget) -> list[Message]:
        path, messages = self.mirror.source, []
        for raw in self.agda.ask(path, f"Cmd_load {haskell_string(str(path))} []", budget):
            self.mirror.refuse_bypass(raw.get("info", {}).get("error", {}).get("message", ""))
            messages.append(message := self._as_original(raw))
            # A module is announced only once, so these sets grow over the process's life.
            if module := announced_module(message.get("message", "")):
                budget.task.activity = module.activity
                self._modules.add(module.path)
                if source := source_of(module.path):
                    self._sources.add(str(source))
        return messages


def _startup_inputs(target: Target) -> object:
    """What an Agda reads once, as it starts."""
    return target.executable, target.registry, target.library


def _reason(previous: Load | None, load: Load) -> Literal["first", "switch", "retry", "changed"]:
    if previous is None:
        return "first"
    if previous.path != load.path:
        return "switch"
    return "retry" if previous.error else "changed"
