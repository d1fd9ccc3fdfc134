"""Chains of steps in a transitive relation, searched from both ends.

Reflexivity, symmetry, transitivity and congruence are known by the shape of their types. So `≡`, a
setoid's `≈` and a monotone order all take the same path.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial, reduce
from itertools import count
from typing import NamedTuple

from agentkit.checkers.trees import ARROW, LAMBDA, Tree
from agentkit.prove.rules import Need, Rule, RuleSet
from agentkit.prove.terms import (
    EQUALITY,
    LOCAL,
    UNKNOWN,
    Bindings,
    applied,
    fresh,
    has_unknowns,
    instantiated,
    is_unknown,
    size,
    unify,
    with_argument,
)

# How much larger than the goal's sides a term on the way may be.
_GROWTH = 6
# The first chain that is found is often not the shortest.
_TERMS_AFTER_MEETING = 6
_LEFT, _RIGHT = 0, 1


class Move(NamedTuple):
    to: Tree
    proof: Callable[[], Tree] | None
    """None where the two terms compute to the same."""


class Laws(NamedTuple):
    reflexivity: Rule | None
    transitivity: Rule | None


class _Index(NamedTuple):
    """A relation's rules by the head of the side that is matched, or `UNKNOWN`."""

    steps: dict[str, list[Rule]]
    liftings: dict[str, list[Rule]]


def relation_of(type_: Tree) -> Tree | None:
    """The relation, with its parameters but without its two sides."""
    if len(type_.arguments) < 2 or type_.head == ARROW or is_unknown(type_):
        return None
    return type_.with_arguments(type_.arguments[:-2])


def sides(type_: Tree) -> tuple[Tree, ...]:
    return type_.arguments[-2:]


