"""The file that a request is about, with the library, the Agda and the registry that go with it."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from agentkit.checkers.agda.library import Library
from agentkit.drivers.agda.executable import Executable
from agentkit.drivers.agda.flags import Flags
from agentkit.drivers.agda.placement import Placement
from agentkit.drivers.agda.registry import Registry
from agentkit.drivers.errors import Refusal
from agentkit.drivers.types import Setup
from agentkit.drivers.workspace import Workspace
from agentkit.files import write_atomically
from agentkit.toolchain.remote.machine import ELSEWHERE


@dataclass(frozen=True)
class Target:
    source: Path
    library: Library
    workspace: Workspace
    executable: Executable
    registry: Registry
    placement: Placement
    flags: Flags
    flag_sources: tuple[str, ...]

    @property
    def module(self) -> str:
        return self.placement.module

    @property
    def has_copy(self) -> bool:
        """False for a file outside the worktree, where Agda runs on a remote host."""
        environment = self.executable.environment
        return not environment.host or environment.path_within(self.source) != self.source

    @property
    def includes(self) -> list[Path]:
        """The folders of the library's own modules, and of the file."""
        folders = (*self.library.includes, self.placement.include)
        return list(dict.fromkeys(Path(os.path.normpath(each)) for each in folders))

    @property
    def options_text(self) -> str:
        """Where to look for an option that the file's own text does not set."""
        return " ".join((self.library.text, *self.flags.options))

    def command(self, file: Path) -> list[str]:
        """Agda's arguments for a file of the library, as the user has it."""
        return [*self.flags.words(), *self.registry_arguments(self.own_libraries()), str(file)]

    def own_libraries(self) -> list[Path]:
        """The registry, with this worktree's libraries in place of another worktree's."""
        return list(dict.fromkeys(map(self._own_copy, self.registry.libraries)))

    def registry_arguments(self, libraries: Sequence[Path]) -> list[str]:
        """What makes Agda see these libraries. The last `--library-file` beats a wrapper's."""
        if tuple(libraries) == self.registry.libraries:
            return []
        seen = map(self.executable.environment.path_within, libraries)
        listing = b"".join(os.fsencode(each) + b"\n" for each in seen)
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
            if path.startswith(f"{ELSEWHERE}{root}/"):
                raise Refusal(
                    f"Agda read the remote host's own {path.removeprefix(ELSEWHERE)}, not the copy",
                    "Remove that folder from Agda's include paths and libraries there.",
                )
            if path.startswith(prefixes) and (owner := worktrees.owner(Path(path))) != root:
                raise Refusal(
                    f"Agda read {path}, which belongs to the worktree {owner}, not to {root}",
                    "Give this worktree its own copy of that library, and remove the other "
                    "worktree from Agda's include paths.",
                    root_mismatch={
                        "file_path": self.source,
                        "library_name": self.library.name,
                        "file_root": root,
                        "registered_root": owner,
                        "libraries_file": self.registry.file,
                    },
                )

    def setup(self) -> Setup:
        library, registry, own = self.library, self.registry, self.own_libraries()
        return Setup(
            file=self.source,
            worktree=self.workspace.root,
            program=self.executable.path,
            version=self.executable.version,
            launcher=self.executable.environment.launcher,
            host=self.executable.environment.host,
            library_root=library.root,
            library_file=library.file,
            library_name=library.name,
            includes=tuple(library.includes),
            dependencies=tuple(library.dependencies),
            registry_file=registry.file,
            registry_is_missing=registry.is_missing,
            registered=tuple(own),
            replaced=tuple(each for each in registry.libraries if each not in own),
            flags=tuple(self.flags.words()),
            flag_sources=self.flag_sources,
        )

    def _own_copy(self, library: Path) -> Path:
        owner = self.workspace.worktrees.owner(library)
        if owner is None or owner == self.workspace.root:
            return library
        copy = self.workspace.root / library.relative_to(owner)
        return copy if copy.is_file() else library
