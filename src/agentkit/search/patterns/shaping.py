"""Makes the `Shape` of each declaration's type."""

from collections.abc import Iterator

from agentkit.checkers.declarations import Declaration
from agentkit.checkers.trees import APPLY, ARROW, BLANK, LAMBDA, Tree
from agentkit.index.index import Index
from agentkit.search.patterns.shape import Role, Shape, spelling
from agentkit.search.patterns.unfolding import UNKNOWN, Unfolder, visible

# Their arguments are statements too, and are unfolded as such.
_CONNECTIVES = ("_×_", "_⊎_", "¬_")
_DEEPEST = 6
# An unfolding repeats its arguments, so a type could double at each step.
_MOST_PARTS = 500


class Shaper:
    def __init__(self, index: Index) -> None:
        trees = index.language().trees
        assert trees, "Only a catalogue that `has_shapes` needs any."
        self.trees = trees
        self.consulted: set[str] = set()
        """The modules that the shapes so far rest on. A caller may empty it."""
        self._index = index
        self._unfolder = Unfolder(index, self.trees)
        self._spellings: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {}
        self._parts = 0

    def shape(self, declaration: Declaration) -> Shape:
        try:
            return self._whole(declaration)
        except RecursionError:  # Hundreds of operators deep, as in a generated table.
            return Shape(BLANK)

    def shape_in(self, tree: Tree, within: Declaration | None) -> Shape:
        """Of a goal or a hypothesis in that declaration."""
        self._parts = 0
        prepared = self._unfolder.prepared(tree, within) if within else tree
        return self._shape(prepared, 0, is_statement=True)

    def _whole(self, declaration: Declaration) -> Shape:
        shape = self.shape_in(self.trees.statement(declaration), declaration)
        is_written = bool(self._index.syntax(declaration).statement)
        for parameter in reversed(self.trees.parameters(declaration) if is_written else ()):
            role: Role = "parameter" if parameter.visibility == "visible" else "hidden"
            domain = self._shape(parameter.arguments[0], 0, is_statement=False)
            shape = Shape(ARROW, (domain, shape), shape.size, role, parameter.binds)
        written = {name for part in shape.parts() for name in part.names}
        for name in sorted(set(map(spelling, self._implied(declaration))) - written):
            shape = Shape(ARROW, (Shape(name), shape), shape.size, "hidden")
        return shape

    def _implied(self, declaration: Declaration) -> Iterator[str]:
        """Also the types of its generalised variables, and the `ℕ` of `open Laws {A = ℕ}`."""
        yield from (used := declaration.statement_uses)
        openings = self._index.reading(declaration.module).openings
        for opening in (openings[each] for each in self._index.syntax(declaration).openings):
            if any(each.startswith(f"{opening.module}.") for each in used):
                yield from (t.target for t in opening.arguments if t.role == "global" and t.target)

    def _shape(self, tree: Tree, depth: int, *, is_statement: bool) -> Shape:
        self._parts += 1
        if tree.head == ARROW:
            return self._arrow(tree, depth, is_statement)
        reduced = self._reduced(tree)
        if reduced and depth:
            return self._shape(reduced, depth, is_statement=is_statement)
        head, *also = self._names(tree.head)
        joins = is_statement and head in _CONNECTIVES
        arguments = tuple(
            self._shape(each, depth, is_statement=joins) for each in visible(tree.arguments)
        )
        following = reduced
        if is_statement and not reduced and not (joins and len(arguments) > 1):
            following = self._unfolder.unfolded(tree)
        unfolded = None
        if following and depth < _DEEPEST and self._parts < _MOST_PARTS:
            unfolded = self._shape(following, depth + 1, is_statement=is_statement)
        size = 1 + sum(each.size for each in arguments)
        binds = tree.binds if head == LAMBDA else ""
        implied = () if BLANK in head else self._unfolder.parameters_of(tree.head)
        role = _role(tree.head)
        return Shape(head, arguments, size, role, binds, unfolded, tuple(also), implied)

    def _arrow(self, tree: Tree, depth: int, is_statement: bool) -> Shape:
        is_visible = tree.visibility == "visible"
        # The conclusion comes first, while there is room to unfold it.
        rest = self._shape(tree.arguments[1], depth, is_statement=is_statement)
        is_hypothesis = is_statement and is_visible and not tree.binds
        domain = self._shape(tree.arguments[0], depth, is_statement=is_hypothesis)
        size = rest.size + (domain.size if is_visible else 0)
        return Shape(ARROW, (domain, rest), size, "" if is_visible else "hidden", tree.binds)

    def _reduced(self, tree: Tree) -> Tree | None:
        """`f (g x)` for `(f ∘ g) x`, but nothing for `f ∘ g`."""
        if not tree.arguments or not self._unfolder.is_combinator(tree.head):
            return None
        self._names(tree.head)  # For `consulted`: the head may leave no trace in the shape.
        reduced = self._unfolder.unfolded(tree)
        return reduced if reduced and reduced.head != LAMBDA and self._parts < _MOST_PARTS else None

    def _names(self, head: str) -> tuple[str, ...]:
        """Its spelling, and its original's if that differs."""
        if "." not in head:
            return (spelling(head.removeprefix(UNKNOWN) or head),)
        if head not in self._spellings:
            names = (head, self._index.original(head))
            modules = tuple(each.module for each in map(self._index.get, names) if each)
            self._spellings[head] = tuple(dict.fromkeys(map(spelling, names))), modules
        spellings, modules = self._spellings[head]
        self.consulted.update(modules)
        return spellings


def _role(head: str) -> Role:
    if head.startswith(UNKNOWN) and head != UNKNOWN:
        return "open"
    is_constant = "." in head or head[0].isdigit() or head[0] in "\"'" or head.startswith("Set")
    return "" if is_constant or head in (LAMBDA, APPLY, BLANK) else "variable"
