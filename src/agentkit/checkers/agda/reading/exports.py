"""The names that a module offers, its own and those that it passes on."""

from collections.abc import Iterator, Mapping

from agentkit.checkers.declarations import Declaration, Known, Opening, Reading


class Exports:
    """Of any module, nested or not, in `own` or in what that imports."""

    def __init__(self, own: Reading, known: Known) -> None:
        self._own = own
        self._known = known
        self._found: dict[str, dict[str, Declaration]] = {}

    def of(self, module: str) -> Mapping[str, Declaration]:
        """By short name."""
        if module not in self._found:
            self._found[module] = {}  # Ends a cycle, which only text can hold.
            for reading in self._holders(module):
                if found := dict(self._members(module, reading)):
                    self._found[module] = found
                    break
        return self._found[module]

    def through(self, opening: Opening) -> dict[str, Declaration]:
        """What it brings in under the same name. A renaming is a declaration of its own."""
        hidden = {*opening.hiding, *(old for old, _ in opening.renaming)}
        offered = self.of(opening.module)
        names = offered if opening.using is None else opening.using
        return {name: offered[name] for name in names if name in offered and name not in hidden}

    def is_applied(self, opening: Opening) -> bool:
        """Whether it gives arguments, or names a module that was defined with some."""
        return any(each.arguments for each in self.definitions_behind(opening))

    def definitions_behind(self, opening: Opening) -> list[Opening]:
        """Itself, the `module M = N …` that defines its module, that of `N`, and so on."""
        found = [opening]
        while (module := found[-1].module) and (inner := self._definition_of(module)):
            if inner in found:
                break
            found.append(inner)
        return found

    def _definition_of(self, module: str) -> Opening | None:
        openings = (each for reading in self._holders(module) for each in reading.openings)
        return next(
            (each for each in openings if each.known_as and defined_by(each) == module), None
        )

    def _members(self, module: str, reading: Reading) -> Iterator[tuple[str, Declaration]]:
        for opening in reading.openings:
            if defined_by(opening) == module or (opening.public and opening.within == module):
                yield from self.through(opening).items()
        for each in reading.module.declarations:
            holder = each.name.rpartition(".")[0]
            is_of_data = each.kind == "constructor" and holder == each.parent
            is_here = holder == module or (is_of_data and holder.rpartition(".")[0] == module)
            # Where a private module can be named at all, so can its members.
            is_hidden = each.private and (module == reading.module.name or each.kind == "alias")
            if is_here and not is_hidden and not each.local:
                yield each.short_name, each

    def _holders(self, module: str) -> Iterator[Reading]:
        while module:
            if module == self._own.module.name:
                yield self._own
            elif found := self._known.outline(module):
                yield found
            module = module.rpartition(".")[0]


def defined_by(opening: Opening) -> str | None:
    """The module that it defines. `import M as N` only gives M another name."""
    if opening.known_as is None or (opening.imports and not opening.arguments):
        return None
    return f"{opening.within}.{opening.known_as}"
