"""Guesses the arguments with which a lemma proves a goal. Only Agda can say that it does.

Agda leaves `+-comm _ _` unsolved against `m + n ≡ n + m`, so the arguments must be spelled out.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from agentkit.checkers.agda.mixfix.grammar import name_parts
from agentkit.checkers.trees import APPLY, ARROW, BLANK, LAMBDA
from agentkit.search.patterns.matching import conclusions, same
from agentkit.search.patterns.shape import Shape

_Bound = Mapping[str, Shape]
_MOST_WAYS = 12
SUBGOAL = "?"


class Application(NamedTuple):
    parameters: tuple[str, ...]
    """For its modules, unless the file has opened them with arguments."""
    arguments: tuple[str, ...]
    """`SUBGOAL` for a hypothesis that the context lacks, and `_` for a value that is not known."""
    promise: float
    """Higher the more of the goal the lemma itself spells out, and the less is left to supply."""


def application(lemma: Shape, goal: Shape, context: Mapping[str, Shape]) -> Application | None:
    """None unless the goal is an instance of the lemma's conclusion."""
    found = []
    for introduced, wanted in conclusions(goal):
        spare = sum(not each.role for each in introduced)
        for arrows, conclusion in conclusions(lemma):
            shown = [each for each in arrows if each.role != "hidden"]
            if (conclusion.role == "variable" and not conclusion.arguments) or spare > len(shown):
                continue
            for bound in islice(_instance(conclusion, wanted, {}), 1):
                given = shown[: len(shown) - spare]
                ways = islice(_supplied(given, bound, context), _MOST_WAYS)
                terms = min(ways, key=lambda each: each.count(SUBGOAL))
                count = sum(each.role == "parameter" for each in given)
                promise = _constants(conclusion) - 3 * terms.count(SUBGOAL) - terms.count(BLANK)
                found.append(Application(terms[:count], terms[count:], promise))
    return max(found, key=lambda each: each.promise, default=None)


def arities(lemma: Shape) -> tuple[int, int]:
    """How many visible parameters and arguments it takes, once it is unfolded."""
    arrows = [each for each, _ in conclusions(lemma)][-1]
    return sum(each.role == "parameter" for each in arrows), sum(not each.role for each in arrows)


def _supplied(
    arrows: Sequence[Shape], bound: _Bound, context: Mapping[str, Shape]
) -> Iterator[tuple[str, ...]]:
    """From the last argument, since a hypothesis can settle the values before it."""
    if not arrows:
        yield ()
        return
    *before, arrow = arrows
    choices = [(_printed(bound[arrow.binds]), bound)] if arrow.binds in bound else []
    if not choices and arrow.arguments[0].head != BLANK:
        choices = [
            (name, after)
            for name, kind in reversed(list(context.items()))
            for after in islice(_any_form(arrow.arguments[0], kind, bound), 1)
        ]
    if arrow.binds not in bound:
        choices.append((BLANK if arrow.binds else SUBGOAL, bound))
    for term, after in choices:
        for earlier in _supplied(before, after, context):
            yield (*earlier, term)


def _any_form(general: Shape, special: Shape, bound: _Bound) -> Iterator[_Bound]:
    for one in general.forms():
        for other in special.forms():
            yield from _instance(one, other, bound)


def _instance(general: Shape, special: Shape, bound: _Bound) -> Iterator[_Bound]:
    """The values of `general`'s variables that make it `special`."""
    rest = len(special.arguments) - len(general.arguments)
    if general.role in ("variable", "open"):
        if rest < 0 or (general.arguments and special.head in (ARROW, LAMBDA)):
            return
        value = special
        if general.arguments:
            value = Shape(special.head, special.arguments[:rest], role=special.role)
        if not same(bound.get(general.head, value), value):
            return
        bound = {**bound, general.head: value}
    elif general.head == BLANK:
        yield bound
        return
    elif not {general.head, *general.also} & {special.head, *special.also}:
        return
    # One of them may spell out a record or a module's arguments, where the other has it open.
    yield from _each(general.arguments[::-1], special.arguments[::-1], bound)


def _each(generals: Sequence[Shape], specials: Sequence[Shape], bound: _Bound) -> Iterator[_Bound]:
    if not generals or not specials:
        yield bound
        return
    for after in islice(_any_form(generals[0], specials[0], bound), 2):
        yield from _each(generals[1:], specials[1:], after)


def _constants(shape: Shape) -> int:
    return (not shape.role) + sum(map(_constants, shape.arguments))


def _printed(shape: Shape) -> str:
    """As an argument, so in brackets unless it is one word."""
    operands = [_printed(each) for each in shape.arguments]
    if shape.head in (ARROW, APPLY) or "·" in shape.binds or (shape.role and "·" in shape.head[1:]):
        return BLANK
    if shape.head == LAMBDA:
        return f"(λ {shape.binds or BLANK} → {operands[0]})"
    if not operands:
        return f"({shape.head})" if " " in shape.head else shape.head
    parts = name_parts(shape.head)
    if parts.count(BLANK) != len(operands) or shape.head == BLANK:
        return f"({shape.head} {' '.join(operands)})"
    return f"({' '.join(operands.pop(0) if part == BLANK else part for part in parts)})"