class Rewriter:
    """`facts` are the hypotheses, whole, with which a conditional rule's needs are met."""

    def __init__(self, rules: RuleSet, facts: Sequence[Rule], tick: Callable[[], None]) -> None:
        self._rules = rules
        self._facts = facts
        self._tick = tick
        self._congruence = next(filter(_is_congruence, rules.concluding(EQUALITY)), None)
        self.laws = cache(self._laws)
        self._index = cache(self._indexed)
        self._moves = cache(self._all_moves)

    def proofs(
        self, goal: Tree, most_terms: int, normal: Callable[[Tree], Tree] = lambda term: term
    ) -> Iterator[Tree]:
        if (relation := relation_of(goal)) is None or has_unknowns(goal):
            return
        ends, order = sides(goal), count()
        largest = max(map(size, ends)) + _GROWTH
        paths: list[dict[Tree, tuple[Move, ...]]] = [{end: ()} for end in ends]
        waiting = [(0, next(order), side, end) for side, end in enumerate(ends)]
        met: list[list[Callable[[], Tree]]] = []
        while waiting and most_terms > 0:
            most_terms = min(most_terms, _TERMS_AFTER_MEETING if met else most_terms) - 1
            *_, side, term = heapq.heappop(waiting)
            path = paths[side][term]
            moves = self._moves(term, relation, side)
            if path and path[-1].proof and (computed := normal(term)) != term:
                moves = [Move(computed, None), *moves]
            for move in moves:
                if move.to in paths[side] or (length := size(move.to)) > largest:
                    continue
                paths[side][move.to] = (*path, move)
                if move.to in paths[1 - side]:
                    whole = (*paths[_LEFT][move.to], *reversed(paths[_RIGHT][move.to]))
                    met.append([each.proof for each in whole if each.proof])
                cost = length + 2 * len(path) if move.proof else 0
                heapq.heappush(waiting, (cost, next(order), side, move.to))
        for steps in sorted(met, key=len):
            yield from self._joined(relation, [each() for each in steps])

    def equals(self, term: Tree) -> Iterator[tuple[Tree, Tree]]:
        """What one rule makes of the whole term, with the proof that they are `≡`."""
        for move in self._moves(term, Tree(EQUALITY), _LEFT, 2, False):
            if move.proof:
                yield move.to, move.proof()

    def _joined(self, relation: Tree, steps: list[Tree]) -> Iterator[Tree]:
        rule = self.laws(relation).transitivity
        if len(steps) == 1:
            yield steps[0]
        elif rule and steps:
            first, second = (each.variable for each in rule.needs)
            yield reduce(
                lambda rest, step: instantiated(rule.term, {first: step, second: rest}),
                reversed(steps),
            )

    def _about(self, relation: Tree) -> Iterator[Rule]:
        for rule in self._rules.concluding(relation.head):
            own = relation_of(rule.conclusion)
            if own and (found := unify(own, relation, {})) is not None:
                yield rule.specialised(found) if found else rule

    def _laws(self, relation: Tree) -> Laws:
        rules = list(self._about(relation))
        return Laws(
            next(filter(_is_reflexivity, rules), None), next(filter(_is_transitivity, rules), None)
        )

    def _indexed(self, relation: Tree, side: int) -> _Index:
        index = _Index(defaultdict(list), defaultdict(list))
        for rule in self._about(relation):
            left, right = sides(rule.conclusion)
            pattern = (left, right)[side]
            key = UNKNOWN if is_unknown(pattern) else pattern.head
            if _is_lifting(rule):
                index.liftings[key].append(rule)
            elif left != right and (key != UNKNOWN or (pattern.arguments and rule.is_local)):
                index.steps[key].append(rule)
        return index

    def _all_moves(
        self, term: Tree, relation: Tree, side: int, turns: int = 2, inside: bool = True
    ) -> list[Move]:
        """One step from a term on that side. `turns` bounds liftings such as symmetry."""
        self._tick()
        index, moves = self._index(relation, side), list[Move]()
        for rule in (*index.steps.get(term.head, ()), *index.steps.get(UNKNOWN, ())):
            moves += self._by_step(rule, term, side)
        if inside:
            moves += self._inside(term, relation, side)
        for rule in index.liftings.get(term.head, ()):
            moves += self._by_lifting(rule, term, side, 2)
        for rule in index.liftings.get(UNKNOWN, ()) if turns else ():
            is_symmetry = relation_of(rule.needs[0].type) == relation
            moves += self._by_lifting(rule, term, side, 0 if is_symmetry else turns)
        first = {each.to: each for each in reversed(moves) if each.to != term}
        return list(reversed(first.values()))

    def _by_step(self, rule: Rule, term: Tree, side: int) -> Iterator[Move]:
        ends = sides(rule.conclusion)
        if (found := unify(ends[side], term, {})) is not None:
            for bindings in self._with_facts(rule.needs, found):
                if not has_unknowns(to := instantiated(ends[1 - side], bindings)):
                    yield Move(to, partial(instantiated, rule.term, bindings))

    def _with_facts(self, needs: Sequence[Need], bindings: Bindings) -> Iterator[Bindings]:
        if not needs:
            yield bindings
            return
        for fact in self._facts:
            if (found := unify(needs[0].type, fact.conclusion, bindings)) is not None:
                yield from self._with_facts(needs[1:], {**found, needs[0].variable: fact.term})

    def _inside(self, term: Tree, relation: Tree, side: int) -> Iterator[Move]:
        """Every function respects `≡`."""
        if relation.head != EQUALITY or not self._congruence or term.head in (ARROW, LAMBDA):
            return
        for position, argument in enumerate(term.arguments):
            for move in self._moves(argument, relation, side):
                proof = partial(_congruent, self._congruence, term, position, move)
                yield Move(with_argument(term, position, move.to), proof)

    def _by_lifting(self, rule: Rule, term: Tree, side: int, turns: int) -> Iterator[Move]:
        ends = sides(rule.conclusion)
        if (matched := unify(ends[side], term, {})) is None:
            return
        for need in rule.needs:
            others = self._unmoved([each for each in rule.needs if each != need], matched)
            inner = instantiated(need.type, matched)
            known = [n for n, each in enumerate(sides(inner)) if not has_unknowns(each)]
            relation = relation_of(inner)
            if others is None or len(known) != 1 or not relation or has_unknowns(relation):
                continue
            start, end = sides(inner)[known[0]], sides(inner)[1 - known[0]]
            is_same_term = start == term
            if is_same_term and turns == 1 and relation.head != EQUALITY:
                continue
            left = max(turns - 1, 0) if is_same_term else 2
            # Symmetry is applied to the innermost step, and never to a whole `cong`.
            for move in self._moves(start, relation, known[0], left, turns > 0):
                bindings = {**others, end.head: move.to}
                if not has_unknowns(to := instantiated(ends[1 - side], bindings)):
                    yield Move(to, partial(_lifted, rule, bindings, need.variable, move))

    def _unmoved(self, needs: Sequence[Need], bindings: Bindings) -> Bindings | None:
        for need in needs:
            type_ = instantiated(need.type, bindings)
            relation = relation_of(type_)
            if not relation or not (law := self.laws(relation).reflexivity):
                return None
            law = law.renamed()
            if (found := unify(law.conclusion, type_, bindings)) is None:
                return None
            bindings = {**found, need.variable: law.term}
        return bindings


