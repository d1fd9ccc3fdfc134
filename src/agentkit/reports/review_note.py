"""The generated quotation in which a report states what its review found."""

import re
from collections.abc import Iterator, Sequence

from agentkit.reports.citations import REFRESH
from agentkit.reports.document import Report
from agentkit.reports.results import ReportFinding, finding
from agentkit.review.markdown import code_span
from agentkit.runs.kinds import Run
from agentkit.runs.review import CHANGE_KINDS, ReviewRun, last_review

_NAMES_STATED = 12
_NOTE = re.compile(r"(?m)^> Review `review-[^`]+`.*(?:\n>.*)*\n?")


def _note(runs: Sequence[Run]) -> str:
    """Empty if none of them is a review."""
    if (review := last_review(runs)) is None:
        return ""
    opening, *items = _sentences(review)
    lines = [opening, *([""] if items else []), *(f"- {each}" for each in items)]
    return "".join(f"> {line}".rstrip() + "\n" for line in lines)


def with_review_note(text: str, runs: Sequence[Run], newline: str) -> str:
    """The note is replaced where it stands, or else added at the end."""
    if not (note := _note(runs).replace("\n", newline)):
        return text
    replaced, count = _NOTE.subn(lambda _: note, text, count=1)
    return replaced if count else f"{text.rstrip()}{newline * 2}{note}"


def review_findings(report: Report, runs: Sequence[Run]) -> Iterator[ReportFinding]:
    if (review := last_review(runs)) is None:
        return
    line = report.evidence_line
    shown = {_words(block.text) for block in report.blocks}
    if review.concerns and not shown.issuperset(map(_words, _sentences(review))):
        message = f"the report does not state what {review.id} found; {REFRESH} writes it"
        yield finding("review-unstated", line, message, logged=review.headline(), runs=(review.id,))
    final = report.stamp and report.stamp.sources
    if final and review.sources and not review.sources.startswith(final):
        message = f"the sources changed after {review.id}; run `agentkit review`, then {REFRESH}"
        yield finding("review-stale", line, message, runs=(review.id,))


def _sentences(review: ReviewRun) -> Iterator[str]:
    """Stored reports are checked against these words, so they must not change."""
    since = f", since {review.base[:12]}" if review.base else ""
    yield f"Review `{review.id}`{since}: {review.concerns} for a person to look at."
    concerns = [each for each in review.changes if each.needs_a_person]
    named = {kind: [each.name for each in concerns if each.kind == kind] for kind in CHANGE_KINDS}
    for kind, names in (*named.items(), ("unknown", review.unknown)):
        if names and review.base:
            more = f", and {len(names) - _NAMES_STATED} more" if names[_NAMES_STATED:] else ""
            yield f"{kind}: {', '.join(map(code_span, names[:_NAMES_STATED]))}{more}"
        elif names:
            yield f"{kind}: {len(names)}"


def _words(text: str) -> str:
    return "".join(text.replace("`", "").split())
