"""Finds declarations by plain words, in their names, types, modules and comments."""

import numpy as np

from agentkit.search.catalogue import Catalogue
from agentkit.search.postings import Array, key_of
from agentkit.search.words import abbreviations, prose_words, stem

_ABBREVIATED = 0.8
_IN_A_COMMENT = 0.4
_WHOLE_NAME = 1.0
_COVERAGE = 0.5


def text_scores(catalogue: Catalogue, text: str, *, comments: bool = True) -> Array:
    """Minus infinity for the rows that have none of the words."""
    labels, docs = catalogue.tables.labels, catalogue.tables.docs
    scores = np.zeros(catalogue.size, np.float32)
    words, matched = {stem(each): each for each in prose_words(text)}, np.zeros(catalogue.size)
    for word in words.values():
        in_label = labels.bm25([key_of(stem(word))])
        for short in abbreviations(word):
            in_label = np.maximum(in_label, _ABBREVIATED * labels.bm25([key_of(short)]))
        if comments:
            in_label += _IN_A_COMMENT * docs.bm25([key_of(stem(word))])
        scores += in_label
        matched += in_label > 0
    # Having all the words says more than having a rare one.
    scores *= (matched / max(len(words), 1)) ** _COVERAGE
    # In a sentence, a plain word is seldom meant as the name that it happens to be.
    names = [each.strip("`,") for each in text.casefold().split()]
    names = [each for each in names if len(names) == 1 or not each.isalpha()]
    scores += _WHOLE_NAME * labels.bm25({key_of(f"={each}") for each in names})
    return np.where(scores > 0, scores, -np.inf)
