"""The kept, interactive Agda of one library. It answers questions, and never gives a verdict.

It reads a mirror, so that it shares no interface with the gate, and so that the file can be
given one more hole (see `load`).
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from agentkit.drivers.agda.load import Load
from agentkit.drivers.agda.loaded import LoadedFile
from agentkit.drivers.agda.process import AgdaProcess
from agentkit.drivers.agda.session import AgdaSession
from agentkit.drivers.agda.source import Source
from agentkit.drivers.agda.target import Target
from agentkit.drivers.errors import Refusal
from agentkit.drivers.holes import numbered
from agentkit.drivers.types import CommandLine, SessionState
from agentkit.process.budget import Budget
from agentkit.process.task import milliseconds_since


class KeptAgda:
    def __init__(self, slot: int = 0) -> None:
        self._slot = slot
        self._lock = threading.Lock()
        self._process: AgdaProcess | None = None
        self._previous: Load | None = None
        self._closes_at = 0.0

    @contextmanager
    def session(
        self, target: Target, budget: Budget, restart: bool = False, content: bytes | None = None
    ) -> Iterator[AgdaSession]:
        """Sole use of this Agda, with `content` loaded, or else the file as it now stands."""
        with budget.task.holding(self._lock, "Waiting for an earlier question"):
            session = None
            try:
                content = target.source.read_bytes() if content is None else content
                session = self._load(target, content, budget.renewed(), restart)
                yield session
            except BaseException as error:
                # Only a wrong request, made of a loaded file, leaves Agda in a known state.
                if session is None or not isinstance(error, Refusal):
                    self.close()
                raise
            finally:
                self._closes_at = time.monotonic() + target.workspace.settings.idle_timeout

    def known_load(self, target: Target, content: bytes) -> Load | None:
        """That text's load if it is at hand, without asking Agda or waiting for it."""
        process = self._process
        return process.current(target, content) if process else None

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
            self._process = self._previous = None

    def _load(self, target: Target, content: bytes, budget: Budget, restart: bool) -> AgdaSession:
        if restart or (self._process and not self._process.serves(target)):
            self.close()
        spawned = self._process is None
        process = self._process = self._process or AgdaProcess(target, self._slot)
        process.agda.requests.clear()
        began = time.monotonic()
        reused = process.current(target, content)
        load = reused or process.load_file(target, Source(content), budget)
        previous, self._previous = self._previous, load
        command = process.agda.command
        state = SessionState(
            setup=target.setup(),
            command=CommandLine(tuple(command.arguments), command.folder),
            pid=process.agda.child.pid,
            spawned=spawned,
            load="reused" if reused else _reason(previous, load),
            load_ms=None if reused else milliseconds_since(began),
            module=target.module,
            error=load.error,
            cut_at=load.cut_at,
            diagnostics=load.diagnostics,
            holes=numbered(load.goals, load.goal_types),
            metas=load.unsolved,
        )
        return AgdaSession(state, LoadedFile(process, target, budget, load))


def _reason(previous: Load | None, load: Load) -> Literal["first", "switch", "retry", "changed"]:
    if previous is None:
        return "first"
    if previous.path != load.path:
        return "switch"
    return "retry" if previous.error else "changed"
