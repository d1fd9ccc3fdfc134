"""Entering sightings in the store: each call once, in the growing run of its own session."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from agentkit.calls.merge.duplicates import (
    OPEN_END_SECONDS,
    SLACK_SECONDS,
    Shelf,
    could_have_twin,
    find_twins,
    is_identified,
    knows_session_better,
    merge,
)
from agentkit.calls.merge.lookup import Index
from agentkit.calls.merge.open_run import Draft
from agentkit.calls.merge.open_runs import OnChange, OpenRuns
from agentkit.calls.session_log import NAMELESS, Sighting, Use
from agentkit.runs.calls import Call
from agentkit.runs.store import Store

Holders = dict[str, tuple[Draft, Use]]
"""By the key of a newly seen use: the run that has it already, and the use as it is there."""


@dataclass
class _Delivery:
    """What a sighting brings to its session."""

    session: str
    uses: list[Use] = field(default_factory=list)
    givers: dict[Draft, None] = field(default_factory=dict)
    """The runs of other sessions that some of it came from."""
    called_elsewhere: set[str | None] = field(default_factory=set)
    """Servers whose calls stay in another session's run. They must not look unused here."""

    def take_from(self, draft: Draft) -> None:
        draft.touched = draft.gave_away = True
        self.givers[draft] = None


class Ledger:
    """Use it under the store's lock. It holds one session's runs in memory at a time."""

    def __init__(self, store: Store, index: Index, on_change: OnChange) -> None:
        self.index = index
        self._runs = OpenRuns(store, index, on_change)
        self._session: str | None = None

    def enter(self, sighting: Sighting, project: str) -> None:
        if sighting.session != self._session:
            self.save()
            self._session = sighting.session
        uses = sighting.uses()
        self._open_related(sighting, uses)
        holders = self._find_holders(sighting, uses)
        idle_twin = self._idle_twin(sighting, uses)
        delivery = _Delivery(_true_session(sighting, holders, idle_twin))
        for use in uses:
            if use.key in holders:
                _settle(use, *holders[use.key], delivery)
                continue
            delivery.uses.append(use)
            if isinstance(use, Call) and use.server and use.server not in sighting.servers:
                sighting.saw_server(use.server)
        if idle_twin and idle_twin.run.session != delivery.session:
            delivery.take_from(idle_twin)
        self._deliver(delivery, sighting, project)

    def save(self) -> None:
        self._runs.save()

    def _open_related(self, sighting: Sighting, uses: Sequence[Use]) -> None:
        self._runs.open(self.index.of_session(sighting.session))
        self._runs.open(self.index.holding(sighting.steps))
        if sighting.started and sighting.ended:
            loose = sighting.session.startswith(NAMELESS) or not all(map(is_identified, uses))
            # A transcript's last record may be a call that went on to wait for permission.
            start = sighting.started.timestamp() - (OPEN_END_SECONDS if loose else SLACK_SECONDS)
            end = sighting.ended.timestamp() + OPEN_END_SECONDS
            self._runs.open(self.index.during(start, end, only_loose=not loose))

    def _find_holders(self, sighting: Sighting, uses: Sequence[Use]) -> Holders:
        drafts = list(self._runs)
        holders: Holders = {
            use.key: (draft, held)
            for draft in drafts
            for use in uses
            if (held := draft.find(use.key))
        }
        if not drafts or not (unknown := [use for use in uses if use.key not in holders]):
            return holders
        taken = {held.key for _, held in holders.values()}
        eligible = could_have_twin(unknown)
        shelves = [
            Shelf(
                draft.run.session == sighting.session,
                [use for use in draft.uses.values() if use.key not in taken and eligible(use)],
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
        for draft in self._runs:
            run = draft.run
            if (
                not (draft.frozen or draft.gave_away or draft.calls)
                and draft.is_nameless != sighting.session.startswith(NAMELESS)
                and run.client == sighting.client
                and sighting.witness not in run.seen_by
                and run.started <= sighting.ended
                and (run.ended or run.started) >= sighting.started
            ):
                return draft
        return None

    def _deliver(self, delivery: _Delivery, sighting: Sighting, project: str) -> None:
        session = delivery.session
        earlier = self._runs.of_session(session)
        told = {finding for draft in earlier if draft.frozen for finding in draft.run.findings}
        findings = [finding for finding in sighting.findings if finding not in told]
        servers = [each for each in sighting.servers if each not in delivery.called_elsewhere]

        homes = [draft for draft in earlier if not draft.frozen][-1:]
        if not earlier and (delivery.uses or findings or servers):
            homes.append(self._runs.begin(session, project, sighting.started))
        elif not homes and not delivery.uses and findings:
            homes.append(self._runs.begin(session, project, sighting.ended))
        for use in delivery.uses:
            if not homes or not homes[-1].can_grow:
                homes.append(self._runs.begin(session, project, use.started))
            homes[-1].put(use)

        for home in homes:
            home.touched = True
            home.learn(sighting, servers, findings)
            for giver in delivery.givers:
                home.inherit(giver.run)
        if earlier and earlier[0] in homes:
            earlier[0].begin_by(sighting.started)


def _settle(use: Use, holder: Draft, held: Use, delivery: _Delivery) -> None:
    """Bring a known use up to date, and move it if this log knows better whose it is."""
    foreign = holder.run.session != delivery.session
    pinned = holder.frozen or holder.run.session_named
    if foreign and not pinned and knows_session_better(use, held):
        del holder.uses[held.key]
        delivery.take_from(holder)
        delivery.uses.append(merge(held, use))
        return
    if foreign and use.seen_by != ("copy",):
        delivery.called_elsewhere.add(use.server)
    if not holder.frozen:
        holder.touched = True
        holder.put(merge(held, use))


def _true_session(sighting: Sighting, holders: Holders, idle_twin: Draft | None) -> str:
    """The sighting's own session, unless its calls are known under a better name."""
    if sighting.session_named:
        return sighting.session
    nameless = sighting.session.startswith(NAMELESS)
    own = (key for key, step in sighting.steps.items() if key in holders and not step.copied)
    for draft in reversed([*(holders[key][0] for key in own), *filter(None, [idle_twin])]):
        if draft.run.session and (draft.run.session_named or (nameless and not draft.is_nameless)):
            return draft.run.session
    return sighting.session
