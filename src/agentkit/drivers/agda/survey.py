"""The project's Agda libraries, those that they depend on, and the modules of each."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from agentkit.checkers.agda import CHECKER
from agentkit.checkers.agda.coverage import SUFFIXES
from agentkit.checkers.agda.library import (
    LIBRARY_SUFFIX,
    Library,
    find_library,
    uncommented_text,
)
from agentkit.drivers.agda.target import Target
from agentkit.drivers.agda.versions import version_numbers
from agentkit.drivers.errors import Refusal
from agentkit.drivers.reader import SourceLibrary, Survey
from agentkit.process.child import run_briefly
from agentkit.process.task import Task
from agentkit.project.git import ask_git
from agentkit.project.project import open_project
from agentkit.sources.roles import PathRoles
from agentkit.toolchain.detect import gate_profile

_BUILTINS = "agda-builtins"
_VERSION = re.compile(r"-(\d+(?:\.\d+)*)$")


class Surveyor:
    """Good for one survey. Afterwards it tells where each library came from."""

    def __init__(self, root: Path, target: Callable[[Path, Task], Target], task: Task) -> None:
        self.origins: dict[SourceLibrary, Library] = {}
        self._root = root
        self._watched = [str(root)]
        self._skipped: list[str] = []
        self._own = self._own_libraries()
        self.target = target(self._own[0].root / "Any.agda", task)
        task.activity = "Listing the libraries"
        self._add(self._builtins(task))
        for library in self._own:
            self._add_with_dependencies(library, set())

    def survey(self) -> Survey:
        target = self.target
        setup = (target.executable.stamps, target.registry.stamps, target.workspace.stamps)
        return Survey(
            toolchain=f"Agda {target.executable.version}",
            libraries=tuple(self.origins),
            watched=(*self._watched, *(path for stamps in setup for path in stamps.paths)),
            variables=("PATH", "HOME", "XDG_CONFIG_HOME", *CHECKER.setup_variables),
            skipped=tuple(dict.fromkeys(self._skipped)),
        )

    def dependency_names(self, library: Library) -> list[str]:
        """Without a library file, Agda takes the user's defaults."""
        if library.file or library not in self._own or not self.target.registry.file:
            return library.dependencies
        defaults = self.target.registry.file.with_name("defaults")
        self._watched.append(str(defaults))
        return uncommented_text(defaults).split()

    def _own_libraries(self) -> list[Library]:
        project = open_project(self._root)
        roles = PathRoles(project, gate_profile(project))
        files = [each for each in self._listed() if (self._root / each).is_file()]
        named = sorted((each for each in files if each.endswith(LIBRARY_SUFFIX)), key=len)
        kept = [each for each in named if roles.is_audited(each)] or named
        self._skipped += [f"{each}: the gate excludes it." for each in named if each not in kept]
        libraries = [Library.read(self._root / each) for each in kept] or [
            find_library(self._root / each, self._root) for each in files
        ]
        if not libraries:
            raise Refusal(
                f"{self._root} holds no Agda library and no Agda file",
                "Run this in the library's repository.",
            )
        return list({each.root: each for each in libraries}.values())

    def _listed(self) -> list[str]:
        endings = (LIBRARY_SUFFIX, *SUFFIXES)
        patterns = [f"*{each}" for each in endings]
        listing = ask_git(self._root, "ls-files", "-zco", "--exclude-standard", *patterns)
        if listing is not None:
            return sorted(filter(None, listing.split("\0")))
        paths = (path.relative_to(self._root) for path in self._root.rglob("*agda*"))
        visible = (path for path in paths if not any(part[0] == "." for part in path.parts))
        return sorted(str(path) for path in visible if path.name.endswith(endings))

    def _builtins(self, task: Task) -> Library:
        agda, budget = self.target.executable, self.target.workspace.budget(task)
        output = run_briefly(agda.command(self._root, ["--print-agda-dir"]), budget)[1]
        folder = Path(output.strip().rpartition("\n")[2], "lib", "prim").resolve()
        return Library(folder, text=f"name: {_BUILTINS}")

    def _add_with_dependencies(self, library: Library, begun: set[Path]) -> None:
        if library.root in begun or any(
            each.root == library.root for each in self.origins.values()
        ):
            return
        for name in self.dependency_names(library):
            if found := self._installed(name):
                self._add_with_dependencies(found, begun | {library.root})
            else:
                self._skipped.append(f"{name}: Agda knows no library of this name.")
        self._add(library)

    def _installed(self, name: str) -> Library | None:
        """The library of this very name; else, for a name without a version, its latest."""
        libraries = [Library.read(each) for each in self.target.own_libraries()]
        versions = {
            version_numbers(version[1]): each
            for each in libraries
            if (version := _VERSION.search(each.name or "")) and each.name == name + version[0]
        }
        exact = next((each for each in libraries if each.name == name), None)
        found = exact or (versions[max(versions)] if versions else None)
        return next((each for each in self._own if found and each.root == found.root), found)

    def _add(self, library: Library) -> None:
        is_own = library in self._own
        root = self._root if is_own else library.root
        files: dict[str, str] = {}
        for include in library.includes:
            folder = os.path.normpath(include)
            way = os.path.relpath(folder, root)
            for module, path in self._modules(folder, "", set()):
                file = (way + path.removeprefix(folder)).removeprefix("./")
                if files.setdefault(module, file) != file:
                    self._skipped.append(f"{file}: {files[module]} is the module {module} too.")
        self._watched += [str(library.root), *([str(library.file)] if library.file else [])]
        source = SourceLibrary(
            name=library.name or library.root.name,
            root=root,
            is_own=is_own,
            is_builtin=library.name == _BUILTINS,
            options=tuple(library.field("flags")),
            files=files,
        )
        self.origins[source] = library

    def _modules(self, folder: str, prefix: str, above: set[str]) -> Iterator[tuple[str, str]]:
        self._watched.append(folder)
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError:
            return
        is_foreign = any(e.name == ".git" or e.name.endswith(LIBRARY_SUFFIX) for e in entries)
        if (real := os.path.realpath(folder)) in above or (prefix and is_foreign):
            return
        for entry in entries:
            stem, dot, suffix = entry.name.partition(".")
            if not stem.isprintable() or stem in ("", "_build"):
                continue
            if not dot and entry.is_dir():
                yield from self._modules(entry.path, f"{prefix}{stem}.", above | {real})
            elif dot + suffix in SUFFIXES and entry.is_file():
                yield prefix + stem, entry.path
