"""Replaces a name by its definition, as Agda would, from the index alone.

`+-comm : Commutative _+_` names no equation until `Commutative` is unfolded, with the relation
that its module was opened with.
"""

from collections.abc import Mapping
from itertools import count
from typing import NamedTuple

from agentkit.checkers.declarations import Declaration, Opening
from agentkit.checkers.language import Trees
from agentkit.checkers.trees import APPLY, ARROW, BLANK, HIDDEN, LAMBDA, LET, Tree
from agentkit.index.index import Index

UNKNOWN = "?"
"""Starts the head of a module parameter whose value was not found."""
# Labels the hidden argument that carries a module parameter's value.
_PARAMETER = "module "
_LARGEST_BODY = 200


class _Definition(NamedTuple):
    declaration: Declaration
    parameters: tuple[str, ...]
    """The visible ones of its modules."""
    variables: tuple[str, ...]
    body: Tree


class Unfolder:
    def __init__(self, index: Index, trees: Trees) -> None:
        self._index = index
        self._trees = trees
        self._definitions: dict[str, _Definition | None] = {}
        self._combinators: dict[str, bool] = {}
        self._parameters: dict[str, tuple[str, ...]] = {}
        self._fresh = count()

    def prepared(self, tree: Tree, within: Declaration) -> Tree:
        """With the module arguments that each definition has in that declaration."""
        arguments = tuple(self.prepared(each, within) for each in tree.arguments)
        if tree.head == LET:
            return arguments[0]
        named = self._index.get(self._index.original(tree.head)) if "." in tree.head else None
        if named and named.parameters and (definition := self._definition(tree.head)):
            values = self._module_arguments(definition, within)
            pairs = zip(definition.parameters, values, strict=False)
            arguments += tuple(Tree(HIDDEN, (value,), _PARAMETER + name) for name, value in pairs)
        return tree.with_arguments(arguments)

    def unfolded(self, tree: Tree) -> Tree | None:
        """One step. None unless its head has one clause, and all of that clause's arguments."""
        if (definition := self._definition(tree.head)) is None:
            return None
        arguments = visible(tree.arguments)
        parameters, variables = definition.parameters, definition.variables
        values = {
            each.binds.removeprefix(_PARAMETER): each.arguments[0]
            for each in tree.arguments
            if each.head == HIDDEN and each.binds.startswith(_PARAMETER)
        }
        if variables and len(arguments) == len(parameters) + len(variables):
            values = {}  # They are spelled out, so the module was not the opened one.
        wanted = [*(each for each in parameters if each not in values), *variables]
        if len(arguments) < len(variables):
            return None
        if len(arguments) < len(wanted):
            values |= {
                each: Tree(UNKNOWN + each) for each in wanted[: len(wanted) - len(variables)]
            }
            wanted = list(variables)
        values.update(zip(wanted, arguments, strict=False))
        values.pop(BLANK, None)
        return self._applied(self._substituted(definition.body, values), arguments[len(wanted) :])

    def parameters_of(self, name: str) -> tuple[str, ...]:
        """The visible ones of the modules that hold it."""
        if name not in self._parameters:
            found = self._index.get(name) if "." in name else None
            shown = self._visible_parameters(found) if found and found.parameters else ()
            self._parameters[name] = tuple(each.binds or BLANK for each in shown)
        return self._parameters[name]

    def is_combinator(self, name: str) -> bool:
        """Whether it only rearranges its arguments, as `_∘_` and `flip` do."""
        if name not in self._combinators:
            self._combinators[name] = False  # While its own body is asked.
            if (definition := self._definition(name)) and not definition.parameters:
                heads = {each.head for each in definition.body.walk()}
                known = {LAMBDA, APPLY, HIDDEN, *definition.variables}
                known |= {each.binds for each in definition.body.walk()}
                self._combinators[name] = all(map(self.is_combinator, heads - known))
        return self._combinators[name]

    def _definition(self, name: str) -> _Definition | None:
        if "." not in name:
            return None
        if name not in self._definitions:
            self._definitions[name] = None  # While its own body is read.
            self._definitions[name] = self._read_definition(name)
        return self._definitions[name]

    def _read_definition(self, name: str) -> _Definition | None:
        declaration = self._index.get(self._index.original(name))
        if declaration is None or (equation := self._trees.equation(declaration)) is None:
            return None
        patterns = visible(equation.left.arguments)
        heads = [each.head for each in equation.right.walk()]
        if (
            equation.left.head != declaration.name
            or any(each.arguments or "." in each.head for each in patterns)
            or declaration.name in heads
            or len(heads) > _LARGEST_BODY
        ):
            return None
        variables = tuple(each.head for each in patterns)
        body = self.prepared(equation.right, declaration)
        return _Definition(declaration, self.parameters_of(declaration.name), variables, body)

    def _visible_parameters(self, declaration: Declaration) -> list[Tree]:
        return [
            each for each in self._trees.parameters(declaration) if each.visibility == "visible"
        ]

    def _module_arguments(self, definition: _Definition, within: Declaration) -> list[Tree]:
        declaration = definition.declaration
        if declaration.module == within.module:
            pairs = zip(*map(self._visible_parameters, (declaration, within)), strict=False)
            if shared := [Tree(its.binds or BLANK) for its, ours in pairs if its == ours]:
                return shared
        openings = self._index.reading(within.module).openings
        for position in reversed(self._index.syntax(within).openings):
            if _brings(openings[position], declaration):
                return list(visible(self._trees.arguments(openings[position].arguments, within)))
        return []

    def _substituted(self, tree: Tree, values: Mapping[str, Tree]) -> Tree:
        if tree.head in (ARROW, LAMBDA) and tree.binds:
            # A new name, so that the variable captures none of the values'.
            fresh = f"{tree.binds}·{next(self._fresh)}"
            *domain, body = tree.arguments
            arguments = (
                *(self._substituted(each, values) for each in domain),
                self._substituted(body, {**values, tree.binds: Tree(fresh)}),
            )
            return Tree(tree.head, arguments, fresh, tree.visibility)
        arguments = tuple(self._substituted(each, values) for each in tree.arguments)
        if tree.head in values:
            return self._applied(values[tree.head], arguments)
        return tree.with_arguments(arguments)

    def _applied(self, function: Tree, arguments: tuple[Tree, ...]) -> Tree:
        while function.head == LAMBDA and (given := visible(arguments)):
            if function.visibility == "visible":
                values, arguments = {function.binds: given[0]}, given[1:]
                function = self._substituted(function.arguments[0], values)
            else:
                function = function.arguments[0]
        return function.applied_to(arguments)


def visible(arguments: tuple[Tree, ...]) -> tuple[Tree, ...]:
    return tuple(each for each in arguments if each.head != HIDDEN)


def _brings(opening: Opening, declaration: Declaration) -> bool:
    name = declaration.short_name
    return (
        declaration.name.startswith(f"{opening.module}.")
        and name not in opening.hiding
        and (opening.using is None or name in (*opening.using, *dict(opening.renaming)))
    )
