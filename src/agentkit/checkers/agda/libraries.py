"""The installed libraries that a project depends on, found without running Agda."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from agentkit.checkers.agda.coverage import SUFFIXES
from agentkit.checkers.agda.library import Library, uncommented_text
from agentkit.checkers.checker import Libraries

_VARIABLE = re.compile(r"\$\{?(\w+)")
_VERSION = re.compile(r"-[\d.]{1,40}$")


def find_libraries(root: Path) -> Libraries:
    """Agda's lists of libraries, and the files of each one that the project needs."""
    folders = _agda_folders()
    registers, defaults = (_lists(folders, name) for name in ("libraries", "defaults"))
    entries = _entries(registers)
    installed = [Path(os.path.expandvars(os.path.expanduser(each))) for each in entries]  # noqa: PTH111
    own = [*root.glob("*.agda-lib"), *root.glob("*/*.agda-lib")]
    files = [*map(str, registers), *map(str, defaults)]
    consulted = [*map(str, folders), *map(str, installed), *map(str, own)]
    for library in _needed(own, _entries(defaults), installed):
        files.append(str(library))
        for folder, names in _walk(library.parent):
            consulted.append(folder)
            files += (f"{folder}/{name}" for name in names if name.endswith(SUFFIXES))
    return Libraries(files, consulted, _VARIABLE.findall("\n".join(entries)))


def _lists(folders: list[Path], name: str) -> list[Path]:
    """Each version of Agda may have its own, such as `libraries-2.8.0`."""
    return [path for each in folders for path in (each / name, *sorted(each.glob(f"{name}-*")))]


def _entries(lists: list[Path]) -> list[str]:
    lines = (line for path in lists for line in uncommented_text(path).split("\n"))
    return [entry for line in lines if (entry := line.strip())]


def _needed(own: list[Path], defaults: list[str], installed: list[Path]) -> Iterator[Path]:
    by_name: dict[str, list[Path]] = {}
    for library in installed:
        for name in _names(library, "name"):
            by_name.setdefault(name, []).append(library)
    wanted = [_VERSION.sub("", name) for name in defaults]
    for library in own:
        wanted += _names(library, "depend")
        for name in _names(library, "name"):
            by_name.pop(name, None)
    while wanted:
        for library in by_name.pop(wanted.pop(), ()):
            wanted += _names(library, "depend")
            yield library


def _agda_folders() -> list[Path]:
    if folder := os.environ.get("AGDA_DIR"):
        return [Path(folder)]
    config = os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config"
    return [Path.home() / ".agda", Path(config, "agda")]


def _names(library: Path, field: str) -> list[str]:
    names = " ".join(Library.read(library).field(field)).replace(",", " ").split()
    return [_VERSION.sub("", name) for name in names]


def _walk(library: Path) -> Iterator[tuple[str, list[str]]]:
    if library.is_relative_to("/nix/store"):
        return  # Its path is a digest of its contents.
    for folder, inner, names in os.walk(library):
        inner[:] = sorted(name for name in inner if not name.startswith((".", "_build")))
        yield folder, sorted(names)
