"""The flags that Agda gets besides a library's own: the gate's, or those that the user sets."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from agentkit.checkers.agda.coverage import SUFFIXES
from agentkit.checkers.agda.library import Library
from agentkit.drivers.agda.placement import Placement

_LONG_NAMES = {"-i": "--include-path", "-l": "--library", "-W": "--warning", "-v": "--verbose"}
_TAKE_A_VALUE = (
    *_LONG_NAMES.values(),
    *("--library-file", "--termination-depth", "--instance-search-depth", "--inversion-max-depth"),
    *("--compile-dir", "--css", "--dependency-graph", "--dependency-graph-include", "--ghc-flag"),
    *("--html-dir", "--html-highlight", "--latex-dir", "--profile", "--with-compiler"),
)
# These choose what Agda writes or prints, and not what it accepts.
_NO_PART_OF_A_CHECK = (
    *("--build-library", "--color", "--colour", "--compile", "--count-clusters", "--css"),
    *(
        "--dependency-graph",
        "--ghc",
        "--highlight-occurrences",
        "--html",
        "--ignore-all-interfaces",
    ),
    *("--ignore-interfaces", "--interact", "--js", "--latex", "--no-main", "--only-scope-checking"),
    *("--profile", "--trace-imports", "--verbose", "--vim", "--with-compiler", "-c"),
)


@dataclass(frozen=True)
class Flags:
    options: tuple[str, ...] = ()
    """Each is one word, with any path absolute."""
    includes: tuple[Path, ...] = ()

    @classmethod
    def read(cls, words: Sequence[str], folder: Path) -> Self:
        """From a command line that ran in the folder. Its files and backends are left out."""
        options, includes = [], []
        for name, value in _options(words):
            path = Path(os.path.normpath(folder / Path(value or "").expanduser()))
            if name == "--include-path":
                includes.append(path)
            elif name.startswith("-") and not name.startswith(_NO_PART_OF_A_CHECK):
                shown = path if name == "--library-file" else value
                options.append(name if value is None else f"{name}={shown}")
        return cls(tuple(options), tuple(includes))

    @property
    def registry_options(self) -> tuple[str, ...]:
        return tuple(each for each in self.options if each.startswith("--library-file="))

    def words(self, place: Callable[[Path], Path] = Path) -> list[str]:
        return [*self.options, *(f"--include-path={place(each)}" for each in self.includes)]

    def joined(self, other: "Flags") -> Self:
        includes = dict.fromkeys((*self.includes, *other.includes))
        return replace(self, options=self.options + other.options, includes=tuple(includes))

    def including(self, *folders: Path) -> Self:
        return self.joined(Flags(includes=folders))

    def reaching(self, placement: Placement, library: Library) -> Self:
        """With what Agda needs besides, in order to find the file and its library."""
        own = [Path(os.path.normpath(each)) for each in library.includes]
        if library.file is None:
            # Agda looks in its own folder only while it is told of no other.
            return self.including(placement.include) if self.words() else self
        # Agda reads the `.agda-lib` only above the file, and only while no library is named.
        is_named = any(each.startswith("--library=") for each in self.options)
        is_unread = is_named or library.root not in placement.path.parents
        flags = self.with_library(library) if is_unread else self
        return flags if placement.include in own else flags.including(placement.include)

    def with_library(self, library: Library) -> Self:
        """For where Agda would not read the library's file by itself."""
        dependencies = tuple(f"--library={each}" for each in library.dependencies)
        return self.joined(
            Flags(dependencies, tuple(Path(os.path.normpath(each)) for each in library.includes))
        )


def checked_files(words: Sequence[str], folder: Path) -> list[Path]:
    names = (name for name, _ in _options(words))
    return [(folder / each).resolve() for each in names if each.endswith(SUFFIXES)]


def _options(words: Sequence[str]) -> Iterator[tuple[str, str | None]]:
    """Each option by its long name, with its value; and each other word. The runtime's go."""
    rest = iter(words)
    for word in rest:
        if word == "+RTS":
            next((each for each in rest if each == "-RTS"), None)
        elif word[:2] in _LONG_NAMES:
            yield _LONG_NAMES[word[:2]], word[2:] or next(rest, "")
        elif word.startswith("--") and "=" in word:
            name, _, value = word.partition("=")
            yield name, value
        elif word != "--":
            yield word, next(rest, "") if word in _TAKE_A_VALUE else None
