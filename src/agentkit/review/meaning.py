"""Following a changed definition up to the statements that rest on it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache

from agentkit.checkers.declarations import Declaration
from agentkit.index.dependence import Dependence

Path = tuple[str, ...]
"""From a name in a statement down to a changed definition."""


class Effects:
    def __init__(
        self, dependence: Dependence, declarations: Sequence[Declaration], causes: Iterable[str]
    ) -> None:
        """`declarations` are all those at the head that a change could reach."""
        self._dependence = dependence
        self._declarations = declarations
        self._named_by: dict[str, list[str]] = defaultdict(list)
        for each in declarations:
            for name in dependence.named(each.name):
                self._named_by[name].append(each.name)
        self._users = cache(self._find_users)
        # For each name, by cause: the next step down, which for the cause itself is None.
        self._steps: dict[str, dict[str, str | None]] = defaultdict(dict)
        for cause in causes:
            self._spread(cause)
        reached = filter(None, map(dependence.index.get, self._steps))
        self.reaches_an_instance = any("instance" in each.marks for each in reached)

    @property
    def reached(self) -> Collection[str]:
        return self._steps.keys()

    def paths(self, names: Iterable[str]) -> Mapping[str, Path]:
        """By cause, the shortest path from any of the names. The nearest cause is first."""
        found = (self._path(name, cause) for name in names for cause in self._steps.get(name, ()))
        shortest: dict[str, Path] = {}
        for path in sorted(found, key=len):
            shortest.setdefault(path[-1], path)
        return shortest

    def _spread(self, cause: str) -> None:
        self._steps[cause][cause] = None
        waiting = [cause]
        for name in waiting:
            for user in self._users(name):
                if cause not in self._steps[user]:
                    self._steps[user][cause] = name
                    waiting.append(user)

    def _find_users(self, name: str) -> list[str]:
        found = self._dependence.index.get(name)
        if found is None or "instance" not in found.marks:
            return self._named_by[name]
        inferring = (
            e.name for e in self._declarations if name in self._dependence.inferred(e.name)
        )
        return [*self._named_by[name], *inferring]

    def _path(self, name: str, cause: str) -> Path:
        path = [name]
        while step := self._steps[path[-1]][cause]:
            path.append(step)
        return tuple(path)
