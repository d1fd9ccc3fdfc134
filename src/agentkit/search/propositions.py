"""Telling a lemma from a definition: any proof of `m + n ≡ n + m` will do, and not any `ℕ → ℕ`.

No prover marks the difference, so these are rules of thumb. In doubt they say "definition".
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from typing import NamedTuple

from agentkit.checkers.declarations import Declaration
from agentkit.checkers.trees import ARROW, BLANK, LAMBDA, Tree, unqualified
from agentkit.index.index import Index
from agentkit.index.trees import TypeTrees
from agentkit.search.patterns.unfolding import Unfolder, visible

_DEEPEST = 12
_SORTS = ("Set", "Prop", "SSet")
_NO_TERMS = ("Level", "Size", BLANK)
_SUBSCRIPTS = "0123456789₀₁₂₃₄₅₆₇₈₉ω"
# A family is data, as `Vec` is, if this share of the statements about it name its constructors.
_SHARE_OF_DATA = 0.12

_Variables = Mapping[str, Tree]
"""Their types, by name."""


class Spine(NamedTuple):
    arrows: tuple[Tree, ...]
    conclusion: Tree


class Propositions:
    """It remembers its answers, so keep one for many declarations."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self.trees = TypeTrees(index)
        self._unfolder = Unfolder(index, self.trees)
        self._fields = cache(self._field_types)

    def fixes_meaning(self, declaration: Declaration) -> bool:
        """Its type is a proposition, and no statement depends on which proof it is."""
        return not self.is_vocabulary(declaration) and self._holds(
            self.type_of(declaration), self._variables(declaration), 0
        )

    def is_vocabulary(self, declaration: Declaration) -> bool:
        return declaration.name in self._mentions

    def type_of(self, declaration: Declaration) -> Tree:
        return self.prepared(self.trees.statement(declaration), declaration)

    def prepared(self, tree: Tree, within: Declaration) -> Tree:
        return self._unfolder.prepared(tree, within)

    def spine(self, tree: Tree) -> Spine:
        """With the conclusion unfolded for as long as its head is an abbreviation."""
        arrows = []
        for _ in range(_DEEPEST):
            while tree.head == ARROW:
                arrows.append(tree)
                tree = tree.arguments[1]
            if (unfolded := self._unfolder.unfolded(tree)) is None:
                break
            tree = unfolded
        return Spine(tuple(arrows), tree)

    def _holds(self, tree: Tree, variables: _Variables, depth: int) -> bool:
        """Whether the type is a proposition."""
        arrows, conclusion = self.spine(tree)
        variables = {**variables, **{each.binds: each.arguments[0] for each in arrows}}
        arguments = visible(conclusion.arguments)
        if depth > _DEEPEST or self._is_sort(conclusion):
            return False
        if (head := self._index.get(self._index.original(conclusion.head))) is None:
            kind = variables.get(conclusion.head)
            is_operator = BLANK in conclusion.head
            return bool(arguments) and (self._takes_terms(kind) if kind else is_operator)
        if head.kind not in ("data", "record"):
            return bool(arguments) and self._takes_terms(self.type_of(head))
        if head.kind == "data" and not self._parts(head):
            return True
        laws = [self._holds(e, self._variables(head), depth + 1) for e in self._fields(head.name)]
        if laws and all(laws):
            return True
        if self._takes_terms(self.type_of(head)):
            return self._specifies(head, laws) if head.kind == "record" else self._is_relation(head)
        return self._connects(head, arguments, variables, depth + 1)

    def _connects(
        self, head: Declaration, arguments: tuple[Tree, ...], variables: _Variables, depth: int
    ) -> bool:
        """A type of types, such as `_⊎_` or `Σ`, is a proposition if it joins propositions."""
        kinds = [self.spine(each) for each in self._domains(self.type_of(head))]
        given = list(zip(reversed(kinds), reversed(arguments), strict=False))
        types = [each for kind, each in given if self._is_sort(kind.conclusion) and not kind.arrows]
        families = [each for kind, each in given if self._is_sort(kind.conclusion) and kind.arrows]
        bodies = [self._at_a_variable(each) for each in families]
        if not all(self._holds(body, variables, depth) for body, _ in bodies):
            return False
        if any(is_dependent for _, is_dependent in bodies):  # "There is": a witness is data.
            return bool(types) and not any(map(self._is_function, types))
        return bool(types) and all(self._holds(each, variables, depth) for each in types)

    def _at_a_variable(self, family: Tree) -> tuple[Tree, bool]:
        """With whether it depends on that variable."""
        if family.head != LAMBDA:
            return family.applied_to((Tree("x"),)), True
        body = family.arguments[0]
        return body, family.binds != BLANK and any(e.head == family.binds for e in body.walk())

    def _specifies(self, record: Declaration, laws: list[bool]) -> bool:
        """Its laws pin its data down. Not so a bundle, or a function with one law."""
        data = [e for e, is_law in zip(self._fields(record.name), laws, strict=True) if not is_law]
        if self._is_bundle(Tree(record.name)):
            return False
        return sum(laws) > any(self.spine(each).arrows for each in data)

    def _is_function(self, tree: Tree) -> bool:
        """Plain, or in a record with its laws."""
        return any(self.spine(each).arrows for each in (tree, *self._fields_of(tree)[:1]))

    def _is_bundle(self, tree: Tree) -> bool:
        return any(self._is_sort(self.spine(each).conclusion) for each in self._fields_of(tree))

    def _fields_of(self, tree: Tree) -> tuple[Tree, ...]:
        return self._fields(self._index.original(self.spine(tree).conclusion.head))

    def _is_relation(self, family: Declaration) -> bool:
        if all(map(self._is_bundle, self._domains(self.type_of(family)))):
            return False
        spelled_out = max(self._mentions[each.name] for each in self._parts(family))
        return spelled_out <= max(2, _SHARE_OF_DATA * self._mentions[family.name])

    def _takes_terms(self, kind: Tree) -> bool:
        """As a relation does. What is given a plain type, as `Vec` is, holds its values."""
        domains = [self.spine(each) for each in self._domains(kind)]
        if any(self._is_sort(each.conclusion) and not each.arrows for each in domains):
            return False
        return any(
            not self._is_sort(each.conclusion)
            and unqualified(each.conclusion.head) not in _NO_TERMS
            for each in domains
        )

    def _domains(self, kind: Tree) -> Iterator[Tree]:
        return (e.arguments[0] for e in self.spine(kind).arrows if e.visibility == "visible")

    def _is_sort(self, tree: Tree) -> bool:
        return unqualified(self._index.original(tree.head)).rstrip(_SUBSCRIPTS) in _SORTS

    def _parts(self, declaration: Declaration) -> list[Declaration]:
        kind = "field" if declaration.kind == "record" else "constructor"
        return [each for each in self._index.members(declaration) if each.kind == kind]

    def _field_types(self, name: str) -> tuple[Tree, ...]:
        record = self._index.get(name)
        is_record = record and record.kind == "record"
        return tuple(map(self.type_of, self._parts(record))) if record and is_record else ()

    def _variables(self, declaration: Declaration) -> _Variables:
        generalised = filter(None, map(self._index.get, self._index.syntax(declaration).variables))
        found = {each.short_name: self.type_of(each) for each in generalised}
        around = self.trees.parameters(declaration)
        found |= {each.binds: self.prepared(each.arguments[0], declaration) for each in around}
        if declaration.kind == "record":
            found |= {e.binds: e.arguments[0] for e in self.spine(self.type_of(declaration)).arrows}
        return found

    @cached_property
    def _mentions(self) -> Counter[str]:
        """How many statements name each declaration. Not those of `where` blocks."""
        return Counter(
            name
            for each in self._index.declarations()
            if not each.local and each.kind != "constructor"
            for name in set(map(self._index.original, each.statement_uses))
        )
