"""Narya behind the `Driver` interface."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from agentkit.checkers.declarations import Known, Reading
from agentkit.checkers.narya.exercises import NaryaExercises
from agentkit.drivers.errors import Unsupported
from agentkit.drivers.narya.batch import BatchRun, run_batch
from agentkit.drivers.narya.executable import Executable
from agentkit.drivers.narya.gate_flags import GateFlags
from agentkit.drivers.narya.kept import KeptFile
from agentkit.drivers.narya.pool import Pool, stop_if_idle, using
from agentkit.drivers.narya.reader import NaryaReader
from agentkit.drivers.narya.session import NaryaSession
from agentkit.drivers.narya.target import Target
from agentkit.drivers.narya.timeline import Limits
from agentkit.drivers.narya.trial import run_trial
from agentkit.drivers.reader import Reader
from agentkit.drivers.types import Address, CheckResult, Overrides, ProfileMode, Trial
from agentkit.drivers.workspace import Workspace
from agentkit.process.budget import MEGABYTE, Budget
from agentkit.process.task import Task
from agentkit.project.worktrees import Worktrees
from agentkit.toolchain.detect import gate_setup


class NaryaDriver:
    """The launcher is entered on first need, and again when it or the settings change."""

    exercises = NaryaExercises()

    def __init__(
        self, root: Path, worktrees: Worktrees, overrides: Overrides | None = None
    ) -> None:
        self.pool = Pool()
        self._timeout = overrides.timeout if overrides else None
        self._root = root
        self._worktrees = worktrees
        self._lock = threading.Lock()
        self._workspace: Workspace | None = None
        self._executable: Executable | None = None
        self._gate_flags: GateFlags | None = None
        self._slots: dict[int, KeptFile] = {}
        self._slot_locks: dict[int, threading.Lock] = {}

    @property
    def version(self) -> str | None:
        executable = self._executable
        return executable.version if executable else None

    def check(
        self,
        file: Path,
        task: Task,
        *,
        content: bytes | None = None,
        timeout: float | None = None,
        memory_mb: int | None = None,
        profile: ProfileMode | None = None,
        importers: bool = False,
        slot: int = 0,
    ) -> CheckResult:
        if profile or importers:
            raise Unsupported("profile a check" if profile else "check a file's importers")
        return self.run(file, task, content=content, timeout=timeout, memory_mb=memory_mb).result()

    def run(
        self,
        file: Path,
        task: Task,
        *,
        content: bytes | None = None,
        timeout: float | None = None,
        memory_mb: int | None = None,
        source_only: bool = False,
    ) -> BatchRun:
        """As `check`, with all that Narya said. With `content`, the file need not exist."""
        target = self.target(file, task)
        budget = self._budget(target.workspace, task, timeout)
        if memory_mb:
            budget = replace(budget, memory_bytes=memory_mb * MEGABYTE)
        return run_batch(target, budget, content, source_only)

    def try_term(
        self, file: Path, address: Address, term: str, task: Task, *, timeout: float | None = None
    ) -> Trial:
        target = self.target(file, task)
        return run_trial(target, address, term, self._budget(target.workspace, task, timeout))

    @contextmanager
    def session(
        self,
        file: Path,
        task: Task,
        *,
        timeout: float | None = None,
        restart: bool = False,
        content: bytes | None = None,
        slot: int = 0,
    ) -> Iterator[NaryaSession]:
        target, limits = self.target(file, task), Limits(task, timeout)
        with task.holding(self._slot_locks.setdefault(slot, threading.Lock()), "Waiting for Narya"):
            kept = self._slots.get(slot)
            if kept and (restart or kept.file != file):
                with using(kept, task):
                    kept.close()
                kept = None
            kept = self._slots[slot] = kept or KeptFile(target)
            with using(kept, task):
                earlier = kept.timeline.process
                load = kept.sync(target, limits, content=content)
                spawned = kept.timeline.running(task) is not earlier
                yield NaryaSession(kept, load, limits, spawned)

    def reader(self) -> Reader:
        return NaryaReader(self._root)

    def resolve(self, file: Path, known: Known, files: Mapping[str, Path], task: Task) -> Reading:
        """Narya says nothing of what its names mean, so this is read from the text."""
        return self.reader().read_text(file, file.read_bytes(), known=known)

    def load_imports(self, file: Path, task: Task) -> bool:
        return False

    def has_only_holes(self, file: Path, task: Task) -> bool:
        return False

    def target(self, file: Path, task: Task) -> Target:
        with task.holding(self._lock, "Waiting for the launcher"):
            workspace, executable = self._entered(task)
            if (flags := workspace.settings.narya_flags) is not None:
                return Target(file, workspace, executable, flags, "server.narya_flags")
            if self._gate_flags is None or self._gate_flags.stamps.changed():
                self._gate_flags = GateFlags(workspace.project.checkout)
            flags = self._gate_flags.for_file(file)
            return Target(file, workspace, executable, flags, self._gate_flags.receipt)

    def close_idle(self) -> None:
        for kept in self._all_kept():
            stop_if_idle(kept)
        if not self._root.is_dir():
            self._leave_launcher()

    def close(self) -> None:
        for kept in self._all_kept():
            kept.close()
        self._leave_launcher()

    def _all_kept(self) -> list[KeptFile]:
        return [*self._slots.values(), *self.pool.sessions.values()]

    def _budget(self, workspace: Workspace, task: Task, timeout: float | None = None) -> Budget:
        return workspace.budget(task, timeout or self._timeout)

    def _entered(self, task: Task) -> tuple[Workspace, Executable]:
        if self._workspace is None or self._workspace.stamps.changed():
            self._leave_launcher()
            self._workspace = Workspace(self._root, self._worktrees, "Narya")
        workspace = self._workspace
        if self._executable is None or self._executable.stamps.changed():
            self._leave_launcher()
            setup, budget = gate_setup(workspace.project), self._budget(workspace, task)
            self._executable = Executable(
                workspace.enter(setup, budget), workspace.settings.narya, budget
            )
        return workspace, self._executable

    def _leave_launcher(self) -> None:
        executable, self._executable = self._executable, None
        if executable:
            executable.close()
