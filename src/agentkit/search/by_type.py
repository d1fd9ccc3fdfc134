"""Finds the declarations whose types match a pattern."""

from functools import reduce

import numpy as np

from agentkit.checkers.trees import EITHER, Tree
from agentkit.drivers.errors import Refusal
from agentkit.process.task import Task
from agentkit.search.by_name import name_scores
from agentkit.search.catalogue import Catalogue
from agentkit.search.patterns.matching import cost_of, is_name
from agentkit.search.patterns.reading import read_pattern
from agentkit.search.patterns.shape import OPEN, edge
from agentkit.search.postings import Array


def pattern_scores(catalogue: Catalogue, text: str, allowed: Array, task: Task) -> Array:
    """Minus infinity for the rows that do not match, or are not allowed."""
    if catalogue.index.checker != "agda":
        raise Refusal("only Agda's types can be searched by pattern", "Search by words or name.")
    filters, names = read_pattern(text, catalogue.grammar, catalogue.spellings)
    for name in names:
        allowed = allowed & np.isfinite(name_scores(catalogue, name))
    for each in filters:
        allowed = allowed & _may_match(catalogue, each.tree)
    scores = np.full(catalogue.size, -np.inf)
    for row in np.flatnonzero(allowed).tolist():
        task.stop_if_cancelled()
        shape, total = catalogue.shape(row), 0.0
        for tree, conclusion_only in filters:
            if (cost := cost_of(tree, shape, conclusion_only=conclusion_only)) is None:
                break
            total += cost
        else:
            scores[row] = -total
    return scores


def _may_match(catalogue: Catalogue, pattern: Tree) -> Array:
    """The rows that have all of the pattern's names, each beneath the same other."""
    shapes = catalogue.tables.shapes
    parts = [_may_match(catalogue, each) for each in pattern.arguments]
    if pattern.head == EITHER:
        return reduce(np.logical_or, parts)
    if is_name(pattern):
        children = [each.head for each in pattern.arguments if is_name(each)]
        parts += [shapes.holding([edge(pattern.head, each), edge(OPEN, each)]) for each in children]
        if not children:
            parts.append(shapes.holding([pattern.head]))
    return reduce(np.logical_and, parts, np.ones(catalogue.size, bool))
