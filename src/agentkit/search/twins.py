"""Lemmas that say the same, under whatever name, abbreviation or choice of hidden arguments."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cache, cached_property

from agentkit.checkers.declarations import Declaration
from agentkit.checkers.trees import ARROW, BLANK, LAMBDA, Tree, unqualified
from agentkit.index.index import Index
from agentkit.search.patterns.unfolding import visible
from agentkit.search.propositions import Propositions

_SAME_AS = {"Agda.Builtin.Nat.Nat.zero": "0"}


class Twins:
    """It remembers its answers, so keep one for many declarations."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self.propositions = Propositions(index)
        self.claim = cache(self._claim)
        """Equal for twins, also from two indexes: the conclusion, and the hypotheses."""

    def of(self, declaration: Declaration) -> list[Declaration]:
        """In the index's order. They are sought among the statements that share a rare name."""
        claim = self.claim(declaration)
        stated = {*map(self._index.original, declaration.statement_uses)}
        shared = stated.intersection(_flattened(claim)) or stated
        rarest = min((self._stating[each] for each in sorted(shared)), key=len, default=())
        return [e for e in rarest if e.name != declaration.name and self.claim(e) == claim]

    def _claim(self, declaration: Declaration) -> Hashable:
        propositions = self.propositions
        try:
            around = propositions.trees.parameters(declaration)
            parameters = [propositions.prepared(each, declaration) for each in around]
            arrows, conclusion = propositions.spine(propositions.type_of(declaration))
            return self._written((*parameters, *arrows), conclusion, {})
        except RecursionError:  # Hundreds of operators deep, as in a generated table.
            return declaration.name

    def _written(self, arrows: Sequence[Tree], conclusion: Tree, seen: dict[str, int]) -> Hashable:
        """Variables are numbered as they are met, so it does not matter how they are bound."""
        parts = [self._term(conclusion, seen)]
        for arrow in reversed(arrows):
            domain = arrow.arguments[0]
            if arrow.binds not in seen and arrow.visibility != "hidden" and domain.head != BLANK:
                parts.append(self._written(*self.propositions.spine(domain), seen))
        return tuple(parts)

    def _term(self, tree: Tree, seen: dict[str, int]) -> Hashable:
        head: Hashable = tree.head
        if self._index.get(tree.head):
            original = self._index.original(tree.head)
            head = _SAME_AS.get(original, original)
        elif tree.head not in (ARROW, LAMBDA, BLANK) and not unqualified(tree.head)[0].isdigit():
            head = seen.setdefault(tree.head, len(seen))
        return head, *(self._term(each, seen) for each in visible(tree.arguments))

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
