"""The Agda library that a file belongs to, and the registry in which Agda finds the others."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from agentkit.server.processes import Budget, run_briefly
from agentkit.server.stamps import Stamps
from agentkit.server.toolchain import Toolchain

SOURCE_SUFFIXES = (
    ".agda",
    ".lagda",
    ".lagda.md",
    ".lagda.org",
    ".lagda.rst",
    ".lagda.tex",
    ".lagda.tree",
    ".lagda.typ",
)
LIBRARY_SUFFIX = ".agda-lib"


@dataclass(frozen=True)
class Library:
    root: Path
    """Where Agda must run to read the library's file, and so its flags."""
    file: Path | None = None
    text: str = ""

    @property
    def name(self) -> str | None:
        return next(field_words(self.text, "name"), None)

    @property
    def includes(self) -> list[Path]:
        return [self.root / each for each in field_words(self.text, "include")] or [self.root]


class Registry(NamedTuple):
    file: Path | None
    libraries: tuple[Path, ...]
    stamps: Stamps


def find_library(source: Path, worktree: Path) -> Library:
    """The nearest `.agda-lib`, as Agda seeks it; else the folder that the module's name implies."""
    for folder in source.parents:
        if found := sorted(folder.glob(f"*{LIBRARY_SUFFIX}")):
            return Library(folder, found[0], found[0].read_text("utf-8", "replace"))
        if folder == worktree:
            break
    parts = (*source.parent.parts, source.name.partition(".")[0])
    for name in re.findall(r"(?m)^ *module +([^\s.]+\.\S+)", source.read_text("utf-8", "replace")):
        if (named := tuple(name.split("."))) == parts[-len(named) :]:
            return Library(source.parents[len(named) - 1])
    return Library(source.parent)


def field_words(text: str, field: str) -> Iterator[str]:
    """The values of a field in an `.agda-lib` file, where a backslash escapes a space."""
    inside = False
    for line in text.lstrip("\ufeff").splitlines():
        line = re.split(r"(?:^|\s)--(?:\s|$)", line, maxsplit=1)[0]
        if line[:1].strip():
            name, _, line = line.partition(":")
            inside = name.strip() == field
        if inside:
            words = re.findall(r"(?:\\[ \\]|\S)+", line)
            yield from (re.sub(r"\\([ \\])", r"\1", word) for word in words)


def ask_registry(toolchain: Toolchain, library: Library, source: Path, budget: Budget) -> Registry:
    """Only Agda knows which registry a wrapper gives it. It tells when a library is missing."""
    inquiry = toolchain.command(library.root, ["--library=agentkit-inquiry", str(source)])
    output = run_briefly(inquiry, budget)[1]
    named = re.search(r"(?m)^ +'(/.*)'$", output)
    file = Path(named[1]) if named else None
    listed = re.findall(r"(?m) \((/.*\.agda-lib)\)$", output.partition("Installed libraries:")[2])
    libraries = tuple(Path(each).resolve() for each in listed)
    return Registry(file, libraries, Stamps([file, *libraries] if file else []))
