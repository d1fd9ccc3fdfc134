"""A field report, read into its title, its header, its sections and its evidence."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from markdown_it.token import Token

from agentkit.errors import FileError
from agentkit.files import read_text
from agentkit.reports.discovery import DATED
from agentkit.reports.evidence import Citation, Evidence, Stamp, read_evidence
from agentkit.reports.markdown import Block, blank_leading_comments, blocks, parser
from agentkit.reports.one_file import CarriedRuns, split_carried
from agentkit.runs.cited import CitedRuns
from agentkit.runs.encoding import MAX_RUN_BYTES

MAX_REPORT_BYTES = 256 * 1024
# In token levels, of which a list takes two. markdown-it silently drops whatever lies deeper.
MAX_NESTING = 18

HEADER_LABELS = (
    "Date",
    "Harness",
    "Model",
    "Effort",
    "Repository",
    "Issue or pull request",
    "Tools called",
)
SECTION_LABELS = (
    "Tools used",
    "What worked",
    "What was awkward or missing",
    "Command line comparison",
)
EVIDENCE_LABEL = "Evidence"

_ALERT = re.compile(r"(?i)>\s*\[!(?:note|tip|important|warning|caution)\]")
_HEADER_FIELD = re.compile(
    "(?:" + "|".join(f"({label})".replace(" ", r"\s+") for label in HEADER_LABELS) + r")\s*:\s*",
    re.IGNORECASE,
)
_VALUE_END = re.compile(r"(?m)\.$")
# In the order of the labels, with the shorter forms that reports use.
_SECTION = re.compile(
    r"""(?: ((?:tools\s+)?used) | (what\s+worked(?:\s+well)?)
          | (what\s+was\s+(?:awkward|missing)(?:\s+(?:or|and)\s+(?:awkward|missing))?)
          | ((?:command[\s-]+line|cli)\s+comparison) | (evidence)
        ) \s*(?:[.:?]|$)\s*""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True)
class HeaderField:
    value: str
    block: Block
    start: int
    end: int
    """With `start`, where the value is in the block's text."""


@dataclass(frozen=True)
class Section:
    """A bullet or a heading of the body, with all that lies under it."""

    label: str | None
    """One of `SECTION_LABELS`, or `EVIDENCE_LABEL`; None for any other text."""
    blocks: list[Block]
    start: int = 0
    """Where the text after the label begins, in the first block."""


@dataclass(frozen=True)
class Report:
    path: Path
    tokens: list[Token]
    blocks: tuple[Block, ...]
    title: str
    header: dict[str, HeaderField]
    """By label, spelt as in `HEADER_LABELS`."""
    cited: tuple[str, ...]
    """The run IDs in the Evidence bullet."""
    text: str = ""
    """The whole file, comments and code blocks included."""
    sections: tuple[Section, ...] = ()
    """All the author's own prose: everything but the title, the header and quotations."""
    evidence: Evidence | None = None
    repeated: tuple[tuple[str, HeaderField], ...] = ()
    """Header fields that were given before."""
    carried: dict[str, Any] | None = None
    """In the one-file form, the stored fields of its runs, by ID."""

    @property
    def date(self) -> str:
        """From the file's name, or else the header. Empty if neither gives one."""
        stated = self.header["Date"].value if "Date" in self.header else ""
        match = DATED.match(self.path.name) or DATED.match(stated)
        return "-".join(match.groups()) if match else ""

    @property
    def citations(self) -> tuple[Citation, ...]:
        return self.evidence.citations if self.evidence else ()

    @property
    def stamp(self) -> Stamp | None:
        return self.evidence.stamp if self.evidence else None

    @property
    def evidence_line(self) -> int:
        return self.evidence.block.line if self.evidence else 1

    def copies(self) -> CitedRuns:
        """Its cited runs: in the file, beside it, or above it if it was filed in a subfolder."""
        if self.carried is not None:
            return CarriedRuns(self.path, self.carried)
        folder = self.path.parent
        for each in (folder, *folder.absolute().parents):
            if any(CitedRuns(each).path(run_id).is_file() for run_id in self.cited):
                return CitedRuns(each)
            if (each / ".git").exists():
                break
        return CitedRuns(folder)

    def packed_copies(self) -> CarriedRuns:
        """The same runs, as the one-file form would carry them."""
        packed = CarriedRuns(self.path, self.carried or {})
        if self.carried is None:
            packed.take(self.copies(), self.cited)
        return packed


