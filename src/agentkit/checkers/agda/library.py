"""An `.agda-lib` file, and the library that a source file belongs to."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from agentkit.errors import FileError
from agentkit.files import read_text

LIBRARY_SUFFIX = ".agda-lib"
_COMMENT = re.compile(r"(?m)(?:^|(?<=\s))--[^\S\n].*")
_FIELD = re.compile(r"(?m)^(\w+):(.*(?>(?:\n+[ \t].*)*))")


@dataclass(frozen=True)
class Library:
    root: Path
    """Where Agda must run to read the library's file, and so its flags."""
    file: Path | None = None
    text: str = ""
    """Without comments."""

    @classmethod
    def read(cls, file: Path) -> Self:
        return cls(file.parent, file, uncommented_text(file))

    @property
    def name(self) -> str | None:
        return next(iter(self.field("name")), None)

    @property
    def includes(self) -> list[Path]:
        return [self.root / each for each in self.field("include")] or [self.root]

    @property
    def dependencies(self) -> list[str]:
        return " ".join(self.field("depend")).replace(",", " ").split()

    def module_name(self, source: Path) -> str | None:
        """The name that Agda requires of a file in this place."""
        holders = [each for each in map(Path.resolve, self.includes) if each in source.parents]
        if not holders:
            return None
        folders = source.parent.relative_to(max(holders)).parts
        return ".".join((*folders, source.name.partition(".")[0]))

    def field(self, name: str) -> list[str]:
        """The field's words, in which `\\ ` is a space."""
        value = " ".join(text for found, text in _FIELD.findall(self.text) if found == name)
        return [re.sub(r"\\([ \\])", r"\1", word) for word in re.findall(r"(?:\\.|\S)+", value)]


def find_library(source: Path, worktree: Path) -> Library:
    """The nearest `.agda-lib`, as Agda seeks it; else the folder that the module's name implies."""
    for folder in source.parents:
        if file := library_file_in(folder):
            return Library.read(file)
        if folder == worktree:
            break
    parts = (*source.parent.parts, source.name.partition(".")[0])
    # A gate's diagnostic may name a file that only its launcher can see.
    text = source.read_text("utf-8", "replace") if source.is_file() else ""
    for name in re.findall(r"(?m)^ *module +([^\s.]+\.\S+)", text):
        if (named := tuple(name.split("."))) == parts[-len(named) :]:
            return Library(source.parents[len(named) - 1])
    return Library(source.parent)


def library_file_in(folder: Path) -> Path | None:
    try:
        names = [name for name in os.listdir(folder) if name.endswith(LIBRARY_SUFFIX)]  # noqa: PTH208
    except OSError:
        return None
    return next((folder / name for name in sorted(names) if (folder / name).is_file()), None)


def uncommented_text(path: Path) -> str:
    """Of a library's file, or of a list of libraries."""
    try:
        return _COMMENT.sub("", read_text(path))
    except FileError:
        return ""  # Agda says what is wrong with it, if it matters.
