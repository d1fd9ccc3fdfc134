"""Which declaration at the head is which at the base, also under another name or module."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from agentkit.checkers.declarations import Declaration
from agentkit.review.sameness import Side


class Pairing(NamedTuple):
    pairs: list[tuple[Declaration, Declaration]]
    gone: list[Declaration]
    new: list[Declaration]

    @property
    def new_names(self) -> dict[str, str]:
        return {old.name: new.name for old, new in self.pairs if old.name != new.name}


def is_reviewed(declaration: Declaration) -> bool:
    """The others count as part of each declaration that holds or uses them."""
    is_shorthand = declaration.kind == "alias" and declaration.private
    return not (declaration.local or declaration.kind == "variable" or is_shorthand)


def unnumbered(name: str) -> str:
    """The second `_` of a module is `_@2`, until another is put before it."""
    return ".".join(part.partition("@")[0] for part in name.split("."))


def pair_up(base: Side, head: Side, modules: Collection[str]) -> Pairing:
    gone, new = (
        {
            each.name: each
            for module in side.index.entries
            if module in modules
            for each in side.index.module(module).declarations
            if is_reviewed(each)
        }
        for side in (base, head)
    )
    numbered = {unnumbered(name) for name in (*gone, *new) if "@" in name}
    steady = [name for name in gone if name in new and unnumbered(name) not in numbered]
    pairs = [(gone.pop(name), new.pop(name)) for name in steady]
    unsettled = {*gone, *new}

    def blurred(name: str) -> str:
        return "?" if name in unsettled else name

    def says(side: Side, each: Declaration) -> object:
        return each.kind, side.statement(each).key(blurred)

    def does(side: Side, each: Declaration) -> object:
        parts = [says(side, part) for part in side.index.parts(each)]
        return says(side, each), side.body(each).key(blurred), tuple(parts)

    # From the surest likeness down. Another name with another body is another declaration.
    likenesses: list[Callable[[Side, Declaration], object]] = [
        lambda side, each: (unnumbered(each.name), does(side, each)),
        lambda side, each: (unnumbered(each.name), says(side, each)),
        lambda side, each: (each.short_name, does(side, each)),
        lambda side, each: (each.short_name, says(side, each)),
        does,
        lambda side, each: (unnumbered(each.name), each.kind),
    ]
    for likeness in likenesses:
        if gone and new:
            for old, fresh in _matches(base, head, gone.values(), new.values(), likeness):
                pairs.append((gone.pop(old.name), new.pop(fresh.name)))
    return Pairing(pairs, list(gone.values()), list(new.values()))


def _matches(
    base: Side,
    head: Side,
    gone: Iterable[Declaration],
    new: Iterable[Declaration],
    likeness: Callable[[Side, Declaration], object],
) -> Iterator[tuple[Declaration, Declaration]]:
    waiting: dict[object, list[Declaration]] = defaultdict(list)
    for each in new:
        waiting[likeness(head, each)].append(each)
    for each in list(gone):
        if alike := waiting.get(likeness(base, each)):
            yield each, alike.pop(0)
