"""What Agda prints besides diagnostics: the modules that it reads, and lists of unsolved places."""

from collections.abc import Iterable
from typing import NamedTuple

from agentkit.checkers.agda.coverage import TRACE_LINE
from agentkit.drivers.agda.source import find_place
from agentkit.drivers.types import Place

HOLES, METAS, CONSTRAINTS = (
    "UnsolvedInteractionMetas",
    "UnsolvedMetaVariables",
    "UnsolvedConstraints",
)

_LIST_HEADINGS = {
    "Unsolved interaction metas at the following locations:": HOLES,
    "Unsolved metas at the following locations:": METAS,
}


class Module(NamedTuple):
    verb: str
    name: str
    path: str
    """The source that is being checked, or the interface that is being loaded."""

    @property
    def activity(self) -> str:
        return f"{self.verb} {self.name}"


def announced_module(line: str) -> Module | None:
    found = TRACE_LINE.match(line)
    return Module(*found.groups()) if found and found["path"] else None


def unsolved_places(lines: Iterable[str]) -> dict[str, list[Place]]:
    """Every listed hole and meta, by code. A diagnostic's message holds only the first of many."""
    places: dict[str, set[Place]] = {HOLES: set(), METAS: set()}
    code = None
    for line in lines:
        if code and line.startswith("  /") and (place := find_place(line)):
            places[code].add(place)
        else:
            code = _LIST_HEADINGS.get(line)
    return {code: sorted(found) for code, found in places.items()}
