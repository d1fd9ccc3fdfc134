"""Keeping one worktree's index current, for a command that waits or a server that does not."""

import shutil
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from agentkit import __version__
from agentkit.errors import AgentkitError
from agentkit.index.folders import cache_folder
from agentkit.index.index import Index
from agentkit.index.manifest import Manifest, Record, load_manifest, save_manifest
from agentkit.index.store import Store, remove_unused
from agentkit.index.surface import digest_of
from agentkit.process.task import POLL_SECONDS, Task
from agentkit.project.project import Project, open_project
from agentkit.terminal import counted

if TYPE_CHECKING:
    from agentkit.drivers.registry import Drivers
    from agentkit.index.build import Build

_ATTEMPTS = 5


class Indexer:
    """Any thread may call it. While no file has changed, it imports and starts no driver.

    `root` is a checkout other than the project's, such as a scratch one of an earlier commit.
    It shares the project's readings. `checker` chooses whose sources, where there are several.
    """

    def __init__(
        self,
        project: Project,
        drivers: "Drivers | None" = None,
        *,
        root: Path | None = None,
        checker: str | None = None,
    ) -> None:
        self._project = project
        self._root = root or project.root
        self._drivers = drivers
        self._store = Store()
        self._manifests = cache_folder(project, shared=False) / "manifests"
        self._manifest_path = self._manifests / digest_of(str(self._root), *filter(None, [checker]))
        self._checker = checker
        self._state: tuple[Manifest, Index] | None = None
        self._building = threading.Lock()
        self._starting = threading.Lock()
        self._background: _Background | None = None
        self._build: Build | None = None
        self._sought: set[Path] = set()
        """A file outside the libraries restarts a build only once."""
        self._partial: tuple[object, Index] | None = None

    def refresh(self, task: Task, *, exact: bool = False, rebuild: bool = False) -> Index:
        """Read the modules that changed, and the importers whose names may now mean otherwise.

        `exact` reads every importer of a changed module, and so learns whether it still loads.
        """
        with task.holding(self._building, self._waiting):
            return (not rebuild and self.up_to_date(exact)) or self._rebuilt(task, exact, rebuild)

    def current(self, task: Task, wait: float = 0, file: Path | None = None) -> Index:
        """Refresh in a thread. If that takes longer than `wait`, answer with what there is.

        A build that began before `file` was written starts again, and keeps what it has read.
        """
        deadline = time.monotonic() + wait
        while True:
            with self._starting:
                running = self._background
                if is_mine := running is None or not running.thread.is_alive():
                    if index := self.up_to_date():
                        return index
                    running = self._background = _Background(self._refresh_with_stand_ins)
            assert running
            while running.thread.is_alive():
                if time.monotonic() >= deadline and (build := self._build) and build.has_begun:
                    if file is None or file in self._sought or build.has_listed(file):
                        return self._snapshot(build)
                    self._sought.add(file)
                    running.is_superseded = True
                    running.task.cancelled.set()
                    running.thread.join()
                task.stop_if_cancelled()
                task.activity = running.task.activity
                running.thread.join(POLL_SECONDS)
            # One that another call started may be older than the latest edit.
            if is_mine and not running.is_superseded:
                return running.result.result()

    def close(self) -> None:
        if running := self._background:
            running.task.cancelled.set()
            running.thread.join()

    def lend(self, modules: Collection[str], copy: Project) -> None:
        """Give a copy of the project the last refresh's readings of only these modules."""
        own, theirs = self._manifests.parent, cache_folder(copy, shared=False)
        for record in self._state[0].records if self._state else ():
            if record.entry.name in modules and record.entry.library.is_own:
                target = theirs / Path(record.reading).relative_to(own)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(record.reading, target)

    def remove_unused(self) -> None:
        """Forget worktrees that are gone, and old readings of the project that none has."""
        used: set[str] = set()
        for path in self._manifests.glob("*"):
            manifest = load_manifest(path)
            if manifest and Path(manifest.root).is_dir():
                used.update(each.reading for each in manifest.records)
            elif not path.name.startswith("."):
                path.unlink(missing_ok=True)
        remove_unused(self._manifests.parent / "readings", used)

    def _waiting(self) -> str:
        if (build := self._build) is None:
            return "Waiting for the index"
        return f"Waiting for the index: {counted(len(build.pending), 'module')} to go"

    def _refresh_with_stand_ins(self, task: Task) -> Index:
        with task.holding(self._building, self._waiting):
            return self.up_to_date() or self._rebuilt(task, stand_ins=True)

    def up_to_date(self, exact: bool = False) -> Index | None:
        """The stored index, if no file has changed. It builds nothing."""
        if (state := self._state) and state[0].holds(exact):
            return state[1]
        stored = self._stored()
        return self._adopt(stored) if stored and stored.holds(exact) else None

    def _stored(self) -> Manifest | None:
        found = load_manifest(self._manifest_path)
        return found if found and found.release == __version__ else None

    def _adopt(self, manifest: Manifest) -> Index:
        index = self._index(manifest, manifest.records)
        self._store.keep_only({each.reading for each in manifest.records})
        self._state = manifest, index
        return index

    def _rebuilt(
        self, task: Task, exact: bool = False, rebuild: bool = False, stand_ins: bool = False
    ) -> Index:
        from agentkit.drivers.reader import SourcesChanged
        from agentkit.index.build import Build

        project = open_project(self._root)
        folders = {own: cache_folder(self._project, shared=not own) for own in (True, False)}
        with self._open_drivers() as drivers:
            checker = self._checker or drivers.main_checker()
            for _ in range(_ATTEMPTS):
                reader = drivers.get(self._root, checker).reader()
                last = None if rebuild else self._stored()
                build = Build(project, checker, reader, self._store, folders, last, task, exact)
                self._build = build
                try:
                    build.run(rebuild=rebuild, stand_ins=stand_ins)
                except SourcesChanged:
                    continue
                finally:
                    self._build = self._partial = None
                manifest = build.manifest()
                if not build.is_lasting:
                    return self._index(manifest, manifest.records)
                save_manifest(self._manifest_path, manifest)
                return self._adopt(manifest)
        raise AgentkitError("the sources kept changing while they were indexed", "Try again.")

    @contextmanager
    def _open_drivers(self) -> Iterator["Drivers"]:
        from agentkit.drivers.registry import Drivers

        if self._drivers:
            yield self._drivers
        else:
            with Drivers(self._project.checkout) as drivers:
                yield drivers

    def _snapshot(self, build: "Build") -> Index:
        """The same object until the build moves on, so that what was derived from it is kept."""
        pending, records = build.pending.copy(), build.in_order()
        progress = len(pending), len(records)
        if (partial := self._partial) is None or partial[0] != progress:
            index = self._index(build, records, pending)
            partial = self._partial = progress, index
        return partial[1]

    def _index(
        self, origin: "Manifest | Build", records: Collection[Record], pending: Iterable[str] = ()
    ) -> Index:
        paths = {each.entry.name: each.reading for each in records}
        return Index(
            self._root,
            origin.checker,
            origin.toolchain,
            (each.entry for each in records),
            lambda entry: self._store.module(paths[entry.name]),
            lambda entry: self._store.reading(paths[entry.name]),
            pending,
            origin.skipped,
        )


class _Background:
    """Its thread is a daemon, unlike an executor's, so that it never holds up an exit."""

    def __init__(self, work: Callable[[Task], Index]) -> None:
        self.task = Task()
        self.is_superseded = False
        self.result: Future[Index] = Future()
        self.thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self.thread.start()

    def _run(self, work: Callable[[Task], Index]) -> None:
        try:
            self.result.set_result(work(self.task))
        except Exception as error:
            self.result.set_exception(error)
