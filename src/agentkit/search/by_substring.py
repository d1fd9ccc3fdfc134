"""Finds declarations as agda-mcp does: by a piece of their name, or of their type's text."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

import numpy as np

from agentkit.checkers.declarations import Declaration, spelled
from agentkit.drivers.errors import Refusal
from agentkit.index.index import Index
from agentkit.process.task import Task
from agentkit.search.by_name import name_scores
from agentkit.search.catalogue import Catalogue
from agentkit.search.postings import best
from agentkit.search.query import Query, query_scores
from agentkit.search.sheets import Trait

_QUALIFIED = re.compile(r"(?:[^\s(){};.]+\.)+_?([^\s(){};._]*)[^\s(){};]*")


def with_name(catalogue: Catalogue, text: str, limit: int) -> list[Declaration]:
    scores = name_scores(catalogue, text) + catalogue.standing
    return [catalogue.declaration(row) for row in best(scores, np.isfinite(scores), limit)]


def with_type_text(
    catalogue: Catalogue, texts: Sequence[str], limit: int, task: Task, qualified: bool = False
) -> list[tuple[Declaration, str]]:
    """Each with its type, which holds all the texts. If none does, they are read as patterns."""
    wanted = [" ".join(each.casefold().split()) for each in texts]
    # A type as written has at least the first word of each name.
    written = [word for each in wanted for word in _QUALIFIED.sub(r"\1", each).split()]
    found = ~catalogue.having(Trait.LOCAL)
    for piece in written if qualified else wanted:
        found &= np.fromiter((piece in each for each in catalogue.folded_types), bool, len(found))
    declarations = map(catalogue.declaration, best(catalogue.standing, found, catalogue.size))
    typed = ((each, _type_of(catalogue.index, each, qualified)) for each in declarations)
    matching = (each for each in typed if all(text in each[1].casefold() for text in wanted))
    if hits := list(islice(matching, limit)):
        return hits
    with suppress(Refusal):  # They were given as text, and need not be patterns.
        query = Query(pattern=", ".join(texts))
        scores = query_scores(catalogue, query, ~catalogue.having(Trait.LOCAL), task)
        rows = best(scores + catalogue.standing, np.isfinite(scores), limit)
        declarations = map(catalogue.declaration, rows)
        hits = [(each, _type_of(catalogue.index, each, qualified)) for each in declarations]
    return hits


def _type_of(index: Index, declaration: Declaration, qualified: bool) -> str:
    if not qualified or not (tokens := index.syntax(declaration).statement):
        return declaration.type
    variables = index.syntax(declaration).variables
    in_full = {
        each.text: each.target
        for each in tokens
        if each.role == "global" and each.target and each.target not in variables
    }
    return re.sub(r"[^\s(){};]+", lambda word: in_full.get(word[0], word[0]), spelled(tokens))
