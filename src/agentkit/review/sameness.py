"""Whether a declaration at the base says what one at the head does."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache

from agentkit.checkers.declarations import Declaration
from agentkit.checkers.trees import ARROW, BLANK, Tree
from agentkit.index.dependence import Dependence
from agentkit.index.index import Index
from agentkit.review.forms import Form, Forms, renamed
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
        # Where one side leaves a type to be inferred, any type that the other gives is that one.
        sides = (self._base, old), (self._head, new)
        untyped = frozenset[int]().union(
            *(untyped_arguments(side.index.syntax(each).statement) for side, each in sides)
        )
        before, after = (side.forms.statement(each, untyped) for side, each in sides)
        if before.key(self._rename) == after.key():
            return True
        return self._differ_only_in_brackets(before, after) and self._are_alike(
            *(
                (*trees.parameters(e), _untyped(trees.statement(e), untyped))
                for trees, e in ((self._base.trees, old), (self._head.trees, new))
            )
        )

    def of_bodies(self, old: Declaration, new: Declaration) -> bool:
        before, after = self._base.body(old), self._head.body(new)
        if before.key(self._rename) == after.key():
            return True
        if not (self._base.trees and self._head.trees):
            return False
        if not self._differ_only_in_brackets(before, after):
            return False
        equations = self._base.trees.equation(old), self._head.trees.equation(new)
        has_locals = bool(self._base.index.members(old))
        return bool(
            equations[0]
            and equations[1]
            and not has_locals
            and self._are_alike(equations[0], equations[1])
        )

    def statement_notes(self, old: Declaration, new: Declaration) -> Iterator[str]:
        return self._notes(self._base.statement(old), self._head.statement(new))

    def body_notes(self, old: Declaration, new: Declaration) -> Iterator[str]:
        return self._notes(self._base.body(old), self._head.body(new))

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


def _untyped(tree: Tree, positions: frozenset[int], position: int = 0) -> Tree:
    if tree.head != ARROW:
        return tree
    domain, rest = tree.arguments
    rest = _untyped(rest, positions, position + 1)
    return tree.with_arguments((Tree(BLANK) if position in positions else domain, rest))


def _outline(trees: Iterable[Tree], index: Index, rename: Callable[[str], str]) -> Iterator[object]:
    """Without the variables' names. Text that could not be parsed stays as it is."""
    for tree in (each for top in trees for each in top.walk()):
        is_declared = index.get(tree.head) is not None
        head = rename(index.original(tree.head)) if is_declared else tree.head * (" " in tree.head)
        yield head, len(tree.arguments), tree.binds * (" " in tree.binds)
