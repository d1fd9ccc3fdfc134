"""One refresh: find a stored reading for each module, and have the driver make the rest."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from agentkit import __version__
from agentkit.checkers.declarations import Reading
from agentkit.drivers.reader import Outcome, Reader, SourceFile, SourceLibrary
from agentkit.files import try_lock
from agentkit.index.deferral import Deferral
from agentkit.index.index import Entry, IndexedLibrary
from agentkit.index.known import KnownContexts, KnownReadings
from agentkit.index.manifest import Manifest, Record
from agentkit.index.sources import Sources
from agentkit.index.store import Head, Store, pack, stored_versions
from agentkit.index.surface import digest_of
from agentkit.process.task import POLL_SECONDS, Task
from agentkit.project.project import Project
from agentkit.sources.roles import PathRoles
from agentkit.stamps import stamp_of
from agentkit.toolchain.detect import gate_profile

_NONE = "-"
"""In a reading's file name, which is `KEY.CONTEXT`, for the part that it cannot be found by."""


class Build:
    """Other threads may read `records` and `pending` while it runs."""

    def __init__(
        self,
        project: Project,
        checker: str,
        reader: Reader,
        store: Store,
        folders: Mapping[bool, Path],
        last: Manifest | None,
        task: Task,
        exact: bool,
    ) -> None:
        self.checker, self._reader, self._store, self._task = checker, reader, store, task
        self._exact = exact
        task.activity = "Listing the libraries"
        self._survey = reader.survey(task)
        self.toolchain = self._survey.toolchain
        self._sources = Sources(
            self._survey, reader, PathRoles(project, gate_profile(project)), last
        )
        self._files, self.skipped = self._sources.files, tuple(self._sources.skipped)
        self._deferral = Deferral(project)
        self._limits = project.settings.server.timeout, project.settings.server.max_memory_mb
        self._folders = folders
        self._root = project.root
        self._last = {each.entry.name: each for each in last.records} if last else {}
        self._last_stamps = last.stamps if last else {}
        self._keys: dict[str, str] = {}
        for name, source in self._files.items():
            imports = [(each, self._keys.get(each)) for each in source.imports]
            self._keys[name] = digest_of(self._text_key(source), imports)
        self.has_begun = False
        """Whether there is anything to answer from."""
        self.records: dict[str, Record] = {}
        """For a pending module, its last reading or a stand-in."""
        self._known = KnownReadings(self.records, store)
        self.pending = set(self._files)
        self.is_lasting = True
        """False if a reading could not be saved, or should not be."""

    def run(self, *, rebuild: bool = False, stand_ins: bool = False) -> None:
        """With `stand_ins`, the project's new files are first read as text, which is quick."""
        if not rebuild:
            self._choose()
        for source in self._files.values() if stand_ins else ():
            if source.library.is_own and source.module not in self.records:
                self._task.stop_if_cancelled()
                self._keep(source, Outcome(self._text_of(source, "Not reached yet."), False), None)
        self.has_begun = True
        for library in self._survey.libraries:
            if not any(self._files[name].library is library for name in self.pending):
                continue
            with self._sole_builder(library) as has_waited:
                if has_waited and not rebuild:
                    self._choose()
                while wanted := self._wanted(library):
                    self._read(wanted)
                    if not rebuild:
                        self._choose()

    def has_listed(self, file: Path) -> bool:
        return any(each.path == file for each in self._files.values())

    def manifest(self) -> Manifest:
        stamps = dict(self._sources.stamps)
        for record in self.records.values():
            paths = [record.reading]
            if record.entry.status == "text":
                paths += map(str, self._reader.compiled_forms(self._files[record.entry.name]))
            stamps |= {path: stamp_of(path) for path in paths}
        return Manifest(
            release=__version__,
            root=str(self._root),
            checker=self.checker,
            toolchain=self.toolchain,
            variables={name: os.environ.get(name) for name in self._survey.variables},
            stamps=stamps,
            records=tuple(self.in_order()),
            skipped=self.skipped,
        )

    def in_order(self) -> list[Record]:
        records = self.records.copy()
        return [records[name] for name in self._files if name in records]

    def _choose(self) -> None:
        """Give each pending module the stored reading that fits it, if one does."""
        contexts = KnownContexts(self._files, self.records, self._store)
        unread: set[str] = set()  # With their importers, whose contexts cannot be known yet.
        for name, source in self._files.items():
            must_wait = not unread.isdisjoint(source.imports)
            if name in self.pending and self._find(source, None if must_wait else contexts):
                self.pending.discard(name)
            elif must_wait or name not in self.records:
                unread.add(name)

    def _find(self, source: SourceFile, contexts: KnownContexts | None) -> bool:
        name, key = source.module, self._keys[source.module]
        may_be_inexact = source.library.is_own and not self._exact
        last = self._last.get(name)
        if (
            last
            and last.key == key
            and not self._has_failed(source, last.entry)
            and (last.is_exact or may_be_inexact)
            and stamp_of(last.reading) == self._last_stamps.get(last.reading)
        ):
            entry = self._entry(source, last.entry)
            self.records[name] = Record(entry, source.digest, key, last.reading, last.is_exact)
            return True
        folder = self._folder(source)
        versions = [(f"{folder}/{each}", *each.split(".", 1)) for each in stored_versions(folder)]
        has_failures = any(context == _NONE for *_, context in versions)
        for wanted in (key, self._failure_key(source)) if has_failures else (key,):
            for path, version_key, *_ in versions:
                if version_key == wanted and (head := self._store.head(path)):
                    self._record(source, path, head, is_exact=True)
                    return True
        for path, *_, context in versions if may_be_inexact else ():
            if context != _NONE and (head := self._store.head(path)):
                self._record(source, path, head, is_exact=False)
                if contexts is None:
                    break
                if context == contexts.of(source, head.surface):
                    return True
        return False

    def _wanted(self, library: SourceLibrary) -> list[str]:
        """First what is new. Its importers may then turn out to need no reading."""
        pending = [
            n for n, each in self._files.items() if n in self.pending and each.library is library
        ]
        new = {name for name in pending if not self._has_reading(name)}
        doubtful = set(new)
        for name, source in self._files.items():
            if not doubtful.isdisjoint(source.imports):
                doubtful.add(name)
        return self._readable({name for name in pending if name in new or name not in doubtful})

    def _readable(self, wanted: set[str]) -> list[str]:
        """Deferred files are read first, so one waits for a round if the prover has its imports."""
        behind_the_prover: set[str] = set()
        held: set[str] = set()
        for name, source in self._files.items():
            is_behind = not behind_the_prover.isdisjoint(source.imports)
            is_deferred = name in wanted and bool(self._why_text(source))
            if (is_behind and is_deferred) or not held.isdisjoint(source.imports):
                held.add(name)
            if is_behind or (name in wanted and not is_deferred):
                behind_the_prover.add(name)
        return [name for name in self._files if name in wanted and name not in held]

    def _has_reading(self, name: str) -> bool:
        return name in self.records and not self._has_failed(
            self._files[name], self.records[name].entry
        )

    def _has_failed(self, source: SourceFile, summary: Head | Entry) -> bool:
        """Any change of an import may mend it. One that is only deferred stays as it is."""
        return summary.status == "text" and not self._why_text(source)

    def _read(self, wanted: list[str]) -> None:
        contexts = KnownContexts(self._files, self.records, self._store)
        for outcome in self._outcomes(wanted):
            self._task.stop_if_cancelled()
            source = self._files[outcome.reading.module.name]
            self._keep(source, outcome, contexts)
            self.is_lasting &= outcome.lasts
            self.pending.discard(source.module)
            done = len(self._files) - len(self.pending)
            self._task.activity = f"Indexed {done:,} of {len(self._files):,} modules"

    def _outcomes(self, wanted: list[str]) -> Iterator[Outcome]:
        unchecked = {name: why for name in wanted if (why := self._why_text(self._files[name]))}
        for name, why in unchecked.items():
            yield Outcome(self._text_of(self._files[name], why))
        if checked := set(wanted).difference(unchecked):
            self._task.activity = f"Loading {self._files[wanted[0]].library.name}"
            yield from self._reader.read(checked, self._files, self._known, self._task)

    def _text_of(self, source: SourceFile, problem: str) -> Reading:
        return self._reader.read_text(
            source.path, source.content(), source.module, self._known, problem
        )

    def _keep(self, source: SourceFile, outcome: Outcome, contexts: KnownContexts | None) -> None:
        head, packed = pack(outcome.reading)
        imports = (self.records[each] for each in source.imports if each in self.records)
        is_exact = self._has_failed(source, head) or all(each.is_exact for each in imports)
        if not outcome.lasts or contexts is None:
            path = f"{self._folder(source)}/{head.digest}"
            self._store.hold(path, packed)
        else:
            if self._has_failed(source, head):
                name = f"{self._failure_key(source)}.{_NONE}"
            else:
                context = contexts.of(source, head.surface) if source.library.is_own else _NONE
                name = f"{self._keys[source.module] if is_exact else _NONE}.{context}"
            path = f"{self._folder(source)}/{name}"
            self.is_lasting &= self._store.save(path, packed)
        self._record(source, path, head, is_exact)

    def _record(self, source: SourceFile, path: str, head: Head, is_exact: bool) -> None:
        key, entry = self._keys[source.module], self._entry(source, head)
        self.records[source.module] = Record(entry, source.digest, key, path, is_exact)

    def _entry(self, source: SourceFile, summary: Head | Entry) -> Entry:
        library = source.library
        return Entry(
            source.module,
            IndexedLibrary(
                name=library.name,
                root=str(library.root),
                is_own=library.is_own,
                is_builtin=library.is_builtin,
                options=library.options,
            ),
            source.file,
            summary.status,
            source.imports,
            summary.declarations,
            summary.digest,
        )

    def _why_text(self, source: SourceFile) -> str | None:
        if not (source.library.is_own and self._deferral.reason(source.file)):
            return None
        return self._deferral.reason(source.file, self._is_compiled(source))

    def _is_compiled(self, source: SourceFile) -> bool:
        return any(map(Path.exists, self._reader.compiled_forms(source)))

    def _text_key(self, source: SourceFile) -> str:
        """No path goes into it, so that worktrees and projects share readings."""
        markup = source.file.rpartition("/")[2].partition(".")[2]
        setup = __version__, self.toolchain, source.library.options, bool(self._why_text(source))
        return digest_of(setup, source.module, markup, source.digest)

    def _failure_key(self, source: SourceFile) -> str:
        """What took too long here is tried again once a gate has checked it, or a limit moves."""
        return digest_of(self._keys[source.module], self._is_compiled(source), self._limits)

    def _folder(self, source: SourceFile) -> str:
        return f"{self._folders[source.library.is_own]}/readings/{self._text_key(source)}"

    @contextmanager
    def _sole_builder(self, library: SourceLibrary) -> Iterator[bool]:
        """Says whether it had to wait. Two builders would be right, and twice as slow."""
        folder = self._folders[library.is_own] / "locks"
        folder.mkdir(parents=True, exist_ok=True)
        has_waited = False
        with (folder / digest_of(str(library.root), library.name)).open("ab") as lock:
            while not try_lock(lock.fileno()):
                has_waited = True
                self._task.activity = f"Waiting for another build of {library.name}"
                self._task.cancelled.wait(POLL_SECONDS)
                self._task.stop_if_cancelled()
            yield has_waited
