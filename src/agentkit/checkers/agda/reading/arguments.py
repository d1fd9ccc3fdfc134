"""What a declaration uses without naming it, because its names come from an applied module.

After `open M x`, Agda links `f` to `M.f`, and nothing in the link tells of `x`.
"""

from collections.abc import Iterator
from itertools import chain

from msgspec.structs import replace

from agentkit.checkers.agda.reading.exports import Exports, defined_by
from agentkit.checkers.agda.reading.uses import declarations_in
from agentkit.checkers.declarations import Declaration, Known, Opening, Reading


def with_indirect_uses(reading: Reading, known: Known, exports: Exports) -> Reading:
    finder = _Finder(reading, known, exports)
    declarations = tuple(
        replace(each, indirect_uses=found) if (found := finder.indirect_uses(each)) else each
        for each in reading.module.declarations
    )
    return replace(reading, module=replace(reading.module, declarations=declarations))


class _Finder:
    def __init__(self, reading: Reading, known: Known, exports: Exports) -> None:
        self._reading = reading
        self._exports = exports
        self._applications: dict[int, tuple[set[str], list[str]]] = {}
        self._instances: dict[tuple[str, str], set[str]] = {}
        """The imported aliases that Agda links to their originals, by original and spelling."""
        for opening in reading.openings:
            offered = exports.of(opening.module)
            renamed = {old: offered[old] for old, _ in opening.renaming if old in offered}
            for spelling, each in (exports.through(opening) | renamed).items():
                if each.original and "instantiated" in each.marks:
                    root = _first_instance(each, known).original or each.original
                    self._instances.setdefault((root, spelling), set()).add(each.name)
        self._defined: dict[str, list[Opening]] = {}
        """The modules that the imports define, by their short names."""
        for outline in filter(None, map(known.outline, reading.module.imports)):
            for opening in filter(defined_by, outline.openings):
                self._defined.setdefault(opening.known_as or "", []).append(opening)

    def indirect_uses(self, declaration: Declaration) -> tuple[str, ...]:
        syntax = self._reading.syntax[declaration.name]
        tokens = chain(syntax.statement, syntax.body, *syntax.parameters)
        spelled = {(each.target, each.text) for each in tokens if each.target}
        if declaration.original:
            spelled.add((declaration.original, ""))
        targets = {target for target, _ in spelled} | set(declaration.uses)
        found: set[str] = set()
        for index in syntax.openings:
            offered, arguments = self._application(index)
            inside = f"{self._reading.openings[index].module}."
            if arguments and any(each in offered or each.startswith(inside) for each in targets):
                found.update(arguments)
        for target, text in spelled:
            *qualifiers, spelling = text.split(".")
            found.update(self._instances.get((target, spelling), ()))
            found.update(self._instances.get((target, target.rpartition(".")[2]), ()))
            for opening in chain(*(self._defined.get(each, ()) for each in qualifiers)):
                found.update(self._arguments(opening))
        # A private renaming is no use in itself, but its module's arguments are.
        found.update(each for each, _ in spelled if each in self._reading.syntax)
        found -= {declaration.name, *declaration.uses, *syntax.variables}
        return tuple(sorted(found))

    def _application(self, index: int) -> tuple[set[str], list[str]]:
        if index not in self._applications:
            opening = self._reading.openings[index]
            arguments = list(self._arguments(opening))
            offered = self._exports.of(opening.module).values() if arguments else ()
            names = {name for each in offered for name in (each.name, each.original) if name}
            self._applications[index] = names, arguments
        return self._applications[index]

    def _arguments(self, opening: Opening) -> Iterator[str]:
        for each in self._exports.definitions_behind(opening):
            yield from declarations_in(each.arguments)


def _first_instance(alias: Declaration, known: Known) -> Declaration:
    inner = known.get(alias.original or "")
    is_nested = inner and "instantiated" in inner.marks and inner.module != alias.module
    return _first_instance(inner, known) if inner and is_nested else alias
