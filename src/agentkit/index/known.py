"""The readings that a build has so far, as the reader and the contexts need them."""

from collections.abc import Mapping
from functools import cache

from agentkit.checkers.declarations import Declaration, Reading, Syntax
from agentkit.drivers.reader import SourceFile
from agentkit.index.index import holders_of
from agentkit.index.manifest import Record
from agentkit.index.store import Store
from agentkit.index.surface import Contexts, Surface


class KnownReadings:
    def __init__(self, records: Mapping[str, Record], store: Store) -> None:
        self._records = records
        self._store = store
        self._outline = cache(store.outline)
        self._named = cache(lambda path: {e.name: e for e in store.module(path).declarations})

    def outline(self, module: str) -> Reading | None:
        record = self._records.get(module)
        return self._outline(record.reading) if record else None

    def get(self, name: str) -> Declaration | None:
        for module in holders_of(name):
            record = self._records.get(module)
            if record and (found := self._named(record.reading).get(name)):
                return found
        return None

    def syntax(self, declaration: Declaration) -> Syntax:
        path = self._records[declaration.module].reading
        return self._store.reading(path).syntax[declaration.name]


class KnownContexts:
    """Loads the surfaces of only those modules that a question reaches."""

    def __init__(
        self, files: Mapping[str, SourceFile], records: Mapping[str, Record], store: Store
    ) -> None:
        self._files = files
        self._records = records
        self._store = store
        self._contexts = Contexts(files.__contains__)
        self._unloaded = {name: position for position, name in enumerate(files)}

    def of(self, source: SourceFile, surface: Surface) -> str:
        waiting, needed = list(source.imports), []
        while waiting:
            if (position := self._unloaded.pop(name := waiting.pop(), None)) is not None:
                needed.append((position, name))
                waiting += self._files[name].imports
        for _, name in sorted(needed):
            record = self._records.get(name)
            if record and not record.entry.library.is_own:
                self._contexts.add_whole(name, record.key)
            elif record and (head := self._store.head(record.reading)):
                self._contexts.add(name, head.surface)
        return self._contexts.of(source.imports, surface)