def _lifted(rule: Rule, bindings: Bindings, variable: str, move: Move) -> Tree:
    assert move.proof, "Only a whole side is computed."
    # The inner proof may hold this very rule's unknowns, unbound.
    slot = fresh(LOCAL)
    outer = instantiated(rule.term, {**bindings, variable: slot})
    return applied(Tree(LAMBDA, (outer,), slot.head), (move.proof(),))


def _congruent(congruence: Rule, term: Tree, position: int, move: Move) -> Tree:
    """`cong f (cong g p)` becomes one `cong`."""
    assert move.proof, "Only a whole side is computed."
    variable = inner = fresh(f"{LOCAL}□")
    proof = move.proof()
    if proof.head == congruence.term.head:
        function, proof = proof.arguments
        inner = applied(function, (variable,))
    context = Tree(LAMBDA, (with_argument(term, position, inner),), variable.head)
    return Tree(congruence.term.head, (context, proof))


def _are_variables(trees: Sequence[Tree]) -> bool:
    return len(trees) == 2 and all(is_unknown(each) and not each.arguments for each in trees)


def _is_reflexivity(rule: Rule) -> bool:
    ends = sides(rule.conclusion)
    return not rule.needs and _are_variables(ends) and ends[0] == ends[1]


def _is_transitivity(rule: Rule) -> bool:
    if len(rule.needs) != 2 or not rule.is_generic:
        return False
    first, second = (each.type for each in rule.needs)
    if not relation_of(first) == relation_of(second) == relation_of(rule.conclusion):
        return False
    (start, middle), (same, end) = sides(first), sides(second)
    return middle == same and (start, end) == sides(rule.conclusion) and is_unknown(middle)


def _is_congruence(rule: Rule) -> bool:
    """`x ≡ y → f x ≡ f y`, for any `f`."""
    left, right = sides(rule.conclusion) or (rule.term, rule.term)
    if len(rule.needs) != 1 or not is_unknown(left) or left.head != right.head:
        return False
    need = rule.needs[0].type
    return need.head == EQUALITY and need.arguments == left.arguments + right.arguments


def _is_lifting(rule: Rule) -> bool:
    """It turns a step between two variables into one between terms that hold them."""
    if not rule.needs or not all(_are_variables(sides(each.type)) for each in rule.needs):
        return False
    left, right = sides(rule.conclusion)
    if rule.is_generic:
        return len(rule.needs) == 1 and {*sides(rule.needs[0].type)} == {left, right}
    if left.head != right.head or is_unknown(left):
        return False
    swaps = [sides(each.type) for each in rule.needs]
    return any(
        instantiated(left, {pair[n].head: pair[1 - n] for pair in swaps if pair[0] != pair[1]})
        == right
        for n in (0, 1)
        if len({each for pair in swaps for each in pair}) == 2 * len(swaps)
    )
