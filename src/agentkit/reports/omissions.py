"""What a report leaves out: runs of its session, and calls in which a tool broke."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cached_property
from pathlib import Path

from agentkit.project.checkout import Checkout
from agentkit.reports.citations import REFRESH
from agentkit.reports.claims.facts import Facts
from agentkit.reports.document import Report
from agentkit.reports.notes import ReportNote, read_notes
from agentkit.reports.results import Claim, ReportFinding, finding
from agentkit.runs.calls import CallsRun
from agentkit.runs.kinds import Run
from agentkit.runs.receipt import Receipt
from agentkit.runs.review import ReviewRun, last_review
from agentkit.runs.store import Store

_BREAKAGE = re.compile(
    r"(?i)\b(?:time[ds]?[\s-]*outs?|timing\s+out|crash|kill|die[ds]\b|hung|hang|broke|unanswered"
    r"|no\s+(?:answer|response|reply)|internal\s+error|out\s+of\s+memory|disconnect|stall)"
)


class LocalRuns:
    """The local store's runs by session, read at most once however many reports ask."""

    def __init__(self, checkout: Checkout) -> None:
        self.store = Store(checkout)

    @cached_property
    def _notes(self) -> dict[Path, ReportNote]:
        return read_notes(self.store.checkout)

    @cached_property
    def _by_session(self) -> dict[str | None, list[Receipt | CallsRun]]:
        runs: dict[str | None, list[Receipt | CallsRun]] = defaultdict(list)
        for calls in self.store.runs(CallsRun):
            runs[calls.session].append(calls)
        for receipt in self.store.runs(Receipt):
            runs[receipt.session].append(receipt)
        return runs

    def sessions_of(self, report: Report, runs: Sequence[Run]) -> list[str]:
        """The sessions that the report is about."""
        borrowed = {each.run_id for each in report.citations if each.borrowed}
        note = self._note_of(report)
        # A private copy may give its session another name.
        own = [(self.store.find(run.id) or run).session for run in runs if run.id not in borrowed]
        return list(filter(None, dict.fromkeys([*own, *(note.sessions if note else ())])))

    def left_out(self, report: Report, runs: Sequence[Run]) -> Iterator[ReportFinding]:
        if not self.store.folders("runs") or not (refreshed := self._refreshed(report, runs)):
            return
        line = report.evidence_line
        for session in self.sessions_of(report, runs):
            for run in self._by_session.get(session, ()):
                if run.id not in report.cited and (logged := run.finished_by(refreshed)):
                    message = f"{run.id} ({logged}) is of the same session; {REFRESH} cites it"
                    yield finding("run-left-out", line, message, logged=logged, runs=(run.id,))
        if review := self._uncited_review(report, runs, refreshed):
            logged = review.headline()
            message = f"{review.id} ({logged}) is of the same sources; {REFRESH} cites it"
            yield finding("run-left-out", line, message, logged=logged, runs=(review.id,))

    @cached_property
    def _reviews(self) -> list[ReviewRun]:
        return [run for run in self.store.runs(ReviewRun) if run.concerns and run.sources]

    def _uncited_review(
        self, report: Report, runs: Sequence[Run], refreshed: datetime
    ) -> ReviewRun | None:
        final = report.stamp and report.stamp.sources
        if not final or last_review(runs):
            return None
        earlier = (run for run in self._reviews if run.started < refreshed)
        return next((run for run in earlier if (run.sources or "").startswith(final)), None)

    def _note_of(self, report: Report) -> ReportNote | None:
        return self._notes.get(report.path.resolve())

    def _refreshed(self, report: Report, runs: Sequence[Run]) -> datetime | None:
        stamp, note = report.stamp, self._note_of(report)
        # The bullet has whole seconds. The note has the same moment exactly.
        if note and (not stamp or note.refreshed.replace(microsecond=0) == stamp.refreshed):
            return note.refreshed
        return stamp.refreshed if stamp else max((run.started for run in runs), default=None)


def unmentioned_failures(
    report: Report, claims: Sequence[Claim], facts: Facts
) -> Iterator[ReportFinding]:
    """Calls in which the tool itself broke, which is what its makers most need to hear of."""
    broken = [
        (run.id, number, call)
        for run in facts.runs
        for number, call in enumerate(run.log, 1)
        if call.outcome == "failed"
    ]
    if not broken or any(_BREAKAGE.search(block.text) for block in report.blocks):
        return
    awkward = (each for each in report.sections if each.label == "What was awkward or missing")
    line = next((section.blocks[0].line for section in awkward), 1)
    for run_id, number, call in broken:
        rejections = sum(each.outcome == "rejected" for each in facts.calls(call.tool))
        is_mentioned = any(
            claim.kind == "failures" and claim.tool in (None, call.tool) and claim.low > rejections
            for claim in claims
        )
        if not is_mentioned and f"`{run_id}#{number}`" not in report.text:
            logged = f"{call.tool} failed" + (f" ({call.reason})" if call.reason else "")
            message = f"in call {run_id}#{number}, {logged}, and the report does not say so"
            yield finding("failure-unmentioned", line, message, logged=logged, runs=(run_id,))
