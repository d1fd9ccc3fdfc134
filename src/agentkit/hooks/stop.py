"""At the end of each turn: ask once for the gate, and once for the report. Never run either."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import structs

from agentkit.files import read_text
from agentkit.gate.reuse.lookup import gate_state
from agentkit.hooks.event import Answer, Event, block_stop
from agentkit.hooks.standing import describe_gate, is_gate_running
from agentkit.hooks.starts import branch_tips, has_changed, start_of
from agentkit.hooks.whereabouts import worktrees_of
from agentkit.project.project import Project, open_project
from agentkit.reports.notes import report_of
from agentkit.reports.placeholders import has_placeholder
from agentkit.runs.sessions import Session, Start, new_session, notes_of, save_session
from agentkit.runs.store import Store
from agentkit.runs.verdict import SourcesVerdict
from agentkit.sources.snapshot import working_snapshot

GATE, REPORT = "gate", "report"


def judge_stop(project: Project, store: Store, event: Event) -> Answer | None:
    settings = project.settings.hooks
    wanted = {GATE: settings.ask_for_gate, REPORT: settings.ask_for_report}
    open_topics = {topic for topic, on in wanted.items() if on} - _asked(store, event.session)
    if not open_topics or project.checkout.common_dir is None:
        return None
    if not (notes := notes_of(store, event.session)):
        _start_now(project, store, event)
        return None
    if not (work := dict(_work(project, store, notes, event))):
        return None
    gates = (_gate_request(verdict, root, event) for root, verdict in work.items())
    owed = {
        GATE: "\n- ".join(filter(None, gates)),
        REPORT: _report_request(project, event.session),
    }
    # Under the lock, and before answering: a request that is not remembered would repeat for ever.
    with store.lock():
        open_topics -= _asked(store, event.session)
        requests = {topic: text for topic, text in owed.items() if text and topic in open_topics}
        if not requests:
            return None
        note = notes_of(store, event.session)[0]
        save_session(store, structs.replace(note, asked=(*note.asked, *requests)))
    opening = "agentkit: sources changed in this session. Before you finish (this is asked once):"
    return block_stop("\n- ".join([opening, *requests.values()]))


def _asked(store: Store, session_id: str) -> set[str]:
    return {topic for note in notes_of(store, session_id) for topic in note.asked}


def _start_now(project: Project, store: Store, event: Event) -> None:
    """Where no start was seen, it is the present."""
    if snapshot := working_snapshot(project):
        starts = {str(project.root): start_of(project, store, snapshot)}
        session = new_session(store, event.session)
        save_session(store, structs.replace(session, starts=starts, tips=branch_tips(project)))


def _work(
    project: Project, store: Store, notes: list[Session], event: Event
) -> Iterator[tuple[Path, SourcesVerdict]]:
    """Each worktree whose sources this session changed, and where no gate is running."""
    starts = {note.worktree: Start(sources=note.sources) for note in notes if note.sources}
    starts |= {root: start for note in notes for root, start in note.starts.items()}
    tips = tuple(tip for note in notes for tip in note.tips)
    transcript = event.transcript or notes[0].transcript
    for root, presence in worktrees_of(store, notes, starts, transcript).items():
        there = project if root == project.root else open_project(root)
        snapshot, verdict = gate_state(there)
        start = starts.get(str(root))
        if not (snapshot and has_changed(there, start, tips, snapshot.sources)):
            continue
        if presence == "seen" and all(note.worktree != str(root) for note in notes):
            # Other sessions then know that it is taken.
            save_session(store, structs.replace(notes[0].restarted(), worktree=str(root), asked=()))
        if there.settings.hooks.enabled and not is_gate_running(Store(there.checkout), verdict):
            yield root, verdict


def _gate_request(verdict: SourcesVerdict, root: Path, event: Event) -> str | None:
    if verdict.green:
        return None
    is_here = event.folder.resolve() == root
    return (
        f"{'' if is_here else f'In {root}: '}{describe_gate(verdict)} Run `agentkit gate`"
        f"{'' if is_here else ' there'}, with no pipe, and quote its receipt. "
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
