"""Where one attempt at a time is made and judged, away from the user's files.

A station has two copies of the library under the user's cache. The judge's is whole, and no
solver is told of it. The solver's is restored from that one before each attempt.
"""

import os
import shutil
import threading
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from itertools import count
from pathlib import Path, PurePosixPath
from typing import IO

from agentkit.bench.copies import Equipment, synchronise
from agentkit.bench.suite import Problem, is_in_a_suite
from agentkit.checkers.language import IndexedReadings
from agentkit.drivers.errors import Refusal
from agentkit.drivers.reader import SourceFile
from agentkit.drivers.registry import Drivers
from agentkit.files import try_lock, user_cache
from agentkit.index.dependence import Dependence
from agentkit.index.indexer import Indexer
from agentkit.index.surface import digest_of
from agentkit.process.task import Task
from agentkit.project.checkout import SETTINGS_FILE
from agentkit.project.project import Project, open_project
from agentkit.search.twins import Twins

_ORIGIN, _ATTEMPTS = "origin", "attempts"


class Station:
    def __init__(self, project: Project, suite_files: Collection[Path], task: Task) -> None:
        self.home = user_cache().resolve() / "bench" / digest_of(str(project.root))
        """Shared by all of the project's stations."""
        self._origin = project.root
        with ExitStack() as stack:
            self._number, lock = _claim(self.home)
            stack.enter_context(lock)
            with suppress(FileExistsError):
                (self.home / _ORIGIN).symlink_to(project.root)
                _remove_orphans(self.home.parent)
            with Drivers(project.checkout) as drivers:
                self.checker = drivers.main_checker()
                self._surveyor = drivers.get(project.root, self.checker).reader()
                surveyed = [
                    SourceFile(module, library, file, "", ())
                    for library in self._surveyor.survey(task).libraries
                    if library.is_own
                    for module, file in library.files.items()
                ]
            self._surveyed = {each.path.resolve(): each for each in surveyed}
            self._sources = {
                each.module: each
                for path, each in reversed(self._surveyed.items())
                if path not in suite_files and not is_in_a_suite(path)
            }
            self._compiled = {name: self._compiled_forms(e) for name, e in self._sources.items()}
            self._equipment = Equipment(project, self.checker)
            task.activity = "Copying the library"
            self.project = self._copy_for_judge()
            drivers = stack.enter_context(Drivers(self.project.checkout))
            self.driver = drivers.get(self.project.root, self.checker)
            self.indexer = Indexer(project, drivers, root=self.project.root)
            self.index = self.indexer.refresh(task)
            self.close = stack.pop_all().close
        self.known = IndexedReadings(self.index)
        self.dependence = Dependence(self.index)
        self.twins = Twins(self.index)

    @cached_property
    def files(self) -> dict[str, Path]:
        """Of every indexed module."""
        return {name: entry.path for name, entry in self.index.entries.items()}

    def place_of(self, problem: Problem) -> SourceFile:
        """Where the obligation goes in a copy: into the library, so that it checks as a part."""
        name = problem.path.name
        stem = name.partition(".")[0]
        if (listed := self._surveyed.get(problem.path)) and listed.module == stem:
            return listed  # It has a library file of its own.
        imports = self._surveyor.imports(name, problem.content)
        related = (problem.obligation.module, *imports, *sorted(self._sources))
        host = next((self._sources[each] for each in related if each in self._sources), None)
        if host is None:
            cause = "this project has no module, so there is no library to check against"
            raise Refusal(cause, "Run this in the library that the suite was made for.")
        file = str(self.driver.exercises.folder_for(host.module, PurePosixPath(host.file)) / name)
        if file in self._files():
            raise Refusal(f"the library has a file {file} already", "Rename the obligation.")
        return SourceFile(stem, host.library, file, "", ())

    def cold(self, modules: Collection[str]) -> list[str]:
        """The project's own among these that the judge's copy may not have checked yet."""

        def changed(name: str) -> float:
            return path.stat().st_mtime if (path := self.project.root / name).exists() else 0

        return [
            name
            for name in self._sources.keys() & modules
            if all(changed(e) < changed(self._sources[name].file) for e in self._compiled[name])
        ]

    def mark_warm(self, modules: Collection[str]) -> None:
        """A checker that finds an interface good leaves it older than a source that was touched."""
        for name in (each for module in modules for each in self._compiled[module]):
            with suppress(FileNotFoundError):
                os.utime(self.project.root / name)

    @contextmanager
    def holding(self, place: SourceFile, content: bytes) -> Iterator[Path]:
        """The judge's copy has this file for a while, and never a result of an earlier check."""
        file = self.project.root / place.file
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            file.write_bytes(content)
            yield file
        finally:
            for name in (place.file, *self._compiled_forms(place)):
                (self.project.root / name).unlink(missing_ok=True)

    @contextmanager
    def copy_without(self, hidden: Collection[str]) -> Iterator[Project]:
        """The solver's copy. Its path is new each time, since agents keep memories by path."""
        prefix = f"{self.home.name}-{self._number}-"
        root = self.home.parent.with_name(_ATTEMPTS) / f"{prefix}{os.urandom(4).hex()}"
        for last in root.parent.glob(f"{prefix}*"):
            shutil.rmtree(root, ignore_errors=True)
            last.rename(root)
        synchronise(self.project.root, root, self._files(hidden))
        try:
            yield self._equipment.install(root)
        finally:
            # The drivers' mirrors lie there, each as large as the library.
            shutil.rmtree(root / ".git", ignore_errors=True)

    def _copy_for_judge(self) -> Project:
        root = self.home / str(self._number)
        if outside := [e.file for e in self._sources.values() if e.file.startswith(os.pardir)]:
            cause = f"the library includes {outside[0]}, which lies outside the repository"
            raise Refusal(cause, "Make that folder a library of its own, and depend on it.")
        rebuilt = {name for forms in self._compiled.values() for name in forms}
        synchronise(
            self._origin, root, self._files(), left_alone=(".git", SETTINGS_FILE), rebuilt=rebuilt
        )
        return self._equipment.install(root)

    def _files(self, hidden: Collection[str] = ()) -> set[str]:
        kept = (each for name, each in self._sources.items() if name not in hidden)
        return self._equipment.files.union(*((e.file, *self._compiled[e.module]) for e in kept))

    def _compiled_forms(self, source: SourceFile) -> list[str]:
        return [os.path.relpath(e, self._origin) for e in self._surveyor.compiled_forms(source)]


