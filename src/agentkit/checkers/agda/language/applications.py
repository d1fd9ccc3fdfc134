"""The module applications that a name comes through.

After `open Setoid A`, the checker links `_≈_` to `Setoid._≈_`, and the link says nothing of `A`.
"""

from collections.abc import Iterator
from functools import cache, cached_property

from agentkit.checkers.agda.reading.exports import Exports, defined_by
from agentkit.checkers.declarations import Opening, Syntax, Token
from agentkit.checkers.language import Application, Indexed, IndexedReadings


class Applications:
    """Those that one file can see."""

    def __init__(self, index: Indexed, module: str) -> None:
        self._index = index
        self._module = module
        self._reading = index.reading(module)
        self._exports = Exports(self._reading, IndexedReadings(index))
        self._brought = cache(self._names_brought)
        self._chains: dict[tuple[str, int], list[Application]] = {}

    def of_module(self, token: Token) -> list[Application]:
        """The opening in which the token names a module, and the definitions behind that."""
        opening = self._by_word.get(token.start)
        return self._behind(opening, self._module) if opening else []

    def of_name(self, token: Token, syntax: Syntax) -> Iterator[Application]:
        """Each that may have supplied a name of the declaration with that syntax."""
        *qualifiers, _ = token.text.split(".")
        for number in syntax.openings:
            opening = self._reading.openings[number]
            if token.start <= opening.tokens[-1].start:
                continue
            if qualifiers:
                name = opening.known_as or opening.module
                if name in (qualifiers[0], ".".join(qualifiers)):
                    yield from self._behind(opening, self._module)
            elif opening.opens and token.target in self._brought(number):
                yield from self._behind(opening, self._module)
        for qualifier in qualifiers:
            for opening, module in self._defined_elsewhere.get(qualifier, ()):
                yield from self._behind(opening, module)
        if not qualifiers:
            for opening, module in self._passed_on.get(token.target or "", ()):
                yield from self._behind(opening, module)

    def _names_brought(self, number: int) -> set[str]:
        return _with_originals(self._exports, self._reading.openings[number])

    def _behind(self, opening: Opening, module: str) -> list[Application]:
        if (key := (module, opening.tokens[0].start)) not in self._chains:
            self._chains[key] = [
                Application(each, self._index.holder_of(each.within) or module)
                for each in self._exports.definitions_behind(opening)
            ]
        return self._chains[key]

    @cached_property
    def _by_word(self) -> dict[int, Opening]:
        return {
            token.start: opening
            for opening in self._reading.openings
            for token in opening.tokens
            if token.role == "module" and token.text != opening.known_as
        }

    @cached_property
    def _imported(self) -> list[Application]:
        return [
            Application(opening, module)
            for module in self._index.in_view_of(self._module)[1:]
            for opening in self._index.reading(module).openings
            if opening.public or opening.known_as
        ]

    @cached_property
    def _defined_elsewhere(self) -> dict[str, list[Application]]:
        found: dict[str, list[Application]] = {}
        for each in self._imported:
            if defined_by(each.opening) == f"{each.module}.{each.opening.known_as}":
                found.setdefault(each.opening.known_as or "", []).append(each)
        return found

    @cached_property
    def _passed_on(self) -> dict[str, list[Application]]:
        """By the names that an import re-exports with arguments, and that this file opens."""
        opened = {
            each.name
            for opening in self._reading.openings
            if opening.opens
            for each in self._exports.through(opening).values()
        }
        found: dict[str, list[Application]] = {}
        for each in self._imported:
            if each.opening.public and self._exports.is_applied(each.opening):
                for spelling, original in self._exports.through(each.opening).items():
                    if f"{each.opening.within}.{spelling}" in opened:
                        for name in {original.name, self._index.original(original.name)}:
                            found.setdefault(name, []).append(each)
        return found


def _with_originals(exports: Exports, opening: Opening) -> set[str]:
    brought = exports.through(opening).values()
    return {name for each in brought for name in (each.name, each.original) if name}
