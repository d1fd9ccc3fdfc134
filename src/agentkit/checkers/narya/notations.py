"""A `notation` command: the words that it adds, and what they stand for."""

from contextlib import suppress
from typing import Literal, NamedTuple

from agentkit.checkers.declarations import Fixity, spelled
from agentkit.checkers.narya.commands import Command
from agentkit.checkers.narya.tokens import Token

NAMESPACE = "notations."
"""Only the notations that lie in it are in force."""
_ELLIPSES = ("…", "...")


class Notation(NamedTuple):
    pattern: tuple[Token, ...]
    """Its variables, and its words in quotes."""
    meaning: tuple[Token, ...]
    """A constant or a constructor, and then the variables."""
    fixity: Fixity | None

    @property
    def name(self) -> str:
        """The one that Narya gives it."""
        parts = (each.text[1:-1] if each.kind == "string" else "_" for each in self.pattern)
        return f"{NAMESPACE}«{' '.join(parts)}»"

    @property
    def equation(self) -> str:
        """Such as `plus m n = m + n`."""
        pattern = " ".join(each.text.strip('"') for each in self.pattern)
        return f"{spelled(self.meaning)} = {pattern}"


def read_notation(command: Command) -> Notation | None:
    words = [each.spelling for each in command.tokens]
    if "≔" not in words[:-1]:
        return None
    start, sign = words.index(")") + 1 if words[1] == "(" and ")" in words else 1, words.index("≔")
    pattern = tuple(each for each in command.tokens[start:sign] if each.text not in _ELLIPSES)
    if not any(each.kind == "string" for each in pattern):
        return None
    side: Literal["left", "right", "none"] = "none"
    if words[start] in _ELLIPSES or words[sign - 1] in _ELLIPSES:
        side = "left" if words[start] in _ELLIPSES else "right"
    fixity = None
    with suppress(ValueError):  # One that is closed at both ends has no tightness.
        fixity = Fixity(side, float("".join(words[2 : start - 1])))
    return Notation(pattern, command.tokens[sign + 1 :], fixity)


def words_of(name: str) -> frozenset[str]:
    """Those that the notation of this name is written with."""
    return frozenset(name[name.find("«") + 1 : name.rfind("»")].split()) - {"_"}
