"""All that a declaration rests on without proof, followed through every import."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from agentkit.checkers.declarations import Assumption, Declaration
from agentkit.index.dependence import Dependence
from agentkit.index.index import Index


class Foundation(NamedTuple):
    assumptions: tuple[Assumption, ...]
    unknown: tuple[str, ...]
    """Modules on the way that were read as text, or hold a name that the index lacks."""


def foundation_of(index: Index, declaration: Declaration) -> Foundation:
    return Foundations(Dependence(index)).of(declaration)


class Foundations:
    def __init__(self, dependence: Dependence) -> None:
        self._dependence = dependence
        self._index = dependence.index
        self._get = cache(self._index.get)
        self._assumes = cache(self._has_assumptions)
        self._rules = cache(lambda module: tuple(self._rewrite_rules(module)))
        self.may_assume = cache(self._may_assume)
        """Whether a module, or anything that it imports, assumes anything at all."""

    def of(self, declaration: Declaration) -> Foundation:
        named = self._reach(declaration.name, inferred=False)
        found = set(self._assumed_by(named))
        if self.may_assume(declaration.module):
            further = set(self._assumed_by(self._reach(declaration.name, inferred=True)))
            found |= {replace(each, inferred=True) for each in further - found}
        unknown = set(self._modules_of(named)).intersection(self._index.missing)
        if lacking := {name for name in named if self._get(name) is None}:
            users = (name for name in named if lacking & self._dependence.named(name))
            unknown.update(self._modules_of(users))
        return Foundation(tuple(sorted(found)), tuple(sorted(unknown)))

    def _reach(self, name: str, inferred: bool) -> set[str]:
        found = self._dependence.reach(name, inferred=inferred)
        while rules := set().union(*map(self._rules, self._modules_of(found))) - found:
            found.update(*(self._dependence.reach(each, inferred=inferred) for each in rules))
        return found

    def _assumed_by(self, names: Iterable[str]) -> Iterator[Assumption]:
        declarations = list(filter(None, map(self._get, names)))
        for each in declarations:
            yield from each.assumes
        for module in {each.module for each in declarations}:
            yield from self._index.module(module).assumes
            yield from (Assumption(rule, "rewrite") for rule in self._rules(module))

    def _modules_of(self, names: Iterable[str]) -> set[str]:
        return {each.module for each in map(self._get, names) if each}

    def _with_imports(self, module: str) -> list[str]:
        return [module, *self._index.imported_by(module).intersection(self._index.entries)]

    def _may_assume(self, module: str) -> bool:
        return any(map(self._assumes, self._with_imports(module)))

    def _has_assumptions(self, name: str) -> bool:
        module = self._index.module(name)
        return bool(module.assumes) or any(each.assumes for each in module.declarations)

    def _rewrite_rules(self, module: str) -> Iterator[str]:
        """They apply without being named, wherever they are imported."""
        if self._index.module(module).rewrites:
            for each in self._with_imports(module):
                yield from self._index.module(each).rewrite_rules
