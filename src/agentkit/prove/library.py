"""What the searches in one file know of the libraries around it."""

import threading
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

from agentkit.checkers.agda.language.trees import TypeTrees
from agentkit.checkers.agda.mixfix import Grammar, Operator
from agentkit.checkers.declarations import Declaration
from agentkit.checkers.trees import BLANK, unqualified
from agentkit.drivers.agda.statements import imported_modules
from agentkit.drivers.types import Meaning
from agentkit.index.assumptions import Foundations
from agentkit.index.dependence import Dependence
from agentkit.index.index import Index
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
        self._catalogue = catalogue
        self._lock = threading.Lock()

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

    @cached_property
    def grammar(self) -> Grammar:
        """Of two operators with one spelling, the nearer one is taken."""
        index, trees = self.index, TypeTrees(self.index)
        direct = sorted(imported_modules(self.file.statements) & index.entries.keys())
        behind = set[str]().union(*map(index.imported_by, direct)) & index.entries.keys()
        operators: dict[tuple[str, tuple[str, ...]], Operator] = {}
        known = (each for name in (*sorted(behind), *direct) for each in trees.operators(name))
        for each in (*known, *self._own_operators()):
            key, is_stated = (each.name, each.parts), each.level != Operator.named(BLANK).level
            if is_stated or key not in operators:
                operators[key] = each
        return Grammar(operators.values())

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

    def _own_operators(self) -> Iterator[Operator]:
        for statement in self.file.statements.descendants():
            words = [each.text for each in statement.words]
            if statement.opening.startswith("infix") and statement.words[1:2]:
                if statement.words[1].role == "literal":
                    yield from (Operator.named(e, words[0], float(words[1])) for e in words[2:])
            else:
                heads = (each.text for each in statement.head or statement.words)
                yield from (Operator.named(e) for e in heads if BLANK in e and e.strip(BLANK))
