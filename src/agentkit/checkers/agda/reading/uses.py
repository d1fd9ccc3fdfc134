"""Which declarations each statement and each proof names."""

from collections.abc import Iterable
from itertools import chain

from msgspec.structs import replace

from agentkit.checkers.declarations import Declaration, Known, Reading, Syntax, Token


def with_uses(reading: Reading, known: Known) -> Reading:
    finder = _Finder(reading, known)
    found = [finder.complete(each) for each in reading.module.declarations]
    return replace(
        reading,
        module=replace(reading.module, declarations=tuple(each for each, _ in found)),
        syntax={each.name: syntax for each, syntax in found},
    )


class _Finder:
    def __init__(self, reading: Reading, known: Known) -> None:
        self._reading = reading
        self._known = known
        self._own = {each.name: each for each in reading.module.declarations}
        self._members: dict[str | None, list[Declaration]] = {}
        for each in reading.module.declarations:
            if each.kind in ("constructor", "field"):
                self._members.setdefault(each.parent, []).append(each)

    def complete(self, declaration: Declaration) -> tuple[Declaration, Syntax]:
        syntax = self._reading.syntax[declaration.name]
        stated, variables = self._named(chain(syntax.statement, *syntax.parameters))
        body: Iterable[Token] = syntax.body
        if declaration.kind in ("data", "record") and "generated" not in declaration.marks:
            members = self._members.get(declaration.name, ())
            body = chain(*(self._reading.syntax[each.name].statement for each in members))
        elif declaration.kind in ("constructor", "field") and declaration.parent:
            stated.append(declaration.parent)
        proof = [*filter(None, [declaration.original]), *self._named(body)[0]]
        if "generated" in declaration.marks:  # One call declares several, and names them all.
            proof = [name for name in proof if not self._is_sibling(name, declaration)]

        def others(names: list[str]) -> tuple[str, ...]:
            inside = f"{declaration.name}."
            return tuple(
                name
                for name in dict.fromkeys(names)
                if name != declaration.name and not (name.startswith(inside) and name in self._own)
            )

        return (
            replace(declaration, statement_uses=others(stated), proof_uses=others(proof)),
            replace(syntax, variables=tuple(variables)),
        )

    def _named(self, tokens: Iterable[Token]) -> tuple[list[str], list[str]]:
        """The declarations, and apart from them the generalised variables."""
        names: list[str] = []
        variables: list[str] = []
        waiting = list(dict.fromkeys(declarations_in(tokens)))
        for target in waiting:
            found, seen = self._find(target), {target}
            while found and found.private and found.original and found.original not in seen:
                seen.add(target := found.original)
                found = self._find(target)
            if found and found.kind == "variable":
                variables.append(target)
                inner = declarations_in(self._syntax_of(found).statement)
                waiting += [each for each in dict.fromkeys(inner) if each not in waiting]
            else:
                names.append(target)
        return names, variables

    def _find(self, name: str) -> Declaration | None:
        return self._own.get(name) or self._known.get(name)

    def _syntax_of(self, declaration: Declaration) -> Syntax:
        return self._reading.syntax.get(declaration.name) or self._known.syntax(declaration)

    def _is_sibling(self, name: str, declaration: Declaration) -> bool:
        found = self._own.get(name)
        return bool(found and "generated" in found.marks and found.line == declaration.line)


def declarations_in(tokens: Iterable[Token]) -> Iterable[str]:
    """The declarations that they name, and no modules."""
    return (each.target for each in tokens if each.target and each.role != "module")
