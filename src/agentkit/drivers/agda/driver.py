"""Agda behind the `Driver` interface."""

import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import reduce
from pathlib import Path

from agentkit.checkers.agda.exercises import AgdaExercises
from agentkit.checkers.agda.library import Library, find_library, library_file_in
from agentkit.checkers.declarations import Known, Reading
from agentkit.drivers.agda.batch import run_batch
from agentkit.drivers.agda.executable import Executable
from agentkit.drivers.agda.flags import Flags
from agentkit.drivers.agda.gate_flags import GateFlags
from agentkit.drivers.agda.holes import holes_after
from agentkit.drivers.agda.importers import check_importers
from agentkit.drivers.agda.kept import KeptAgda
from agentkit.drivers.agda.mirror import Mirror
from agentkit.drivers.agda.placement import find_placement
from agentkit.drivers.agda.profile import profile_option, split_profile
from agentkit.drivers.agda.reader import AgdaReader
from agentkit.drivers.agda.registry import UNKNOWN_REGISTRY, Registry, ask_registry
from agentkit.drivers.agda.resolver import Resolver
from agentkit.drivers.agda.session import AgdaSession
from agentkit.drivers.agda.source import Source
from agentkit.drivers.agda.target import Target
from agentkit.drivers.agda.trial import run_trial
from agentkit.drivers.errors import Refusal
from agentkit.drivers.holes import numbered
from agentkit.drivers.types import Address, CheckResult, Overrides, ProfileMode, Trial
from agentkit.drivers.workspace import Workspace
from agentkit.process.budget import Budget
from agentkit.process.task import Task
from agentkit.project.project import open_project
from agentkit.project.worktrees import Worktrees
from agentkit.sources.build_cache import warm_worktree
from agentkit.toolchain.detect import gate_setup, remote_settings


