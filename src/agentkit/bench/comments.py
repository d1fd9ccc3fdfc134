"""How often a declaration's own comment finds it by plain words, with all comments hidden."""

import random
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from agentkit.bench.bootstrap import Interval, mean_interval
from agentkit.bench.retrieval import TOP
from agentkit.search.by_text import text_scores
from agentkit.search.catalogue import Catalogue
from agentkit.search.postings import best, keys_of
from agentkit.search.query import WORDS_WEIGHT
from agentkit.search.sheets import Trait
from agentkit.search.words import prose_words

_FEWEST_WORDS = 3
# The end of a long passage is the part that leads up to the declaration.
_LONGEST_QUERY = 600


class PlainWords(Struct, frozen=True, kw_only=True):
    queries: int
    candidates: int
    hits: Interval
    bm25: Interval
    """The same for BM25 on the words of names and types, as they are spelled."""


def measure_comments(
    catalogue: Catalogue, modules: Sequence[str], count: int, seed: int
) -> PlainWords | None:
    """Among the public declarations of these modules. None if none has a comment."""
    candidates = catalogue.in_modules(modules) & ~catalogue.having(Trait.PRIVATE | Trait.ALIAS)
    comments = {row: _comment(catalogue, row) for row in np.flatnonzero(candidates).tolist()}
    rows = [row for row, text in comments.items() if len(prose_words(text)) >= _FEWEST_WORDS]
    if not rows:
        return None
    rows = random.Random(seed).sample(rows, min(count, len(rows)))
    ours, plain = [], []
    for row in rows:
        scores = WORDS_WEIGHT * text_scores(catalogue, comments[row], comments=False)
        ours.append(row in best(scores + catalogue.standing, candidates & np.isfinite(scores), TOP))
        scores = catalogue.tables.statements.bm25(keys_of(prose_words(comments[row])))
        plain.append(row in best(scores, candidates & (scores > 0), TOP))
    groups = [catalogue.declaration(row).module for row in rows]
    return PlainWords(
        queries=len(rows),
        candidates=len(comments),
        hits=mean_interval(np.array(ours, float), groups, seed),
        bm25=mean_interval(np.array(plain, float), groups, seed),
    )


def _comment(catalogue: Catalogue, row: int) -> str:
    """Without the declaration's name, which would give the answer away."""
    declaration = catalogue.declaration(row)
    words = declaration.doc[-_LONGEST_QUERY:].replace("`", " ").split()
    return " ".join(each for each in words if each.strip(".,:;()*") != declaration.short_name)
