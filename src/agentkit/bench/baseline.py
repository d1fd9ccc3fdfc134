"""The search that narya-mcp describes, as a baseline: BM25 over names, comments and types.

It learns an abbreviation where a comment's word begins with a part of the name beneath it.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from agentkit.checkers.declarations import Declaration
from agentkit.search.postings import LENGTH_EFFECT, SATURATION, Array
from agentkit.search.words import is_filler

_IN_THE_NAME, _IN_THE_COMMENT, _IN_THE_TYPE = 3, 1.5, 1
_ABBREVIATED = 0.25
_SHORTEST_PART, _SHORTEST_WORD, _FEWEST_SIGHTINGS = 3, 5, 2
_WORD, _HUMP = re.compile(r"[^\W_]+"), re.compile(r"(?<=[a-z])(?=[A-Z])")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ing|ed|e?s)$")
_IDENTIFIER = re.compile(r"[^\s(){}\[\],:]+")


class LearnedBm25:
    def __init__(self, declarations: Sequence[Declaration]) -> None:
        self._size = len(declarations)
        self._abbreviations = _learn_abbreviations(declarations)
        self._entries: dict[str, dict[int, float]] = {}
        lengths = np.zeros(self._size)
        for row, each in enumerate(declarations):
            for term, weight in _weighted_terms(each):
                counts = self._entries.setdefault(term, {})
                counts[row] = counts.get(row, 0) + weight
                lengths[row] += weight
        self._damping = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * lengths / lengths.mean())

    def scores(self, text: str) -> Array:
        asked = dict[str, float](Counter(words := _words(text)))
        for short in (each for word in words for each in self._abbreviations.get(word, ())):
            asked[short] = asked.get(short, 0) + _ABBREVIATED
        for name in _IDENTIFIER.findall(text.lower()):
            if "_" in name or "." in name:
                asked[name] = asked.get(name, 0) + 1
        scores = np.zeros(self._size)
        for term in asked.keys() & self._entries.keys():
            entries = self._entries[term]
            rows, counts = np.fromiter(entries, int), np.fromiter(entries.values(), float)
            idf = math.log1p((self._size - len(rows) + 0.5) / (len(rows) + 0.5))
            gain = counts * (SATURATION + 1) / (counts + self._damping[rows])
            scores[rows] += asked[term] * idf * gain
        return scores


def _words(text: str) -> list[str]:
    words = _WORD.findall(_HUMP.sub(" ", text).lower())
    return [_ENDING.sub("", word) for word in words if not is_filler(word) and word != "type"]


def _weighted_terms(declaration: Declaration) -> Iterator[tuple[str, float]]:
    name, kind = declaration.short_name, declaration.type
    fields: Iterable[tuple[Iterable[str], float]] = (
        ({*_words(name), name.lower()}, _IN_THE_NAME),
        (_words(declaration.doc), _IN_THE_COMMENT),
        ((*_words(kind), *set(_IDENTIFIER.findall(kind.lower()))), _IN_THE_TYPE),
    )
    return ((term, weight) for terms, weight in fields for term in terms)


def _learn_abbreviations(declarations: Iterable[Declaration]) -> dict[str, list[str]]:
    sightings = Counter(
        (word, part)
        for each in declarations
        for word in set(_words(each.doc))
        if len(word) >= _SHORTEST_WORD
        for part in set(_words(each.short_name))
        if _SHORTEST_PART <= len(part) < len(word) and word.startswith(part)
    )
    learned: dict[str, list[str]] = {}
    for (word, part), count in sightings.items():
        if count >= _FEWEST_SIGHTINGS:
            learned.setdefault(word, []).append(part)
    return learned
