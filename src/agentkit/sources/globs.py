"""The patterns by which settings and profiles say what a path is to the gate."""

import fnmatch
import os
import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import takewhile
from pathlib import Path

_WILDCARD = re.compile(r"[*?[]")


class Globs:
    """Patterns for paths from the root. `*` crosses folders, and a folder covers its contents."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self.patterns = tuple(each.removeprefix("./").strip("/") for each in patterns)

    def __contains__(self, path: str) -> bool:
        return bool(self.patterns and self._regex.match(f"{path}/"))

    def find(self, root: Path, skipped: Collection[Path] = ()) -> list[str]:
        """The paths under `root` that match, outside `.git` and the `skipped` folders.

        A folder that matches stands for its contents. A pattern with `**` lists those as well.
        """
        closed = {str(folder) for folder in skipped}
        inside = (each for each in self.patterns if each and ".." not in each.split("/"))
        return sorted({path for pattern in inside for path in _find(pattern, root, closed)})

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        forms = {form for each in self.patterns for form in (each, each.replace("**/", ""))}
        return re.compile("|".join(fnmatch.translate(f"{form}/*") for form in sorted(forms)))


def _find(pattern: str, root: Path, skipped: set[str]) -> Iterator[str]:
    start = "/".join(takewhile(lambda part: not _WILDCARD.search(part), pattern.split("/")))
    if start == pattern:
        yield from [start] if os.path.lexists(root / start) else []
        return
    globs, prefix = Globs([pattern]), f"{root}/"
    for parent, folders, files in os.walk(root / start):
        folders[:] = [
            name for name in folders if name != ".git" and f"{parent}/{name}" not in skipped
        ]
        paths = {name: f"{parent}/{name}".removeprefix(prefix) for name in (*folders, *files)}
        matches = {name: path for name, path in paths.items() if path in globs}
        yield from matches.values()
        if "**" not in pattern:
            folders[:] = [name for name in folders if name not in matches]
