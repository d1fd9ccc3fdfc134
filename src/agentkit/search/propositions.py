"""Telling a lemma from a definition: any proof of `m + n ≡ n + m` will do, and not any `ℕ → ℕ`.

No prover marks the difference, so these are rules of thumb. In doubt they say "definition".
"""

from collections.abc import Hashable
from functools import cache, cached_property

from agentkit.checkers.declarations import Declaration
from agentkit.index.index import Index
from agentkit.search.patterns.propositions import TypeReader


class Propositions:
    """It remembers its answers, so keep one for many declarations, and for one thread."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._language = index.language()
        trees = self._language.trees
        self._types = trees and TypeReader(index, trees)
        self.claim = cache(self._claim)
        """Equal for two declarations that say the same, also where their indexes differ."""

    def fixes_meaning(self, declaration: Declaration) -> bool:
        """Its type is a proposition, and no statement depends on which proof it is."""
        if declaration.name in self._vocabulary:
            return False
        try:
            return (self._types or self._language).is_proposition(declaration)
        except RecursionError:  # Hundreds of operators deep, as in a generated table.
            return False

    def _claim(self, declaration: Declaration) -> Hashable:
        if self._types:
            try:
                return self._types.claim(declaration)
            except RecursionError:
                return declaration.name
        numbers: dict[int, int] = {}
        return tuple(
            self._index.original(each.target or each.text)
            if each.binder is None
            else numbers.setdefault(each.binder, len(numbers))
            for each in self._index.syntax(declaration).statement
        )

    @cached_property
    def _vocabulary(self) -> set[str]:
        """What any statement names, outside `where` blocks."""
        stating = (e for e in self._index.declarations() if not e.local and e.kind != "constructor")
        return set(map(self._index.original, {name for e in stating for name in e.statement_uses}))
