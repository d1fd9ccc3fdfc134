"""Orders the lemmas at hand by what their types, as Agda prints them, share with a goal."""

import math
import re
from collections import Counter
from collections.abc import Iterable

from agentkit.checkers.trees import unqualified

_WORD = re.compile(r"[^\s(){}⦃⦄]+")
_NO_SYMBOL = re.compile(r"[→:=λ∀_.]|Set\S*|Level|[a-zA-Zα-δℓρ𝑎-𝒛]s?[₀-₉′ᵃ-ᶻ]*")
# A symbol that the goal lacks counts against a lemma, but less than a shared one counts for it.
_FOREIGN = 0.6


def words_in(text: str) -> list[str]:
    return _WORD.findall(text)


def symbols_in(text: str) -> frozenset[str]:
    """Its words, but for punctuation, sorts, and what looks like a variable."""
    words = (unqualified(each) for each in words_in(text))
    return frozenset(
        {"0": "zero"}.get(each, each.strip("_")) for each in words if not _NO_SYMBOL.fullmatch(each)
    )


class Rarity:
    def __init__(self, documents: Iterable[frozenset[str]]) -> None:
        documents = list(documents)
        counts = Counter(symbol for each in documents for symbol in each)
        self._weights = {name: math.log(1 + len(documents) / n) for name, n in counts.items()}

    def likeness(self, symbols: frozenset[str], wanted: frozenset[str]) -> float:
        weight = self._weights.__getitem__
        shared, foreign = (math.fsum(map(weight, e)) for e in (symbols & wanted, symbols - wanted))
        return shared - _FOREIGN * foreign
