"""A new decision record, shaped like the project's latest one."""

import re
import unicodedata
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from agentkit.errors import AgentkitError
from agentkit.files import read_text, write_atomically
from agentkit.project.git import ask_git
from agentkit.project.project import Project
from agentkit.rendering import render
from agentkit.reports.adrs import ADR_FILE, is_template, numbered_files, own_adr_folder
from agentkit.reports.markdown import blocks, parser

MAX_SLUG_LENGTH = 60

_TITLE_LINE = re.compile(r"(?m)^# +(ADR[- ]?|)(\d+|N+)( ?[-:.–—]+ | )")
_STATUS_BULLET = re.compile(r"(?im)^([-+*] +|)(\**)status(:\**|\**:) +\**(\w+)(.*)")


@dataclass(frozen=True)
class Style:
    """The defaults are for a project that has no record yet."""

    digits: int = 3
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
    path = folder / f"{number:0{style.digits}}-{_slug(title)}.md"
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
    if not ADR_FILE.fullmatch(f"1-{slug}.md") or is_template(Path(f"{slug}.md")):
        raise AgentkitError(
            f"the title `{title}` gives no name for a record's file",
            "Start it with a word in Latin letters that names the decision.",
        )
    return slug


def _highest_number(folder: Path) -> int:
    """Over every branch too, since two branches that take one number merge cleanly."""
    names = [path.name for _, path in numbered_files(folder)]
    if folder.is_dir():
        history = ask_git(
            folder, "log", "--all", "--format=", "--name-only", "--relative", "--", "."
        )
        names += (history or "").split("\n")
    matches = (ADR_FILE.fullmatch(name) for name in names if not is_template(Path(name)))
    return max((int(match[1]) for match in matches if match), default=0)


def _style_of(folder: Path) -> Style:
    records = numbered_files(folder)
    template = next(filter(is_template, sorted(folder.glob("*.md"))), None)
    model = records[-1][1] if records else template
    if model is None:
        return Style()
    text = read_text(model)
    digits = re.match(r"\d*", model.name)
    style = Style(
        digits=len(digits[0]) if digits and digits[0] else Style.digits,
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
