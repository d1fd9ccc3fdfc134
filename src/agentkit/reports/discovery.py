"""Which files of a folder are reports. Any other document is named, with the reason."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from agentkit.problems import Problem

DATED = re.compile(r"(\d{4})\D?(\d\d)\D?(\d\d)")

_USUAL_NAME = re.compile(r"\d{4}-\d\d-\d\d-.+\.md")
_HEADER = re.compile(rb"(?i)(?:tools\s+called|harness)[*_]*\s*:")
_MARKDOWN = (".md", ".markdown")
_DOCUMENTS = (*_MARKDOWN, ".mdx", ".txt", ".rst", ".org", ".adoc", ".html", ".docx", ".pdf", "")
_ABOUT_THE_FOLDER = ("readme", "template", "index", "license", "contributing")


def report_paths(folder: Path) -> list[Path]:
    """At any depth, in the order of their names."""
    found = (path for path in _documents(folder) if not _objection(folder, path))
    return sorted(found, key=lambda path: (path.name, path))


def unread_files(folder: Path, known: Sequence[Path] = ()) -> list[Problem]:
    """`known` are files and folders that are read for another purpose."""
    return [
        Problem(path, None, "not-read", objection, "warning")
        for path in _documents(folder)
        if not any(map(path.is_relative_to, known)) and (objection := _objection(folder, path))
    ]


def reports_among(paths: Sequence[Path]) -> list[Path]:
    """Each file once. A folder stands for its reports, and a cited run for those that cite it."""
    found: list[Path] = []
    for path in paths:
        if path.is_dir():
            found += report_paths(path)
        elif path.suffix == ".json" and path.parent.name == "runs":
            beside = report_paths(path.parent.parent)
            found += [each for each in beside if path.stem.encode() in _letters(each)]
        else:
            found.append(path)
    return list(dict.fromkeys(found))


def _documents(folder: Path, is_top: bool = True) -> Iterator[Path]:
    for path in sorted(folder.glob("[!.]*")):
        if path.is_dir() and not path.is_symlink():
            # `pages` holds the site's own pages.
            if path.name != "runs" and not (is_top and path.name == "pages"):
                yield from _documents(path, is_top=False)
        elif path.suffix.lower() in _DOCUMENTS and path.stem.lower() not in _ABOUT_THE_FOLDER:
            yield path


def _objection(folder: Path, path: Path) -> str | None:
    if path.parent == folder and _USUAL_NAME.fullmatch(path.name):
        return None
    if not path.is_file():
        return "this link leads to no file, and is not followed. Put the reports themselves here."
    if path.suffix.lower() not in _MARKDOWN:
        return "this was not checked, as it is not Markdown. Name it .md, or move it away."
    if not _HEADER.search(_letters(path)):
        return "this was not checked, as it has no report's header. Add one, or move it to pages/."
    return None


def _letters(path: Path) -> bytes:
    """Enough to find ASCII words in, whichever encoding the file has."""
    return path.read_bytes().replace(b"\0", b"")
