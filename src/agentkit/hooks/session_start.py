"""At a session's start: note the sources that it found, and tell the agent the gate's state."""

from msgspec import structs

from agentkit.gate.reuse.lookup import gate_state
from agentkit.hooks.event import Answer, Event, tell_agent_at_start
from agentkit.hooks.standing import describe_gate
from agentkit.hooks.starts import branch_tips, other_starts, start_of
from agentkit.project.project import Project
from agentkit.runs.identity import now
from agentkit.runs.sessions import (
    find_session,
    forget_old_sessions,
    hook_caller,
    new_session,
    notes_of,
    remember_repository,
    save_session,
)
from agentkit.runs.store import Store


def start_session(project: Project, store: Store, event: Event) -> Answer:
    forget_old_sessions(store)
    session = find_session(store, event.session) or new_session(store, event.session)
    session = structs.replace(session, transcript=event.transcript, client=hook_caller())
    # Compaction interrupts the agent's work. A resume follows a gap, whose edits are not its own.
    notes = notes_of(store, event.session)
    is_start = event.source != "compact" or not any(note.starts or note.sources for note in notes)
    if is_start:
        for note in notes:
            save_session(store, note.restarted())
        session = structs.replace(session.restarted(), seen=now())
    # Saved before the gate is asked: reports need the note even in a project with no gate.
    save_session(store, session)
    state = gate_state(project)
    if state.snapshot and is_start:
        starts = other_starts(project, store)
        starts[str(project.root)] = start_of(project, store, state.snapshot)
        found = {"sources": state.snapshot.sources, "starts": starts, "tips": branch_tips(project)}
        save_session(store, structs.replace(session, **found))
        remember_repository(store, event.session)
    return tell_agent_at_start(
        f"agentkit: {describe_gate(state.verdict)} After you change sources, run `agentkit gate`."
    )
