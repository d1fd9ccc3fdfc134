"""A type as a tree of prefix applications, so that notation and layout no longer matter."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal

from msgspec import Struct

# No prover lets a name be spelled like one of these heads.
ARROW = "→"
"""A function type. Its arguments are the domain and the rest."""
LAMBDA = "λ"
"""Its one argument is the body."""
APPLY = "@"
"""Applies its first argument, which is no name, to the others."""
HIDDEN = "{}"
"""Wraps an argument that is usually left out. `binds` holds its label, if it has one."""
LET = "let"
"""Its one argument is the body, and `binds` holds the local definitions as text."""
EITHER = "|"
"""Its arguments are the readings of an ambiguous text."""
BLANK = "_"

Visibility = Literal["visible", "hidden", "instance"]


class Tree(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False, cache_hash=True):
    head: str
    """A name or a literal as it was spelled, or one of the heads above."""
    arguments: tuple["Tree", ...] = ()
    binds: str = ""
    """The variable of an arrow or a lambda."""
    visibility: Visibility = "visible"

    def with_arguments(self, arguments: tuple["Tree", ...]) -> "Tree":
        return Tree(self.head, arguments, self.binds, self.visibility)

    def applied_to(self, arguments: tuple["Tree", ...]) -> "Tree":
        if not arguments:
            return self
        if self.head in (ARROW, LAMBDA, LET, EITHER):
            return Tree(APPLY, (self, *arguments))
        return Tree(self.head, self.arguments + arguments)

    def walk(self) -> Iterator["Tree"]:
        """Itself and all beneath it."""
        waiting = [self]
        while waiting:
            yield (tree := waiting.pop())
            waiting.extend(reversed(tree.arguments))

    def as_json(self) -> dict[str, Any]:
        """Keys that would hold a default are left out."""
        described: dict[str, Any] = {"head": self.head}
        if self.binds:
            described["binds"] = self.binds
        if self.visibility != "visible":
            described["visibility"] = self.visibility
        if self.arguments:
            described["arguments"] = [each.as_json() for each in self.arguments]
        return described


def unqualified(name: str) -> str:
    return name.rpartition(".")[2] or name


def with_numbered_variables(tree: Tree, bound: Mapping[str, str] = {}, depth: int = 0) -> Tree:
    """Equal for two types that differ only in what they call their bound variables."""
    if tree.head not in (ARROW, LAMBDA):
        arguments = tuple(with_numbered_variables(each, bound, depth) for each in tree.arguments)
        return Tree(bound.get(tree.head, tree.head), arguments, tree.binds, tree.visibility)
    *domain, body = tree.arguments
    inner = {**bound, tree.binds: f"#{depth}"} if tree.binds else bound
    arguments = (
        *(with_numbered_variables(each, bound, depth) for each in domain),
        with_numbered_variables(body, inner, depth + 1),
    )
    return Tree(tree.head, arguments, "", tree.visibility)
