"""A hole's goal, as the ranker and the matcher need it."""

from dataclasses import dataclass

from agentkit.checkers.declarations import Declaration
from agentkit.checkers.trees import Tree, unqualified
from agentkit.drivers.types import Goal
from agentkit.index.index import Index
from agentkit.search.patterns.shape import CONCLUSION, Shape, edge, terms_of
from agentkit.search.patterns.shaping import Shaper
from agentkit.search.sheets import Statement, statement_of
from agentkit.search.words import name_words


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
    names = _names_in(tree)
    words = [word for name in names for word in name_words(unqualified(name))]
    around = [name for each in hypotheses.values() for name in _names_in(each)]
    if holder := _holder(index, module, line):
        stated = statement_of(index, holder)
        words += [*stated.words, *name_words(holder.short_name)]
        names += stated.names
        around += stated.context
    shape = shaper.shape_in(tree, holder)
    context = {name: shaper.shape_in(each, holder) for name, each in hypotheses.items()}
    structure = terms_of(shape).union(*map(terms_of, context.values()))
    structure |= {edge(CONCLUSION, name) for form in shape.forms() for name in form.names}
    statement = Statement(tuple(words), tuple(names), tuple(around), tuple(structure))
    return ReadGoal(statement, shape, context)


def _holder(index: Index, module: str, line: int) -> Declaration | None:
    """The innermost, which is the last to start."""
    declarations = index.module(module).declarations
    holders = [each for each in declarations if each.line <= line <= each.end_line]
    return max(holders, key=lambda each: (each.kind == "function", each.line), default=None)


def _names_in(tree: Tree) -> list[str]:
    return [each.head for each in tree.walk() if "." in each.head and " " not in each.head]
