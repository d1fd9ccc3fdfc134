"""Which names could make a term in a hole recursive, and so need the termination check."""

import re

from agentkit.checkers.agda.reading.lexer import lex
from agentkit.drivers.agda.statements import Statement, spells
from agentkit.drivers.types import Position

_TYPES = ("data", "record")
_WITHOUT_CLAUSES = (*_TYPES, "field", "postulate", "primitive", "variable")


class MutualBlock:
    """At least all that Agda checks together with the hole. It errs towards too much."""

    def __init__(self, file: Statement, hole: Position) -> None:
        holders = file.path_to(hole)
        everything = list(file.descendants())
        whole = [each for each in holders if each.opening in ("mutual", "interleaved", *_TYPES)]
        pending = [each for each in everything if each.start < hole and _is_pending(each, hole)]
        start = min((each.start for each in (*whole, *pending)), default=hole)
        end = max((each.end for each in holders if each.is_clause or each in whole), default=hole)
        members = [each for each in everything if start <= each.start < end]
        self._names = {name for each in members for name in _names(each)}
        # An instance, a notation or an opened module can bring in a name that the term omits.
        self._hides_calls = any(
            "instance" in (each.opening, *(outer.opening for outer in each.ancestors()))
            or (each.opening == "syntax" and each.words[1].text in self._names)
            or (each.opening == "open" and any(word.text in self._names for word in each.words))
            for each in members
        )

    def may_be_called_by(self, term: str) -> bool:
        words = {re.sub(r".*\.(?=.)", "", each.text) for each in lex(term)}
        return self._hides_calls or any(spells(words, name) for name in self._names)


def _names(statement: Statement) -> list[str]:
    if statement.opening in (*_TYPES, "module"):
        return [each.text for each in statement.words[1:2] if each.text != "_"]
    # Without a signature, a definition is one clause that opens with its name.
    is_alias = statement.is_clause and [each.text for each in statement.words[1:2]] == ["="]
    return [statement.opening] if is_alias else statement.declared


def _is_pending(statement: Statement, hole: Position) -> bool:
    """Whether it declares a name whose definition may not have ended before the hole."""
    if statement.opening in _TYPES:
        return statement.head[-1].text != "where"
    parent = statement.parent
    if not statement.declared or (parent and parent.opening in _WITHOUT_CLAUSES):
        return False
    later = [each for each in statement.later_siblings() if each.opening != "{-#"]
    if not (later and all(map(later[0].defines, statement.declared))):
        return True
    clauses = later[: next((n for n, each in enumerate(later) if each.declared), None)]
    return any(each.is_clause and each.end > hole for each in clauses)