def read_report(path: Path) -> Report:
    whole = read_text(path, MAX_RUN_BYTES)
    text, carried = split_carried(path, whole)
    if len(text.encode()) > MAX_REPORT_BYTES:
        problem = f"larger than the limit of {MAX_REPORT_BYTES:,} bytes"
        raise FileError(path, None, problem, "Shorten it.")
    tokens = parser().parse(blank_leading_comments(text))
    deep = (token.map for token in tokens if token.map and token.level > MAX_NESTING)
    if lines := next(deep, None):
        problem = f"lists or quotations are nested {MAX_NESTING // 2} deep or more"
        raise FileError(path, lines[0] + 1, problem, "Flatten them.")
    prose = tuple(blocks(tokens))
    title = next((block for block in prose if tokens[block.index - 1].tag == "h1"), None)
    header: dict[str, HeaderField] = {}
    repeated: list[tuple[str, HeaderField]] = []
    sections: list[Section] = []
    for block in _unquoted(tokens, prose, text.split("\n")):
        in_header = not any(section.label for section in sections[-1:]) and block is not title
        if in_header and (named := _header_field(block)):
            if header.setdefault(*named) is not named[1]:
                repeated.append(named)
        elif block is not title:
            _place_in_section(tokens, block, sections)
    evidence = _evidence(path, sections)
    return Report(
        path,
        tokens,
        prose,
        title.text if title else path.stem,
        header,
        tuple(citation.run_id for citation in evidence.citations) if evidence else (),
        whole,
        tuple(sections),
        evidence,
        tuple(repeated),
        carried,
    )


def _unquoted(tokens: list[Token], prose: Sequence[Block], lines: list[str]) -> Iterator[Block]:
    """An alert such as `> [!NOTE]` is the author's own text."""
    by_index = {block.index: block for block in prose}
    quotes: list[bool] = []
    for index, token in enumerate(tokens):
        if token.type == "blockquote_open":
            quotes.append(not (token.map and _ALERT.search(lines[token.map[0]])))
        elif token.type == "blockquote_close":
            quotes.pop()
        elif not any(quotes) and index in by_index:
            yield by_index[index]


def _header_field(block: Block) -> tuple[str, HeaderField] | None:
    match = _HEADER_FIELD.match(block.text)
    if not match or not match.lastindex:
        return None
    # With no blank line after the header, Markdown joins the next paragraph to its last bullet.
    stop = _VALUE_END.search(block.text, match.end())
    end = stop.start() if stop else len(block.text)
    value = " ".join(block.text[match.end() : end].split())
    return HEADER_LABELS[match.lastindex - 1], HeaderField(value, block, match.end(), end)


def _place_in_section(tokens: list[Token], block: Block, sections: list[Section]) -> None:
    def is_heading(block: Block) -> bool:
        return tokens[block.index - 1].type == "heading_open"

    def level(block: Block) -> int:
        return -1 if is_heading(block) else tokens[block.index].level

    match = _SECTION.match(block.text)
    if match and match.lastindex and not _is_cell(tokens, block):
        label = (*SECTION_LABELS, EVIDENCE_LABEL)[match.lastindex - 1]
        sections.append(Section(label, [block], match.end()))
        return
    is_sibling = bool(sections) and (
        is_heading(block)
        or (
            tokens[block.index - 2].type == "list_item_open"
            and level(block) <= level(sections[-1].blocks[0])
        )
    )
    if is_sibling or not sections:
        sections.append(Section(None, [block]))
    else:
        sections[-1].blocks.append(block)


def _is_cell(tokens: list[Token], block: Block) -> bool:
    return tokens[block.index - 1].tag in ("td", "th")


def _evidence(path: Path, sections: Sequence[Section]) -> Evidence | None:
    candidates = [section for section in sections if section.label == EVIDENCE_LABEL]
    copies = CitedRuns(path.parent)
    read = [read_evidence(section.blocks, copies) for section in candidates]
    # A report may have a bullet of that name which is the author's own, and cites nothing.
    return next((each for each in reversed(read) if each.stamp or each.citations), None)
