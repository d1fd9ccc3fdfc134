"""Architecture decision records, in the styles that projects already use."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from markdown_it.token import Token

from agentkit.errors import FileError
from agentkit.files import read_text
from agentkit.problems import Problem
from agentkit.project.project import Project
from agentkit.reports.adr_files import (
    files_in,
    is_index,
    is_markdown,
    is_template,
    named_records,
    parse_name,
)
from agentkit.reports.adr_status import DATE, current_standing
from agentkit.reports.front_matter import split_front_matter
from agentkit.reports.markdown import Block, blank_leading_comments, blocks, parser, piece

# `ADR-004`, `ADR 0002 § 2`, `[ADR-004][]`. The first group is the number.
ADR_CITATION = re.compile(r"(?<![\w/-])ADR(?:[-\u2010-\u2013]|\s)?(\d{1,5})(?![\w-]|\.\d)")

SUBMITTED_FOLDER = "project-adrs"
"""In a record, it holds a folder `OWNER+NAME` for each project, laid out as the project is."""

_OTHER_MARKUP = (".adoc", ".asciidoc", ".rst", ".org", ".txt", ".tex", ".mdx")
_USUAL_FOLDERS = ("docs/adr", "doc/adr", "docs/adrs", "docs/decisions", "adr")
_TITLE_NUMBER = re.compile(r"(?i)^(?:ADR[-_\s]?\d+\s*[-:.–—]*|\d+\.)\s*")
_FIELD = re.compile(
    r"(?im)^(status|date|supersedes|superseded by)\s*[:|]\s*(.*(?:\n(?![\w ]+:).*)*)"
)
_RELATION = re.compile(r"(?i)\b(superseded\s+by|supersedes)\b:?((?:[^.;]|\.\S){0,200})")


@dataclass(frozen=True)
class AdrFolder:
    repository: str
    """`owner/name`, as a report's header gives it. Numbers are unique only within one."""
    path: Path
    submitted: bool = False
    """It holds copies, which `adr submit` sent without the project's other files."""


@dataclass(frozen=True)
class Adr:
    repository: str
    path: Path
    number: int | None
    """None where the file's name has a date, or only words."""
    label: str
    """`ADR-004`, with the digits of the file's name; without any, `ADR`."""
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
    for path in sorted((project.root / SUBMITTED_FOLDER).glob("[!.]*/")):
        if (repository := path.name.replace("+", "/")) not in project.settings.adrs.others:
            folders.append(AdrFolder(repository, path, submitted=True))
    return folders


def read_adrs(folder: AdrFolder) -> list[Adr]:
    """Raises where two records of one folder share a number, as after a clean merge.

    A file with neither a number nor a date in its name is a record if it gives a status.
    """
    adrs: list[Adr] = []
    numbered: dict[tuple[Path, int], Adr] = {}
    for name, path in named_records(folder.path):
        adrs.append(adr := read_adr(folder.repository, path, name.digits))
        home = path.parent.parent if is_index(path) else path.parent
        if adr.number is not None and (twin := numbered.setdefault((home, adr.number), adr)) != adr:
            problem = f"{twin.label} is also the number of {twin.path.name}"
            raise FileError(path, 1, problem, "Give one of the two the next free number.")
    unnamed = (path for path in _other_texts(folder, adrs) if is_markdown(path))
    return adrs + [adr for path in unnamed if (adr := read_adr(folder.repository, path, "")).status]


def passed_over(folder: AdrFolder, adrs: list[Adr]) -> Iterator[Problem]:
    """A warning for each text in the folder that is not among `adrs`."""
    for path in _other_texts(folder, adrs):
        if path.is_dir():
            reason = "links to folders are not followed. Put the ADRs themselves here."
        elif is_markdown(path):
            reason = "its name has no number or date, and it gives no status. Add one."
        else:
            reason = "only Markdown is read. Convert it."
        yield Problem(path, 1, "adr-skipped", f"left off the site, since {reason}", "warning")


def _other_texts(folder: AdrFolder, adrs: list[Adr]) -> Iterator[Path]:
    read = {adr.path for adr in adrs}
    for path in files_in(folder.path):
        is_text = is_markdown(path) or path.suffix.lower() in _OTHER_MARKUP or path.is_dir()
        if is_text and path not in read and not is_index(path) and not is_template(path):
            yield path


def read_adr(repository: str, path: Path, digits: str) -> Adr:
    front_matter, body = split_front_matter(read_text(path))
    tokens = parser().parse(blank_leading_comments(body))
    prose = list(blocks(tokens))
    title = next((block.text for block in prose if tokens[block.index - 1].tag == "h1"), path.stem)
    opening, section = _opening_and_status(tokens, prose)
    fields = dict(_fields([front_matter or "", *opening]))
    entries = [fields["status"]] if fields.get("status") else section
    standing = current_standing(entries)
    relations = "; ".join([*entries, *(f"{key} {text}" for key, text in fields.items())])
    dated = DATE.search(fields.get("date", ""))
    return Adr(
        repository=repository,
        path=path,
        number=int(digits) if digits else None,
        label=f"ADR-{digits}" if digits else "ADR",
        title=_TITLE_NUMBER.sub("", title) or title or path.stem,
        status=standing.status,
        date=dated[0] if dated else standing.date or _date_in_name(path),
        supersedes=_related(relations, "supersedes"),
        superseded_by=_related(relations, "superseded"),
        tokens=tokens,
    )


def _date_in_name(path: Path) -> str | None:
    date = name.date.replace("-", "") if (name := parse_name(path)) else ""
    return f"{date[:4]}-{date[4:6]}-{date[6:]}" if date else None


def _opening_and_status(tokens: list[Token], prose: list[Block]) -> tuple[list[str], list[str]]:
    """The entries above the first section, and those of the Status section.

    A table's row is one entry, and so is a field with the list beneath it.
    """
    opening: list[str] = []
    status: list[str] = []
    entries, field_level = opening, None
    for block in prose:
        before, text = tokens[block.index - 1], _unstruck(tokens[block.index])
        if before.type == "heading_open":
            is_status = re.fullmatch(r"(?i)[\W\d]*status(?: history)?\W*", text) and not status
            entries = status if is_status else opening if before.tag == "h1" else []
            field_level = None
        elif before.tag in ("td", "th") and tokens[block.index - 2].type != "tr_open":
            entries[-1] += f" | {text}"
        elif field_level is not None and before.level > field_level:
            entries[-1] += f"\n- {text}"
        else:
            entries.append(text)
            field_level = before.level if re.search(r"(?im)^status\s*:\s*\Z", text) else None
    return opening, status


def _unstruck(inline: Token) -> str:
    text, depth = "", 0
    for child in inline.children or ():
        depth += child.nesting if child.tag == "s" else 0
        text += "" if depth else piece(child)
    return re.sub(r"(?is)<(del|s|strike)>.*?</\1>|(?<!~)~\w+~", "", text).strip()


def _fields(texts: list[str]) -> Iterator[tuple[str, str]]:
    for text in reversed(texts):
        yield from ((key.lower(), value) for key, value in _FIELD.findall(text))


def _related(text: str, verb: str) -> tuple[int, ...]:
    numbers = (
        int(number)
        for clause in re.split(r"(?i)(?=\bsupersede[sd]\b)", text)
        if (match := _RELATION.match(clause)) and match[1].lower().startswith(verb)
        for number in ADR_CITATION.findall(match[2])
    )
    return tuple(dict.fromkeys(numbers))
