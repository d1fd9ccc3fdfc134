"""All that a declaration rests on without proof, followed through every import."""

from collections.abc import Iterator
from typing import NamedTuple

from agentkit.checkers.declarations import Assumption, Declaration
from agentkit.index.index import Index


class Foundation(NamedTuple):
    assumptions: tuple[Assumption, ...]
    unknown: tuple[str, ...]
    """Modules on the way that were read as text, or hold a name that the index lacks."""


def foundation_of(index: Index, declaration: Declaration) -> Foundation:
    """Instance arguments are named nowhere in the source, and are not followed."""
    found: set[Assumption] = set()
    unknown: set[str] = set()
    seen, modules = {declaration.name}, set[str]()
    waiting = [declaration]
    while waiting:
        current = waiting.pop()
        found.update(current.assumes)
        needed = list(_needs(index, current))
        if current.module not in modules:
            modules.add(current.module)
            found.update(index.module(current.module).assumes)
            rules = list(_rewrite_rules(index, current.module))
            found.update(Assumption(name, "rewrite") for name in rules)
            needed += rules
        for name in set(needed) - seen:
            seen.add(name)
            if each := index.get(name):
                waiting.append(each)
            else:
                unknown.add(current.module)
    unknown.update(modules.intersection(index.missing))
    return Foundation(tuple(sorted(found)), tuple(sorted(unknown)))


def _needs(index: Index, declaration: Declaration) -> Iterator[str]:
    yield from declaration.uses
    yield from declaration.indirect_uses
    for member in index.members(declaration):
        if member.local or member.kind in ("constructor", "field"):
            yield member.name


def _rewrite_rules(index: Index, module: str) -> Iterator[str]:
    """They apply without being named, wherever they are imported."""
    if index.module(module).rewrites:
        for each in (module, *index.imported_by(module).intersection(index.entries)):
            yield from index.module(each).rewrite_rules
