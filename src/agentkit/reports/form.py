"""What a report must have and must not have, whatever its runs show."""

import re
from collections.abc import Iterator
from dataclasses import replace

from agentkit.reports.document import HEADER_LABELS, SECTION_LABELS, Report, Section
from agentkit.reports.markdown import Block
from agentkit.reports.placeholders import PLACEHOLDER
from agentkit.reports.results import ReportFinding, finding

_PROMOTIONAL_WORDS = (
    *("amazing", "awesome", "best-in-class", "blazing", "cutting-edge", "delightful"),
    *("effortless", "fantastic", "flawless", "game changer", "game-chang", "groundbreaking"),
    *("incredibl", "indispensable", "invaluable", "lightning-fast", "magical", "phenomenal"),
    *("revolutionary", "seamless", "stellar", "superb", "supercharg", "unparalleled"),
    *("world-class", "like a charm"),
)
_PROMOTIONAL = re.compile(
    r'`[^`]*`|"[^"]*"|\b((?:' + "|".join(_PROMOTIONAL_WORDS).replace(" ", r"\s+") + r")\w*)",
    re.IGNORECASE,
)


def form_findings(report: Report) -> Iterator[ReportFinding]:
    yield from _header_findings(report)
    yield from _section_findings(report)
    for block in report.blocks:
        if "FILL" in block.text:
            for line, _ in _outside_code(PLACEHOLDER, block):
                yield finding("fill-left", line, "FILL marks text that is left for you to write")
    # The plain search is far quicker than the pattern, and nearly always finds nothing.
    lowered = " ".join(report.text.lower().split())
    if any(word in lowered for word in _PROMOTIONAL_WORDS):
        for block in report.blocks:
            for line, word in _outside_code(_PROMOTIONAL, block):
                message = f'"{word}" is promotional; say what happened, with a figure'
                yield finding("promotional", line, message, word)


def _outside_code(pattern: re.Pattern[str], block: Block) -> Iterator[tuple[int, str]]:
    for match in pattern.finditer(block.text):
        if match[1]:
            yield block.line_at(match.start()), " ".join(match[1].split())


def _header_findings(report: Report) -> Iterator[ReportFinding]:
    line = min((field.block.line for field in report.header.values()), default=1)
    for label in HEADER_LABELS:
        if (field := report.header.get(label)) is None:
            yield finding("field-missing", line, f"the header needs a bullet `+  **{label}**: …`")
        elif not field.value:
            yield finding("field-missing", field.block.line, f"the header's {label} is empty")
        line = field.block.line if field else line
    for label, field in report.repeated:
        yield finding("field-repeated", field.block.line, f"the header has {label} already")


def _section_findings(report: Report) -> Iterator[ReportFinding]:
    end = report.blocks[-1].line if report.blocks else 1
    for label in SECTION_LABELS:
        sections = [section for section in report.sections if section.label == label]
        if sections and not any(_has_text(report, section) for section in sections):
            yield finding("section-missing", sections[0].blocks[0].line, f'"{label}" is empty')
        elif not sections:
            missing = finding("section-missing", end, f"the body needs a bullet `+  **{label}**.`")
            # Reports from before agentkit rename their bullets freely.
            is_older = report.evidence is None and bool(report.sections)
            yield replace(missing, severity="warning") if is_older else missing


def _has_text(report: Report, section: Section) -> bool:
    first = section.blocks[0]
    following = report.tokens[first.index + 2 : first.index + 3]
    return (
        len(section.blocks) > 1
        or bool(first.text[section.start :].strip(" .\n"))
        or any(token.type in ("fence", "code_block", "blockquote_open") for token in following)
    )
