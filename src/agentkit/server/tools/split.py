"""`split`: cases, an introduction or a refinement at a hole, by the kept Agda."""

from typing import Annotated

from agentkit.drivers.base import Session
from agentkit.drivers.edits import apply_edit
from agentkit.process.task import Task
from agentkit.server.service import Service
from agentkit.server.tools.answers import Answer
from agentkit.server.tools.arguments import HoleAddress, Text, said
from agentkit.server.tools.sessions import (
    answer_from_session,
    describe_addressed,
    describe_goals,
    requested_hole,
)
from agentkit.server.tools.tool import KNOWLEDGE, Tool


class Split(HoleAddress, frozen=True, kw_only=True):
    variables: Annotated[list[Text] | str, said("To split on")] = []
    term: Annotated[Text | None, said("To refine by")] = None
    apply: Annotated[bool, said("Write the file")] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.term and self.names:
            raise ValueError("give `variables` or `term`, not both")

    @property
    def names(self) -> list[str]:
        given = self.variables
        return (given if isinstance(given, str) else " ".join(given)).split()


def split(service: Service, task: Task, request: Split) -> Answer:
    def ask(session: Session) -> Answer:
        hole = requested_hole(session, request)
        addressed = describe_addressed(session, request, hole)
        term = request.term
        step = session.refine(hole, term) if term else session.split(hole, request.names)
        if request.apply:
            task.stop_if_cancelled()
            apply_edit(step.edit)
        return {
            "clauses": step.clauses,
            **({"term": step.term} if step.term else {}),
            **({"imports": step.imports} if step.imports else {}),
            "goals": describe_goals(session, request, step.holes),
            "applied": request.apply,
            "addressed": addressed,
        }

    return answer_from_session(service, task, request, ask)


TOOLS = {
    "split": Tool(
        Split,
        split,
        f"{KNOWLEDGE} Case split on `variables`, or refine by `term`; with neither, introduce "
        "arguments, fields or a constructor. Gives `clauses`, which load, and their goals.",
        read_only=False,
        rewrites=True,
    ),
}
