"""Finds the operators in a run of words and subtrees, by precedence climbing with backtracking."""

import math
from collections.abc import Callable, Iterator, Sequence

from agentkit.checkers.agda.mixfix.grammar import Grammar, Operator, name_parts
from agentkit.checkers.trees import BLANK, LAMBDA, Tree, unqualified

Item = str | Tree
"""A word, or what a bracketed group was read as."""
_Reading = tuple[Tree, int]
"""A tree, and the position after it."""
_MOST_READINGS = 6


def readings_of(
    items: Sequence[Item], grammar: Grammar, is_name: Callable[[str], bool]
) -> list[Tree]:
    """Likeliest first. Empty where an operator lacks an operand or one of its words.

    `is_name` says which of the operators' words may also stand alone.
    """
    readings: list[Tree] = []
    for spelled_out, variables in _with_sections(items, grammar):
        for tree in _Run(spelled_out, grammar, is_name).readings():
            for variable in reversed(variables):
                tree = Tree(LAMBDA, (tree,), variable)
            readings.append(tree)
    return readings


def _with_sections(
    items: Sequence[Item], grammar: Grammar
) -> Iterator[tuple[Sequence[Item], list[str]]]:
    """`m +_` may be `m` applied to the name `+_`, or short for `λ x → m + x`."""
    spelled_out: list[Item] = []
    variables: list[str] = []
    all_are_names = True
    for item in items:
        if isinstance(item, Tree) or BLANK not in item or item == BLANK or item[0] in "\"'?":
            spelled_out.append(item)
            continue
        name = unqualified(item)
        parts = name_parts(name)
        operators = grammar.starting_with(next((each for each in parts if each != BLANK), ""))
        is_name = any(each.name == name for each in operators)
        if not operators or (is_name and parts[0] == parts[-1]):
            spelled_out.append(item)
            continue
        all_are_names &= is_name
        for part in parts:
            if part == BLANK:
                variables.append(f"·{len(variables)}")
            spelled_out.append(Tree(variables[-1]) if part == BLANK else part)
    if all_are_names:
        yield items, []
    if variables and (len(items) > 1 or not all_are_names):
        yield spelled_out, variables


class _Run:
    def __init__(
        self, items: Sequence[Item], grammar: Grammar, is_name: Callable[[str], bool]
    ) -> None:
        self._items = items
        self._words = [unqualified(each) if isinstance(each, str) else None for each in items]
        self._operators = [self._possible_at(n, grammar) for n in range(len(items))]
        operators = [operator for each in self._operators for operator in each]
        self._reserved = {word for each in operators for word in each.words if not is_name(word)}
        self._reserved -= {each.name for each in operators if BLANK not in each.parts}
        self._known: dict[tuple[int, float], list[_Reading]] = {}

    def readings(self) -> list[Tree]:
        return [tree for tree, end in self._expressions(0, -math.inf) if end == len(self._items)]

    def _possible_at(self, start: int, grammar: Grammar) -> list[Operator]:
        """The operators that start with this word, and whose other words all follow."""
        if not (word := self._words[start]) or not (operators := grammar.starting_with(word)):
            return []
        later = self._words[start:]
        possible = [each for each in operators if all(word in later for word in each.words)]
        return sorted(possible, key=lambda each: -len(each.parts))

    def _expressions(self, start: int, lowest: float) -> list[_Reading]:
        """Those whose outermost operator has at least this level."""
        if (start, lowest) not in self._known:
            found: list[_Reading] = []
            counts: dict[int, int] = {}
            for left, end, ceiling in self._first_operands(start):
                for reading in self._continued(left, end, lowest, ceiling):
                    counts[reading[1]] = counts.get(reading[1], 0) + 1
                    if counts[reading[1]] <= _MOST_READINGS:
                        found.append(reading)
            self._known[start, lowest] = found
        return self._known[start, lowest]

    def _first_operands(self, start: int) -> Iterator[tuple[Tree, int, float]]:
        for operator in self._at(start):
            if operator.parts[0] != BLANK and operator.parts[-1] == BLANK:
                for tree, end in self._completed(operator, start, ()):
                    yield tree, end, _last_level(operator)
        for atom, end in self._atoms(start):
            for tree, after in self._applications(atom, end):
                yield tree, after, math.inf

    def _continued(self, left: Tree, at: int, lowest: float, ceiling: float) -> Iterator[_Reading]:
        """An operator at the `ceiling` or above belongs inside `left`'s last operand."""
        for operator in self._at(at):
            if operator.parts[0] == BLANK and lowest <= operator.level < ceiling:
                inner = _last_level(operator) if operator.parts[-1] == BLANK else math.inf
                for tree, end in self._completed(operator, at, (left,)):
                    yield from self._continued(tree, end, lowest, inner)
        yield left, at

    def _atoms(self, start: int) -> Iterator[_Reading]:
        if start == len(self._items):
            return
        for operator in self._at(start):
            if len(operator.parts) > 1 and BLANK not in (operator.parts[0], operator.parts[-1]):
                yield from self._completed(operator, start, ())
        item = self._items[start]
        if isinstance(item, Tree):
            yield item, start + 1
        elif self._words[start] not in self._reserved:
            yield Tree(item), start + 1

    def _applications(self, function: Tree, at: int) -> Iterator[_Reading]:
        yield function, at
        for argument, end in self._atoms(at):
            yield from self._applications(function.applied_to((argument,)), end)

    def _completed(
        self, operator: Operator, start: int, operands: tuple[Tree, ...]
    ) -> Iterator[_Reading]:
        """The operator, whose first word is at `start`."""
        partial = [(operands, start)]
        for n, part in enumerate(operator.parts[len(operands) :], len(operands) + 1):
            if part == BLANK:
                level = _last_level(operator) if n == len(operator.parts) else -math.inf
                partial = [
                    ((*so_far, tree), end)
                    for so_far, at in partial
                    for tree, end in self._expressions(at, level)
                ]
            else:
                partial = [
                    (each, at + 1) for each, at in partial if part in self._words[at : at + 1]
                ]
        qualifier = str(self._items[start]).removesuffix(self._words[start] or "")
        return ((operator.build(each, qualifier), end) for each, end in partial)

    def _at(self, position: int) -> list[Operator]:
        return self._operators[position] if position < len(self._items) else []


def _last_level(operator: Operator) -> float:
    """The lowest level that may stand unbracketed in the operator's last operand."""
    nests = operator.associativity == "infixr" or operator.parts[0] != BLANK
    return operator.level if nests else math.nextafter(operator.level, math.inf)
