"""Choosing the runs that a report rests on."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from agentkit.calls.collecting import collect_session
from agentkit.runs.calls import CallsRun
from agentkit.runs.cited import load_finished
from agentkit.runs.identity import now
from agentkit.runs.kinds import Run
from agentkit.runs.proof import ProofRun
from agentkit.runs.receipt import Receipt
from agentkit.runs.review import ReviewRun
from agentkit.runs.sessions import session_id
from agentkit.runs.store import Store
from agentkit.runs.verdict import verdict_for

# How far back runs that belong to no known session are taken to be the present one's.
RECENT = timedelta(days=1)
_UNNAMED_SESSION = "recorder-"


@dataclass
class Selection:
    sessions: list[str] = field(default_factory=list)
    run_ids: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    """What the author should know of the choice."""

    def add(self, run: Run) -> None:
        if run.is_running:
            self.remarks.append(f"{run.id} is still running. Refresh the report when it ends.")
        elif run.id not in self.run_ids:
            self.run_ids.append(run.id)


def select_named(store: Store, run_ids: Sequence[str]) -> Selection:
    """Exactly those runs. They decide which sessions the report is about."""
    runs = [load_finished(store, run_id) for run_id in dict.fromkeys(run_ids)]
    own = [run for run in runs if isinstance(run, CallsRun)] or runs
    selection = Selection(list(dict.fromkeys(run.session for run in own if run.session)))
    for run in runs:
        selection.add(run)
    whole = select_sessions(store, selection.sessions, sources=None, has_calls=True)
    if others := [run_id for run_id in whole.run_ids if run_id not in selection.run_ids]:
        selection.remarks.append(
            f"The session also has {', '.join(others)}, which the check will ask for. "
            "`agentkit report refresh` adds what is missing."
        )
    return selection


def select_present(store: Store, sources: str | None) -> Selection:
    """The runs of the session that this command runs in; failing that, of the latest one."""
    if session := session_id(store):
        return select_sessions(store, [session], sources)
    collect_session(store, None)
    uncited = [run for run in store.runs(CallsRun) if run.session and not store.is_cited(run.id)]
    latest = max(uncited, key=lambda run: run.ended or run.started, default=None)
    sessions = [latest.session] if latest and latest.session else []
    if sessions and sessions[0].startswith(_UNNAMED_SESSION):
        # A recorder that knows no session names one after itself, anew at each start.
        recent = (run.session or "" for run in uncited if now() - run.started < RECENT)
        sessions += [name for name in recent if name.startswith(_UNNAMED_SESSION)]
    selection = select_sessions(store, list(dict.fromkeys(sessions)), sources, unnamed=True)
    if latest:
        selection.remarks.append(
            "No agent session is known here, so the report rests on the latest runs. "
            "To choose others, name them with --run."
        )
    return selection


def select_sessions(
    store: Store,
    sessions: Sequence[str],
    sources: str | None,
    *,
    unnamed: bool = False,
    has_calls: bool = False,
) -> Selection:
    """All runs of those sessions, and the receipts that they relied on.

    `unnamed` adds the recent receipts of this worktree that belong to no session.
    `has_calls` says that the report cites a run of calls already.
    """
    for session in sessions:
        collect_session(store, session)
    selection = Selection(list(sessions))
    calls = [run for run in store.runs(CallsRun) if run.session in sessions]
    # A run without calls matters only as the sign that the session made none.
    with_calls = [run for run in calls if run.log or run.incomplete]
    for run in with_calls or ([] if has_calls else calls[:1]):
        selection.add(run)
    made_by_calls = {call.receipt for run in calls for call in run.log}
    receipts = sorted(store.runs(Receipt), key=lambda run: run.started)
    own = [
        receipt
        for receipt in receipts
        if receipt.session in sessions
        or receipt.id in made_by_calls
        or (unnamed and _is_stray(store, receipt))
    ]
    for receipt in [*_deciding_receipt(receipts, own, sources), *own]:
        selection.add(receipt)
    for search in store.runs(ProofRun):
        if search.session in sessions:
            selection.add(search)
    if review := _deciding_review(store, sessions, sources):
        selection.add(review)
    return selection


def identify_a_session(store: Store, run_ids: Sequence[str]) -> bool:
    """Whether any of those runs says which session a report is about."""
    return any(store.load(run_id).identifies_session for run_id in run_ids)


def _deciding_receipt(
    receipts: Sequence[Receipt], own: Sequence[Receipt], sources: str | None
) -> list[Receipt]:
    """Another session's, if it was reused or if it overrules the session's own."""
    if sources is None:
        return []
    verdict = verdict_for(receipts, sources)
    is_news = verdict.is_judged and verdict.state != verdict_for(own, sources).state
    return [verdict.receipt] if is_news and verdict.receipt else []


def _deciding_review(
    store: Store, sessions: Sequence[str], sources: str | None
) -> ReviewRun | None:
    """Of the final sources, the one that found most, since a later base can hide a change."""
    reviews = sorted(store.runs(ReviewRun), key=lambda run: run.started, reverse=True)
    if final := [run for run in reviews if sources and run.sources == sources]:
        own = [run for run in final if run.session in sessions]
        return max(own or final, key=lambda run: run.concerns)
    return next((run for run in reviews if run.session in sessions), None)


def _is_stray(store: Store, receipt: Receipt) -> bool:
    return (
        receipt.session is None
        and receipt.worktree in (None, str(store.checkout.root))
        and now() - receipt.started < RECENT
        and not store.is_cited(receipt.id)
    )
