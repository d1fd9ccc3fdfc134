"""Entering sightings in the store: each call once, in the growing run of its own session."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime

from agentkit.calls.changes import Change, apply_change, run_path
from agentkit.calls.draft import Draft
from agentkit.calls.index import Index, stamp_of
from agentkit.calls.matching import (
    OPEN_END_SECONDS,
    SLACK_SECONDS,
    Shelf,
    find_twins,
    is_identified,
    knows_session_better,
    merge,
)
from agentkit.calls.sighting import NAMELESS, Sighting, Use
from agentkit.runs.calls import Call, CallsRun
from agentkit.runs.identity import new_run_id, now
from agentkit.runs.store import Store

Holders = dict[str, tuple[Draft, Use]]
"""By the key of a newly seen use: the run that has it already, and the use as it is there."""
OnChange = Callable[[str, CallsRun | None, CallsRun | None], None]
"""Told a run's ID, and the run before and after."""


class Ledger:
    """Use it under the store's lock. It holds one session's runs in memory at a time."""

    def __init__(self, store: Store, index: Index, on_change: OnChange) -> None:
        self.index = index
        self._store = store
        self._on_change = on_change
        self._session: str | None = None
        self._drafts: dict[str, Draft] = {}
        self._growing: list[Draft] = []

    def enter(self, sighting: Sighting, project: str) -> None:
        if sighting.session != self._session:
            self.save()
            self._session = sighting.session
        uses = sighting.uses()
        self._open_related(sighting, uses)
        holders = self._find_holders(sighting, uses)
        twin = self._idle_twin(sighting, uses)
        session = _true_session(sighting, holders, twin)
        self._open(self.index.of_session(session))

        arriving, givers = self._settle(uses, holders, session)
        if twin and twin.run.session != session:
            givers.append(twin)
            twin.absorbed = True
        for use in uses:
            if isinstance(use, Call) and use.server and use.key not in holders:
                sighting.saw_server(use.server)
        # The session did call a server whose calls a citation has frozen in another's run.
        staying = {use.key for use in arriving}
        elsewhere = {
            use.server
            for use in uses
            if (holder := holders.get(use.key))
            and use.seen_by != ("copy",)
            and holder[0].run.session != session
            and holder[1].key not in staying
        }
        servers = [server for server in sighting.servers if server not in elsewhere]
        self._extend(session, sighting, project, arriving, servers, givers)

    def save(self) -> None:
        """Write what has changed, and let go of it."""
        saved, removed = [], []
        drafts = dict.fromkeys([*self._growing, *self._drafts.values()])
        for draft in (draft for draft in drafts if not draft.frozen):
            if draft.absorbed and draft.is_nameless and not draft.uses:
                removed.append(draft)
            elif draft.touched and (run := self._finished(draft)) != draft.stored:
                saved.append((draft.stored, run))
        change = Change(
            saved=tuple(run for _, run in saved), removed=tuple(draft.run.id for draft in removed)
        )
        apply_change(self._store, change)
        for before, run in saved:
            self._on_change(run.id, before, run)
        for draft in removed:
            self._on_change(draft.run.id, draft.stored, None)
            self.index.forget(draft.run.id)
        for run in change.saved:
            self.index.note(run, stamp_of(run_path(self._store, run.id).stat()))
        self._drafts, self._growing = {}, []

    def _finished(self, draft: Draft) -> CallsRun:
        if draft.run.session:
            self._open(self.index.of_session(draft.run.session))
        return draft.finished(self._of_session(draft.run.session))

    def _open_related(self, sighting: Sighting, uses: Sequence[Use]) -> None:
        self._open(self.index.of_session(sighting.session))
        self._open(self.index.holding(sighting.steps))
        if sighting.started and sighting.ended:
            loose = sighting.session.startswith(NAMELESS) or not all(map(is_identified, uses))
            # A transcript's last record may be a call that went on to wait for permission.
            start = sighting.started.timestamp() - (OPEN_END_SECONDS if loose else SLACK_SECONDS)
            end = sighting.ended.timestamp() + OPEN_END_SECONDS
            self._open(self.index.during(start, end, only_loose=not loose))

    def _open(self, run_ids: Iterable[str]) -> None:
        for run_id in run_ids:
            if run_id not in self._drafts and isinstance(run := self._store.find(run_id), CallsRun):
                # A run in a store that cannot be written is left whole, like a cited one.
                frozen = self._store.is_cited(run_id) or not run_path(self._store, run_id).exists()
                self._drafts[run_id] = Draft(run, stored=True, frozen=frozen)

    def _of_session(self, session: str | None) -> list[Draft]:
        drafts = (draft for draft in self._drafts.values() if draft.run.session == session)
        return sorted(drafts, key=lambda draft: (not draft.frozen, draft.run.started))

    def _find_holders(self, sighting: Sighting, uses: Sequence[Use]) -> Holders:
        drafts = list(self._drafts.values())
        holders: Holders = {
            use.key: (draft, held)
            for draft in drafts
            for use in uses
            if (held := draft.find(use.key))
        }
        unknown = [use for use in uses if use.key not in holders]
        if drafts and unknown:
            taken = {held.key for _, held in holders.values()}
            named = all(map(is_identified, unknown))
            shelves = [
                Shelf(
                    draft.run.session == sighting.session,
                    [
                        use
                        for use in draft.uses.values()
                        if use.key not in taken and not (named and is_identified(use))
                    ],
                )
                for draft in drafts
            ]
            for use, number, twin in find_twins(unknown, shelves):
                holders[use.key] = drafts[number], twin
        return holders

    def _idle_twin(self, sighting: Sighting, uses: Sequence[Use]) -> Draft | None:
        """The other half of a session without calls, whose name its recorder never learnt."""
        if any(isinstance(use, Call) for use in uses) or not (sighting.started and sighting.ended):
            return None
        nameless = sighting.session.startswith(NAMELESS)
        for draft in self._drafts.values():
            run = draft.run
            if (
                not (draft.frozen or draft.absorbed or draft.calls)
                and draft.is_nameless != nameless
                and run.client == sighting.client
                and sighting.witness not in run.seen_by
                and run.started <= sighting.ended
                and (run.ended or run.started) >= sighting.started
            ):
                return draft
        return None

    def _settle(
        self, uses: Sequence[Use], holders: Holders, session: str
    ) -> tuple[list[Use], list[Draft]]:
        """Update known uses. Returns those new to this session, and the runs that gave any."""
        arriving = []
        givers: dict[Draft, None] = {}
        for use in uses:
            if use.key not in holders:
                arriving.append(use)
                continue
            draft, held = holders[use.key]
            if draft.frozen:
                continue
            draft.touched = True
            movable = draft.run.session != session and not draft.run.session_named
            if movable and knows_session_better(use, held):
                del draft.uses[held.key]
                draft.absorbed = True
                givers[draft] = None
                arriving.append(merge(held, use))
            else:
                draft.put(merge(held, use))
        return arriving, list(givers)

    def _extend(
        self,
        session: str,
        sighting: Sighting,
        project: str,
        arriving: Sequence[Use],
        servers: Sequence[str],
        givers: Sequence[Draft],
    ) -> None:
        earlier = self._of_session(session)
        told = {finding for draft in earlier if draft.frozen for finding in draft.run.findings}
        findings = [finding for finding in sighting.findings if finding not in told]
        homes = [draft for draft in earlier if not draft.frozen][-1:]
        if not homes and not arriving and (findings or (servers and not earlier)):
            homes.append(
                self._begin(session, project, sighting.ended if earlier else sighting.started)
            )
        for use in arriving:
            if not homes or not homes[-1].can_grow:
                started = use.started if earlier or homes else sighting.started
                homes.append(self._begin(session, project, started))
            homes[-1].put(use)
        for home in homes:
            home.touched = True
            home.learn(sighting, servers, findings)
            if self._of_session(session)[0] is home:
                home.begin_by(sighting.started)
            for giver in givers:
                home.inherit(giver.run)
        self._growing.extend(homes)

    def _begin(self, session: str, project: str, started: datetime | None) -> Draft:
        started = started or now()
        run = CallsRun(
            id=new_run_id("calls", started), started=started, project=project, session=session
        )
        self._drafts[run.id] = Draft(run, stored=False)
        return self._drafts[run.id]


def _true_session(sighting: Sighting, holders: Holders, idle_twin: Draft | None) -> str:
    """The sighting's own session, unless its calls are known under a better name."""
    if sighting.session_named:
        return sighting.session
    nameless = sighting.session.startswith(NAMELESS)
    known = [
        holders[key][0]
        for key, step in sighting.steps.items()
        if key in holders and not step.copied
    ]
    for draft in reversed([*known, *filter(None, [idle_twin])]):
        if draft.run.session and (draft.run.session_named or (nameless and not draft.is_nameless)):
            return draft.run.session
    return sighting.session
