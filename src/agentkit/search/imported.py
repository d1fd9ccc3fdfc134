"""A search as narya-mcp's: by words or for a goal, among what a file's imports hold."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from agentkit.checkers.declarations import Declaration, Kind
from agentkit.process.task import Task
from agentkit.search.catalogue import Catalogue
from agentkit.search.for_statement import holder_at, premise_scores, stated_by
from agentkit.search.postings import Array, best
from agentkit.search.query import Query, query_scores
from agentkit.search.scope import Scope, scope_at

# More than any words can score.
_THE_VERY_NAME = 1000


class Place(NamedTuple):
    module: str
    line: int | None = None
    constants: tuple[str, ...] | None = None
    """The full names in the goal, if the place is a hole."""
    could_import: bool = False
    """Whether to search the files that it could import too."""


def search_imported(
    catalogue: Catalogue, query: Query, place: Place | None, kinds: Collection[Kind], task: Task
) -> list[tuple[Declaration, float]]:
    """With their scores, the best first. Without a place, in the whole library."""
    scope = _imports_of(catalogue, place) if place else None
    if scope and place and place.constants is not None:
        holder = holder_at(catalogue.index, place.module, place.line) if place.line else None
        statement = stated_by(catalogue.index, holder, place.constants)
        scores, listed = premise_scores(catalogue, query, statement, scope, task)
    else:
        allowed = scope.usable if scope else np.ones(catalogue.size, bool)
        scores = query_scores(catalogue, query, allowed, task) + catalogue.standing
        listed = np.isfinite(scores)
    scores += _THE_VERY_NAME * _named(catalogue, query.words.strip())
    found: list[tuple[Declaration, float]] = []
    for row in best(scores, listed, catalogue.size).tolist():
        if len(found) == query.limit:
            break
        if (declaration := catalogue.declaration(row)).kind in kinds:
            found.append((declaration, float(scores[row])))
    return found


def _imports_of(catalogue: Catalogue, place: Place) -> Scope:
    """Proofs in the files that it could import still have a vote."""
    scope = scope_at(catalogue, place.module, place.line)
    if place.could_import:
        return scope
    modules = {place.module, *catalogue.index.imported_by(place.module)}
    return replace(scope, usable=scope.usable & catalogue.in_modules(modules))


def _named(catalogue: Catalogue, name: str) -> Array:
    rows = (row for row, each in enumerate(catalogue.names) if each.endswith(f".{name}"))
    return catalogue.mask_of(rows)
