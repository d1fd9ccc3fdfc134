"""Merging session logs into the store: each call once, in a run of its own session."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from agentkit.calls.merge.duplicates import (
    OPEN_END_SECONDS,
    SLACK_SECONDS,
    RunCandidates,
    could_have_duplicate,
    find_duplicates,
    is_identified,
    knows_session_better,
    merge,
)
from agentkit.calls.merge.lookup import RunLookup
from agentkit.calls.merge.open_run import OpenRun
from agentkit.calls.merge.open_runs import OnChange, OpenRuns
from agentkit.calls.session_log import NAMELESS, SessionLog, Use
from agentkit.runs.calls import Call
from agentkit.runs.store import Store

Holders = dict[str, tuple[OpenRun, Use]]
"""By the key of a newly seen use: the run that has it already, and the use as it is there."""


@dataclass
class _Additions:
    """What a log brings to its session."""

    session: str
    uses: list[Use] = field(default_factory=list)
    donors: dict[OpenRun, None] = field(default_factory=dict)
    """The runs of other sessions that some of it came from."""
    called_elsewhere: set[str | None] = field(default_factory=set)
    """Servers whose calls stay in another session's run. They must not look unused here."""

    def take_from(self, open_run: OpenRun) -> None:
        open_run.touched = open_run.gave_away = True
        self.donors[open_run] = None


class CallMerger:
    """Use it under the store's lock. It holds one session's runs in memory at a time."""

    def __init__(self, store: Store, lookup: RunLookup, on_change: OnChange) -> None:
        self.lookup = lookup
        self._runs = OpenRuns(store, lookup, on_change)
        self._session: str | None = None

    def enter(self, session_log: SessionLog, project: str) -> None:
        if session_log.session != self._session:
            self.save()
            self._session = session_log.session
        uses = session_log.uses()
        self._open_related(session_log, uses)
        holders = self._find_holders(session_log, uses)
        idle_counterpart = self._idle_counterpart(session_log, uses)
        additions = _Additions(_true_session(session_log, holders, idle_counterpart))
        for use in uses:
            if use.key in holders:
                _update_known_use(use, *holders[use.key], additions)
                continue
            additions.uses.append(use)
            if isinstance(use, Call) and use.server and use.server not in session_log.servers:
                session_log.saw_server(use.server)
        if idle_counterpart and idle_counterpart.run.session != additions.session:
            additions.take_from(idle_counterpart)
        self._add(additions, session_log, project)

    def save(self) -> None:
        self._runs.save()

    def _open_related(self, session_log: SessionLog, uses: Sequence[Use]) -> None:
        self._runs.open(self.lookup.of_session(session_log.session))
        self._runs.open(self.lookup.holding(session_log.steps))
        if session_log.started and session_log.ended:
            loose = session_log.session.startswith(NAMELESS) or not all(map(is_identified, uses))
            # A transcript's last record may be a call that went on to wait for permission.
            start = session_log.started.timestamp() - (OPEN_END_SECONDS if loose else SLACK_SECONDS)
            end = session_log.ended.timestamp() + OPEN_END_SECONDS
            self._runs.open(self.lookup.during(start, end, only_loose=not loose))

    def _find_holders(self, session_log: SessionLog, uses: Sequence[Use]) -> Holders:
        open_runs = list(self._runs)
        holders: Holders = {
            use.key: (open_run, held)
            for open_run in open_runs
            for use in uses
            if (held := open_run.find(use.key))
        }
        if not open_runs or not (unknown := [use for use in uses if use.key not in holders]):
            return holders
        taken = {held.key for _, held in holders.values()}
        eligible = could_have_duplicate(unknown)
        candidates = [
            RunCandidates(
                open_run.run.session == session_log.session,
                [use for use in open_run.uses.values() if use.key not in taken and eligible(use)],
            )
            for open_run in open_runs
        ]
        for use, number, duplicate in find_duplicates(unknown, candidates):
            holders[use.key] = open_runs[number], duplicate
        return holders

    def _idle_counterpart(self, session_log: SessionLog, uses: Sequence[Use]) -> OpenRun | None:
        """The run that another log made of this same session, where the session made no calls.

        Without a call, a recorder may never learn the session's ID, so client and time must match.
        """
        if any(isinstance(use, Call) for use in uses) or not (
            session_log.started and session_log.ended
        ):
            return None
        for open_run in self._runs:
            run = open_run.run
            if (
                not (open_run.frozen or open_run.gave_away or open_run.calls)
                and open_run.is_nameless != session_log.session.startswith(NAMELESS)
                and run.client == session_log.client
                and session_log.witness not in run.seen_by
                and run.started <= session_log.ended
                and (run.ended or run.started) >= session_log.started
            ):
                return open_run
        return None

    def _add(self, additions: _Additions, session_log: SessionLog, project: str) -> None:
        session = additions.session
        earlier = self._runs.of_session(session)
        reported = {
            finding for open_run in earlier if open_run.frozen for finding in open_run.run.findings
        }
        findings = [finding for finding in session_log.findings if finding not in reported]
        servers = [each for each in session_log.servers if each not in additions.called_elsewhere]

        targets = [open_run for open_run in earlier if not open_run.frozen][-1:]
        if not earlier and (additions.uses or findings or servers):
            targets.append(self._runs.begin(session, project, session_log.started))
        elif not targets and not additions.uses and findings:
            targets.append(self._runs.begin(session, project, session_log.ended))
        for use in additions.uses:
            if not targets or not targets[-1].can_grow:
                targets.append(self._runs.begin(session, project, use.started))
            targets[-1].put(use)

        for target in targets:
            target.touched = True
            target.learn(session_log, servers, findings)
            for donor in additions.donors:
                target.inherit(donor.run)
        if earlier and earlier[0] in targets:
            earlier[0].begin_by(session_log.started)


def _update_known_use(use: Use, holder: OpenRun, held: Use, additions: _Additions) -> None:
    """Bring a known use up to date, and move it if this log knows better whose it is."""
    foreign = holder.run.session != additions.session
    pinned = holder.frozen or holder.run.session_named
    if foreign and not pinned and knows_session_better(use, held):
        del holder.uses[held.key]
        additions.take_from(holder)
        additions.uses.append(merge(held, use))
        return
    if foreign and use.seen_by != ("copy",):
        additions.called_elsewhere.add(use.server)
    if not holder.frozen:
        holder.touched = True
        holder.put(merge(held, use))


def _true_session(
    session_log: SessionLog, holders: Holders, idle_counterpart: OpenRun | None
) -> str:
    """The log's own session, unless its calls are known under a better name."""
    if session_log.session_named:
        return session_log.session
    nameless = session_log.session.startswith(NAMELESS)
    own = (key for key, step in session_log.steps.items() if key in holders and not step.copied)
    for open_run in reversed(
        [*(holders[key][0] for key in own), *filter(None, [idle_counterpart])]
    ):
        if open_run.run.session and (
            open_run.run.session_named or (nameless and not open_run.is_nameless)
        ):
            return open_run.run.session
    return session_log.session
