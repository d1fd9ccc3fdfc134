"""The standard library's ring solver, for an equation between two equal polynomials."""

from collections.abc import Callable, Iterator, Mapping
from operator import add, mul, neg, pos, sub

from agentkit.checkers.trees import ARROW, Tree, unqualified
from agentkit.prove.notation import SUCCESSOR, ZERO
from agentkit.prove.situation import Situation
from agentkit.prove.sketch import Proposal
from agentkit.prove.terms import EQUALITY, heads

_SOLVERS = {"ℕ": "Data.Nat.Tactic.RingSolver", "ℤ": "Data.Integer.Tactic.RingSolver"}
_LISTS = "Data.List.Base"
# Its import takes seconds to load, so a short chain of lemmas is tried first.
_COST = 3.4


def propose(situation: Situation) -> Iterator[Proposal]:
    workshop = situation.workshop
    # Multiplication of integers must not be unfolded.
    equation, types = situation.read(situation.goal.type), dict(situation.context)
    is_quantified = equation.head == ARROW
    while equation.head == ARROW and equation.binds and equation.visibility == "visible":
        types[equation.binds], equation = equation.arguments
    variables = [each for each in types if each in heads(equation)]
    carriers = {unqualified(types[each].head) for each in variables}
    module = _SOLVERS.get(carriers.pop(), "") if len(carriers) == 1 else ""
    macro = workshop.library.index.get(f"{module}.{'solve-∀' if is_quantified else 'solve'}")
    if not macro or workshop.options.local or not _is_an_identity(equation, variables):
        return
    if is_quantified and situation.context.keys() & variables:
        return
    if workshop.allows(macro.name, macro):
        listed = f" {_LISTS}.∷ ".join([*variables, f"{_LISTS}.[]"])
        term = macro.name if is_quantified else f"{macro.name} ({listed})"
        imports = (module,) if is_quantified else (module, _LISTS)
        yield Proposal([situation.goal.slot.holding(term)], _COST, imports=imports)


def _is_an_identity(equation: Tree, variables: list[str]) -> bool:
    """Two polynomials that differ do not agree at a point whose coordinates are so far apart."""
    point = {name: 1_000_003 ** (3**number) + 7 for number, name in enumerate(variables[:8])}
    try:
        values = {_value(each, point) for each in equation.arguments}
    except (KeyError, TypeError):
        return False
    return equation.head == EQUALITY and len(values) == 1


def _value(tree: Tree, point: Mapping[str, int]) -> int:
    if tree.head.isdigit():
        return int(tree.head)
    if tree.head in point:
        return point[tree.head]
    return _OPERATIONS[unqualified(tree.head)](*(_value(each, point) for each in tree.arguments))


_OPERATIONS: dict[str, Callable[..., int]] = {
    ZERO: lambda: 0,
    "0ℤ": lambda: 0,
    "1ℤ": lambda: 1,
    SUCCESSOR: lambda value: value + 1,
    "+_": pos,
    "-_": neg,
    "_+_": add,
    "_-_": sub,
    "_*_": mul,
}
