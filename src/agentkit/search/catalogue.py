"""One state of the index, made ready for searching. It never changes, and any thread may ask it."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

import msgspec
import numpy as np

from agentkit.checkers.agda.mixfix import Grammar, Operator
from agentkit.checkers.agda.mixfix.grammar import DEFAULT_LEVEL
from agentkit.checkers.declarations import Declaration, Opening, short_name_of
from agentkit.index.index import Index
from agentkit.search.patterns.shape import Shape, spelling, terms_of
from agentkit.search.postings import Array
from agentkit.search.sheets import Statement, Trait, statement_of
from agentkit.search.tables import Tables
from agentkit.search.weights import SHIPPED, Weights

_SHAPE = msgspec.msgpack.Decoder(Shape)


class Catalogue:
    """A mask or a score is an array with an entry for each row."""

    def __init__(self, index: Index, tables: Tables, weights: Weights = SHIPPED) -> None:
        self.weights = weights
        self.index = index
        self.tables = tables
        self.names = tables.names
        self.size = len(tables.names)

    @cached_property
    def missing(self) -> tuple[str, ...]:
        """The modules that were read only as text, or that a running build has yet to reach."""
        unread = self.index.entries.keys() - set(self.tables.modules)
        return tuple(sorted({*self.index.missing, *unread}))

    @cached_property
    def has_shapes(self) -> bool:
        """False where types are known only as text."""
        return self.index.language().trees is not None

    def declaration(self, row: int) -> Declaration:
        declaration = self.index.get(self.names[row])
        assert declaration, "The tables were made from this index."
        return declaration

    def shape(self, row: int) -> Shape:
        starts = self.tables.shape_starts
        return _SHAPE.decode(self.tables.packed_shapes[starts[row] : starts[row + 1]])

    def statement(self, row: int) -> Statement:
        statement = statement_of(self.index, self.declaration(row))
        return statement._replace(structure=tuple(terms_of(self.shape(row))))

    def proof_uses(self, row: int) -> Array:
        starts = self.tables.proof_starts
        return self.tables.proof_uses[starts[row] : starts[row + 1]]

    def originals(self, names: Iterable[str]) -> list[int]:
        """The rows that the full names stand for. Unknown names are left out."""
        rows = (self.row_of[name] for name in names if name in self.row_of)
        return sorted({int(self.tables.original_of[row]) for row in rows})

    def having(self, trait: Trait) -> Array:
        mask: Array = self.tables.traits & int(trait) != 0
        return mask

    def in_modules(self, modules: Iterable[str]) -> Array:
        wanted = set(modules)
        chosen = np.array([each in wanted for each in self.tables.modules], bool)
        return chosen[self.tables.module_of]

    def mask_of(self, rows: Iterable[int]) -> Array:
        mask = np.zeros(self.size, bool)
        mask[list(rows)] = True
        return mask

    def rows_of(self, module: str) -> range:
        if module not in self.tables.modules:
            return range(0)
        position = self.tables.modules.index(module)
        module_of = self.tables.module_of
        return range(bisect_left(module_of, position), bisect_left(module_of, position + 1))

    @cached_property
    def row_of(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.names)}

    @cached_property
    def short_names(self) -> list[str]:
        return list(map(short_name_of, self.names))

    @cached_property
    def folded_names(self) -> list[str]:
        return "\n".join(self.names).casefold().split("\n") if self.names else []

    @cached_property
    def folded_types(self) -> list[str]:
        types = msgspec.msgpack.decode(self.tables.packed_types, type=list[str])
        return [each.casefold() for each in types]

    @cached_property
    def spellings(self) -> set[str]:
        """Every name that a pattern may use."""
        return {*map(spelling, set(self.short_names)), "Set", "Prop"}

    @cached_property
    def reexports(self) -> dict[str, list[Opening]]:
        """The public openings of each module that has a file."""
        openings = msgspec.msgpack.decode(self.tables.packed_reexports, type=list[list[Opening]])
        return dict(zip(self.tables.modules, openings, strict=True))

    @cached_property
    def own(self) -> Array:
        entries = self.index.entries.values()
        return self.in_modules(each.name for each in entries if each.library.is_own)

    @cached_property
    def standing(self) -> Array:
        """How likely each row is to be the one wanted, whatever is asked. About -4 to 2."""
        tables = self.tables
        uses = (tables.in_proofs + tables.in_statements)[tables.original_of]
        importers = Counter(name for each in self.index.entries.values() for name in each.imports)
        imported = np.array([importers[each] for each in tables.modules], int)[tables.module_of]
        standing: Array = (
            0.2 * np.log1p(uses).clip(max=4)
            + 0.15 * np.log1p(imported).clip(max=4)
            + 0.8 * self.own
            - 0.3 * self.having(Trait.ALIAS)
            - 1.0 * self.having(Trait.PRIVATE)
            - 2.5 * self.having(Trait.LOCAL)
            - 2.0 * self.having(Trait.DEPRECATED)
        )
        return standing

    @cached_property
    def grammar(self) -> Grammar:
        """Every operator. Where several have one spelling, the commonest stated fixity wins."""
        operators = Counter(
            msgspec.msgpack.decode(self.tables.packed_operators, type=list[Operator])
        )
        likeliest_last = sorted(
            operators, key=lambda each: (each.level != DEFAULT_LEVEL, operators[each])
        )
        return Grammar({(each.name, each.parts): each for each in likeliest_last}.values())
