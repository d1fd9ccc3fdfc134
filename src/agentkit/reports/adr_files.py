"""Which files of a folder are decision records, and what their names say."""

import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import NamedTuple

MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdown", ".mkd")

_NAME = re.compile(
    r"(?is)(?P<prefix>adr[-_ ]?|)"
    r"(?:(?P<date>(?:19|20)\d\d(-?)[01]\d\3[0-3]\d)|(?P<digits>\d{1,5}))"
    r"(?:(?P<separator>[-_. ]+).*)?"
)
_INDEXES = ("readme", "index", "_index", "toc", "summary")


class AdrName(NamedTuple):
    """`ADR-003-c`, `0004_d` or `20260105-a`, in its parts. It has digits or a date, not both."""

    prefix: str = ""
    digits: str = ""
    date: str = ""
    separator: str = "-"


def parse_name(path: PurePath) -> AdrName | None:
    """A record with a folder to itself, `007-x/README.md`, goes by the folder's name."""
    stem = path.parent.name if is_index(path) else path.stem
    if not (match := _NAME.fullmatch(stem)) or (is_index(path) and not match["separator"]):
        return None
    return AdrName(
        match["prefix"], match["digits"] or "", match["date"] or "", match["separator"] or "-"
    )


def is_markdown(path: PurePath) -> bool:
    return path.suffix.lower() in MARKDOWN_SUFFIXES


def is_index(path: PurePath) -> bool:
    return path.stem.lower() in _INDEXES


def is_template(path: PurePath) -> bool:
    pattern = r"(?i)(?:adr[-_]?)?(?:(?:\d+|[NX]+)[-_])?(?:adr[-_])?_?template"
    return re.fullmatch(pattern, path.stem) is not None


def files_in(folder: Path) -> Iterator[Path]:
    """All but hidden files, at any depth. A link to a folder counts as a file."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        linked = [name for name in folders if Path(parent, name).is_symlink()]
        yield from (Path(parent, name) for name in sorted(names + linked) if name[0] != ".")


def named_records(folder: Path) -> list[tuple[AdrName, Path]]:
    """The Markdown files whose names have a number or a date, the latest last."""
    found = [
        (name, path)
        for path in files_in(folder)
        if is_markdown(path)
        and not is_template(path)
        and (name := parse_name(path.relative_to(folder)))
    ]
    return sorted(found, key=lambda each: (each[0].date.replace("-", ""), int(each[0].digits or 0)))
