"""What a module shows its importers, and what it takes from its imports.

Editing a proof, or adding a lemma, leaves the names in most importers meaning what they did.
Comparing surfaces finds the few importers that have to be read again.
"""

import hashlib
from collections.abc import Callable, Iterator
from itertools import chain

from msgspec import Struct

from agentkit.checkers.declarations import Reading
from agentkit.index.index import holders_of


class Surface(Struct, frozen=True, array_like=True):
    wiring: str
    """A digest of the statements by which it passes other modules' names on."""
    passes_on: tuple[str, ...]
    """Those modules, which may be nested in others."""
    offers: dict[str, str]
    """A digest for each thing that an importer may take."""
    takes: tuple[str, ...]
    """Spellings; `=NAME` for a type that it copies; `*MODULE` for all of a module."""


def surface_of(reading: Reading) -> Surface:
    passed = [
        each for each in reading.openings if each.public or (each.known_as and each.arguments)
    ]
    passed += [each for each in reading.openings if each.known_as and not each.imports]
    wiring = [(e.within, [token.text for token in e.tokens], *e.renaming) for e in passed]
    offers: dict[str, list[object]] = {f"*{reading.module.name}": [reading.text]}
    for each in reading.module.declarations:
        if each.local:
            continue
        offers[f"={each.name}"] = [each.type, each.doc, each.statement_uses]
        shape = each.name, each.kind, each.private, each.fixity, each.notation, each.original
        for spelling in {
            *_parts(each.short_name),
            *(each.notation or "").partition("=")[2].split(),
        }:
            offers.setdefault(spelling, []).append(shape)
    return Surface(
        wiring=digest_of(wiring),
        passes_on=tuple(sorted({each.module for each in passed})),
        offers={key: digest_of(value) for key, value in sorted(offers.items())},
        takes=tuple(sorted(set(_taken(reading)))),
    )


class Contexts:
    """For each module, a digest of all that decides what its names mean. Add imports first."""

    def __init__(self, is_module: Callable[[str], bool]) -> None:
        self._is_module = is_module
        self._wirings: dict[str, str] = {}
        self._bits: dict[str, int] = {}
        self._visible: dict[str, int] = {}
        """The bits of the modules whose names an importer of this one can see."""
        self._offers: dict[str, list[tuple[str, str]]] = {}

    def add_whole(self, module: str, key: str) -> None:
        """For a dependency's module, any change of which is a change for its importers."""
        self._wirings[module] = key

    def add(self, module: str, surface: Surface) -> None:
        holders = [each for each in map(self._file_of, surface.passes_on) if each != module]
        self._wirings[module] = digest_of(surface.wiring, list(map(self._wirings.get, holders)))
        visible = self._bits[module] = 1 << len(self._bits)
        for each in holders:
            visible |= self._visible.get(each, 0)
        self._visible[module] = visible
        for key, digest in surface.offers.items():
            self._offers.setdefault(key, []).append((module, digest))

    def of(self, imports: tuple[str, ...], surface: Surface) -> str:
        visible = 0
        for each in imports:
            visible |= self._visible.get(each, 0)
        taken = [
            (key, module, digest)
            for key in surface.takes
            for module, digest in self._offers.get(key, ())
            if visible & self._bits[module]
        ]
        return digest_of(list(map(self._wirings.get, imports)), sorted(taken))

    def _file_of(self, name: str) -> str:
        """The innermost only: `A`, beside `A.B`, need not be imported at all."""
        return next(filter(self._is_module, (name, *holders_of(name))), name)


def digest_of(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="surrogateescape")).hexdigest()[:24]


def _taken(reading: Reading) -> Iterator[str]:
    parts = reading.syntax.values()
    groups = chain(
        (each.statement for each in parts),
        (each.body for each in parts),
        (tokens for each in parts for tokens in each.parameters),
        (each.tokens for each in reading.openings),
        reading.pragmas,
    )
    for text in {token.text for tokens in groups for token in tokens}:
        yield from _parts(text.rpartition(".")[2])
    yield from (f"={name}" for each in parts for name in each.variables)
    for each in reading.module.declarations:
        yield from _parts(each.short_name)
        if each.original:
            yield f"={each.original}"
            if not each.private:
                yield from (f"*{holder}" for holder in holders_of(each.original))
    for opening in reading.openings:
        if opening.public and opening.arguments:
            yield from (f"*{each}" for each in (opening.module, *holders_of(opening.module)))


def _parts(spelling: str) -> Iterator[str]:
    return filter(None, spelling.split("_"))
