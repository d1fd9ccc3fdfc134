"""Which commits have a green receipt for their sources, and gating those that have none."""

from collections.abc import Iterator

from msgspec import Struct

from agentkit.gate.commits import Commit, read_commits
from agentkit.gate.control import Control
from agentkit.gate.definition import resolve_gate
from agentkit.project.project import Project
from agentkit.runs.cited import CitedRuns
from agentkit.runs.committed import (
    THIS_CLONE,
    WORKING_REPORTS,
    RunFile,
    committed_in,
    read_runs,
    run_files,
)
from agentkit.runs.receipt import Receipt
from agentkit.runs.record import Finding
from agentkit.runs.sharing import fetched_files
from agentkit.runs.store import Store
from agentkit.runs.verdict import SourcesState, SourcesVerdict, verdict_for


class Verified(Struct, frozen=True, kw_only=True):
    commit: str
    subject: str
    sources: str
    receipt: str | None
    """The ID of the receipt by which those sources are green, if they are."""
    state: SourcesState = "unknown"
    decided_by: str | None = None
    """The ID of the receipt that decides, green or not. The fields below are its own."""
    gate: str | None = None
    origin: str | None = None
    findings: tuple[Finding, ...] = ()
    finding_counts: dict[str, int] = {}


class Verification:
    """Commits, with every receipt on them that this clone can see.

    Without a gate's name, a commit is verified by the first gate. If that has not judged it, the
    gate that the project names for commits may.
    """

    def __init__(self, project: Project, revisions: str, gate: str | None = None) -> None:
        self._gate = gate
        self._commits = read_commits(project, revisions)
        self._receipts: dict[str, Receipt] = {}
        self._origins: dict[str, str] = {}
        # The first copy of a receipt counts, so a stored one comes before its redacted copies.
        for receipt in Store(project.checkout).runs(Receipt):
            self._add(receipt, THIS_CLONE)
        files = [file for commit in self._commits for file in _cited_files(commit)]
        files += fetched_files(project.checkout)
        sources = (each.sources(name) for each in self._commits for name in self._gates(each))
        for run, origin in read_runs(project.root, files, sources):
            if isinstance(run, Receipt):
                self._add(run, origin)
        for receipt in CitedRuns(project.reports_folder).runs(Receipt):
            self._add(receipt, WORKING_REPORTS)

    def results(self) -> list[Verified]:
        return list(map(self._result, self._commits))

    def run_missing(self, control: Control) -> Iterator[tuple[Commit, Receipt]]:
        """Gate each commit that is not green, in a scratch checkout. Equal sources run once."""
        from agentkit.gate.run.committed import run_committed

        tried = set()
        for commit in self._commits:
            name, sources, verdict = self._verdict(commit)
            if verdict.green or (name, sources) in tried:
                continue
            tried.add((name, sources))
            known = [each for each in self._receipts.values() if each.covers(sources)]
            receipt = run_committed(commit, resolve_gate(commit.project, name), control, known)
            self._add(receipt, THIS_CLONE)
            yield commit, receipt
            if control.cancel.is_set():
                return

    def _add(self, receipt: Receipt, origin: str) -> None:
        self._receipts.setdefault(receipt.id, receipt)
        self._origins.setdefault(receipt.id, origin)

    def _gates(self, commit: Commit) -> list[str | None]:
        if self._gate or not commit.setup.commit_gate:
            return [self._gate]
        return [None, commit.setup.commit_gate]

    def _verdict(self, commit: Commit) -> tuple[str | None, str, SourcesVerdict]:
        """Of the first gate that has judged the commit, or else of the last that could."""
        for name in self._gates(commit):
            sources = commit.sources(name)
            if (verdict := verdict_for(self._receipts.values(), sources, name)).is_judged:
                break
        return name, sources, verdict

    def _result(self, commit: Commit) -> Verified:
        _, sources, verdict = self._verdict(commit)
        receipt = verdict.receipt
        return Verified(
            commit=commit.id,
            subject=commit.subject,
            sources=sources,
            receipt=verdict.green.id if verdict.green else None,
            state=verdict.state,
            decided_by=receipt.id if receipt else None,
            gate=receipt.gate if receipt else None,
            origin=self._origins[receipt.id] if receipt else None,
            findings=receipt.findings if receipt else (),
            finding_counts=receipt.finding_counts if receipt else {},
        )


def verify_commits(project: Project, revisions: str, gate: str | None = None) -> list[Verified]:
    """One commit, or a range of them from the oldest."""
    return Verification(project, revisions, gate).results()


def _cited_files(commit: Commit) -> Iterator[RunFile]:
    root, folder = commit.project.root, CitedRuns(commit.project.reports_folder).folder
    if folder.is_relative_to(root):
        inside = folder.relative_to(root).as_posix()
        yield from run_files(commit.tree.entries, inside, committed_in(commit.id))
