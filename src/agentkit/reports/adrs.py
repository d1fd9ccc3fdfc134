"""Architecture decision records, in the styles that projects already use."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from markdown_it.token import Token

from agentkit.errors import FileError
from agentkit.files import read_text
from agentkit.project.project import Project
from agentkit.reports.front_matter import split_front_matter
from agentkit.reports.markdown import Block, blank_leading_comments, blocks, parser

# `ADR-004`, `ADR 0002 § 2`, `[ADR-004][]`. The first group is the number.
ADR_CITATION = re.compile(r"(?<![\w/-])ADR(?:[-\u2010-\u2013]|\s)?(\d{1,5})(?![\w-]|\.\d)")
ADR_FILE = re.compile(r"(\d{1,5})-(?!\d\d-\d\d).+\.md")

_USUAL_FOLDERS = ("docs/adr", "doc/adr", "docs/adrs", "docs/decisions", "adr")
_TITLE_NUMBER = re.compile(r"(?i)^(?:ADR[-\s]?\d+\s*[-:.–—]*|\d+\.)\s*")
_FIELD = re.compile(r"(?im)^(status|date|supersedes|superseded by)\s*:\s*(.*(?:\n(?![\w ]+:).*)*)")
_DATE = re.compile(r"\b\d{4}-\d\d-\d\d\b")
_RELATION = re.compile(r"(?i)\b(superseded\s+by|supersedes)\b:?((?:[^.;]|\.\S){0,200})")


@dataclass(frozen=True)
class AdrFolder:
    repository: str
    """`owner/name`, as a report's header gives it. Numbers are unique only within one."""
    path: Path


@dataclass(frozen=True)
class Adr:
    repository: str
    path: Path
    number: int
    label: str
    """`ADR-004`, with the digits of the file's name."""
    title: str
    """Without the number."""
    status: str | None
    """One capitalised word, such as `Accepted`; None where the record gives none."""
    date: str | None
    supersedes: tuple[int, ...]
    superseded_by: tuple[int, ...]
    tokens: list[Token]


def own_adr_folder(project: Project) -> Path:
    if project.settings.adrs.folder:
        return project.path(project.settings.adrs.folder)
    usual = (project.root / folder for folder in _USUAL_FOLDERS)
    return next(filter(Path.is_dir, usual), project.home / _USUAL_FOLDERS[0])


def adr_folders(project: Project) -> list[AdrFolder]:
    """The project's own folder first, then those of the other repositories that it draws on."""
    folders = [AdrFolder(project.checkout.name(), own_adr_folder(project))]
    for repository, setting in project.settings.adrs.others.items():
        if not (path := project.path(setting)).is_dir():
            raise FileError(
                project.settings_path,
                None,
                f"`adrs.others` names {path} for {repository}, which is not a folder",
                "Clone that repository there, or correct the path.",
            )
        folders.append(AdrFolder(repository, path))
    return folders


def numbered_files(folder: Path) -> list[tuple[str, Path]]:
    """Each record's digits and path, in order of number. Templates are left out."""
    found = [
        (match[1], path)
        for path in folder.glob("*.md")
        if (match := ADR_FILE.fullmatch(path.name)) and not is_template(path)
    ]
    return sorted(found, key=lambda entry: (int(entry[0]), entry[1]))


def is_template(path: Path) -> bool:
    return re.fullmatch(r"(?i)(?:\d+-)?(?:adr-)?template", path.stem) is not None


def read_adrs(folder: AdrFolder) -> list[Adr]:
    """Raises where two records share a number, as after a clean merge of two branches."""
    adrs: dict[int, Adr] = {}
    for digits, path in numbered_files(folder.path):
        if twin := adrs.get(int(digits)):
            problem = f"{twin.label} is also the number of {twin.path.name}"
            raise FileError(path, 1, problem, "Give one of the two the next free number.")
        adrs[int(digits)] = read_adr(folder.repository, path, digits)
    return list(adrs.values())


def read_adr(repository: str, path: Path, digits: str) -> Adr:
    front_matter, body = split_front_matter(read_text(path))
    tokens = parser().parse(blank_leading_comments(body))
    prose = list(blocks(tokens))
    title = next((block.text for block in prose if tokens[block.index - 1].tag == "h1"), path.stem)
    fields = dict(_fields([front_matter or "", *_opening(tokens, prose)]))
    status = fields.get("status") or _status_section(tokens, prose)
    relations = "; ".join([status, *(f"{key} {text}" for key, text in fields.items())])
    word = re.search(r"[^\W\d_]+", status)
    dated = _DATE.search(fields.get("date", "")) or _DATE.search(status)
    return Adr(
        repository=repository,
        path=path,
        number=int(digits),
        label=f"ADR-{digits}",
        title=_TITLE_NUMBER.sub("", title) or title or path.stem,
        status=word[0].capitalize() if word else None,
        date=dated[0] if dated else None,
        supersedes=_related(relations, "supersedes"),
        superseded_by=_related(relations, "superseded"),
        tokens=tokens,
    )


def _opening(tokens: list[Token], prose: list[Block]) -> Iterator[str]:
    """The text above the first section. Sections may repeat a Status of their own."""
    for block in prose:
        if tokens[block.index - 1].tag == "h2":
            return
        yield block.text


def _fields(texts: list[str]) -> Iterator[tuple[str, str]]:
    for text in reversed(texts):
        yield from ((key.lower(), value) for key, value in _FIELD.findall(text))


def _status_section(tokens: list[Token], prose: list[Block]) -> str:
    lines: list[str] | None = None
    for block in prose:
        if tokens[block.index - 1].type != "heading_open":
            if lines is not None:
                lines.append(block.text)
        elif lines is not None:
            break
        elif block.text.strip(" :").lower() == "status":
            lines = []
    return re.sub(r"(?s)<!--.*?(?:-->|$)", "", "; ".join(lines or ())).lstrip("; \n")


def _related(text: str, verb: str) -> tuple[int, ...]:
    numbers = (
        int(number)
        for clause in re.split(r"(?i)(?=\bsupersede[sd]\b)", text)
        if (match := _RELATION.match(clause)) and match[1].lower().startswith(verb)
        for number in ADR_CITATION.findall(match[2])
    )
    return tuple(dict.fromkeys(numbers))
