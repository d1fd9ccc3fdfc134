"""Finds the declarations whose types match a pattern."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from agentkit.checkers.trees import ARROW, EITHER, Tree
from agentkit.drivers.errors import Refusal
from agentkit.process.task import Task
from agentkit.search.by_name import name_scores
from agentkit.search.catalogue import Catalogue
from agentkit.search.patterns.matching import cost_of, is_name
from agentkit.search.patterns.reading import read_pattern
from agentkit.search.patterns.shape import CONCLUSION, HYPOTHESIS, OPEN, edge
from agentkit.search.postings import Array


def pattern_scores(catalogue: Catalogue, text: str, allowed: Array, task: Task) -> Array:
    """Minus infinity for the rows that do not match, or are not allowed."""
    if not catalogue.has_shapes:
        cause = f"types that are read from {catalogue.index.toolchain} match no pattern"
        raise Refusal(cause, "Search by words or by name.")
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


def _may_match(catalogue: Catalogue, pattern: Tree, parent: Sequence[str] = ()) -> Array:
    """The rows that have all of the pattern's names, each beneath the same other."""
    found = np.ones(catalogue.size, bool)
    if pattern.head == EITHER:
        return reduce(np.logical_or, (_may_match(catalogue, e, parent) for e in pattern.arguments))
    if pattern.head == ARROW:
        domain, rest = pattern.arguments
        if not pattern.binds:  # A match need not give the type of a variable.
            found &= _may_match(catalogue, domain, [HYPOTHESIS])
        found &= _may_match(catalogue, rest, [CONCLUSION])
        return found
    heads = [pattern.head] if is_name(pattern) else []
    if heads and any(map(is_name, pattern.arguments)):
        heads.append(OPEN)
    if heads and (parent or OPEN not in heads):
        terms = [edge(above, each) for above in parent for each in heads] or heads
        found &= catalogue.tables.shapes.holding(terms)
    for argument in pattern.arguments:
        found &= _may_match(catalogue, argument, heads)
    return found
