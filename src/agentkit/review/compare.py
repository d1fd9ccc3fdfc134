"""The changes between two indexes of one library."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from agentkit.checkers.declarations import Declaration
from agentkit.index.index import Index
from agentkit.review.assumptions import NewAssumptions, in_words
from agentkit.review.differences import Differences
from agentkit.review.options import option_changes
from agentkit.review.pairing import unnumbered
from agentkit.review.sameness import Side
from agentkit.runs.review import CHANGE_KINDS, Change, ChangeKind

_SOURCE_CHARACTERS = 2000


class Comparison(NamedTuple):
    changes: list[Change]
    unknown: list[str]
    affected: Collection[str]
    """The modules that changed, and all that import them."""


def compare(
    base: Index,
    head: Index,
    accepted: Collection[str] = (),
    unchecked: frozenset[str] = frozenset(),
) -> Comparison:
    """`accepted` names assumptions. `unchecked` are the modules that the gate no longer checks."""
    comparer = _Comparer(base, head, accepted, unchecked)
    old_modules = {
        new.module: old.module
        for old, new in comparer.found.pairing.pairs
        if old.module not in head.entries and new.module not in base.entries
    }
    changes = [*comparer.changes(), *option_changes(base, head, old_modules)]
    changes.sort(key=lambda each: (CHANGE_KINDS.index(each.kind), each.file or "", each.line or 0))
    return Comparison(changes, sorted(comparer.found.unknown), comparer.found.affected)


class _Comparer:
    def __init__(
        self, base: Index, head: Index, accepted: Collection[str], unchecked: frozenset[str]
    ) -> None:
        self._base, self._head, self._unchecked = base, head, unchecked
        sides = Side(base), Side(head)
        self.found = Differences(*sides, unchecked)
        self._assumptions = NewAssumptions(*sides, self.found.new_names, accepted)

    def changes(self) -> Iterator[Change]:
        base, head, pairing = self._base, self._head, self.found.pairing
        for old in pairing.gone:
            # A re-export goes with what it stood for, which is named once.
            is_an_echo = old.original and head.get(base.original(old.name)) is None
            if _is_own(base, old) and not is_an_echo:
                yield replace(_change(base, old, "removed"), before=_shown(old), after=None)
        for old, new in pairing.pairs:
            if _is_own(head, new):
                yield from self._of_pair(old, new)
                yield from self._of_assumptions(old, new)
        for new in pairing.new:
            if _is_own(head, new) and new.kind != "alias":
                yield _change(head, new, "added")
                yield from self._of_assumptions(None, new)

    def _of_pair(self, old: Declaration, new: Declaration) -> Iterator[Change]:
        change = replace(_change(self._head, new, "statement"), before=_shown(old))
        has_moved = unnumbered(old.name) != unnumbered(new.name)
        if new.module in self._unchecked and new.kind != "alias":
            because = ("the gate no longer checks it",)
            yield replace(change, kind="removed", after=None, because=because)
        elif new.private and not old.private:
            yield replace(change, kind="removed", after=None, because=("it is now private",))
        elif new.name in self.found.restated:
            was = [f"it was {old.name}"] if has_moved else []
            yield replace(change, because=(*was, *self.found.same.statement_notes(old, new)))
        elif new.kind != "alias":
            paths = self.found.changed_beneath(old, new)
            if new.name in self.found.redefined and _holds_its_members(self._head, new):
                paths.insert(0, (new.name,))
            if paths:
                causes = tuple(dict.fromkeys(each[-1] for each in paths))
                yield replace(change, kind="meaning", because=paths[0], causes=causes)
            if has_moved:
                yield replace(change, kind="moved", before=old.name, after=new.name)
            if new.name in self.found.redefined:
                before, after = _cut(self._base.source(old)), _cut(self._head.source(new))
                notes = tuple(self.found.same.body_notes(old, new))
                yield replace(change, kind="proof", before=before, after=after, because=notes)

    def _of_assumptions(self, old: Declaration | None, new: Declaration) -> Iterator[Change]:
        if found := self._assumptions.of(old, new):
            yield replace(
                _change(self._head, new, "assumption"),
                before=_shown(old) if old else None,
                because=tuple(dict.fromkeys(each.name for each in found)),
                causes=tuple(map(in_words, found)),
            )


def _is_own(index: Index, declaration: Declaration) -> bool:
    return index.entries[declaration.module].library.is_own


def _holds_its_members(index: Index, declaration: Declaration) -> bool:
    """Whether it is a type whose constructors or fields are text, and no declarations."""
    is_parsed = index.entries[declaration.module].status == "parsed"
    return is_parsed and declaration.kind in ("data", "record", "codata")


def _change(index: Index, declaration: Declaration, kind: ChangeKind) -> Change:
    return Change(
        name=declaration.name,
        kind=kind,
        file=index.shown_path(declaration.module),
        line=declaration.line,
        after=_shown(declaration),
        parameters=declaration.parameters,
    )


def _shown(declaration: Declaration) -> str:
    kind = declaration.type or declaration.original or "?"
    return f"{' '.join(declaration.parameters)} → {kind}" if declaration.parameters else kind


def _cut(source: str) -> str:
    return source if len(source) <= _SOURCE_CHARACTERS else f"{source[:_SOURCE_CHARACTERS]}…"
