"""Agda behind the `Driver` interface."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from agentkit.checkers.agda.library import find_library
from agentkit.drivers.agda.batch import run_batch
from agentkit.drivers.agda.executable import Executable
from agentkit.drivers.agda.holes import holes_after
from agentkit.drivers.agda.kept import KeptAgda
from agentkit.drivers.agda.mirror import Mirror
from agentkit.drivers.agda.profile import profile_option, split_profile
from agentkit.drivers.agda.reader import AgdaReader
from agentkit.drivers.agda.registry import UNKNOWN_REGISTRY, ask_registry
from agentkit.drivers.agda.session import AgdaSession
from agentkit.drivers.agda.source import Source
from agentkit.drivers.agda.target import Target
from agentkit.drivers.agda.trial import run_trial
from agentkit.drivers.holes import numbered
from agentkit.drivers.types import Address, CheckResult, ProfileMode, Trial
from agentkit.drivers.workspace import Workspace
from agentkit.process.task import Task
from agentkit.project.worktrees import Worktrees
from agentkit.sources.build_cache import warm_worktree
from agentkit.toolchain.detect import gate_setup


class AgdaDriver:
    """The launcher is entered on first need, and again when it or the settings change."""

    def __init__(self, root: Path, worktrees: Worktrees) -> None:
        self._root = root
        self._worktrees = worktrees
        self._lock = threading.Lock()
        self._workspace: Workspace | None = None
        self._executable: Executable | None = None
        self._registry = UNKNOWN_REGISTRY
        self._kept: dict[Path, KeptAgda] = {}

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
    ) -> CheckResult:
        target = self.target(file, task)
        budget = target.workspace.budget(task, timeout)
        source = Source(file.read_bytes() if content is None else content)
        times: dict[str, int] = {}
        if content is None and profile is None:
            run = run_batch(target, budget, max_heap_mb=memory_mb)
        else:
            mirror = Mirror(target, "trials")
            with mirror.refreshed(task):
                mirror.write_source(source.content)
                options = [profile_option(profile, target.executable.version)] if profile else []
                if profile:  # Only a check from source has a profile.
                    mirror.forget_interfaces(of_all_modules=profile == "modules")
                run = run_batch(target, budget.renewed(), options, mirror, memory_mb)
        if profile:
            output, times = split_profile(run.output)
            run = replace(run, output=output)
        spans = holes_after(run, source, task)
        goals = self._kept_for(target).known_goals(target) if spans and content is None else {}
        holes = None if spans is None else numbered(spans, goals)
        return replace(run.result(), holes=holes, profile=times)

    def try_term(
        self, file: Path, address: Address, term: str, task: Task, *, timeout: float | None = None
    ) -> Trial:
        target = self.target(file, task)
        budget = target.workspace.budget(task, timeout)
        return run_trial(target, self._kept_for(target), address, term, budget)

    @contextmanager
    def session(
        self, file: Path, task: Task, *, timeout: float | None = None, restart: bool = False
    ) -> Iterator[AgdaSession]:
        target = self.target(file, task)
        budget = target.workspace.budget(task, timeout)
        with self._kept_for(target).session(target, budget, restart) as session:
            yield session

    def reader(self) -> AgdaReader:
        return AgdaReader(self._root, self.target)

    def target(self, file: Path, task: Task) -> Target:
        """The file, with its library, its Agda and that Agda's registry."""
        library = find_library(file, self._root)
        with task.holding(self._lock, "Waiting for the launcher"):
            workspace, executable = self._entered(task)
            if self._registry is UNKNOWN_REGISTRY or self._registry.stamps.changed():
                self._registry = ask_registry(executable, library, file, workspace.budget(task))
            return Target(file, library, workspace, executable, self._registry)

    def close_idle(self) -> None:
        for kept in list(self._kept.values()):
            kept.close_if_idle()
        if not self._root.is_dir():
            self._leave_launcher()

    def close(self) -> None:
        for kept in self._kept.values():
            kept.close()
        self._leave_launcher()

    def _kept_for(self, target: Target) -> KeptAgda:
        return self._kept.setdefault(target.library.root, KeptAgda())

    def _entered(self, task: Task) -> tuple[Workspace, Executable]:
        if self._workspace is None or self._workspace.stamps.changed():
            self._leave_launcher()
            self._workspace = Workspace(self._root, self._worktrees)
        workspace, project = self._workspace, self._workspace.project
        if self._executable is None or self._executable.stamps.changed():
            self._leave_launcher()
            task.activity = "Copying interfaces from another worktree"
            warm_worktree(project)
            agda, budget = workspace.settings.agda, workspace.budget(task)
            self._executable = Executable(self._root, gate_setup(project), agda, budget)
        return workspace, self._executable

    def _leave_launcher(self) -> None:
        executable, self._executable, self._registry = self._executable, None, UNKNOWN_REGISTRY
        if executable:
            executable.close()
