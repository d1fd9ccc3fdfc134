"""What searches need of one module, which is costly to work out and so is kept."""

from collections.abc import Sequence
from enum import IntFlag, auto
from typing import NamedTuple

import msgspec
from msgspec import Struct

from agentkit.checkers.agda.mixfix import Operator
from agentkit.checkers.declarations import Declaration, Opening
from agentkit.index.index import Index
from agentkit.search.patterns.shape import Shape, terms_of
from agentkit.search.patterns.shaping import Shaper
from agentkit.search.postings import Counts
from agentkit.search.premises import is_plumbing, proves_anything
from agentkit.search.words import name_stems, name_words, prose_words, stem

_NAME_WEIGHT = 3
_LONGEST_DOC = 600


class Trait(IntFlag):
    PRIVATE = auto()
    LOCAL = auto()
    DEPRECATED = auto()
    ALIAS = auto()
    FUNCTION = auto()
    """Or a field."""
    LEMMA = auto()
    """A function, field or postulate that is no plumbing."""
    UNSOUND = auto()
    """It fits any goal, or any equation."""


class Statement(NamedTuple):
    """All that the ranker is told of a goal."""

    words: tuple[str, ...]
    names: tuple[str, ...]
    """The full names of the declarations in it."""
    context: tuple[str, ...] = ()
    """Those in the parameters and variables around it."""
    structure: tuple[str, ...] = ()
    """The terms of its shape, if its prover's types have shapes."""


class Sheet(Struct, frozen=True, array_like=True):
    """Each list has an entry for each of the module's rows: its declarations, but no variables."""

    rests_on: dict[str, str]
    """The digests of the modules whose definitions and operators were read for it."""
    options: tuple[str, ...]
    operators: list[Operator]
    reexports: list[Opening]
    names: list[str]
    originals: list[str]
    lines: list[int]
    traits: list[int]
    types: list[str]
    shapes: list[bytes]
    counts: dict[str, Counts]
    """By the name of the table that they go into."""


class SheetMaker:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._shaper = Shaper(index) if index.language().trees else None

    def make(self, module: str) -> Sheet:
        index, shaper = self._index, self._shaper
        rows = [each for each in index.module(module).declarations if each.kind != "variable"]
        consulted = shaper.consulted if shaper else set()
        consulted.clear()
        shapes = [shaper.shape(each) if shaper else Shape("_") for each in rows]
        statements = [statement_of(index, each) for each in rows]
        terms = {
            "labels": map(_label, rows, statements),
            "docs": (map(stem, prose_words(each.doc[-_LONGEST_DOC:])) for each in rows),
            "words": (
                name_words(r.short_name) + s.words for r, s in zip(rows, statements, strict=True)
            ),
            "shapes": map(terms_of, shapes),
            "names": (each.names for each in statements),
            "context": (each.context for each in statements),
            "proofs": (each.proof_uses for each in rows),
        }
        return Sheet(
            rests_on={name: index.entries[name].digest for name in sorted(consulted)},
            options=index.module(module).options,
            operators=shaper.trees.operators(module) if shaper else [],
            reexports=[
                msgspec.structs.replace(each, tokens=(), arguments=())
                for each in index.reading(module).openings
                if each.public
            ],
            names=[each.name for each in rows],
            originals=[each.original or "" for each in rows],
            lines=[each.line for each in rows],
            traits=[int(each) for each in map(_traits, rows, shapes)],
            types=[each.type for each in rows],
            shapes=[msgspec.msgpack.encode(each) for each in shapes],
            counts={table: Counts.of(each) for table, each in terms.items()},
        )


def statement_of(index: Index, declaration: Declaration) -> Statement:
    """Without its name or its comment."""
    used = set(declaration.statement_uses)
    syntax = index.syntax(declaration)
    spellings: Sequence[str] = declaration.type.split()
    names = declaration.statement_uses
    if syntax.statement:
        variables = set(syntax.variables)
        tokens = [each for each in syntax.statement if each.role in ("global", "name")]
        tokens = [each for each in tokens if each.target not in variables]
        spellings = [each.text for each in tokens]
        targets = (each.target for each in tokens if each.target)
        names = tuple(
            dict.fromkeys(each if each in used else index.original(each) for each in targets)
        )
    words = tuple(word for each in spellings for word in name_words(each.rpartition(".")[2]))
    return Statement(words, names, tuple(sorted(used - set(names))))


def _label(declaration: Declaration, statement: Statement) -> list[str]:
    """The words that it is found by in plain English."""
    name, inner = declaration.short_name, declaration.name.removeprefix(declaration.module)
    path = (declaration.module.replace("/", ".") + inner).split(".")[:-1]
    in_type = (each for word in statement.words for each in name_stems(word))
    in_path = (each for part in path for each in name_stems(part))
    return [f"={name.casefold()}", *name_stems(name) * _NAME_WEIGHT, *set(in_type), *set(in_path)]


def _traits(declaration: Declaration, shape: Shape) -> Trait:
    is_lemma = declaration.kind in ("function", "field", "postulate") and not declaration.local
    holds = {
        Trait.PRIVATE: declaration.private or declaration.local,
        Trait.LOCAL: declaration.local,
        Trait.DEPRECATED: "WARNING_ON_USAGE" in declaration.marks,
        Trait.ALIAS: declaration.kind == "alias",
        Trait.FUNCTION: declaration.kind in ("function", "field"),
        Trait.LEMMA: is_lemma and not is_plumbing(declaration),
        Trait.UNSOUND: proves_anything(declaration, shape),
    }
    return Trait(sum(trait for trait, is_so in holds.items() if is_so))
