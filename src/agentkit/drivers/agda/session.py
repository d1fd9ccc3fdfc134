"""The kept, interactive Agda of one library. It answers questions, and never gives a verdict.

It reads a mirror, so that it shares no interface with the gate, and so that the file can be
given one more hole (see `loading`).
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from agentkit.checkers.agda.coverage import TRACE_OPTION, source_of
from agentkit.drivers.agda.load import Load, endings, fails_past_the_end, read_load
from agentkit.drivers.agda.mirror import Mirror
from agentkit.drivers.agda.output import announced_module
from agentkit.drivers.agda.protocol import Interaction, Message, displayed, haskell_string
from agentkit.drivers.agda.source import Source, Span
from agentkit.drivers.agda.workspace import Target
from agentkit.process.child import Budget
from agentkit.process.errors import Answer, Refusal
from agentkit.process.task import milliseconds_since
from agentkit.stamps import Stamps


class Lane:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: _Process | None = None
        self._closes_at = 0.0

    @contextmanager
    def loaded(self, target: Target, budget: Budget, reload: bool = False) -> Iterator["Loaded"]:
        """Sole use of the lane, with the file loaded as it now stands on disk."""
        with budget.call.holding(self._lock, "Waiting for an earlier question"):
            loaded = None
            try:
                loaded = self._load(target, budget.renewed(), reload)
                yield loaded
            except Exception as error:
                # Only a wrong request, made of a loaded file, leaves Agda in a known state.
                if loaded is None or type(error) is not Refusal:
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

    def _load(self, target: Target, budget: Budget, reload: bool) -> "Loaded":
        if reload or (self._process and not self._process.serves(target)):
            self.close()
        spawned = self._process is None
        process = self._process = self._process or _Process(target)
        previous, began = process.load, time.monotonic()
        if load := process.current(target):
            echo: Answer = {"load": "reused"}
        else:
            load = process.load_file(target, budget)
            echo = {"load": _reason(previous, load), "loadElapsedMs": milliseconds_since(began)}
        return Loaded(load, process, budget, {**echo, "spawned": spawned})


class _Process:
    """One Agda, with what it has read. Agda itself does not notice edits between loads."""

    def __init__(self, target: Target) -> None:
        self._setup = _setup(target)
        self._sources: set[str] = set()
        self._modules: set[str] = set()
        self._stamps = Stamps()
        self._is_settled = False
        self.mirror = Mirror(target, "questions")
        self.load: Load | None = None
        self.mirror.root.mkdir(parents=True, exist_ok=True)
        arguments = [TRACE_OPTION, *self.mirror.registry_arguments()]
        self.agda = Interaction(target.toolchain, self.mirror.root, arguments)

    def serves(self, target: Target) -> bool:
        return self._setup == _setup(target) and not self.agda.child.has_exited()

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
        with self.mirror.refreshed(budget.call):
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

    def ask(self, command: str, budget: Budget) -> Iterator[Message]:
        return map(self._as_original, self.agda.ask(self.mirror.source, command, budget))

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
                budget.call.activity = module.activity
                self._modules.add(module.path)
                if source := source_of(module.path):
                    self._sources.add(str(source))
        return messages


@dataclass(frozen=True)
class Loaded:
    """The lane, for as long as one call holds it."""

    load: Load
    _process: _Process
    _budget: Budget
    _echo: Answer

    def ask(self, command: str) -> Message:
        """The `info` with which Agda answers a command."""
        self._budget.call.activity = "Asking Agda"
        return displayed(list(self._process.ask(command, self._budget)))

    def describe(self, verbose: bool) -> Answer:
        agda = self._process.agda
        answer: Answer = {"lane": {**self._echo, "pid": agda.child.pid}}
        return {**answer, "command": agda.command.describe()} if verbose else answer


def _setup(target: Target) -> object:
    """What an Agda reads once, as it starts."""
    return target.toolchain, target.registry, target.library


def _reason(previous: Load | None, load: Load) -> str:
    if previous is None:
        return "first"
    if previous.path != load.path:
        return "switch"
    return "retry" if previous.error else "changed"
