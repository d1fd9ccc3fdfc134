"""A new decision record, shaped like the project's latest one."""

import re
import unicodedata
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from agentkit.errors import AgentkitError
from agentkit.files import nearest_folder, read_text, write_atomically
from agentkit.project.git import ask_git
from agentkit.project.project import Project
from agentkit.rendering import render
from agentkit.reports.adr_files import (
    AdrName,
    is_markdown,
    is_template,
    named_records,
    parse_name,
)
from agentkit.reports.adrs import own_adr_folder
from agentkit.reports.markdown import blocks, parser

MAX_SLUG_LENGTH = 60

_PLAIN_NAME = AdrName()
_TITLE_LINE = re.compile(r"(?m)^# +(ADR[- ]?|)(\d+|N+)( ?[-:.–—]+ | )")
_STATUS_BULLET = re.compile(r"(?im)^([-+*] +|)(\**)status(:\**|\**:) +\**(\w+)(.*)")


@dataclass(frozen=True)
class Style:
    """The defaults are for a project that has no record yet."""

    digits: int = 3
    name: AdrName = _PLAIN_NAME
    """The latest record's, whose form the new file's name takes."""
    file_comment: bool = False
    prefix: str = "ADR-"
    padded: bool = True
    separator: str = ": "
    field: str | None = None
    """How a header field is written, as a format string. None for a Status section."""
    proposed: str = "Proposed"
    sections: tuple[str, ...] = ("Context", "Decision", "Consequences")


def new_adr(project: Project, title: str) -> Path:
    title = " ".join(title.split())
    folder = own_adr_folder(project)
    style = _style_of(folder)
    number = _highest_number(folder) + 1
    today = date.today().strftime("%Y-%m-%d" if "-" in style.name.date else "%Y%m%d")
    key = today if style.name.date else f"{number:0{style.digits}}"
    path = folder / f"{style.name.prefix}{key}{style.name.separator}{_slug(title)}.md"
    if path.exists():
        raise AgentkitError(f"{path} exists already", "Give the decision another title.")
    inside = path.is_relative_to(project.root)
    text = render(
        "adr.md.j2",
        project.template_overrides,
        style=style,
        file=path.relative_to(project.root) if inside else path.name,
        number=f"{number:0{style.digits if style.padded else 1}}",
        title=title,
        date=date.today().isoformat(),
    )
    write_atomically(path, text.encode(errors="replace"))
    return path


def _slug(title: str) -> str:
    plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode()
    slug = "-".join(re.findall("[a-z0-9]+", plain.lower().replace("'", "")))[
        :MAX_SLUG_LENGTH
    ].rstrip("-")
    # After a number, a slug that starts like `12-25` would read as a date.
    if not slug or re.match(r"\d\d-\d\d", slug) or is_template(Path(f"{slug}.md")):
        raise AgentkitError(
            f"the title `{title}` gives no name for an ADR's file",
            "Start it with a word in Latin letters that names the decision.",
        )
    return slug


def _highest_number(folder: Path) -> int:
    """Over every branch too, since two branches that take one number merge cleanly."""
    names = [name for name, _ in named_records(folder)]
    # The folder may exist on other branches only.
    above = nearest_folder(folder)
    listing = ("log", "--all", "--format=", "--name-only", "--no-renames", "--relative", "-z")
    history = ask_git(above, *listing, "--", str(folder.relative_to(above))) or ""
    paths = (Path(each.strip("\n")) for each in history.split("\0"))
    names += filter(None, (parse_name(x) for x in paths if is_markdown(x) and not is_template(x)))
    return max((int(name.digits or 0) for name in names), default=0)


def _style_of(folder: Path) -> Style:
    records = named_records(folder)
    template = next(filter(is_template, sorted(folder.glob("*.md"))), None)
    model = records[-1][1] if records else template
    if model is None:
        return Style()
    text = read_text(model)
    name = parse_name(model) or _PLAIN_NAME
    style = Style(
        digits=len(name.digits) or Style.digits,
        name=name,
        file_comment=text.lstrip().startswith("<!-- File:"),
        # A record's sections are partly its own. A template's are the project's.
        sections=(template and _sections(read_text(template))) or Style.sections,
    )
    if heading := _TITLE_LINE.search(text):
        padded = len(heading[2]) == style.digits
        style = replace(style, prefix=heading[1], padded=padded, separator=heading[3])
    if status := _STATUS_BULLET.search(text.partition("\n## ")[0]):
        bullet, opening, closing, word, rest = status.groups()
        period = "." if rest.rstrip().endswith(".") or rest.startswith(".") else ""
        # Fields that are not list items need a blank line between them.
        field = f"{bullet}{opening}{{}}{closing} {{}}{period}" + ("" if bullet else "\n")
        style = replace(style, field=field, proposed="proposed" if word.islower() else "Proposed")
    return style


def _sections(text: str) -> tuple[str, ...]:
    tokens = parser().parse(text)
    headings = (block.text for block in blocks(tokens) if tokens[block.index - 1].tag == "h2")
    return tuple(heading for heading in headings if heading.lower() != "status")
