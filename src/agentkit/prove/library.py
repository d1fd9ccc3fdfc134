"""What the searches in one file know of the libraries around it."""

import threading
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path

from agentkit.checkers.declarations import Declaration
from agentkit.checkers.trees import unqualified
from agentkit.drivers.types import Meaning
from agentkit.index.assumptions import Foundations
from agentkit.index.dependence import Dependence
from agentkit.index.index import Index
from agentkit.prove.fixities import Fixities
from agentkit.prove.obligation import SourceFile, is_import
from agentkit.search.catalogue import Catalogue


class Library:
    """The file itself is read as text, so it need not be in the index.

    Most searches end before they ask for the `catalogue`.
    """

    def __init__(self, file: SourceFile, index: Index, catalogue: Callable[[], Catalogue]) -> None:
        self.file = file
        self.index = index
        self.dependence = Dependence(index)
        self.foundations = Foundations(self.dependence)
        self.fixities = Fixities(file, index)
        self._catalogue = catalogue
        self._lock = threading.Lock()
        self.coinductive = cache(_coinductive_records)

    def catalogue(self) -> Catalogue:
        with self._lock:
            return self._catalogue()

    @cached_property
    def qualifiers(self) -> dict[str, str]:
        """What the file calls each indexed module that it imports at its top level."""
        found = {}
        for statement in filter(is_import, self.file.body):
            words = [each.text for each in statement.words]
            module, *rest = words[words.index("import") + 1 :]
            if "as" in rest[:-1]:
                found[module] = rest[rest.index("as") + 1]
            elif not rest or rest[0] in ("using", "hiding", "renaming", "public"):
                found.setdefault(module, module)
        return {name: each for name, each in found.items() if name in self.index.entries}

    def declaration(self, meaning: Meaning) -> Declaration | None:
        """A module opened with arguments holds copies, which keep their original's place."""
        name, place = meaning.qualified or "", meaning.definition
        if found := self.index.get(name.replace("._.", ".")):
            return found
        module = place and self.index.module_at(Path(place.file))
        if not (place and module):
            return None
        line = place.span.start.line
        around = [e for e in self.index.module(module).declarations if e.line <= line <= e.end_line]
        return max(around, key=lambda e: (e.short_name == unqualified(name), e.line), default=None)


def _coinductive_records(file: str) -> dict[str, list[str]]:
    """With their fields. Agda's answers do not tell them from other records."""
    path = Path(file)
    statements = SourceFile(path, path.read_bytes()).statements.descendants()
    records = (each.parent for each in statements if each.opening == "coinductive" and each.parent)
    return {
        record.words[1].text: [
            name
            for block in record.children
            if block.opening == "field"
            for each in block.children
            for name in each.declared
        ]
        for record in records
    }
