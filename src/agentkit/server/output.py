"""What Agda prints besides diagnostics: the modules that it reads, and lists of unsolved places."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from agentkit.server.libraries import SOURCE_SUFFIXES
from agentkit.server.source import Place, find_place

# Makes every version name cached modules too, and invalidates no interface.
ANNOUNCE_MODULES = "-vimport.chase:2"
HOLES, METAS, CONSTRAINTS = (
    "UnsolvedInteractionMetas",
    "UnsolvedMetaVariables",
    "UnsolvedConstraints",
)

_ANNOUNCEMENT = re.compile(r" *(Checking|Loading) +(\S+) \((/.*)\)\.$")
_BUILD_FOLDER = re.compile(r"/_build/[^/]+/agda/")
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

    def possible_sources(self) -> list[str]:
        if not self.path.endswith(".agdai"):
            return [self.path]
        stem = _BUILD_FOLDER.sub("/", self.path).removesuffix(".agdai")
        return [stem + suffix for suffix in SOURCE_SUFFIXES]


def announced_module(line: str) -> Module | None:
    found = _ANNOUNCEMENT.match(line)
    return Module(*found.groups()) if found else None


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
