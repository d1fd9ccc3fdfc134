"""Bringing the stored runs up to date with the recorders' journals and with logs."""

import sqlite3
import stat
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePath
from typing import NamedTuple

from agentkit.calls.discovery import candidate_logs, lies_in, session_logs, started_in
from agentkit.calls.merge.lookup import RunLookup, lookup_path, versioned_stamp
from agentkit.calls.merge.merger import CallMerger
from agentkit.calls.merge.transaction import CHANGES_FOLDER, finish_changes
from agentkit.calls.read_ahead import read_logs
from agentkit.calls.recorder.journal import JOURNAL_SUFFIX, JOURNALS_FOLDER
from agentkit.calls.recorder.journal_reader import is_live, read_journal
from agentkit.errors import FileError
from agentkit.runs.calls import CallsRun
from agentkit.runs.record import Finding
from agentkit.runs.store import Store
from agentkit.terminal import warn

RECENT_SECONDS = 24 * 60 * 60

Progress = Callable[[Sequence[Path]], Iterable[Path]]


@dataclass
class ImportResult:
    """What one collection did."""

    runs: dict[str, None] = field(default_factory=dict)
    """The IDs of the runs that are new or have changed."""
    new_calls: int = 0
    logs: set[Path] = field(default_factory=set)
    """The logs of a known format, including those that were read before."""
    skipped: dict[Path, str] = field(default_factory=dict)
    damage: dict[Finding, None] = field(default_factory=dict)
    refusal: FileError | None = None
    """Why nothing could be imported from a path that the user named, or from any log."""


Harvest = ImportResult
"""The name that the first release gave it."""


def collect_recorded(store: Store) -> None:
    """Bring the stored runs up to date with every journal. Call it before reading them."""
    folders = [*store.folders(JOURNALS_FOLDER), *store.folders(CHANGES_FOLDER)]
    if any(any(folder.glob("[!.]*")) for folder in folders):
        collect(store, [])


def collect_session(store: Store, session: str | None) -> None:
    """Collect the journals and that session's transcripts.

    If the session has a call that its own transcripts do not show, the call may be another
    session's. Then the project's other transcripts of the last day are read as well.
    """
    if session and (own := list(session_logs(session))):
        _warn_of_refusal(result := collect(store, own))
        if result.refusal or not _may_hold_anothers_calls(store, session):
            return
    if recent := list(filter(_is_recent, candidate_logs(store.checkout.worktrees()))):
        _warn_of_refusal(collect(store, recent, only_this_project=True))
    else:
        collect_recorded(store)


def collect(
    store: Store, logs: Sequence[Path], only_this_project: bool = False, progress: Progress = iter
) -> ImportResult:
    """Enter the journals and these logs. It takes the store's lock."""
    collector = _Collector(store, only_this_project, progress)
    with store.lock():
        finish_changes(store)
        path = lookup_path(store)
        try:
            collector.run(path, logs)
        except sqlite3.DatabaseError:
            # The cache is damaged, or the disk is full. Entering a log twice does no harm.
            path.unlink(missing_ok=True)
            collector.run(None, logs)
    return collector.result


def _warn_of_refusal(result: ImportResult) -> None:
    if result.refusal:
        warn(f"agentkit: {result.refusal.cause}. {result.refusal.remedy}")


def _may_hold_anothers_calls(store: Store, session: str) -> bool:
    """A fork copies its parent's calls, and after `/clear` a recorder keeps the old session."""
    runs = (run for run in store.runs(CallsRun) if run.session == session)
    return any("transcript" not in call.seen_by for run in runs for call in run.log)


def _is_recent(path: Path) -> bool:
    with suppress(OSError):
        return path.stat().st_mtime > time.time() - RECENT_SECONDS
    return False


class _UnreadLog(NamedTuple):
    stamp: str
    size: int


