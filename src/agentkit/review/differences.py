"""Which declarations differ between two indexes, and whose meaning that changes."""

from collections.abc import Iterator

from agentkit.checkers.declarations import Declaration
from agentkit.index.index import Index
from agentkit.review.meaning import Effects, Path
from agentkit.review.pairing import pair_up
from agentkit.review.sameness import Sameness, Side


class Differences:
    """Names in its sets are the head's."""

    def __init__(self, base: Side, head: Side, also: frozenset[str] = frozenset()) -> None:
        """The modules in `also` are paired even where nothing has touched them."""
        self._base, self._head = base, head
        self._edited = {
            name
            for name in {*base.index.entries, *head.index.entries}
            if _fingerprint(base.index, name) != _fingerprint(head.index, name)
        }
        self.affected = self._edited.union(*map(head.index.importers_of, self._edited), also)
        """The modules that changed, and all that import them."""
        self.unknown = _unknown(base.index) | _unknown(head.index)
        self.pairing = pair_up(base, head, self.affected - self.unknown)
        self.new_names = self.pairing.new_names
        self.same = Sameness(base, head, self.new_names)
        pairs = [(old, new) for old, new in self.pairing.pairs if self._may_differ(new)]
        self.restated = {new.name for old, new in pairs if not self.same.of_statements(old, new)}
        self.redefined = {new.name for old, new in pairs if not self.same.of_bodies(old, new)}
        self._parts = {new.name: self._changed_parts(old, new) for old, new in pairs}
        self._lost = {new.name: self._lost_instances(old, new) for old, new in pairs}
        causes = self.restated | self.redefined
        causes.update(name for name in self._parts if self._parts[name] or self._lost[name])
        modules = (head.index.module(name) for name in head.index.entries if name in self.affected)
        declarations = [each for module in modules for each in module.declarations]
        self._effects = Effects(head.dependence, declarations, sorted(causes))

    def changed_beneath(self, old: Declaration, new: Declaration) -> list[Path]:
        """A path to each changed definition on which its statement rests."""
        paths: list[Path] = [(name,) for name in self._parts.get(new.name, ())]
        if any(name in self._effects.reached for name in self._possible_uses(new)):
            names = self._head.statement(new).names
            names += self._head.dependence.inferred_in_statement(new)
            # A constructor or a field is part of its type, whose own change says it.
            others = (name for name in names if name not in (new.parent, new.name))
            paths += self._effects.paths(others).values()
        if lost := self._lost.get(new.name):
            stated = self._base.dependence.inferred_in_statement(old)
            paths += [(name,) for name in lost if name in stated]
        return [path for path in paths if path[-1] != new.name]

    def _possible_uses(self, new: Declaration) -> Iterator[str]:
        """More than its statement rests on, but quick to list."""
        yield from self._head.dependence.named(new.name)
        if self._effects.reaches_an_instance:
            yield from self._head.dependence.inferred(new.name)

    def _may_differ(self, new: Declaration) -> bool:
        """In a file that is as it was, only through what it takes from one that is not."""
        if new.module in self._edited:
            return True
        index = self._head.index
        return not self._edited.isdisjoint(index.in_view_of(new.module)) or any(
            index.holder_of(name) in self._edited
            for name in (*new.uses, *new.indirect_uses, *index.syntax(new).variables)
        )

    def _changed_parts(self, old: Declaration, new: Declaration) -> list[str]:
        """The constructors or fields that were added, removed or restated."""
        before = {self.new_names.get(each.name, each.name) for each in self._base.index.parts(old)}
        after = {each.name for each in self._head.index.parts(new)}
        return sorted((before ^ after) | (after & self.restated))

    def _lost_instances(self, old: Declaration, new: Declaration) -> list[str]:
        """Those that it may have used, where a changed import has put others in their place."""
        base, head = self._base, self._head
        if set(head.index.in_view_of(new.module)) >= set(base.index.in_view_of(old.module)):
            return []
        before = {self.new_names.get(name, name) for name in base.dependence.inferred(old.name)}
        after = head.dependence.inferred(new.name)
        return sorted(before - after) if after - before else []


def _fingerprint(index: Index, module: str) -> object:
    entry = index.entries.get(module)
    return entry and (entry.digest, entry.library.options)


def _unknown(index: Index) -> set[str]:
    """A dependency's module matters only if one of the project's imports it."""
    own = {name for name, entry in index.entries.items() if entry.library.is_own}
    return {name for name in index.missing if name in own or own & index.importers_of(name)}
