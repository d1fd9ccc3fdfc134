"""One execution of a gate's command, from entering its place to the finished receipt."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from msgspec import structs

from agentkit.checkers.checker import Checker
from agentkit.gate.audit.coverage import CheckedFiles, checked_files
from agentkit.gate.audit.dependencies import dependency_folders, list_dependencies
from agentkit.gate.audit.receipt import audited, with_observations
from agentkit.gate.audit.untracked import untracked_reads, with_sources_read
from agentkit.gate.control import Control
from agentkit.gate.definition import Gate
from agentkit.gate.reuse.dependencies import save_dependencies
from agentkit.gate.run.execute import Execution, Job, RunSite, execute
from agentkit.gate.run.remote import RemoteRun
from agentkit.gate.run.wrapper import Watch, watching
from agentkit.project.project import Project
from agentkit.runs.receipt import Receipt
from agentkit.runs.record import Finding
from agentkit.runs.store import Store
from agentkit.sources.roles import PathRoles
from agentkit.sources.untracked import last_reads, note_reads, unread_of

Objections = Callable[[], Iterable[Finding]]


@dataclass(frozen=True)
class Attempt:
    project: Project
    gate: Gate
    store: Store
    running: Receipt
    log: BinaryIO
    control: Control
    objections: Objections

    def make(self, place: AbstractContextManager[RunSite]) -> tuple[Receipt, str | None]:
        """The receipt, and for a run in the worktree a file that it read and git does not track."""
        project, gate, receipt = self.project, self.gate, self.running
        watched = gate.checker if gate.audit and project.settings.gate.watch else None
        with place as entered, self._observers(entered, watched) as (watch, remote):
            roles, worktrees = PathRoles(project, gate.profile), project.checkout.worktrees()
            job = Job(receipt.id, gate, roles, entered, worktrees, remote)
            execution = execute(job, watch, self.log, self.control)
            receipt = with_observations(receipt, execution)
            if execution.ending.stopped:
                return stopped(receipt, self.control), None
            return self._judged(receipt, execution)

    @contextmanager
    def _observers(
        self, place: RunSite, watched: Checker | None
    ) -> Iterator[tuple[Watch | None, RemoteRun | None]]:
        if not self.gate.remote:
            with watching(self.store, self.running.id, watched) as watch:
                yield watch, None
            return
        with tempfile.TemporaryDirectory(prefix=f"{self.running.id}-") as name:
            roots = (place.checkout.root, self.project.root)
            remote = RemoteRun(self.gate, *roots, Path(name).resolve(), self.control.cancel)
            yield remote.watch() if watched else None, remote

    def _judged(self, receipt: Receipt, execution: Execution) -> tuple[Receipt, str | None]:
        job, gate = execution.job, self.gate
        files = checked_files(execution) if gate.audit else CheckedFiles()
        reads = untracked_reads(execution, files)
        unread = unread_of(reads)
        if job.root == self.project.root and gate.acceptance and gate.primary:
            # A run that failed may have stopped before it came to a file.
            known = reads if receipt.verdict == "green" else last_reads(self.project.checkout)
            note_reads(self.store, {path: reads[path] or known.get(path, True) for path in reads})
        if not receipt.staged:
            receipt = with_sources_read(receipt, execution, reads) if reads else receipt
        elif job.root == self.project.root:
            if strays := [*sorted(reads.keys() - unread), *files.unlisted]:
                return receipt, strays[0]
            # Files that the commit lacks are none of its findings.
            place = replace(job.place, before=job.place.before.without(unread))
            execution = replace(execution, job=replace(job, place=place))
            files = checked_files(execution) if unread and gate.audit else files
        if receipt.verdict == "green" and gate.audit:
            receipt = audited(
                self.project,
                receipt,
                execution,
                files,
                unread,
                self.objections,
                self.control.cancel,
            )
        # Nothing here would show that a remote host's checker or libraries have changed.
        if receipt.verdict == "green" and gate.acceptance and not job.remote:
            listed = list_dependencies(execution, files)
            receipt = structs.replace(
                receipt,
                dependencies=dependency_folders(execution, files),
                reads=save_dependencies(self.store, listed) if listed else None,
            )
        return receipt, None


def stopped(receipt: Receipt, control: Control) -> Receipt:
    if control.cancel.is_set():
        return structs.replace(receipt, verdict="interrupted", interrupted_by=control.signal_number)
    return structs.replace(receipt, verdict="timeout")
