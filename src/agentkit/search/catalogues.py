"""Makes the `Catalogue` of an index, and works out again only what an edit has changed."""

import hashlib
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path

from agentkit import __version__
from agentkit.index.folders import cache_folder
from agentkit.index.index import Entry, Index, IndexedLibrary
from agentkit.process.task import POLL_SECONDS, Task
from agentkit.project.project import Project
from agentkit.search import cache_files
from agentkit.search.catalogue import Catalogue
from agentkit.search.sheets import Sheet, SheetMaker
from agentkit.search.tables import Tables, join_sheets
from agentkit.search.weights import SHIPPED, Weights, read_weights

# Raise it with any change to what a sheet or the tables hold.
_FORMAT = f"{__version__} 3"
# Tables are tens of megabytes, and are joined again from the sheets in under a second.
_WORKTREES_KEPT = 8
_SPARE_SHEETS = 20


class Catalogues:
    """Keep one for each worktree. Any thread may ask it."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._latest: Catalogue | None = None
        self._sheets: dict[IndexedLibrary, dict[str, Sheet]] = {}
        self._building = threading.Lock()
        self._asking = threading.Lock()
        self._worker = ThreadPoolExecutor(1, "catalogue")
        self._background = Task()
        self._job: Future[Catalogue] | None = None

    def of(self, index: Index, task: Task) -> Catalogue:
        """The whole catalogue, however long that takes."""
        with task.holding(self._building, "Waiting for the search tables"):
            latest, weights = self._latest, self._weights()
            if latest is None or latest.index is not index or latest.weights != weights:
                is_current = latest and latest.tables.digest == index.digest
                tables = latest.tables if latest and is_current else self._tables(index, task)
                self._latest = latest = Catalogue(index, tables, weights)
            return latest

    def current(self, index: Index, task: Task, seconds: float) -> Catalogue:
        """After so long, one of the modules that are ready. A thread goes on with the others."""
        deadline = time.monotonic() + seconds
        with task.holding(self._asking, "Waiting for the search tables"):
            while self._job is None or time.monotonic() < deadline:
                job = self._job = self._job or self._worker.submit(self.of, index, self._background)
                task.stop_if_cancelled()
                if wait([job], POLL_SECONDS).done:
                    self._job = None
                    if job.result().index is index:
                        return job.result()
                task.activity = self._background.activity
        ready = {name: sheet for name in index.entries if (sheet := self._kept(index, name))}
        return Catalogue(index, join_sheets("", ready), self._weights())

    def close(self) -> None:
        self._background.cancelled.set()
        self._worker.shutdown()

    def _weights(self) -> Weights:
        setting = self.project.settings.search.weights
        return read_weights(self.project.path(setting)) if setting else SHIPPED

    def _tables(self, index: Index, task: Task) -> Tables:
        path = self._path("tables", f"{index.checker} {index.root}", shared=False)
        tables = cache_files.load(path, Tables)
        if tables is None or tables.digest != index.digest:
            tables = join_sheets(index.digest, self._all_sheets(index, task))
            cache_files.save(path, tables)
            cache_files.keep_newest(path.parent, "tables-*", _WORKTREES_KEPT)
        return tables

    def _all_sheets(self, index: Index, task: Task) -> dict[str, Sheet]:
        libraries = dict.fromkeys(each.library for each in index.entries.values())
        for library in libraries.keys() - self._sheets.keys():
            stored = cache_files.load(self._sheets_path(library), dict[str, Sheet])
            self._sheets[library] = stored or {}
        maker = SheetMaker(index)
        for library in sorted(libraries, key=lambda each: not each.is_own):
            self._renew(index, library, maker, task)
        # Sorted, so that a tie between rows is settled the same way on every machine.
        entries = (index.entries[name] for name in sorted(index.entries))
        return {each.name: self._sheets[each.library][_key(each)] for each in entries}

    def _renew(self, index: Index, library: IndexedLibrary, maker: SheetMaker, task: Task) -> None:
        entries = [each for each in index.entries.values() if each.library == library]
        stale = [each for each in entries if not self._kept(index, each.name)]
        sheets = self._sheets[library]
        for done, entry in enumerate(stale):
            task.stop_if_cancelled()
            task.activity = f"Reading the types of {library.name}: {done} of {len(stale)} modules"
            sheets[_key(entry)] = maker.make(entry.name)
        if stale:
            # Other worktrees and branches share the file, so some of their sheets stay too.
            current = {key: sheets[key] for key in map(_key, entries)}
            others = [each for each in sheets.items() if each[0] not in current]
            room = _SPARE_SHEETS + len(current) // 4
            self._sheets[library] = dict(others[-room:]) | current
            cache_files.save(self._sheets_path(library), self._sheets[library])

    def _kept(self, index: Index, module: str) -> Sheet | None:
        entries = index.entries
        sheet = self._sheets.get(entries[module].library, {}).get(_key(entries[module]))
        is_fresh = sheet and all(
            name in entries and entries[name].digest == digest
            for name, digest in sheet.rests_on.items()
        )
        return sheet if is_fresh else None

    def _sheets_path(self, library: IndexedLibrary) -> Path:
        identity = library.name if library.is_own else library.root
        return self._path("sheets", identity, shared=not library.is_own)

    def _path(self, kind: str, identity: str, *, shared: bool) -> Path:
        digest = hashlib.sha256(f"{_FORMAT} {identity}".encode(errors="replace")).hexdigest()
        return cache_folder(self.project, shared=shared) / "search" / f"{kind}-{digest[:16]}"


def _key(entry: Entry) -> str:
    return f"{entry.name} {entry.digest}"
