"""Finds declarations by a part of their name."""

import difflib

import numpy as np

from agentkit.checkers.declarations import short_name_of
from agentkit.search.catalogue import Catalogue
from agentkit.search.postings import Array

_NEAR_NAMES = 5


def name_scores(catalogue: Catalogue, text: str) -> Array:
    """In any case. Minus infinity for the rows whose full name lacks the text."""
    scores = np.full(catalogue.size, -np.inf)
    wanted = text.casefold()
    for row, name in enumerate(catalogue.folded_names):
        if wanted in name:
            scores[row] = _closeness(wanted, name) + catalogue.names[row].endswith(text) / 2
    return scores


def near_names(catalogue: Catalogue, text: str) -> list[str]:
    short_name = text.rpartition(".")[2]
    return difflib.get_close_matches(short_name, sorted(set(catalogue.short_names)), _NEAR_NAMES)


def _closeness(wanted: str, name: str) -> float:
    short_name = short_name_of(name)
    if name == wanted or name.endswith(f".{wanted}") or short_name.strip("_") == wanted:
        return 8
    ending = wanted.rpartition(".")[2]
    return 2 + 3 * len(ending) / len(short_name) if ending and ending in short_name else 0
