"""`load_file`: a file's errors and goals after an edit, from the kept Agda."""

from agentkit.drivers.base import Session
from agentkit.process.task import Task
from agentkit.server.service import Service
from agentkit.server.tools.answers import Answer, describe_causes
from agentkit.server.tools.arguments import Cap, FileArguments, Reload
from agentkit.server.tools.diagnostics import describe_diagnostics
from agentkit.server.tools.sessions import answer_from_session, describe_goals
from agentkit.server.tools.tool import KNOWLEDGE, Tool


class LoadFile(FileArguments, frozen=True, kw_only=True):
    max_diagnostics: Cap = 0
    reload: Reload = False


def load_file(service: Service, task: Task, request: LoadFile) -> Answer:
    def ask(session: Session) -> Answer:
        state = session.state
        return {
            **describe_diagnostics(state.diagnostics, request.max_diagnostics),
            **describe_causes(session.causes(state.diagnostics)),
            "goals": describe_goals(session, request, state.holes),
            "complete": state.error is None,
        }

    return answer_from_session(service, task, request, ask)


TOOLS = {
    "load_file": Tool(
        LoadFile,
        load_file,
        f"{KNOWLEDGE} Call after each edit: the file's errors and goals, with termination, "
        "coverage and unsolved metas. After a type error, the goals above it.",
    ),
}
