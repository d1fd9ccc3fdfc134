"""Backward chaining: a rule whose conclusion fits the goal, then a proof of each of its needs."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

from agentkit.checkers.trees import ARROW, HIDDEN, LAMBDA, Tree
from agentkit.prove.names import name_for
from agentkit.prove.notation import ABSURD
from agentkit.prove.rules import Need, Rule, RuleSet, is_sort, rule_of, with_components
from agentkit.prove.terms import (
    EQUALITY,
    FALSE,
    LOCAL,
    UNKNOWN,
    Bindings,
    fresh,
    has_unknowns,
    heads,
    instantiated,
    is_unknown,
    mentions,
    opened,
    resolved,
    size,
    unify,
)

_DEEPEST = 7
_MOST_NEEDS = 5
_STEPS_OF_A_MATCH, _NODES_IN_A_STEP = 4, 12
# Of the lemmas that conclude any relation at all, only the best ranked are worth the time.
_FLEXIBLE = 25


class _OutOfSteps(Exception):
    pass


class Chainer:
    """`by_rewriting` proves a need that no single rule meets, and is told how deep that lies."""

    def __init__(
        self,
        rules: RuleSet,
        facts: Sequence[Rule],
        *,
        projections: Sequence[str],
        is_constructor: Callable[[str], bool],
        match: Callable[[Rule, Tree], Bindings | None],
        by_rewriting: Callable[[Tree, int], Tree | None],
        tick: Callable[[], None],
    ) -> None:
        self._rules = rules
        self._facts = facts
        self._projections = projections
        self._is_constructor = is_constructor
        self._match = match
        self._by_rewriting = by_rewriting
        self._tick = tick
        self._steps = self._limit = 0
        self._failed: dict[tuple[Tree, tuple[Rule, ...]], int] = {}
        flexible = rules.concluding(UNKNOWN)
        self._flexible = list(filter(_is_flexible, flexible))[:_FLEXIBLE]
        self._explosion = next(filter(_explodes, flexible), None)

    def proofs(self, goal: Tree, steps: int, depth: int = _DEEPEST) -> Iterator[Tree]:
        """The shallowest first."""
        self._steps, proof = steps, fresh(UNKNOWN)
        with suppress(_OutOfSteps):
            for limit in range(1, depth + 1):
                self._limit = limit
                for found in self._prove(Need(proof.head, goal), {}, limit, (), is_root=True):
                    yield instantiated(proof, found)

    def _prove(
        self,
        need: Need,
        bindings: Bindings,
        depth: int,
        assumed: tuple[Rule, ...],
        is_root: bool = False,
    ) -> Iterator[Bindings]:
        goal = instantiated(need.type, bindings)
        ways = self._ways(need.variable, goal, bindings, depth, assumed, is_root)
        if is_root or has_unknowns(goal):
            yield from ways
        elif self._failed.get((goal, assumed), -1) < depth:
            # Set first, so that no proof of it goes round to need it again.
            self._failed[goal, assumed] = depth
            # Any proof of it serves the rest as well as any other.
            for found in islice(ways, 1):
                del self._failed[goal, assumed]
                yield found

    def _ways(
        self,
        proof: str,
        goal: Tree,
        bindings: Bindings,
        depth: int,
        assumed: tuple[Rule, ...],
        is_root: bool,
    ) -> Iterator[Bindings]:
        if goal.head == ARROW or is_unknown(goal):
            for fact in self._facts:
                if (found := unify(goal, fact.conclusion, bindings)) is not None:
                    yield {**found, proof: fact.term}
            if goal.head == ARROW:
                yield from self._introduced(proof, goal, bindings, depth, assumed, is_root)
            return
        is_ground = not has_unknowns(goal)
        local = (e for e in assumed if resolved(e.conclusion, bindings).head == goal.head)
        flexible = self._flexible if is_root else ()
        for rule in chain(local, self._rules.concluding(goal.head), flexible):
            cost = _cost(rule)
            is_aimless = rule.is_generic and len(rule.needs) > 1 and not rule.is_local
            if cost > depth or len(rule.needs) > _MOST_NEEDS or (is_aimless and not is_ground):
                continue
            self._spend(1)
            if self._match(rule, goal) is None:
                continue
            self._spend(_steps_to_match(goal))
            own = rule.renamed()
            if (found := unify(own.conclusion, goal, bindings)) is not None:
                found = {**found, proof: own.term}
                guesses = self._guesses(own, found) if is_root and depth > 2 else ()
                for start in chain([found], guesses):
                    proved = self._all(own.needs, start, depth - cost, assumed)
                    yield from (e for e in proved if not is_ground or _is_definite(own, e))
        is_a_need = is_ground and not is_root and depth > 1
        if is_a_need and (term := self._by_rewriting(goal, self._limit - depth)):
            yield {**bindings, proof: term}
        if is_ground and goal != FALSE and depth > 1:
            yield from self._exploded(proof, bindings, depth - 1, assumed)

    def _guesses(self, rule: Rule, bindings: Bindings) -> Iterator[Bindings]:
        """A variable of the context for the one argument that the conclusion leaves open."""
        settled = {*bindings, *(each.variable for each in rule.needs)}
        unbound = [each for each in rule.parameters if each.variable not in settled]
        for fact in self._facts if len(unbound) == 1 and rule.needs else ():
            if (found := unify(unbound[0].type, fact.conclusion, bindings)) is not None:
                yield {**found, unbound[0].variable: fact.term}

    def _all(
        self, needs: Sequence[Need], bindings: Bindings, depth: int, assumed: tuple[Rule, ...]
    ) -> Iterator[Bindings]:
        if not needs:
            yield bindings
            return
        first = min(needs, key=lambda need: _vagueness(instantiated(need.type, bindings)))
        rest = [each for each in needs if each is not first]
        for found in self._prove(first, bindings, depth, assumed):
            yield from self._all(rest, found, depth, assumed)

    def _introduced(
        self,
        proof: str,
        goal: Tree,
        bindings: Bindings,
        depth: int,
        assumed: tuple[Rule, ...],
        is_root: bool,
    ) -> Iterator[Bindings]:
        domain = goal.arguments[0]
        if goal.visibility == "visible" and domain.head == EQUALITY and self._clash(domain):
            yield {**bindings, proof: ABSURD}
            return
        self._spend(_steps_to_match(goal))
        variable, body = fresh(LOCAL + name_for(goal)), fresh(UNKNOWN)
        rule = rule_of(variable.head, domain, is_local=True)
        term = Tree(LAMBDA, (body,), variable.head, goal.visibility)
        bindings = {**bindings, proof: body if goal.visibility == "instance" else term}
        assumed = (*with_components(rule, self._projections), *assumed)
        need = Need(body.head, opened(goal, variable))
        for found in self._prove(need, bindings, depth, assumed, is_root):
            # An unknown from outside the lambda cannot stand for a term with its variable.
            if not mentions(instantiated(goal, found), variable.head):
                yield found

    def _clash(self, equation: Tree) -> bool:
        """Whether its two sides differ in a constructor."""
        left, right = equation.arguments[-2:] or (equation, equation)
        if not (self._is_constructor(left.head) and self._is_constructor(right.head)):
            return False
        pairs = zip(left.arguments, right.arguments, strict=False)
        return left.head != right.head or any(self._clash(Tree(EQUALITY, e)) for e in pairs)

    def _exploded(
        self, proof: str, bindings: Bindings, depth: int, assumed: tuple[Rule, ...]
    ) -> Iterator[Bindings]:
        if not (rule := self._explosion):
            return
        absurdity = fresh(UNKNOWN)
        for found in self._prove(Need(absurdity.head, FALSE), bindings, depth, assumed):
            term = instantiated(absurdity, found)
            if len(rule.needs) == 1:
                yield {**found, proof: Tree(rule.term.head, (term,))}
            elif term.arguments and term.arguments[-1].head != HIDDEN:
                negation = term.with_arguments(term.arguments[:-1])
                yield {**found, proof: Tree(rule.term.head, (term.arguments[-1], negation))}

    def _spend(self, steps: int) -> None:
        self._tick()
        self._steps -= steps
        if self._steps < 0:
            raise _OutOfSteps


def _steps_to_match(goal: Tree) -> int:
    """Steps stand for time, so a large goal takes more of them."""
    return _STEPS_OF_A_MATCH + size(goal) // _NODES_IN_A_STEP


def _cost(rule: Rule) -> int:
    if not rule.needs:
        return 0 if rule.is_local or not rule.parameters else 1
    if rule.is_local:
        return 1
    return 2 if rule.is_generic or is_unknown(rule.conclusion) else 1


def _is_definite(rule: Rule, bindings: Bindings) -> bool:
    """An argument that its needs speak of, and that nothing has fixed, would be made of air."""
    spoken_of = set[str]().union(*(heads(each.type) for each in rule.needs))
    arguments = (e for e in rule.parameters if e.variable in spoken_of and not is_sort(e.type))
    return not any(has_unknowns(instantiated(Tree(each.variable), bindings)) for each in arguments)


def _is_flexible(rule: Rule) -> bool:
    """About a relation, or like `subst`. Not so `_∘_` and its kin, which only fit everything."""
    rigid = (each for each in rule.needs if each.type.head != ARROW and not is_unknown(each.type))
    return bool(rule.needs) and len(rule.conclusion.arguments) > (0 if any(rigid) else 1)


def _vagueness(type_: Tree) -> tuple[bool, bool, int]:
    """The need that leaves the least open is proved first, since it fixes the others."""
    open_sides = sum(map(is_unknown, type_.arguments))
    has_open_relation = any(is_unknown(each) and each.arguments for each in type_.walk())
    return is_unknown(type_), has_open_relation, has_unknowns(type_) + open_sides


def _explodes(rule: Rule) -> bool:
    """`⊥ → B`, or `A → ¬ A → B`."""
    needs = [each.type for each in rule.needs]
    if rule.conclusion.arguments or not needs:
        return False
    negation = len(needs) == 2 and needs[1].head == ARROW and needs[1].arguments[0] == needs[0]
    return needs == [FALSE] or (negation and needs[1].arguments[1] == FALSE)
