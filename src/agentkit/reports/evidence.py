"""The generated Evidence bullet, which binds a report to its runs and to the final sources.

    `calls-…` (digest 7f3a9c01d2e4), `gate-…` (green, digest 0b1c55e09a37).
    Sources 3f9a1c2b7d4e as of 2026-12-25 03:15:02 UTC.

Reports keep this form for good, so a later release may only add to it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import get_args

from agentkit.reports.markdown import Block
from agentkit.runs.cited import CitedRun, CitedRuns
from agentkit.runs.identity import GENERATED_RUN_ID, RUN_ID
from agentkit.runs.kinds import kind_of_id
from agentkit.runs.receipt import OTHER_SESSION, Verdict

DIGEST_DIGITS = 12
STAMP = re.compile(
    r"Sources\s+(?:(?P<sources>[0-9a-f]{12,64})|unknown)\s+as\s+of\s+"
    r"(?P<day>\d{4}-\d\d-\d\d)\s+(?P<time>\d\d:\d\d:\d\d)\s+UTC\.?",
    re.IGNORECASE,
)

_CITATION = re.compile(
    rf"(?:`(?P<code>[^`]*)`|(?P<bare>{GENERATED_RUN_ID.pattern})(?![\w#]))"
    r"(?:\s+\((?P<notes>[^()`]{0,200})\))?"
)
_DIGEST = re.compile(r"\bdigest (\w+)")


@dataclass(frozen=True, kw_only=True)
class Citation:
    run_id: str
    line: int
    digest: str | None
    """The start of the run's digest. None where the author added the run."""
    verdict: str | None
    borrowed: bool
    """The run is another session's, as a reused receipt may be."""

    def matches(self, copy: CitedRun) -> bool:
        return self.digest in (None, short_digest(copy))


@dataclass(frozen=True)
class Stamp:
    sources: str | None
    """The start of the digest of the sources as they finally stood. None outside a repository."""
    refreshed: datetime


@dataclass(frozen=True)
class Evidence:
    block: Block
    citations: tuple[Citation, ...]
    stamp: Stamp | None


def write_evidence(copies: Sequence[CitedRun], sessions: Sequence[str], stamp: Stamp) -> str:
    """The bullet's text after its label. `sessions` are the report's own."""
    cited = ", ".join(f"`{copy.run.id}` ({_notes(copy, sessions)})" for copy in copies)
    sources = stamp.sources[:DIGEST_DIGITS] if stamp.sources else "unknown"
    when = f"{stamp.refreshed.astimezone(UTC):%Y-%m-%d %H:%M:%S}"
    return f"{cited or 'No runs'}.  Sources {sources} as of {when} UTC."


def read_evidence(blocks: Sequence[Block], copies: CitedRuns) -> Evidence:
    stamp = next(filter(None, (_stamp(block.text) for block in blocks)), None)
    citations: dict[str, Citation] = {}
    for block in blocks:
        for citation in _citations(block, copies, is_first=block is blocks[0]):
            citations.setdefault(citation.run_id, citation)
    return Evidence(blocks[0], tuple(citations.values()), stamp)


def without_citations(text: str) -> str:
    """With spaces for the citations and the stamp, which leaves what the author added."""

    def blank(match: re.Match[str]) -> str:
        return " " * len(match[0]) if match.re is STAMP or match["notes"] else match[0]

    return STAMP.sub(blank, _CITATION.sub(blank, text))


def _notes(copy: CitedRun, sessions: Sequence[str]) -> str:
    notes = copy.run.citation_notes(sessions)
    if copy.run.scripted:
        notes.append("scripted")
    return ", ".join([*notes, f"digest {short_digest(copy)}"])


def short_digest(copy: CitedRun) -> str:
    return copy.digest.rpartition(":")[2][:DIGEST_DIGITS]


def _stamp(text: str) -> Stamp | None:
    if not (match := STAMP.search(text)):
        return None
    try:
        refreshed = datetime.fromisoformat(f"{match['day']}T{match['time']}+00:00")
    except ValueError:
        return None
    return Stamp(match["sources"] and match["sources"].lower()[:DIGEST_DIGITS], refreshed)


def _citations(block: Block, copies: CitedRuns, is_first: bool) -> Iterator[Citation]:
    stamp = STAMP.search(block.text) if is_first else None
    for match in _CITATION.finditer(block.text):
        run_id = match["code"] or match["bare"] or ""
        notes = " ".join((match["notes"] or "").lower().split())
        digest = _DIGEST.search(notes)
        if kind_of_id(run_id.lower()):
            run_id = run_id.lower()
        # A free-form ID looks like any other code, so something else must mark it as a run.
        elif not RUN_ID.fullmatch(run_id) or not (
            digest or (stamp and match.start() < stamp.start()) or copies.path(run_id).is_file()
        ):
            continue
        verdict = notes.partition(",")[0]
        yield Citation(
            run_id=run_id,
            line=block.line_at(match.start()),
            digest=digest[1] if digest else None,
            verdict=verdict if verdict in get_args(Verdict) else None,
            borrowed=OTHER_SESSION in notes,
        )
