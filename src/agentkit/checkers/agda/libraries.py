"""The installed libraries that a project depends on, found without running Agda."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from agentkit.checkers.agda.coverage import SUFFIXES
from agentkit.errors import FileError
from agentkit.files import read_text

_COMMENT = re.compile(r"(?m)(?:^|(?<=\s))--\s.*")
_FIELD = re.compile(r"(?m)^(\w+):(.*(?:\n[ \t].*)*+)")
_VERSION = re.compile(r"-[\d.]{1,40}$")


def library_files(root: Path) -> Iterator[Path]:
    """Agda's lists of libraries, and the files of each one that the project needs."""
    lists = [
        path
        for folder in _agda_folders()
        for name in ("libraries", "defaults")
        for path in (folder / name, *sorted(folder.glob(f"{name}-*")))
    ]
    yield from lists
    installed: dict[str, list[Path]] = {}
    wanted: list[str] = []
    for path in lists:
        for entry in filter(None, map(str.strip, _text(path).split("\n"))):
            if path.name.startswith("defaults"):
                wanted.append(_VERSION.sub("", entry))
                continue
            library = Path(os.path.expandvars(os.path.expanduser(entry)))  # noqa: PTH111
            for name in _names(library, "name"):
                installed.setdefault(name, []).append(library)
    for own in (*root.glob("*.agda-lib"), *root.glob("*/*.agda-lib")):
        wanted += _names(own, "depend")
        for name in _names(own, "name"):
            installed.pop(name, None)
    while wanted:
        for library in installed.pop(wanted.pop(), ()):
            wanted += _names(library, "depend")
            yield library
            yield from _sources(library.parent)


def _agda_folders() -> list[Path]:
    if folder := os.environ.get("AGDA_DIR"):
        return [Path(folder)]
    config = os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config"
    return [Path.home() / ".agda", Path(config, "agda")]


def field_words(library: Path, field: str) -> list[str]:
    """The words of one field of an `.agda-lib` file, in which `\\ ` is a space."""
    value = " ".join(text for name, text in _FIELD.findall(_text(library)) if name == field)
    return [re.sub(r"\\([ \\])", r"\1", word) for word in re.findall(r"(?:\\.|\S)+", value)]


def _names(library: Path, field: str) -> list[str]:
    names = " ".join(field_words(library, field)).replace(",", " ").split()
    return [_VERSION.sub("", name) for name in names]


def _text(path: Path) -> str:
    try:
        return _COMMENT.sub("", read_text(path))
    except FileError:
        return ""  # Agda says what is wrong with it, if it matters.


def _sources(folder: Path) -> Iterator[Path]:
    if folder.is_relative_to("/nix/store"):
        return  # Its path is a digest of its contents.
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "_build")))
        yield from (Path(parent, name) for name in sorted(names) if name.endswith(SUFFIXES))
