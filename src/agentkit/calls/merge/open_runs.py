"""The few runs that are in memory while calls are entered, and writing them back."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime

from agentkit.calls.merge.lookup import RunLookup, versioned_stamp
from agentkit.calls.merge.open_run import OpenRun
from agentkit.calls.merge.transaction import Change, apply_change, run_path
from agentkit.runs.calls import CallsRun
from agentkit.runs.identity import new_run_id, now
from agentkit.runs.store import Store

OnChange = Callable[[str, CallsRun | None, CallsRun | None], None]
"""Called with a run's ID, and the run before and after."""


class OpenRuns:
    def __init__(self, store: Store, lookup: RunLookup, on_change: OnChange) -> None:
        self._store = store
        self._lookup = lookup
        self._on_change = on_change
        self._open_runs: dict[str, OpenRun] = {}

    def __iter__(self) -> Iterator[OpenRun]:
        return iter(list(self._open_runs.values()))

    def open(self, run_ids: Iterable[str]) -> None:
        for run_id in run_ids:
            if run_id not in self._open_runs and isinstance(
                run := self._store.find(run_id), CallsRun
            ):
                # A run in a store that cannot be written is left whole, like a cited one.
                frozen = self._store.is_cited(run_id) or not run_path(self._store, run_id).exists()
                self._open_runs[run_id] = OpenRun(run, stored=True, frozen=frozen)

    def begin(self, session: str, project: str, started: datetime | None) -> OpenRun:
        started = started or now()
        run_id = new_run_id("calls", started)
        run = CallsRun(id=run_id, started=started, project=project, session=session)
        self._open_runs[run_id] = OpenRun(run, stored=False)
        return self._open_runs[run_id]

    def of_session(self, session: str | None) -> list[OpenRun]:
        """All of the session's runs: the frozen ones, then the others, each oldest first."""
        self.open(self._lookup.of_session(session or ""))
        open_runs = (open_run for open_run in self if open_run.run.session == session)
        return sorted(open_runs, key=lambda open_run: (not open_run.frozen, open_run.run.started))

    def save(self) -> None:
        """Write the runs that have changed, and drop all of them from memory."""
        saved: dict[OpenRun, CallsRun] = {}
        removed = []
        touched = (open_run for open_run in self if open_run.touched)
        for open_run in sorted(touched, key=lambda open_run: open_run.gave_away):
            session = self.of_session(open_run.run.session)
            # A session's first run is kept even if emptied: it shows that a server was offered.
            spare = open_run.is_nameless or session[0] is not open_run
            if open_run.gave_away and spare and not open_run.uses:
                removed.append(open_run)
            elif (run := open_run.finished(session)) != open_run.stored:
                saved[open_run] = run
        gone = tuple(open_run.run.id for open_run in removed)
        apply_change(self._store, Change(saved=tuple(saved.values()), removed=gone))
        for open_run in (*saved, *removed):
            self._on_change(open_run.run.id, open_run.stored, saved.get(open_run))
        for run in saved.values():
            self._lookup.note(run, versioned_stamp(run_path(self._store, run.id)))
        for run_id in gone:
            self._lookup.forget(run_id)
        self._open_runs = {}
