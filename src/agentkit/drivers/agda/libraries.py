"""The Agda library that a file belongs to, and the registry in which Agda finds the others."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from agentkit.checkers.agda.libraries import field_words
from agentkit.drivers.agda.executable import Toolchain
from agentkit.process.child import Budget, run_briefly
from agentkit.stamps import Stamps

LIBRARY_SUFFIX = ".agda-lib"


@dataclass(frozen=True)
class Library:
    root: Path
    """Where Agda must run to read the library's file, and so its flags."""
    file: Path | None = None
    text: str = ""

    @property
    def name(self) -> str | None:
        return next(iter(self._field("name")), None)

    @property
    def includes(self) -> list[Path]:
        return [self.root / each for each in self._field("include")] or [self.root]

    @property
    def dependencies(self) -> list[str]:
        return " ".join(self._field("depend")).replace(",", " ").split()

    def module_name(self, source: Path) -> str | None:
        """The name that Agda requires of a file in this place."""
        holders = [each for each in map(Path.resolve, self.includes) if each in source.parents]
        if not holders:
            return None
        folders = source.parent.relative_to(max(holders)).parts
        return ".".join((*folders, source.name.partition(".")[0]))

    def _field(self, name: str) -> list[str]:
        return field_words(self.file, name) if self.file else []


class Registry(NamedTuple):
    file: Path | None
    libraries: tuple[Path, ...]
    stamps: Stamps
    is_missing: bool = False
    """Whether Agda was told to read a file that does not exist, and so checks nothing."""


UNKNOWN_REGISTRY = Registry(None, (), Stamps())


def find_library(source: Path, worktree: Path) -> Library:
    """The nearest `.agda-lib`, as Agda seeks it; else the folder that the module's name implies."""
    for folder in source.parents:
        if file := library_file_in(folder):
            return Library(folder, file, file.read_text("utf-8", "replace"))
        if folder == worktree:
            break
    parts = (*source.parent.parts, source.name.partition(".")[0])
    # A gate's diagnostic may name a file that only its launcher can see.
    text = source.read_text("utf-8", "replace") if source.is_file() else ""
    for name in re.findall(r"(?m)^ *module +([^\s.]+\.\S+)", text):
        if (named := tuple(name.split("."))) == parts[-len(named) :]:
            return Library(source.parents[len(named) - 1])
    return Library(source.parent)


def ask_registry(toolchain: Toolchain, library: Library, source: Path, budget: Budget) -> Registry:
    """Only Agda knows which registry a wrapper gives it. It tells when a library is missing."""
    inquiry = toolchain.command(library.root, ["--library=agentkit-inquiry", str(source)])
    output = run_briefly(inquiry, budget)[1]
    if missing := re.search(r"Libraries file not found:\s+(/.*)", output):
        return Registry(Path(missing[1]), (), Stamps([missing[1]]), is_missing=True)
    if not (named := re.search(r"(?m)^ +'(/.*)'$", output)):
        return UNKNOWN_REGISTRY
    file = Path(named[1])
    listed = re.findall(r"(?m) \((/.*\.agda-lib)\)$", output.partition("Installed libraries:")[2])
    libraries = tuple(Path(each).resolve() for each in listed)
    return Registry(file, libraries, Stamps([file, *libraries]))


def library_file_in(folder: Path) -> Path | None:
    try:
        names = [name for name in os.listdir(folder) if name.endswith(LIBRARY_SUFFIX)]  # noqa: PTH208
    except OSError:
        return None
    return next((folder / name for name in sorted(names) if (folder / name).is_file()), None)
