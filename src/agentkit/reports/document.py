"""A field report, read into its title, its header and its cited runs."""

import re
from dataclasses import dataclass
from pathlib import Path

from markdown_it.token import Token

from agentkit.files import read_text
from agentkit.reports.markdown import Block, blank_leading_comments, blocks, parser
from agentkit.runs.identity import GENERATED_RUN_ID

HEADER_LABELS = (
    "Date",
    "Harness",
    "Model",
    "Effort",
    "Repository",
    "Issue or pull request",
    "Tools called",
)
_REPORT_NAME = re.compile(r"\d{4}-\d\d-\d\d-.+\.md")


@dataclass(frozen=True)
class HeaderField:
    value: str
    block: Block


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


def report_paths(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*.md") if _REPORT_NAME.fullmatch(path.name))


def read_report(path: Path) -> Report:
    tokens = parser().parse(blank_leading_comments(read_text(path)))
    prose = tuple(blocks(tokens))
    header: dict[str, HeaderField] = {}
    for block in prose:
        label, _, value = block.text.partition(":")
        if label in HEADER_LABELS:
            header.setdefault(label, HeaderField(" ".join(value.split()).removesuffix("."), block))
    evidence = " ".join(block.text for block in prose if block.text.startswith("Evidence."))
    title = next((block.text for block in prose if tokens[block.index - 1].tag == "h1"), path.stem)
    return Report(path, tokens, prose, title, header, tuple(GENERATED_RUN_ID.findall(evidence)))
