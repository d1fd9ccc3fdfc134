"""One worktree as the server works in it: its settings, its Agda and its registry."""

import hashlib
import os
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

from agentkit.drivers.agda.executable import Toolchain
from agentkit.drivers.agda.libraries import (
    UNKNOWN_REGISTRY,
    Library,
    Registry,
    ask_registry,
    find_library,
)
from agentkit.files import write_atomically
from agentkit.process.child import MEGABYTE, Budget
from agentkit.process.errors import Answer, Refusal
from agentkit.process.task import Call
from agentkit.project.project import open_project, private_home_pointer
from agentkit.project.worktrees import Worktrees
from agentkit.runs.location import writable_store
from agentkit.sources.build_cache import warm_worktree
from agentkit.stamps import Stamps
from agentkit.toolchain.detect import gate_setup


class Workspace:
    """Built anew when the settings change. The launcher is entered on first need."""

    def __init__(self, root: Path, worktrees: Worktrees) -> None:
        self.root = root
        self.worktrees = worktrees
        self.project = open_project(root)
        pointer = private_home_pointer(self.project.checkout)
        self.stamps = Stamps([self.project.settings_path, *([pointer] if pointer else [])])
        self.settings = self.project.settings.server
        megabytes = self.settings.max_memory_mb
        self._memory = megabytes * MEGABYTE if megabytes else psutil.virtual_memory().total * 3 // 4
        self._lock = threading.Lock()
        self._toolchain: Toolchain | None = None
        self._registry = UNKNOWN_REGISTRY

    def budget(self, call: Call, seconds: float | None = None) -> Budget:
        return Budget(call, seconds or self.settings.timeout, self._memory)

    def target(self, source: Path, call: Call) -> "Target":
        library = find_library(source, self.root)
        with call.holding(self._lock, "Waiting for the launcher"):
            toolchain = self._entered(call)
            if self._registry is UNKNOWN_REGISTRY or self._registry.stamps.changed():
                self._registry = ask_registry(toolchain, library, source, self.budget(call))
            return Target(source, library, self, toolchain, self._registry)

    def entered_toolchain(self) -> Toolchain | None:
        """The Agda that has been answering for this worktree, if any has."""
        return self._toolchain

    def scratch(self, name: str) -> Path:
        """A folder of the server's own, which `git status` never shows."""
        folder = writable_store(self.project.checkout) / "server" / name
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def close(self) -> None:
        if self._toolchain:
            self._toolchain.close()

    def _entered(self, call: Call) -> Toolchain:
        if self._toolchain is None or self._toolchain.stamps.changed():
            self.close()
            self._toolchain, self._registry = None, UNKNOWN_REGISTRY
            call.activity = "Copying interfaces from another worktree"
            warm_worktree(self.project)
            setup = gate_setup(self.project)
            self._toolchain = Toolchain(self.root, setup, self.settings.agda, self.budget(call))
        return self._toolchain


@dataclass(frozen=True)
class Target:
    """The file that a call is about, with all that it resolved to."""

    source: Path
    library: Library
    workspace: Workspace
    toolchain: Toolchain
    registry: Registry

    def own_libraries(self) -> list[Path]:
        """The registry, with this worktree's libraries in place of another worktree's."""
        return list(dict.fromkeys(map(self._own_twin, self.registry.libraries)))

    def registry_arguments(self, libraries: Sequence[Path]) -> list[str]:
        """What makes Agda see these libraries. The last `--library-file` beats a wrapper's."""
        if tuple(libraries) == self.registry.libraries:
            return []
        listing = b"".join(os.fsencode(each) + b"\n" for each in libraries)
        path = self.workspace.scratch("registries") / hashlib.sha256(listing).hexdigest()[:16]
        if not path.exists():
            write_atomically(path, listing)
        return [f"--library-file={path}"]

    def refuse_foreign_modules(self, paths: Iterable[str]) -> None:
        """Whatever led Agda to another worktree's modules, its answer is not about this one."""
        root, worktrees = self.workspace.root, self.workspace.worktrees
        others = [each for each in worktrees.roots() if each != root]
        prefixes = tuple(f"{each}{os.sep}" for each in others)
        for path in paths:
            if path.startswith(prefixes) and (owner := worktrees.owner(Path(path))) != root:
                raise Refusal(
                    f"Agda read {path}, which belongs to the worktree {owner}, not to {root}",
                    "Give this worktree its own copy of that library, and remove the other "
                    "worktree from Agda's include paths.",
                    rootMismatch={
                        "filePath": self.source,
                        "libraryName": self.library.name,
                        "fileRoot": root,
                        "registeredRoot": owner,
                        "librariesFile": self.registry.file,
                    },
                )

    def describe(self, verbose: bool) -> Answer:
        library = self.library
        project: Answer = {
            "root": library.root,
            "rootSource": "nearest-agda-lib" if library.file else "module-name",
            "worktree": self.workspace.root,
        }
        if foreign := [each for each in self.registry.libraries if self._own_twin(each) != each]:
            project["replacedLibraries"] = foreign
        if self.registry.is_missing:
            project["librariesFileMissing"] = True
        if verbose:
            project |= {
                "library": library.name,
                "librariesFile": self.registry.file,
                "registeredLibraries": self.own_libraries(),
                "selectedLibraries": library.dependencies,
                "includePaths": library.includes,
                "launcher": self.toolchain.launcher,
            }
        checker = {"path": self.toolchain.path, "version": self.toolchain.version}
        return {"project": project, "checker": checker}

    def _own_twin(self, library: Path) -> Path:
        owner = self.workspace.worktrees.owner(library)
        if owner is None or owner == self.workspace.root:
            return library
        twin = self.workspace.root / library.relative_to(owner)
        return twin if twin.is_file() else library