class AgdaDriver:
    """The launcher is entered on first need, and again when it or the settings change."""

    exercises = AgdaExercises()

    def __init__(
        self,
        root: Path,
        worktrees: Worktrees,
        overrides: Overrides | None = None,
        *,
        stays_here: bool = False,
    ) -> None:
        self._overrides = overrides or Overrides()
        self._stays_here = stays_here
        self._local_twin: AgdaDriver | None = None
        self._root = root
        self._worktrees = worktrees
        self._lock = threading.Lock()
        self._workspace: Workspace | None = None
        self._executable: Executable | None = None
        self._gate_flags: GateFlags | None = None
        self._registries: dict[tuple[str, ...], Registry] = {}
        self._kept: dict[tuple[Path, int], KeptAgda] = {}
        self._resolvers: dict[Path, Resolver] = {}
        self._resolving = threading.Lock()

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
        target = self.target(file, task, content)
        budget = self._budget(target.workspace, task, timeout)
        source = Source(file.read_bytes() if content is None else content)
        times: dict[str, int] = {}
        modules = None
        if importers:
            if content is not None or profile:
                cause = "importers are checked only as they stand, and without a profile"
                raise Refusal(cause, "Ask for one thing at a time.")
            run, modules = check_importers(target, budget, memory_mb)
        elif content is None and profile is None and target.has_copy:
            run = run_batch(target, budget, max_heap_mb=memory_mb)
        else:
            mirror = Mirror(target, "trials", slot)
            with mirror.refreshed(task):
                mirror.write_source(source.content + _unseen_ending(target, profile))
                options = [profile_option(profile, target.executable.version)] if profile else []
                if profile:  # Only a check from source has a profile.
                    mirror.forget_interfaces(of_all_modules=profile == "modules")
                run = run_batch(target, budget.renewed(), options, mirror, memory_mb)
        if profile:
            output, times = split_profile(run.output)
            run = replace(run, output=output)
        spans = holes_after(run, source, task)
        load = self._kept_for(target).known_load(target, source.content) if run.exit_code else None
        holes = None if spans is None else numbered(spans, load.goal_types if load else {})
        metas = load.unsolved if load else ()
        return replace(run.result(), holes=holes, metas=metas, profile=times, importers=modules)

    def try_term(
        self, file: Path, address: Address, term: str, task: Task, *, timeout: float | None = None
    ) -> Trial:
        target = self.target(file, task)
        budget = self._budget(target.workspace, task, timeout)
        return run_trial(target, self._kept_for(target), address, term, budget)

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
    ) -> Iterator[AgdaSession]:
        target = self.target(file, task, content)
        budget = self._budget(target.workspace, task, timeout)
        with self._kept_for(target, slot).session(target, budget, restart, content) as session:
            yield session

    def reader(self) -> AgdaReader:
        return AgdaReader(self._root, self._on_this_machine().target)

    def resolve(self, file: Path, known: Known, files: Mapping[str, Path], task: Task) -> Reading:
        target = self._on_this_machine().target(file, task)
        with self._resolver(target, task) as resolver:
            return resolver.read(target, known, files)

    def load_imports(self, file: Path, task: Task) -> bool:
        if self._on_this_machine() is not self:
            return False  # The host keeps its own interfaces.
        target = self.target(file, task)
        with self._resolver(target, task) as resolver:
            return resolver.load_imports(target)

    def has_only_holes(self, file: Path, task: Task) -> bool:
        target = self._on_this_machine().target(file, task)
        with self._resolver(target, task) as resolver:
            return resolver.has_only_holes(target)

    def target(self, file: Path, task: Task, content: bytes | None = None) -> Target:
        """The file, with its library, its Agda, and that Agda's flags and registry."""
        library = self._library_of(file)
        with task.holding(self._lock, "Waiting for the launcher"):
            workspace, executable = self._entered(task)
            flags, sources = self._flags(workspace, file, library)
            options = flags.registry_options
            registry = self._registries.get(options, UNKNOWN_REGISTRY)
            if registry is UNKNOWN_REGISTRY or registry.stamps.changed():
                budget = self._budget(workspace, task)
                registry = ask_registry(executable, library, file, budget, options)
                self._registries[options] = registry
        includes = [*library.includes, *flags.includes]
        if content is None and not file.exists():  # It only stands for its library.
            placement = find_placement(includes[0].resolve() / file.name, "", includes)
        else:
            text = (file.read_bytes() if content is None else content).decode(errors="replace")
            placement = find_placement(file, text, includes)
        flags = flags.reaching(placement, library)
        return Target(file, library, workspace, executable, registry, placement, flags, sources)

    def close_idle(self) -> None:
        for kept in list(self._kept.values()):
            kept.close_if_idle()
        if not self._root.is_dir():
            self._leave_launcher()

    def close(self) -> None:
        for kept in self._kept.values():
            kept.close()
        if self._local_twin:
            self._local_twin.close()
        self._leave_launcher()

    def _on_this_machine(self) -> "AgdaDriver":
        """For the index, which reads the libraries' sources as well as Agda's answers."""
        if not self._local_twin and remote_settings(open_project(self._root)):
            arguments = (self._root, self._worktrees, self._overrides)
            self._local_twin = AgdaDriver(*arguments, stays_here=True)
        return self._local_twin or self

    @contextmanager
    def _resolver(self, target: Target, task: Task) -> Iterator[Resolver]:
        with task.holding(self._resolving, "Waiting for an earlier reading"):
            budget, root = self._budget(target.workspace, task), target.library.root
            if root not in self._resolvers:
                self._resolvers[root] = Resolver(target, budget)
            with self._resolvers[root].working(budget) as resolver:
                yield resolver

    def _kept_for(self, target: Target, slot: int = 0) -> KeptAgda:
        return self._kept.setdefault((target.library.root, slot), KeptAgda(slot))

    def _budget(self, workspace: Workspace, task: Task, timeout: float | None = None) -> Budget:
        return workspace.budget(task, timeout or self._overrides.timeout)

    def _library_of(self, file: Path) -> Library:
        library = find_library(file, self._root)
        is_stray = library.file is None and self._root not in file.parents
        return Library.read(own) if is_stray and (own := library_file_in(self._root)) else library

    def _flags(
        self, workspace: Workspace, file: Path, library: Library
    ) -> tuple[Flags, tuple[str, ...]]:
        """With where they come from."""
        if workspace.settings.flags is not None:
            sources = {"server.flags": Flags.read(workspace.settings.flags, self._root)}
        else:
            if self._gate_flags is None or self._gate_flags.stamps.changed():
                self._gate_flags = GateFlags(workspace.project.checkout)
            sources = {self._gate_flags.receipt or "": self._gate_flags.for_file(file, library)}
        overrides = self._overrides
        sources["--agda-flags"] = Flags.read(overrides.flags, self._root / overrides.folder)
        given = {source: flags for source, flags in sources.items() if flags.words()}
        return reduce(Flags.joined, given.values(), Flags()), tuple(given)

    def _entered(self, task: Task) -> tuple[Workspace, Executable]:
        if self._workspace is None or self._workspace.stamps.changed():
            self._leave_launcher()
            self._workspace = Workspace(self._root, self._worktrees)
        workspace, project = self._workspace, self._workspace.project
        if self._executable is None or self._executable.stamps.changed():
            self._leave_launcher()
            task.activity = "Copying interfaces from another worktree"
            warm_worktree(project)
            agda = self._overrides.program or workspace.settings.agda
            budget = self._budget(workspace, task)
            setup = gate_setup(project)
            setup = replace(setup, remote=None) if self._stays_here else setup
            self._executable = Executable(workspace.enter(setup, budget), agda, budget)
        return workspace, self._executable

    def _leave_launcher(self) -> None:
        while self._resolvers:
            self._resolvers.popitem()[1].close()
        executable, self._executable, self._registries = self._executable, None, {}
        if executable:
            executable.close()


def _unseen_ending(target: Target, profile: ProfileMode | None) -> bytes:
    """A remote host keeps its own interfaces, so only a new text makes it check from source."""
    if not (profile and target.executable.environment.host):
        return b""
    if profile == "modules":
        cause = "a profile of modules needs their interfaces gone, and those lie on the remote host"
        raise Refusal(cause, "Ask for `definitions`, or profile on this machine.")
    return f"\n-- {time.time_ns()}\n".encode()
