"""Whether a declaration at the base says what one at the head does."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache

from agentkit.checkers.declarations import Declaration
from agentkit.checkers.language import Trees
from agentkit.checkers.trees import ARROW, BLANK, Tree
from agentkit.index.dependence import Dependence
from agentkit.index.index import Index
from agentkit.review.forms import Form, Forms, renamed, shape_of
from agentkit.review.spines import untyped_arguments
from agentkit.review.text_forms import TextForms


class Side:
    """The base or the head."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self.dependence = Dependence(index)
        self.trees = index.language().trees
        self.forms = Forms(index) if self.trees else TextForms(index)
        self.statement = cache(self.forms.statement)
        self.body = cache(self.forms.body)


class Sameness:
    def __init__(self, base: Side, head: Side, new_names: Mapping[str, str]) -> None:
        """`new_names` says what the head calls each declaration that moved."""
        self._base = base
        self._head = head
        self._rename: Callable[[str], str] = lambda name: new_names.get(name, name)

    def of_statements(self, old: Declaration, new: Declaration) -> bool:
        before, after = self._base.statement(old), self._head.statement(new)
        if before.key(self._rename) == after.key():
            return True
        if not (self._base.trees and self._head.trees):
            return False
        untyped = self._inferred_arguments(old, new)
        before = self._base.forms.statement(old, untyped)
        after = self._head.forms.statement(new, untyped)
        if before.key(self._rename) == after.key():
            return True
        return self._differ_only_in_brackets(before, after) and self._are_alike(
            _stated(self._base.trees, old, untyped), _stated(self._head.trees, new, untyped)
        )

    def of_bodies(self, old: Declaration, new: Declaration) -> bool:
        before, after = self._base.body(old), self._head.body(new)
        if before.key(self._rename) == after.key():
            return True
        if not (self._base.trees and self._head.trees):
            return False
        if not self._differ_only_in_brackets(before, after):
            return False
        was, now = self._base.trees.equation(old), self._head.trees.equation(new)
        has_locals = bool(self._base.index.members(old))
        return bool(was and now and not has_locals and self._are_alike(was, now))

    def statement_notes(self, old: Declaration, new: Declaration) -> Iterator[str]:
        return self._notes(self._base.statement(old), self._head.statement(new))

    def body_notes(self, old: Declaration, new: Declaration) -> Iterator[str]:
        return self._notes(self._base.body(old), self._head.body(new))

    def _inferred_arguments(self, old: Declaration, new: Declaration) -> frozenset[int]:
        """Where one side leaves a type to be inferred, the type that the other gives is that one.

        A body can decide what is inferred, so a new body may not come with a type left out.
        """
        untyped = untyped_arguments(self._base.index.syntax(old).statement)
        dropped = untyped_arguments(self._head.index.syntax(new).statement) - untyped
        return untyped | dropped if dropped and self.of_bodies(old, new) else untyped

    def _notes(self, before: Form, after: Form) -> Iterator[str]:
        """The words that read the same, and stand for something else."""
        for word, meant in after.notes.items():
            name, space, rest = before.notes.get(word, meant).partition(" ")
            if word in before.notes and self._rename(name) + space + rest != meant:
                yield f"{word} was {before.notes[word]}, and is {meant}"

    def _differ_only_in_brackets(self, before: Form, after: Form) -> bool:
        def bare(form: Form, rename: Callable[[str], str]) -> object:
            atoms = [each for each in form.atoms if each not in ("(", ")")]
            return renamed(atoms, rename), renamed(form.context, rename)

        return bare(before, self._rename) == bare(after, str)

    def _are_alike(self, before: Iterable[Tree], after: Iterable[Tree]) -> bool:
        old = _outline(before, self._base.index, self._rename)
        return list(old) == list(_outline(after, self._head.index, str))


def _stated(trees: Trees, declaration: Declaration, untyped: frozenset[int]) -> tuple[Tree, ...]:
    return *trees.parameters(declaration), _untyped(trees.statement(declaration), untyped)


def _untyped(tree: Tree, positions: frozenset[int], position: int = 0) -> Tree:
    if tree.head != ARROW:
        return tree
    domain, rest = tree.arguments
    rest = _untyped(rest, positions, position + 1)
    return tree.with_arguments((Tree(BLANK) if position in positions else domain, rest))


def _outline(trees: Iterable[Tree], index: Index, rename: Callable[[str], str]) -> Iterator[object]:
    """Of a variable only the shape, which tells `f (x ⁻¹)` from `(f x) ⁻¹`.

    What has a space in it is text that could not be parsed, and stays as it is.
    """
    for tree in (each for top in trees for each in top.walk()):
        if index.get(tree.head):
            head = rename(index.original(tree.head))
        else:
            head = tree.head if " " in tree.head else shape_of(tree.head)
        yield head, len(tree.arguments), tree.binds if " " in tree.binds else ""
