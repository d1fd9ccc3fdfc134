"""The parts of a report that are written from its runs."""

import re
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from agentkit.reports.claims.facts import Facts
from agentkit.reports.claims.tally import NONE_RECORDED
from agentkit.reports.claims.vocabulary import spelling_of
from agentkit.reports.identity import FIELDS, NOT_RECORDED, logged_value
from agentkit.runs.calls import CallsRun
from agentkit.runs.cited import CitedRun

WIDTH = 80

_PLAIN_TOOL = re.compile(r"[A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)+|normalize")
_MARKUP = re.compile(r"[\\`*<&\[\]]|(?<![^\W_])_|_(?![^\W_])")
_GLUE = "\0"
# A line that opens with one of these would open a list, a heading or a quotation.
_BEFORE_A_MARK = re.compile(r" (?=[\d#>+*=~|-])|(?<=digest) ")


class Written(NamedTuple):
    path: Path
    run_ids: tuple[str, ...]
    remarks: tuple[str, ...]


def calls_among(copies: Sequence[CitedRun]) -> list[CallsRun]:
    return [copy.run for copy in copies if isinstance(copy.run, CallsRun)]


def header_values(runs: Sequence[CallsRun]) -> dict[str, str]:
    """As Markdown, by label."""
    values = {label: as_text(logged_value(label, runs) or NOT_RECORDED) for label in FIELDS}
    return {**values, "Tools called": _tally(runs)}


def as_text(value: str) -> str:
    """Markdown that shows the value as it is."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(value.split()))


def bullet(opening: str, text: str, indent: str = "   ") -> str:
    """The wrapped list item. A figure stays on one line with the word that it belongs to."""
    wrapped = textwrap.fill(
        _BEFORE_A_MARK.sub(_GLUE, text),
        WIDTH,
        initial_indent=opening,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return wrapped.replace(_GLUE, " ")


def _tally(runs: Sequence[CallsRun]) -> str:
    facts = Facts(runs)
    counts, is_incomplete = facts.counts, facts.incomplete
    if not counts:
        return "none" if runs and not is_incomplete else NONE_RECORDED
    hedge = "at least " if is_incomplete else ""
    return ", ".join(f"{_tool(tool)} {hedge}{count}" for tool, count in counts.most_common())


def _tool(name: str) -> str:
    """In a code span if it could be taken for an English word, or for markup."""
    return name if _PLAIN_TOOL.fullmatch(name) else f"`{spelling_of(name)}`"
