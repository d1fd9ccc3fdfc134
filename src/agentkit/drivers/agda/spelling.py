"""Mending the names that Agda prints in a term or pattern, but would not read back."""

import re
from collections.abc import Collection

from agentkit.drivers.agda.loaded import LoadedFile
from agentkit.drivers.types import Hole, Meaning

QUALIFIED = re.compile(r'(?<![^\s(){};@.⦃])(?:[^\s(){};@."/]+\.)+[^\s(){};@."]+')
ANONYMOUS = re.compile(r"(?<![^.])_\.")
"""An anonymous module within a qualified name."""
_GENERALISED = re.compile(r"\{[^\s(){}=]+\.[^\s(){}=]+\}")
_GENERALISED_BY_NAME = re.compile(r" \{[^\s(){}=]+\.[^\s(){}=]+ = [^{}]*\}")


def without_generalised(pattern: str) -> str:
    """A generalised variable's own variables print as `{A.a}`, which is no pattern."""
    return _GENERALISED_BY_NAME.sub("", _GENERALISED.sub("{_}", pattern))


def respelled(file: LoadedFile, hole: Hole, text: str) -> tuple[str, list[str]]:
    """With each name that is out of scope spelled in scope; and the names for which none is."""
    unwritable = []

    def respell(found: re.Match[str]) -> str:
        if meanings_of(file, hole, name := found[0]):
            return name
        parts = name.split(".")
        for spelling in (".".join(parts[start:]) for start in reversed(range(1, len(parts)))):
            if any(stands_for(each, name) for each in meanings_of(file, hole, spelling)):
                return spelling
        unwritable.append(name)
        return name

    return QUALIFIED.sub(respell, text), unwritable


def meanings_of(file: LoadedFile, hole: Hole | None, word: str) -> list[Meaning]:
    """Of a name, or else of the infix operator that it spells."""
    *qualifiers, last = word.split(".")
    return file.resolve(word, hole) or file.resolve(".".join([*qualifiers, f"_{last}_"]), hole)


def stands_for(meaning: Meaning, name: str) -> bool:
    """Whether a printed name may be this one. It may leave out a data type, or be an alias's."""
    *qualifiers, last = name.split(".")
    *own_qualifiers, own_last = (meaning.qualified or "").split(".")
    inner = iter(own_qualifiers)
    return own_last in (last, f"_{last}_") and all(each in inner for each in qualifiers)


def home_module(name: str, modules: Collection[str]) -> str | None:
    """The longest top-level module whose name the qualified name starts with."""
    parts = name.split(".")
    prefixes = (".".join(parts[:end]) for end in reversed(range(1, len(parts))))
    return next((each for each in prefixes if each in modules), None)
