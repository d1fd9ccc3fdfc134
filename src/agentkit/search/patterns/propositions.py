"""What a type says, once its abbreviations are unfolded, and whether that is a proposition."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from agentkit.checkers.declarations import Declaration
from agentkit.checkers.language import Trees
from agentkit.checkers.trees import ARROW, BLANK, LAMBDA, Tree, unqualified
from agentkit.index.index import Index
from agentkit.search.patterns.unfolding import Unfolder, visible

_DEEPEST = 12
_SAME_AS = {"Agda.Builtin.Nat.Nat.zero": "0"}
_SORTS = ("Set", "Prop", "SSet")
_NO_TERMS = ("Level", "Size", BLANK)
_SUBSCRIPTS = "0123456789₀₁₂₃₄₅₆₇₈₉ω"

_Variables = Mapping[str, Tree]
"""Their types, by name."""


class _Spine(NamedTuple):
    arrows: tuple[Tree, ...]
    conclusion: Tree


class TypeReader:
    def __init__(self, index: Index, trees: Trees) -> None:
        self._index = index
        self._trees = trees
        self._unfolder = Unfolder(index, trees)
        self._fields = cache(self._field_types)

    def is_proposition(self, declaration: Declaration) -> bool:
        return self._holds(self._type_of(declaration), self._variables(declaration), 0)

    def claim(self, declaration: Declaration) -> Hashable:
        """Its conclusion and its hypotheses, without hidden arguments."""
        around = self._trees.parameters(declaration)
        parameters = [self._unfolder.prepared(each, declaration) for each in around]
        arrows, conclusion = self._spine(self._type_of(declaration))
        return self._written((*parameters, *arrows), conclusion, {})

    def _written(self, arrows: Sequence[Tree], conclusion: Tree, seen: dict[str, int]) -> Hashable:
        """Variables are numbered as they are met, so it does not matter how they are bound."""
        parts = [self._term(conclusion, seen)]
        for arrow in reversed(arrows):
            domain = arrow.arguments[0]
            if arrow.binds not in seen and arrow.visibility != "hidden" and domain.head != BLANK:
                parts.append(self._written(*self._spine(domain), seen))
        return tuple(parts)

    def _term(self, tree: Tree, seen: dict[str, int]) -> Hashable:
        head: Hashable = tree.head
        if self._index.get(tree.head):
            original = self._index.original(tree.head)
            head = _SAME_AS.get(original, original)
        elif tree.head not in (ARROW, LAMBDA, BLANK) and not unqualified(tree.head)[0].isdigit():
            head = seen.setdefault(tree.head, len(seen))
        return head, *(self._term(each, seen) for each in visible(tree.arguments))

    def _type_of(self, declaration: Declaration) -> Tree:
        return self._unfolder.prepared(self._trees.statement(declaration), declaration)

    def _spine(self, tree: Tree) -> _Spine:
        """With the conclusion unfolded for as long as its head is an abbreviation."""
        arrows = []
        for _ in range(_DEEPEST):
            while tree.head == ARROW:
                arrows.append(tree)
                tree = tree.arguments[1]
            if (unfolded := self._unfolder.unfolded(tree)) is None:
                break
            tree = unfolded
        return _Spine(tuple(arrows), tree)

    def _holds(self, tree: Tree, variables: _Variables, depth: int) -> bool:
        """Whether the type is a proposition."""
        arrows, conclusion = self._spine(tree)
        variables = {**variables, **{each.binds: each.arguments[0] for each in arrows}}
        arguments = visible(conclusion.arguments)
        if depth > _DEEPEST or self._is_sort(conclusion):
            return False
        if (head := self._index.get(self._index.original(conclusion.head))) is None:
            kind = variables.get(conclusion.head)
            is_operator = BLANK in conclusion.head
            return bool(arguments) and (self._takes_terms(kind) if kind else is_operator)
        if head.kind not in ("data", "record"):
            return bool(arguments) and self._takes_terms(self._type_of(head))
        if head.kind == "data" and not self._index.parts(head):
            return True
        laws = [self._holds(e, self._variables(head), depth + 1) for e in self._fields(head.name)]
        if laws and all(laws):
            return True
        if self._is_a_kind_of_thing(tree):
            return False
        if self._takes_terms(self._type_of(head)):
            return self._specifies(head, laws) if head.kind == "record" else self._is_relation(head)
        return self._connects(head, arguments, variables, depth + 1)

    def _connects(
        self, head: Declaration, arguments: tuple[Tree, ...], variables: _Variables, depth: int
    ) -> bool:
        """A type of types, such as `_⊎_` or `Σ`, is a proposition if it joins propositions."""
        kinds = [self._spine(each) for each in self._domains(self._type_of(head))]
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
        return sum(laws) > any(self._spine(each).arrows for each in data)

    def _is_function(self, tree: Tree) -> bool:
        """Plain, or in a record with its laws."""
        return any(self._spine(each).arrows for each in (tree, *self._fields_of(tree)[:1]))

    def _is_bundle(self, tree: Tree) -> bool:
        return any(self._is_sort(self._spine(each).conclusion) for each in self._fields_of(tree))

    def _fields_of(self, tree: Tree) -> tuple[Tree, ...]:
        return self._fields(self._index.original(self._spine(tree).conclusion.head))

    def _is_relation(self, family: Declaration) -> bool:
        """Not so `Fin`, whose one index does not tell its constructors apart."""
        domains = list(self._domains(self._type_of(family)))
        if all(map(self._is_bundle, domains)):
            return False
        parts = self._index.parts(family)
        results = {self._term(self._spine(self._type_of(e)).conclusion, {}) for e in parts}
        return len(domains) > 1 or len(results) == len(parts)

    def _is_a_kind_of_thing(self, tree: Tree) -> bool:
        """As `Group` is: a name that takes only levels, and so can make no claim about anything."""
        while tree.head == ARROW:
            tree = tree.arguments[1]
        named = self._index.get(self._index.original(tree.head))
        domains = self._domains(self._type_of(named)) if named else ()
        return bool(named) and all(unqualified(each.head) in _NO_TERMS for each in domains)

    def _takes_terms(self, kind: Tree) -> bool:
        """As a relation does. What is given a plain type, as `Vec` is, holds its values."""
        domains = [self._spine(each) for each in self._domains(kind)]
        if any(self._is_sort(each.conclusion) and not each.arrows for each in domains):
            return False
        return any(
            not self._is_sort(each.conclusion)
            and unqualified(each.conclusion.head) not in _NO_TERMS
            for each in domains
        )

    def _domains(self, kind: Tree) -> Iterator[Tree]:
        return (e.arguments[0] for e in self._spine(kind).arrows if e.visibility == "visible")

    def _is_sort(self, tree: Tree) -> bool:
        return unqualified(self._index.original(tree.head)).rstrip(_SUBSCRIPTS) in _SORTS

    def _field_types(self, name: str) -> tuple[Tree, ...]:
        record = self._index.get(name)
        if record is None or record.kind != "record":
            return ()
        return tuple(map(self._type_of, self._index.parts(record)))

    def _variables(self, declaration: Declaration) -> _Variables:
        generalised = filter(None, map(self._index.get, self._index.syntax(declaration).variables))
        found = {each.short_name: self._type_of(each) for each in generalised}
        around = self._trees.parameters(declaration)
        found |= {
            each.binds: self._unfolder.prepared(each.arguments[0], declaration) for each in around
        }
        if declaration.kind == "record":
            found |= {
                e.binds: e.arguments[0] for e in self._spine(self._type_of(declaration)).arrows
            }
        return found
