"""At the end of each turn: ask once for the gate, and once for the report. Never run either."""

from datetime import datetime

from msgspec import structs

from agentkit.files import read_text
from agentkit.gate.reuse.lookup import gate_state
from agentkit.hooks.event import Answer, Event, block_stop
from agentkit.hooks.standing import describe_gate, is_gate_running
from agentkit.project.git import ask_git
from agentkit.project.project import Project
from agentkit.reports.notes import report_of
from agentkit.reports.placeholders import has_placeholder
from agentkit.runs.sessions import Session, find_session, new_session, notes_of, save_session
from agentkit.runs.store import Store
from agentkit.runs.verdict import SourcesVerdict
from agentkit.sources.snapshot import snapshot_of

GATE, REPORT = "gate", "report"


def judge_stop(project: Project, store: Store, event: Event) -> Answer | None:
    settings = project.settings.hooks
    wanted = {GATE: settings.ask_for_gate, REPORT: settings.ask_for_report}
    open_topics = {topic for topic, on in wanted.items() if on} - _asked(store, event.session)
    if not open_topics:
        return None
    snapshot, verdict = gate_state(project)
    if snapshot is None:
        return None
    session = _session_here(project, store, event, snapshot.sources)
    if not _is_own_work(project, session, snapshot.sources) or is_gate_running(store, verdict):
        return None
    owed = {GATE: _gate_request(verdict), REPORT: _report_request(project, event.session)}
    # Under the lock, and before answering: a request that is not remembered would repeat for ever.
    with store.lock():
        open_topics -= _asked(store, event.session)
        requests = {topic: text for topic, text in owed.items() if text and topic in open_topics}
        if not requests:
            return None
        save_session(store, structs.replace(session, asked=(*session.asked, *requests)))
    opening = "agentkit: sources changed in this session. Before you finish (this is asked once):"
    return block_stop("\n- ".join([opening, *requests.values()]))


def _asked(store: Store, session_id: str) -> set[str]:
    return {topic for note in notes_of(store, session_id) for topic in note.asked}


def _session_here(project: Project, store: Store, event: Event, sources: str) -> Session:
    """The session's note, with a starting point. Where none was seen, it is the present."""
    session = find_session(store, event.session)
    if session and session.sources:
        return session
    if session is None and (elsewhere := notes_of(store, event.session)):
        session = structs.replace(elsewhere[0], worktree=str(project.root), asked=())
        # A linked worktree's `.git` is a file, written when the worktree is made.
        link = project.root / ".git"
        if link.is_file() and link.stat().st_mtime > session.seen.timestamp():
            sources = _committed_before(project, session.seen) or sources
    session = structs.replace(session or new_session(store, event.session), sources=sources)
    save_session(store, session)
    return session


def _is_own_work(project: Project, session: Session, sources: str) -> bool:
    """Switching branches, pulling or stashing changes the sources too, but to older ones."""
    return sources != session.sources and sources != _committed_before(project, session.seen)


def _committed_before(project: Project, moment: datetime) -> str | None:
    """The sources of this branch's last commit before that moment."""
    # Commit times are whole seconds, so one in the same second may be later.
    before = f"--min-age={int(moment.timestamp()) - 1}"
    commit = ask_git(project.root, "rev-list", "-1", "--first-parent", before, "HEAD", "--")
    return snapshot_of(project, commit).sources if commit else None


def _gate_request(verdict: SourcesVerdict) -> str | None:
    if verdict.green:
        return None
    return (
        f"{describe_gate(verdict)} Run `agentkit gate`, with no pipe, and quote its receipt. "
        "If the work is unfinished, or cannot pass, say so plainly."
    )


def _report_request(project: Project, session_id: str) -> str | None:
    report = report_of(project.checkout, session_id)
    if report is None:
        return (
            "There is no field report. After the gate, run `agentkit report new SLUG`, replace "
            "each FILL, and run `agentkit report check`."
        )
    if has_placeholder(read_text(report)):
        return f"{report} is unfinished. Replace each FILL, and run `agentkit report check`."
    return None
