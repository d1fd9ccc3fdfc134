"""Where Agda finds a file among the include paths, which through a link may be another path."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

_MODULE = re.compile(r"(?m)^ *module\s+([^\s(){};]+)")


class Placement(NamedTuple):
    include: Path
    path: Path
    """Beneath `include`. It leads to the file."""

    @property
    def module(self) -> str:
        folders = self.path.parent.relative_to(self.include).parts
        return ".".join((*folders, self.path.name.partition(".")[0]))


def find_placement(file: Path, text: str, includes: Sequence[Path]) -> Placement:
    """Where no include path holds the file, its `include` is the folder that its name implies."""
    stem, dot, suffix = file.name.partition(".")
    names = [each.split(".") for each in dict.fromkeys(_MODULE.findall(text))]
    folders = [Path(os.path.normpath(each)) for each in includes]
    for *parents, last in names:
        for folder in folders:
            if (path := folder.joinpath(*parents, last + dot + suffix)).resolve() == file:
                return Placement(folder, path)
    if holders := [each for each in folders if each.resolve() in file.parents]:
        folder = max(holders)
        return Placement(folder, folder / file.relative_to(folder.resolve()))
    parts = [*file.parent.parts, stem]
    depth = next((len(name) for name in names if name == parts[-len(name) :]), 1)
    return Placement(file.parents[depth - 1], file)
