"""The few runs that are in memory while calls are entered, and writing them back."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime

from agentkit.calls.merge.lookup import Index, stamp_of
from agentkit.calls.merge.open_run import Draft
from agentkit.calls.merge.transaction import Change, apply_change, run_path
from agentkit.runs.calls import CallsRun
from agentkit.runs.identity import new_run_id, now
from agentkit.runs.store import Store

OnChange = Callable[[str, CallsRun | None, CallsRun | None], None]
"""Told a run's ID, and the run before and after."""


class OpenRuns:
    def __init__(self, store: Store, index: Index, on_change: OnChange) -> None:
        self._store = store
        self._index = index
        self._on_change = on_change
        self._drafts: dict[str, Draft] = {}

    def __iter__(self) -> Iterator[Draft]:
        return iter(list(self._drafts.values()))

    def open(self, run_ids: Iterable[str]) -> None:
        for run_id in run_ids:
            if run_id not in self._drafts and isinstance(run := self._store.find(run_id), CallsRun):
                # A run in a store that cannot be written is left whole, like a cited one.
                frozen = self._store.is_cited(run_id) or not run_path(self._store, run_id).exists()
                self._drafts[run_id] = Draft(run, stored=True, frozen=frozen)

    def begin(self, session: str, project: str, started: datetime | None) -> Draft:
        started = started or now()
        run_id = new_run_id("calls", started)
        run = CallsRun(id=run_id, started=started, project=project, session=session)
        self._drafts[run_id] = Draft(run, stored=False)
        return self._drafts[run_id]

    def of_session(self, session: str | None) -> list[Draft]:
        """All of the session's runs: the frozen ones, then the others, each oldest first."""
        self.open(self._index.of_session(session or ""))
        drafts = (draft for draft in self if draft.run.session == session)
        return sorted(drafts, key=lambda draft: (not draft.frozen, draft.run.started))

    def save(self) -> None:
        """Write what has changed, and let go of all."""
        saved: dict[Draft, CallsRun] = {}
        removed = []
        touched = (draft for draft in self if draft.touched)
        for draft in sorted(touched, key=lambda draft: draft.gave_away):
            session = self.of_session(draft.run.session)
            # A session's first run stays even so: it shows that the session had the server.
            spare = draft.is_nameless or session[0] is not draft
            if draft.gave_away and spare and not draft.uses:
                removed.append(draft)
            elif (run := draft.finished(session)) != draft.stored:
                saved[draft] = run
        gone = tuple(draft.run.id for draft in removed)
        apply_change(self._store, Change(saved=tuple(saved.values()), removed=gone))
        for draft in (*saved, *removed):
            self._on_change(draft.run.id, draft.stored, saved.get(draft))
        for run in saved.values():
            self._index.note(run, stamp_of(run_path(self._store, run.id).stat()))
        for run_id in gone:
            self._index.forget(run_id)
        self._drafts = {}
