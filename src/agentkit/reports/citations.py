"""Whether a report cites the right runs: all of them, and each as it was."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path

from agentkit.errors import FileError
from agentkit.project.checkout import Checkout
from agentkit.project.git import ask_git
from agentkit.reports.document import Report
from agentkit.reports.evidence import Citation
from agentkit.reports.notes import ReportNote, read_notes
from agentkit.reports.results import ReportFinding, against_the_log, finding
from agentkit.runs.calls import CallsRun
from agentkit.runs.cited import CitedRuns
from agentkit.runs.encoding import Run
from agentkit.runs.receipt import Receipt
from agentkit.runs.store import Store
from agentkit.terminal import counted

_REFRESH = "`agentkit report refresh`"


def cited_runs(report: Report, copies: CitedRuns) -> tuple[list[Run], list[ReportFinding]]:
    """The runs of the Evidence bullet that can be relied on, and what is wrong with the others."""
    runs: list[Run] = []
    findings: list[ReportFinding] = []
    for citation in report.evidence.citations if report.evidence else ():
        found = _open(citation, copies)
        if isinstance(found, ReportFinding):
            findings.append(found)
            continue
        runs.append(found)
        if isinstance(found, Receipt) and citation.verdict not in (None, found.verdict):
            stated, logged = f"{found.id} ({citation.verdict})", f"the verdict {found.verdict}"
            findings.append(
                against_the_log("claim-gate", citation.line, stated, logged, (found.id,))
            )
    return runs, findings


def _open(citation: Citation, copies: CitedRuns) -> Run | ReportFinding:
    run_id, line = citation.run_id, citation.line
    try:
        copy = copies.find(run_id)
    except FileError as error:
        message = f"runs/{run_id}.json: {error.problem}. {error.remedy}"
        return finding("run-altered", line, message, runs=(run_id,))
    if copy is None:
        message = f"there is no runs/{run_id}.json beside the report; {_REFRESH} copies it there"
        return finding("run-missing", line, message, runs=(run_id,))
    if not citation.matches(copy):
        message = f"runs/{run_id}.json does not have the digest that the report gives for it"
        return finding("run-altered", line, f"{message}; restore both from git", runs=(run_id,))
    return copy.run


def untracked_findings(report: Report, copies: CitedRuns) -> Iterator[ReportFinding]:
    """The cited runs that a commit of the report would leave behind."""
    if not report.evidence or not copies.folder.is_dir():
        return
    listed = ask_git(copies.folder, "ls-files", "--others", "-z") or ""
    for citation in report.evidence.citations:
        if (name := copies.path(citation.run_id).name) in listed.split("\0"):
            message = f"git does not track runs/{name}; add it, or no clone can check the report"
            yield finding("run-untracked", citation.line, message, runs=(citation.run_id,))


class LocalRuns:
    """The local store's runs by session, read at most once however many reports ask."""

    def __init__(self, checkout: Checkout) -> None:
        self.store = Store(checkout)

    @cached_property
    def notes(self) -> dict[Path, ReportNote]:
        return read_notes(self.store.checkout)

    @cached_property
    def by_session(self) -> dict[str | None, list[Receipt | CallsRun]]:
        runs: dict[str | None, list[Receipt | CallsRun]] = defaultdict(list)
        for calls in self.store.runs(CallsRun):
            runs[calls.session].append(calls)
        for receipt in self.store.runs(Receipt):
            runs[receipt.session].append(receipt)
        return runs

    def sessions_of(self, report: Report, runs: Sequence[Run]) -> list[str]:
        """The sessions that the report is about."""
        citations = report.evidence.citations if report.evidence else ()
        borrowed = {citation.run_id for citation in citations if citation.borrowed}
        note = self.notes.get(report.path.resolve()) if self.notes else None
        own = [run.session for run in runs if run.id not in borrowed]
        return list(filter(None, dict.fromkeys([*own, *(note.sessions if note else ())])))

    def left_out(self, report: Report, runs: Sequence[Run]) -> Iterator[ReportFinding]:
        if not self.store.folders("runs") or not (refreshed := self._refreshed(report, runs)):
            return
        line = report.evidence.block.line if report.evidence else 1
        for session in self.sessions_of(report, runs):
            for run in self.by_session.get(session, ()):
                if run.id not in report.cited and (logged := _before(run, refreshed)):
                    message = f"{run.id} ({logged}) is of the same session; {_REFRESH} cites it"
                    yield finding("run-left-out", line, message, logged=logged, runs=(run.id,))

    def _refreshed(self, report: Report, runs: Sequence[Run]) -> datetime | None:
        stamp = report.evidence and report.evidence.stamp
        note = self.notes.get(report.path.resolve()) if self.notes else None
        # The bullet has whole seconds. The note has the same moment exactly.
        if note and (not stamp or note.refreshed.replace(microsecond=0) == stamp.refreshed):
            return note.refreshed
        return stamp.refreshed if stamp else max((run.started for run in runs), default=None)


def _before(run: Receipt | CallsRun, moment: datetime) -> str | None:
    """What of the run had happened by then, if anything that a report should rest on."""
    if isinstance(run, Receipt):
        if run.seconds is None or run.started + timedelta(seconds=run.seconds) > moment:
            return None
        return f"a gate with the verdict {run.verdict}"
    calls = sum(
        (call.started or run.started) + timedelta(seconds=call.seconds or 0) <= moment
        for call in run.log
    )
    return counted(calls, "call") if calls else None
