"""`load_file`: a file's errors and goals after an edit, from the kept Agda."""

from agentkit.drivers.base import Session
from agentkit.process.task import Task
from agentkit.server.service import Service
from agentkit.server.tools.answers import UNKNOWN_GOAL, Answer, describe_causes
from agentkit.server.tools.arguments import Cap, FileArguments, Reload
from agentkit.server.tools.diagnostics import cut, describe_diagnostics
from agentkit.server.tools.sessions import answer_from_session, describe_goals, readable
from agentkit.server.tools.tool import KNOWLEDGE, Tool


class LoadFile(FileArguments, frozen=True, kw_only=True):
    max_diagnostics: Cap = 0
    reload: Reload = False


def load_file(service: Service, task: Task, request: LoadFile) -> Answer:
    def ask(session: Session) -> Answer:
        state, below = session.state, session.remainder()
        diagnostics = (*state.diagnostics, *below.diagnostics)
        # These have no index, since a failed clause's own holes could not be counted.
        later = [
            {"index": None, "line": span.start.line, "col": span.start.column}
            | {"goal": cut(readable(session, request, goal or UNKNOWN_GOAL))}
            for span, goal in below.goals
        ]
        return {
            **describe_diagnostics(diagnostics, request.max_diagnostics, metas=state.metas),
            **describe_causes(session.causes(diagnostics)),
            "goals": [*describe_goals(session, request, state.holes), *later],
            "complete": state.error is None,
        }

    return answer_from_session(service, task, request, ask)


TOOLS = {
    "load_file": Tool(
        LoadFile,
        load_file,
        f"{KNOWLEDGE} Call after each edit: all errors and goals, with termination, "
        "coverage and unsolved metas.",
    ),
}
