"""Matches a pattern against a shape. The cost of a match is how much the pattern leaves unsaid."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from agentkit.checkers.trees import ARROW, BLANK, EITHER, LAMBDA, Tree
from agentkit.search.patterns.shape import Shape

VARIABLE = "?"
"""Starts the head of a pattern's variable."""
SYMMETRIC = ("_≡_", "_≈_", "_≃_", "_≅_", "_≗_", "_≋_", "_≢_", "_≉_", "_⇔_", "_↔_")

_Bound = Mapping[str, Shape]
_Match = tuple[_Bound, float]

# A part of the type that a blank stands for costs this much, and the others are relative to it.
_PART = 0.5
_UNFOLDING = 0.1
_LATER_READING = 0.3
_RENAMED = 1.5
_OPEN = 1.5
_TURNED = 1.5
_OTHER_ARITY = 0.5
_SPARE_HYPOTHESIS = 0.4
_PARAMETER = 0.5
_UNSEEN_BINDER = 0.5
_NOT_THE_CONCLUSION = 6.0
# Blanks can take hypotheses in very many orders, and the first few are the natural ones.
_MOST_MATCHES = 8


def cost_of(pattern: Tree, shape: Shape, *, conclusion_only: bool) -> float | None:
    """None if it does not match."""
    costs = [cost for _, cost in islice(_statement(pattern, shape, {}), _MOST_MATCHES)]
    if costs or conclusion_only:
        return min(costs, default=None)
    for part in _inner_statements(shape) if pattern.head == ARROW else shape.parts():
        for _, cost in _form(pattern, part, {}):
            return _NOT_THE_CONCLUSION + cost + _PART * max(shape.size - part.size, 0) / 2
    return None


def _inner_statements(shape: Shape) -> Iterator[Shape]:
    """The function types within it, but not those that only continue another."""
    waiting = [(shape, True)]
    while waiting:
        part, continues = waiting.pop()
        if part.head == ARROW:
            if not continues:
                yield part
            waiting += (part.arguments[0], False), (part.arguments[1], True)
        else:
            waiting += ((each, False) for each in part.arguments if each.size > 1 or each.unfolded)
            if part.unfolded:
                waiting.append((part.unfolded, continues))


def conclusions(shape: Shape) -> Iterator[tuple[tuple[Shape, ...], Shape]]:
    """Each form of the conclusion, with the arrows that lead to it."""
    arrows: tuple[Shape, ...] = ()
    form: Shape | None = shape
    while form:
        if form.head == ARROW:
            arrows += (form,)
            form = form.arguments[1]
        else:
            yield arrows, form
            form = form.unfolded


def same(one: Shape, other: Shape) -> bool:
    return (
        one.head == other.head
        and len(one.arguments) == len(other.arguments)
        and all(map(same, one.arguments, other.arguments))
    )


def _statement(
    pattern: Tree, shape: Shape, bound: _Bound, earlier: Sequence[Tree] = ()
) -> Iterator[_Match]:
    """The conclusions match, and each hypothesis matches one of the type's, in any order."""
    hypotheses = list(earlier)
    while pattern.head == ARROW:
        hypotheses.append(pattern)
        pattern = pattern.arguments[1]
    if pattern.head == EITHER:
        for position, reading in enumerate(pattern.arguments):
            for after, cost in _statement(reading, shape, bound, hypotheses):
                yield after, cost + position * _LATER_READING
        return
    # Those that name something fail soonest.
    hypotheses.sort(key=lambda each: each.arguments[0].head[0] in (BLANK, VARIABLE))
    for step, (arrows, conclusion) in enumerate(conclusions(shape)):
        for concluded, cost in _form(pattern, conclusion, bound):
            for after, more in _hypotheses(hypotheses, arrows, concluded):
                yield after, cost + more + step * _UNFOLDING


def _hypotheses(wanted: Sequence[Tree], arrows: Sequence[Shape], bound: _Bound) -> Iterator[_Match]:
    if not wanted:
        yield bound, sum(map(_spare, arrows))
        return
    first, domain = wanted[0], wanted[0].arguments[0]
    if sum(not each.binds for each in wanted) > len(arrows):
        return
    tried: list[_Bound] = []
    for n, arrow in enumerate(arrows):
        if arrow.role == "hidden" and domain.head[0] in (BLANK, VARIABLE) and not domain.arguments:
            continue
        for after, cost in _term(domain, arrow.arguments[0], bound):
            # A second choice that binds the same can only help if the first took another's place.
            if tried.count(after) < 2:
                tried.append(after)
                for last, more in _hypotheses(wanted[1:], (*arrows[:n], *arrows[n + 1 :]), after):
                    yield last, cost + more + (_PARAMETER if arrow.role else 0)
    if first.binds and not tried:  # Authors often leave a variable's type to be inferred.
        for last, more in _hypotheses(wanted[1:], arrows, bound):
            yield last, more + _UNSEEN_BINDER


