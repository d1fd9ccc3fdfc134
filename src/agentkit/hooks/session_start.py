"""At a session's start: note the sources that it found, and tell the agent the gate's state."""

from msgspec import structs

from agentkit.gate.reuse.lookup import gate_state
from agentkit.hooks.event import Answer, Event, tell_agent_at_start
from agentkit.hooks.standing import describe_gate
from agentkit.project.project import Project
from agentkit.runs.identity import now
from agentkit.runs.sessions import (
    find_session,
    forget_old_sessions,
    hook_caller,
    new_session,
    save_session,
)
from agentkit.runs.store import Store


def start_session(project: Project, store: Store, event: Event) -> Answer:
    forget_old_sessions(store)
    session = find_session(store, event.session) or new_session(store, event.session)
    session = structs.replace(session, transcript=event.transcript, client=hook_caller())
    # Compaction interrupts the agent's work. A resume follows a gap, whose edits are not its own.
    if event.source != "compact":
        session = structs.replace(session, seen=now(), sources=None)
    # Saved before the gate is asked: reports need the note even in a project with no gate.
    save_session(store, session)
    state = gate_state(project)
    if state.snapshot and session.sources is None:
        save_session(store, structs.replace(session, sources=state.snapshot.sources))
    return tell_agent_at_start(
        f"agentkit: {describe_gate(state.verdict)} After you change sources, run `agentkit gate`."
    )
