"""Lemmas that say the same, under whatever name, abbreviation or choice of hidden arguments."""

from collections.abc import Hashable, Iterable
from functools import cached_property

from agentkit.checkers.declarations import Declaration
from agentkit.index.index import Index
from agentkit.search.propositions import Propositions


class Twins:
    """It remembers its answers, so keep one for many declarations."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self.propositions = Propositions(index)

    def of(self, declaration: Declaration, holder: Index | None = None) -> list[Declaration]:
        """They are sought among the statements that share a rare name.

        `holder` is for a declaration that is in another index, which extends this one.
        """
        claim = (Propositions(holder) if holder else self.propositions).claim(declaration)
        stated = {*map(self._index.original, declaration.statement_uses)}
        shared = stated.intersection(_flattened(claim)) or stated
        rarest = min((self._stating.get(each, []) for each in sorted(shared)), key=len, default=())
        return [
            e for e in rarest if e.name != declaration.name and self.propositions.claim(e) == claim
        ]

    @cached_property
    def _stating(self) -> dict[str, list[Declaration]]:
        found: dict[str, list[Declaration]] = {}
        for each in self._index.declarations():
            for name in set(map(self._index.original, each.statement_uses)):
                users = found.setdefault(name, [])
                if can_be_a_twin(each):
                    users.append(each)
        return found


def can_be_a_twin(declaration: Declaration) -> bool:
    """A field or a constructor is no earlier proof, and an alias leads to its original."""
    return declaration.kind in ("function", "postulate") and not declaration.local


def _flattened(claim: Hashable) -> Iterable[Hashable]:
    return (e for part in claim for e in _flattened(part)) if isinstance(claim, tuple) else [claim]