def _spare(arrow: Shape) -> float:
    if arrow.role or arrow.binds:
        return 0.0
    return _SPARE_HYPOTHESIS + _PART * arrow.arguments[0].size / 4


def _term(pattern: Tree, shape: Shape, bound: _Bound) -> Iterator[_Match]:
    if pattern.head == ARROW:
        yield from _statement(pattern, shape, bound)
        return
    yield from _form(pattern, shape, bound)
    if (
        shape.unfolded
        and (pattern.arguments or pattern.head[0] != VARIABLE)
        and pattern.head != BLANK
    ):
        for after, cost in _term(pattern, shape.unfolded, bound):
            yield after, cost + _UNFOLDING


def _form(pattern: Tree, shape: Shape, bound: _Bound) -> Iterator[_Match]:
    """Without unfolding the shape's own head."""
    head = pattern.head
    if head == EITHER:
        for position, reading in enumerate(pattern.arguments):
            for after, cost in _form(reading, shape, bound):
                yield after, cost + position * _LATER_READING
    elif head == ARROW:
        if shape.head == ARROW:
            yield from _statement(pattern, shape, bound)
    elif head == BLANK or head[0] == VARIABLE:
        yield from _variable(pattern, shape, bound)
    elif (spelled := _head_cost(pattern, shape)) is not None:
        for arguments, more in _alignments(pattern, shape):
            for after, most in _each(pattern.arguments, arguments, bound):
                yield after, spelled + more + most


def _variable(pattern: Tree, shape: Shape, bound: _Bound) -> Iterator[_Match]:
    """With arguments, it stands for a function."""
    value, rest = shape, len(shape.arguments) - len(pattern.arguments)
    if pattern.arguments:
        if rest < 0 or shape.head in (ARROW, LAMBDA):
            return
        size = 1 + sum(each.size for each in shape.arguments[:rest])
        value = Shape(shape.head, shape.arguments[:rest], size, shape.role)
    cost = _PART * (value.size - (value.role == "variable"))
    if pattern.head in bound:
        if not same(bound[pattern.head], value):
            return
    elif pattern.head != BLANK:
        cost += _PART * any(same(value, each) for each in bound.values())
        bound = {**bound, pattern.head: value}
    for after, more in _each(pattern.arguments, shape.arguments[rest:], bound):
        yield after, cost + more


def _head_cost(pattern: Tree, shape: Shape) -> float | None:
    if pattern.head == shape.head:
        return 0.0 if shape.head == LAMBDA or shape.names else None
    if pattern.head in shape.also:
        return _RENAMED
    if shape.role == "open" and any(map(is_name, pattern.arguments)):
        return _OPEN
    return None


def is_name(pattern: Tree) -> bool:
    return pattern.head not in (ARROW, LAMBDA, EITHER, BLANK) and pattern.head[0] != VARIABLE


def _alignments(pattern: Tree, shape: Shape) -> Iterator[tuple[Sequence[Shape], float]]:
    """The pattern may leave out the first arguments, such as a record, or the last.

    The type may leave out its module's parameters, which the pattern has.
    """
    wanted, given = len(pattern.arguments), shape.arguments
    if wanted == len(given):
        yield given, 0.0
        if wanted == 2 and pattern.head in SYMMETRIC:
            yield given[::-1], _TURNED
    elif wanted < len(given):
        spare = len(given) - wanted
        yield given[spare:], _OTHER_ARITY + _PART * sum(each.size - 1 for each in given[:spare])
        if wanted:
            left_out = _PART * sum(each.size - 1 for each in given[wanted:])
            yield given[:wanted], _OTHER_ARITY + left_out
    elif (lacking := wanted - len(given)) <= len(shape.implied):
        parameters = (Shape(each, role="variable") for each in shape.implied[-lacking:])
        yield (*parameters, *given), _OTHER_ARITY


def _each(patterns: Sequence[Tree], shapes: Sequence[Shape], bound: _Bound) -> Iterator[_Match]:
    if not patterns:
        yield bound, 0.0
        return
    for after, cost in _term(patterns[0], shapes[0], bound):
        for last, more in _each(patterns[1:], shapes[1:], after):
            yield last, cost + more