def _claim(home: Path) -> tuple[int, IO[bytes]]:
    """The first number that no other station has, with the lock that keeps it."""
    home.mkdir(parents=True, exist_ok=True)
    for number in count():
        lock = (home / f"{number}.lock").open("ab")
        if try_lock(lock.fileno()):
            return number, lock
        lock.close()
    raise AssertionError


def _remove_orphans(homes: Path) -> None:
    """Projects come and go, and each copy is as large as a library's build."""
    for home in homes.iterdir():
        if (home / _ORIGIN).is_symlink() and not (home / _ORIGIN).exists():
            for folder in (*homes.with_name(_ATTEMPTS).glob(f"{home.name}-*"), home):
                shutil.rmtree(folder, ignore_errors=True)


_idle: list[tuple[object, Station]] = []
_idle_lock = threading.Lock()


@contextmanager
def borrowed_station(root: Path, suite_files: frozenset[Path], task: Task) -> Iterator[Station]:
    """One that this process has used before, if one is free. `close_stations` ends those."""
    key = root, suite_files
    with _idle_lock:
        if found := next((each for each in _idle if each[0] == key), None):
            _idle.remove(found)
    station = found[1] if found else Station(open_project(root), suite_files, task)
    try:
        yield station
    except BaseException:
        station.close()
        raise
    with _idle_lock:
        _idle.append((key, station))


def close_stations() -> None:
    with _idle_lock:
        while _idle:
            _idle.pop()[1].close()
