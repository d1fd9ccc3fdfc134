"""What decided which files Agda loaded: its lists of libraries, and the libraries themselves."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from agentkit.checkers.agda.coverage import SUFFIXES
from agentkit.checkers.agda.library import Library, library_file_in, uncommented_text
from agentkit.checkers.checker import Invocation, Libraries, Observation

INQUIRY = "--library=agentkit-inquiry Inquiry.agda"
"""Only Agda knows which list a wrapper gives it. It tells when a library is missing."""

_LIST_IN_ANSWER = re.compile(r"(?m)^ +'(/.*)'$")
_VARIABLE = re.compile(r"\$\{?(\w+)")
_VERSION = re.compile(r"-[\d.]{1,40}$")


def find_libraries(run: Observation) -> Libraries:
    """A library in use counts whole, since a new file in it can make an import ambiguous."""
    answered = [Path(each) for each in _LIST_IN_ANSWER.findall(run.answer)]
    homes = list(dict.fromkeys([*(each.parent for each in answered), *_usual_homes()]))
    lists = [*answered, *_paths_given(run.invocations, "--library-file"), *_in(homes, "libraries")]
    defaults = _in(homes, "defaults")
    entries = _entries(lists)
    installed = [Path(os.path.expandvars(os.path.expanduser(each))) for each in entries]  # noqa: PTH111
    loaded_from = {path.parent for path in run.checked}
    in_use = _libraries_of([run.root, *loaded_from])
    own = [each for each in in_use if each.is_relative_to(run.root)]
    wanted = [*_entries(defaults), *(name for each in in_use for name in _names(each, "name"))]
    for invocation in run.invocations:
        wanted += _values(invocation.arguments, "--library", "-l")
    files = [*map(str, (*lists, *defaults, *installed, *in_use))]
    includes = _paths_given(run.invocations, "--include-path", "-i")
    includes += (each for library in own for each in Library.read(library).includes)
    folders = [*homes, *loaded_from, *includes, *_rival_folders(run.root, includes, loaded_from)]
    consulted = [*map(str, folders)]
    for library in _needed(own, wanted, installed):
        for folder, names in _walk(library.parent):
            consulted.append(folder)
            files += (f"{folder}/{name}" for name in names if name.endswith(SUFFIXES))
    variables = ["HOME", "XDG_CONFIG_HOME", *_VARIABLE.findall("\n".join(entries))]
    return Libraries(files, consulted, variables)


def _rival_folders(root: Path, includes: list[Path], loaded_from: set[Path]) -> set[Path]:
    """Where, outside the checkout, a second module of a loaded one's name would lie."""
    tops = {each.resolve() for each in includes}
    inner = {each.relative_to(top) for each in loaded_from for top in tops & {*each.parents}}
    return {top / each for top in tops if not top.is_relative_to(root) for each in inner}


def _values(arguments: Sequence[str], long: str, short: str | None = None) -> Iterator[str]:
    for word, following in pairwise([*arguments, ""]):
        if word in (long, short):
            yield following
        elif word.startswith(f"{long}="):
            yield word.removeprefix(f"{long}=")
        elif short and word.startswith(short):
            yield word.removeprefix(short)


def _paths_given(invocations: Sequence[Invocation], *option: str) -> list[Path]:
    """As written: Agda reports the target of a link, which may later lead elsewhere."""
    return [each.folder / path for each in invocations for path in _values(each.arguments, *option)]


def _libraries_of(folders: Iterable[Path]) -> list[Path]:
    """The nearest `.agda-lib` above each, whose flags apply to it."""
    found, searched = [], set()
    for start in folders:
        for folder in (start, *start.parents):
            if folder in searched:
                break
            searched.add(folder)
            if file := library_file_in(folder):
                found.append(file)
                break
    return found


def _in(homes: list[Path], name: str) -> list[Path]:
    """Each version of Agda may have its own list, such as `libraries-2.8.0`."""
    return [path for each in homes for path in (each / name, *sorted(each.glob(f"{name}-*")))]


def _entries(lists: list[Path]) -> list[str]:
    lines = (line for path in dict.fromkeys(lists) for line in uncommented_text(path).split("\n"))
    return [entry for line in lines if (entry := line.strip())]


def _needed(own: list[Path], names: list[str], installed: list[Path]) -> Iterator[Path]:
    by_name: dict[str, list[Path]] = {}
    for library in dict.fromkeys(installed):
        for name in _names(library, "name"):
            by_name.setdefault(name, []).append(library)
    wanted = [_VERSION.sub("", name) for name in names]
    for library in own:
        wanted += _names(library, "depend")
        for name in _names(library, "name"):
            by_name.pop(name, None)
    while wanted:
        for library in by_name.pop(wanted.pop(), ()):
            wanted += _names(library, "depend")
            yield library


def _usual_homes() -> list[Path]:
    if folder := os.environ.get("AGDA_DIR"):
        return [Path(folder).absolute()]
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
