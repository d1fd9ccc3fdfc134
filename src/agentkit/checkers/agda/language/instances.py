"""The instances that a declaration may use. The source names none, so this errs towards more."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from agentkit.checkers.agda.language.trees import TypeTrees
from agentkit.checkers.declarations import Declaration
from agentkit.checkers.language import Indexed
from agentkit.checkers.trees import ARROW, LET, Tree

_ANY = "*"
"""The class of a type that may unfold to anything."""
_RIGID_KINDS = ("data", "record", "postulate", "primitive")
_LITERAL_CLASSES = (
    "Agda.Builtin.FromNat.Number",
    "Agda.Builtin.FromNeg.Negative",
    "Agda.Builtin.FromString.IsString",
)


class _Offer(NamedTuple):
    instance: Declaration
    of_class: str
    subjects: frozenset[str]
    """The types that it is for."""


class Instances:
    def __init__(self, index: Indexed) -> None:
        self._index = index
        self._trees = TypeTrees(index)
        self._wanted_by = cache(self._classes_wanted_by)
        self._offers_in = cache(self._offers)
        self._declared_in = cache(lambda module: list(self._declared(module)))

    def candidates(
        self, declaration: Declaration, uses: Iterable[str], reach: Callable[[], Collection[str]]
    ) -> set[str]:
        """For those of its `uses`. `reach` gives all that it rests on, so each type it meets."""
        if not (offers := self._offers_in(declaration.module)):
            return set()
        syntax = self._index.syntax(declaration)
        wanted = set().union(*map(self._wanted_by, uses))
        if any(token.role == "literal" for token in (*syntax.statement, *syntax.body)):
            wanted.update(_LITERAL_CLASSES)
        found: set[str] = set()
        reach = cache(reach)
        while fresh := [
            each.instance.name
            for each in offers
            if each.instance.name not in found
            and _is_wanted(each.of_class, wanted)
            and _precedes(each.instance, declaration)
            and (not each.subjects or not each.subjects.isdisjoint(reach()))
        ]:
            found.update(fresh)
            wanted.update(*map(self._wanted_by, fresh))
        return found - {declaration.name}

    def _offers(self, module: str) -> list[_Offer]:
        return [
            offer for each in self._index.in_view_of(module) for offer in self._declared_in(each)
        ]

    def _declared(self, module: str) -> Iterator[_Offer]:
        for each in self._index.module(module).declarations:
            if "instance" in each.marks and not each.local and each.kind != "variable":
                result = _conclusion(self._trees.statement(each))
                heads = (tree.head for argument in result.arguments for tree in argument.walk())
                subjects = frozenset(map(self._class_named, heads)) - {_ANY}
                yield _Offer(each, self._class_named(result.head), subjects)

    def _classes_wanted_by(self, name: str) -> frozenset[str]:
        used = self._index.get(self._index.original(name))
        if used is None:
            return frozenset()
        parts = [each for each in self._index.members(used) if each.kind == "field"]
        parts += filter(None, map(self._index.get, self._index.syntax(used).variables))
        sought = [self._trees.statement(each) for each in parts if "instance" in each.marks]
        if any(mark in text for text in (used.type, *used.parameters) for mark in ("⦃", "{{")):
            for tree in (*self._trees.parameters(used), self._trees.statement(used)):
                sought += [e.arguments[0] for e in tree.walk() if _binds_an_instance(e)]
        classes = {self._class_named(_conclusion(each).head) for each in sought}
        # After `open R ⦃ ... ⦄`, a member of R takes the record as an instance.
        if (parent := self._index.get(used.parent or "")) and parent.kind == "record":
            classes.add(parent.name)
        return frozenset(classes)

    def _class_named(self, head: str) -> str:
        found = self._index.get(self._index.original(head))
        return found.name if found and found.kind in _RIGID_KINDS else _ANY


def _is_wanted(of_class: str, wanted: set[str]) -> bool:
    return of_class in wanted or _ANY in wanted or (of_class == _ANY and bool(wanted))


def _precedes(instance: Declaration, user: Declaration) -> bool:
    return (
        instance.line <= user.end_line if instance.module == user.module else not instance.private
    )


def _binds_an_instance(tree: Tree) -> bool:
    return tree.head == ARROW and tree.visibility == "instance"


def _conclusion(tree: Tree) -> Tree:
    while tree.head in (ARROW, LET):
        tree = tree.arguments[-1]
    return tree
