"""What each declaration rests on directly, whether or not its source names it."""

from functools import cache, partial

from agentkit.checkers.declarations import Declaration
from agentkit.index.index import Index


class Dependence:
    """It remembers its answers, so keep one for many declarations."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self._language = index.language()
        self.named = cache(self._named)
        """What its text names, and its own constructors, fields and local definitions."""
        self.inferred = cache(self._inferred)
        """What the checker may have supplied. It need not have."""

    def reach(self, name: str, *, inferred: bool = False) -> set[str]:
        """Itself and all that it rests on, however far down."""
        found, fresh = {name}, {name}
        while fresh:
            following = set().union(*map(self.named, fresh))
            following.update(*map(self.inferred, fresh if inferred else ()))
            found |= (fresh := following - found)
        return found

    def inferred_in_statement(self, declaration: Declaration) -> list[str]:
        uses, reach = declaration.statement_uses, partial(self.reach, declaration.name)
        return sorted(self._language.instances(declaration, uses, reach))

    def _named(self, name: str) -> frozenset[str]:
        if (declaration := self.index.get(name)) is None:
            return frozenset()
        members = self.index.members(declaration)
        parts = (
            each.name for each in members if each.local or each.kind in ("constructor", "field")
        )
        return frozenset((*declaration.uses, *declaration.indirect_uses, *parts))

    def _inferred(self, name: str) -> frozenset[str]:
        if (declaration := self.index.get(name)) is None:
            return frozenset()
        instances = self._language.instances(
            declaration, declaration.uses, lambda: self.reach(name)
        )
        return frozenset((*instances, *self._language.behind_notation(declaration)))
