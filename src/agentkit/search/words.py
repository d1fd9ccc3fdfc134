"""Splits names and prose into the words that they are searched by."""

import re
import unicodedata
from functools import lru_cache

from agentkit.search.glossary import GLOSSARY

# A word, a run of capitals, a number, or any one symbol but punctuation.
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|\+\+|⁻¹|\[]|[^\sA-Za-z_.\-(){}⦃⦄:;∀,`'\"′?!]")
_MATHEMATICAL_LETTER = re.compile("[\U0001d400-\U0001d7ff]")
_FILLER = re.compile(
    "a|an|and|any|are|as|at|be|between|by|can|each|every|for|from|given|has|have|here|if|in|into|"
    "is|it|its|let|lemma|of|on|or|our|proof|prove|show|so|some|such|than|that|the|their|then|there|"
    "these|this|those|to|two|under|we|when|where|which|whose|will|with"
)
# Enough to tell most words apart, and to join `composite`, `compose` and `composition`.
_STEM_LENGTH = 6
_SHORTEST_ABBREVIATION = 3


@lru_cache(maxsize=50_000)
def name_words(name: str) -> tuple[str, ...]:
    """`+-identityʳ` has `+`, `identity` and `ʳ`."""
    plain = _MATHEMATICAL_LETTER.sub(lambda letter: unicodedata.normalize("NFKC", letter[0]), name)
    return tuple(word.lower() if word.isascii() else word for word in _WORD.findall(plain))


@lru_cache(maxsize=50_000)
def name_stems(name: str) -> tuple[str, ...]:
    """With the English for its symbols and abbreviations."""
    words = name_words(name)
    meanings = (
        each for word in {*words, name.strip("_")} for each in GLOSSARY.get(word, "").split()
    )
    return (*map(stem, words), *sorted(set(map(stem, meanings))))


def prose_words(text: str) -> list[str]:
    words = (word for each in text.split() for word in name_words(each))
    return [word for word in words if not is_filler(word)]


def is_filler(word: str) -> bool:
    return bool(_FILLER.fullmatch(word))


def stem(word: str) -> str:
    if len(word) > _SHORTEST_ABBREVIATION and word.endswith("s") and not word.endswith("ss"):
        word = word[:-1]
    return word[:_STEM_LENGTH]


def abbreviations(word: str) -> list[str]:
    """How a name may shorten it, as `comm` does `commutative`."""
    return [word[:length] for length in range(_SHORTEST_ABBREVIATION, len(stem(word)))]
