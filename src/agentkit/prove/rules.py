"""A lemma or a hypothesis as the matchers use it: what it needs, what it gives, how to write it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from agentkit.checkers.trees import (
    ARROW,
    HIDDEN,
    LAMBDA,
    Tree,
    unqualified,
    with_numbered_variables,
)
from agentkit.prove.terms import (
    BOUND,
    UNKNOWN,
    Bindings,
    applied,
    conclusion_of,
    fresh,
    heads,
    instantiated,
    is_unknown,
    opened,
    substituted,
)

_SORT = re.compile(r"Set[ω₀-₉]*|Prop|Type|Level")
_LABELLED = re.compile(r"\{([^\s(){}]+) = ([^\s(){}]+) :")
_PAIRS = ("Σ", "Σ-syntax", "_×_")


class Need(NamedTuple):
    """An argument that no other part of the type determines, and so has to be proved."""

    variable: str
    type: Tree


class Parameter(NamedTuple):
    variable: str
    type: Tree
    label: str
    is_visible: bool


@dataclass(frozen=True, eq=False)
class Rule:
    name: str
    term: Tree
    """The proof of `conclusion`, with an unknown for each argument."""
    conclusion: Tree
    needs: tuple[Need, ...] = ()
    parameters: tuple[Parameter, ...] = ()
    is_local: bool = False
    """A hypothesis, a constructor or the induction hypothesis, which are tried before lemmas."""

    @cached_property
    def is_generic(self) -> bool:
        """Whether it fits every goal about its relation, as transitivity does."""
        arguments = self.conclusion.arguments[-2:]
        are_free = all(is_unknown(each) and not each.arguments for each in arguments)
        return are_free and len(set(arguments)) == len(arguments)

    def renamed(self) -> "Rule":
        """With unknowns that nothing else has."""
        values = {each.variable: fresh(UNKNOWN) for each in self.parameters}
        needs = tuple(Need(values[v].head, substituted(type_, values)) for v, type_ in self.needs)
        term, conclusion = substituted(self.term, values), substituted(self.conclusion, values)
        parameters = tuple(
            each._replace(variable=values[each.variable].head, type=substituted(each.type, values))
            for each in self.parameters
            if each.is_visible
        )
        return Rule(self.name, term, conclusion, needs, parameters, self.is_local)

    def specialised(self, bindings: Bindings) -> "Rule":
        open_needs = (each for each in self.needs if each.variable not in bindings)
        return replace(
            self,
            term=instantiated(self.term, bindings),
            conclusion=instantiated(self.conclusion, bindings),
            needs=tuple(Need(v, instantiated(type_, bindings)) for v, type_ in open_needs),
        )


def is_sort(type_: Tree) -> bool:
    """Whether its values are types, families of types or levels, and so prove nothing."""
    return bool(_SORT.fullmatch(unqualified(conclusion_of(type_).head)))


def labels_in(text: str) -> dict[str, str]:
    """Agda prints `{x = x₁ : A}` for a hidden `x` whose name is taken."""
    return {variable: label for label, variable in _LABELLED.findall(text)}


def generalised(type_: Tree) -> Tree:
    """Agda prints a constructor's type with metas for the parameters of its data type."""
    for meta in sorted(each for each in heads(type_) if each.startswith(UNKNOWN)):
        variable = f"{BOUND}.{meta}"
        body = substituted(type_, {meta: Tree(variable)})
        type_ = Tree(ARROW, (fresh(UNKNOWN), body), variable, "hidden")
    return type_


def rule_of(
    name: str, type_: Tree, labels: Mapping[str, str] = {}, *, is_local: bool = False
) -> Rule:
    return _extended(Rule(name, Tree(name), type_, is_local=is_local), labels)


def _extended(rule: Rule, labels: Mapping[str, str]) -> Rule:
    """Applied to all the arguments that its conclusion still takes."""
    type_, parameters, arguments = rule.conclusion, list[Parameter](), list[Tree]()
    while type_.head == ARROW:
        # A local rule's type may hold the unknowns of another.
        variable = fresh(UNKNOWN)
        name = type_.binds.removeprefix(BOUND)
        label, domain = labels.get(name, name), type_.arguments[0]
        parameters.append(Parameter(variable.head, domain, label, type_.visibility == "visible"))
        if type_.visibility == "visible":
            arguments.append(variable)
        elif type_.visibility == "hidden" and label and "." not in label and not is_sort(domain):
            arguments.append(Tree(HIDDEN, (variable,), label))
        type_ = opened(type_, variable)
    determined = heads(type_).union(*(heads(each.type) for each in parameters))
    needs = tuple(
        Need(each.variable, each.type)
        for each in parameters
        if each.is_visible and each.variable not in determined and not is_sort(each.type)
    )
    return replace(
        rule,
        term=rule.term.applied_to(tuple(arguments)),
        conclusion=type_,
        needs=rule.needs + needs,
        parameters=(*rule.parameters, *parameters),
    )


def with_components(rule: Rule, projections: Sequence[str]) -> Iterator[Rule]:
    """The rule, and a rule for each half of a pair that it gives."""
    yield rule
    pair = rule.conclusion
    if not projections or unqualified(pair.head) not in _PAIRS or len(pair.arguments) != 2:
        return
    first, second = (Tree(each, (rule.term,)) for each in projections)
    left, right = pair.arguments
    if unqualified(pair.head) != "_×_" or right.head == LAMBDA:
        right = applied(right, (first,))
    for term, type_ in ((first, left), (second, right)):
        half = _extended(replace(rule, term=term, conclusion=type_), {})
        if not is_unknown(half.conclusion) or rule.is_local:
            yield from with_components(half, projections)


def statement_of(rule: Rule) -> object:
    """Equal for two rules that differ only in the names, order and hiding of their variables."""
    trees = (rule.conclusion, *(each.type for each in rule.needs))
    unknowns = dict.fromkeys(e.head for tree in trees for e in tree.walk() if is_unknown(e))
    numbered = {name: Tree(f"#{number}") for number, name in enumerate(unknowns)}
    conclusion, *needs = (with_numbered_variables(substituted(each, numbered)) for each in trees)
    return conclusion, *needs


class RuleSet:
    """By the head of the conclusion. Each list keeps the given order, but for those with needs."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self.all = list(rules)
        self._by_head: dict[str, list[Rule]] = defaultdict(list)
        for rule in sorted(self.all, key=lambda each: bool(each.needs)):
            head = rule.conclusion.head
            self._by_head[UNKNOWN if head.startswith(UNKNOWN) else head].append(rule)

    def concluding(self, head: str) -> Sequence[Rule]:
        """`UNKNOWN` gives those that conclude a relation of their caller's choice."""
        return self._by_head.get(head, ())
