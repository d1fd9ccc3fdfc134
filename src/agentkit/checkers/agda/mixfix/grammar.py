"""The operators that an expression may use."""

import re
from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct

from agentkit.checkers.trees import BLANK, LAMBDA, Tree

DEFAULT_LEVEL = 20.0
_PART = re.compile(r"_|[^_]+")


class Operator(Struct, frozen=True, array_like=True, omit_defaults=True):
    name: str
    parts: tuple[str, ...]
    """Its words in order, with `_` for each operand."""
    associativity: str = "infix"
    """`infix`, `infixl` or `infixr`."""
    level: float = DEFAULT_LEVEL
    operands: tuple[str, ...] = ()
    """What a `syntax` declaration calls them."""
    meaning: Tree | None = None
    """The left side of a `syntax` declaration."""

    @classmethod
    def named(
        cls, name: str, associativity: str = "infix", level: float = DEFAULT_LEVEL
    ) -> "Operator":
        """The operator that an unqualified name spells, such as `if_then_else_`."""
        return cls(name, name_parts(name), associativity, level)

    @property
    def words(self) -> list[str]:
        return [part for part in self.parts if part != BLANK]

    def build(self, operands: tuple[Tree, ...], qualifier: str) -> Tree:
        if self.meaning is None:
            return Tree(qualifier + self.name, operands)
        return _filled(self.meaning, dict(zip(self.operands, operands, strict=True)))


class Grammar:
    """Plain names may be given too: they hide the `outer` operators that start with that word."""

    def __init__(self, operators: Iterable[Operator] = (), outer: "Grammar | None" = None) -> None:
        self._outer = outer
        self._by_first_word: dict[str, list[Operator]] = {}
        for operator in operators:
            self.add(operator)

    def add(self, operator: Operator) -> None:
        if words := operator.words:
            self._by_first_word.setdefault(words[0], []).append(operator)

    def starting_with(self, word: str) -> Sequence[Operator]:
        found = self._by_first_word.get(word)
        if found is None and self._outer:
            return self._outer.starting_with(word)
        return found or ()


def name_parts(name: str) -> tuple[str, ...]:
    return tuple(_PART.findall(name))


def _filled(template: Tree, operands: Mapping[str, Tree]) -> Tree:
    arguments = tuple(_filled(each, operands) for each in template.arguments)
    if template.head in operands:
        return operands[template.head].applied_to(arguments)
    if template.head == LAMBDA and (variable := operands.get(template.binds)):
        return Tree(LAMBDA, arguments, BLANK if variable.arguments else variable.head)
    return template.with_arguments(arguments)
