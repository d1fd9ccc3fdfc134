"""Links from a report to its project's issues and commits."""

import re
from collections.abc import Iterator

from agentkit.reports.markdown import Block
from agentkit.reports.results import CheckedReport
from agentkit.runs.receipt import Receipt
from agentkit.site.prose import Stretch, Target

_ISSUE = re.compile(
    r"(?i)(?:\b(?:issue|(?P<pull>pull\s+request|PR))s?\s+#?|(?<![\w/&])#)(?P<number>\d{1,9})\b"
    r"(?![.,]\d)"
)
_FURTHER_NUMBER = re.compile(r"(?:,|,?\s+and)\s+(\d{1,9})\b")
_HASH = re.compile(r"\b[0-9a-f]{7,64}\b")


class Tracker:
    """Prose may speak of any project's issue, so it links only the numbers that the header names,
    and only the commits that the receipts name."""

    def __init__(self, result: CheckedReport, project_url: str) -> None:
        self._url = project_url
        self._commits = [run.head for run in result.runs if isinstance(run, Receipt) and run.head]
        self._field = result.report.header.get("Issue or pull request")
        self._named = dict(self._in_header())
        self._targets = {number: stretch.target for number, stretch in self._named.items()}

    def stretches(self, block: Block) -> Iterator[Stretch]:
        if self._field and block.index == self._field.block.index:
            yield from self._named.values()
            return
        for match in _ISSUE.finditer(block.text):
            is_a_call = block.text[: match.start()].lower().endswith(("call ", "calls "))
            if (target := self._targets.get(match["number"])) and not is_a_call:
                yield Stretch(*match.span(), target)
        for match in _HASH.finditer(block.text):
            if commit := next((each for each in self._commits if each.startswith(match[0])), None):
                yield Stretch(*match.span(), Target(f"{self._url}/commit/{commit}"))

    def _in_header(self) -> Iterator[tuple[str, Stretch]]:
        if not (field := self._field):
            return
        text = field.block.text[: field.end]
        if re.search(r"[\w.-]/[\w.-]", text[field.start :]):
            return  # It names another repository, or gives an address of its own.
        for match in _ISSUE.finditer(text, field.start):
            folder = f"{self._url}/{'pull' if match['pull'] else 'issues'}"
            yield match["number"], Stretch(*match.span(), Target(f"{folder}/{match['number']}"))
            end = match.end()
            while more := _FURTHER_NUMBER.match(text, end):
                yield more[1], Stretch(*more.span(1), Target(f"{folder}/{more[1]}"))
                end = more.end()