class _Collector:
    def __init__(self, store: Store, only_this_project: bool, progress: Progress) -> None:
        self._progress = progress
        self._store = store
        self._only_this_project = only_this_project
        self.result = ImportResult()

    @cached_property
    def _project(self) -> str:
        return self._store.checkout.name()

    @cached_property
    def _worktrees(self) -> list[Path]:
        return self._store.checkout.worktrees()

    @cached_property
    def _refusal(self) -> FileError | None:
        """A call in a run that cannot be read would look new, and count twice once it can be."""
        if not (path := self._store.unreadable("calls-*")):
            return None
        remedy = "Its owner can `chown` it, or share it through git's `core.sharedRepository`."
        return FileError(path, None, "cannot be read, so no log was imported", remedy)

    def run(self, lookup_file: Path | None, logs: Sequence[Path]) -> None:
        with closing(RunLookup(self._store, lookup_file)) as lookup:
            lookup.catch_up()
            merger = CallMerger(self._store, lookup, self._count)
            folders = self._store.folders(JOURNALS_FOLDER)
            journals = [path for folder in folders for path in folder.glob(f"*{JOURNAL_SUFFIX}")]
            finished = [path for path in journals if self._enter_journal(merger, path)]
            self._enter_logs(merger, logs)
            merger.save()
            lookup.commit()
        # Their calls are in the runs now, so collecting costs no more as sessions pile up.
        for path in finished:
            with suppress(OSError):
                path.unlink()

    def _count(self, run_id: str, before: CallsRun | None, after: CallsRun | None) -> None:
        if before:
            self.result.new_calls -= len(before.log)
        if after:
            self.result.new_calls += len(after.log)
            self.result.runs[run_id] = None
        else:
            self.result.runs.pop(run_id, None)

    def _enter_journal(self, merger: CallMerger, path: Path) -> bool:
        """Whether the journal is finished, and all entered."""
        try:
            with path.open("rb") as journal:
                live = is_live(journal)
                stamp = f"{versioned_stamp(path)} {live}"
                if merger.lookup.has_read(path, stamp):
                    return not live
                session_logs = read_journal(path, journal, live)
        except FileNotFoundError:
            return False
        except FileError as error:
            warn(f"agentkit: skipped {error.cause}. {error.remedy}")
            return False
        for session_log in session_logs:
            merger.enter(session_log, self._project)
        merger.lookup.note_read(path, stamp)
        return not live

    def _enter_logs(self, merger: CallMerger, logs: Sequence[Path]) -> None:
        unread = {path: log for path in logs if (log := self._unread(merger.lookup, path))}
        total_bytes = sum(log.size for log in unread.values())
        with closing(read_logs(list(unread), total_bytes)) as readings:
            for path, reading in zip(self._progress(list(unread)), readings, strict=True):
                if isinstance(reading, str):
                    self.result.skipped[path] = reading
                    continue
                if self._refusal:
                    self.result.refusal = self._refusal
                    continue
                for session_log in reading:
                    merger.enter(session_log, self._project_of(session_log.folder))
                    self.result.damage |= {each: None for each in session_log.findings if each.file}
                merger.lookup.note_read(path, unread[path].stamp)
                self.result.logs.add(path)

    def _unread(self, lookup: RunLookup, path: Path) -> _UnreadLog | None:
        # Taken before reading, so that what is appended meanwhile shows as a change next time.
        stamp = versioned_stamp(path)
        try:
            status = path.stat()
        except OSError as error:
            self.result.skipped[path] = f"cannot be read ({error.strerror})"
            return None
        if lookup.has_read(path, stamp):
            self.result.logs.add(path)
        elif not stat.S_ISREG(status.st_mode):
            self.result.skipped[path] = "not a regular file"
        elif not self._only_this_project or started_in(path, self._worktrees):
            return _UnreadLog(stamp, status.st_size)
        return None

    def _project_of(self, folder: str | None) -> str:
        if not folder or lies_in(folder, self._worktrees):
            return self._project
        return PurePath(folder).name or self._project
