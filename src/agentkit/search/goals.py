"""A hole's goal, as the ranker and the matcher need it."""

from dataclasses import dataclass

from agentkit.checkers.trees import Tree
from agentkit.drivers.types import Goal
from agentkit.index.index import Index
from agentkit.search.for_statement import holder_at, stated_by
from agentkit.search.patterns.shape import CONCLUSION, Shape, edge, terms_of
from agentkit.search.patterns.shaping import Shaper
from agentkit.search.sheets import Statement


@dataclass(frozen=True)
class ReadGoal:
    statement: Statement
    shape: Shape
    context: dict[str, Shape]
    """The type of each variable that the hole can name."""


def read_goal(index: Index, module: str, line: int, goal: Goal) -> ReadGoal:
    """The statement also has the type and the name of the declaration that holds the hole."""
    shaper = Shaper(index)
    variables = [each.name for each in goal.context]
    tree = shaper.trees.printed(goal.type, module, variables)
    hypotheses = {
        each.name: shaper.trees.printed(each.type, module, variables)
        for each in goal.context
        if each.in_scope
    }
    holder = holder_at(index, module, line)
    stated = stated_by(index, holder, _names_in(tree))
    around = tuple(name for each in hypotheses.values() for name in _names_in(each))
    shape = shaper.shape_in(tree, holder)
    context = {name: shaper.shape_in(each, holder) for name, each in hypotheses.items()}
    structure = terms_of(shape).union(*map(terms_of, context.values()))
    structure |= {edge(CONCLUSION, name) for form in shape.forms() for name in form.names}
    statement = stated._replace(context=around + stated.context, structure=tuple(structure))
    return ReadGoal(statement, shape, context)


def _names_in(tree: Tree) -> list[str]:
    return [each.head for each in tree.walk() if "." in each.head and " " not in each.head]
