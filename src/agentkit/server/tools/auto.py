"""`auto`: Agda's own search for a term, under agda-mcp's arguments and keys."""

from typing import Annotated

from msgspec import Meta

from agentkit.drivers.base import Session
from agentkit.drivers.types import HintMode, SearchOptions
from agentkit.process.task import Task
from agentkit.server.service import Service
from agentkit.server.tools.answers import Answer
from agentkit.server.tools.arguments import Count, HoleAddress, Positive, Reload, said
from agentkit.server.tools.diagnostics import shorten
from agentkit.server.tools.sessions import answer_from_session, describe_addressed, requested_hole
from agentkit.server.tools.tool import KNOWLEDGE, Tool

Name = Annotated[str, Meta(pattern=r"^\S+$")]


class Auto(HoleAddress, frozen=True, kw_only=True):
    hints: Annotated[tuple[Name, ...], said("Lemmas in scope")] = ()
    hint_mode: Annotated[HintMode, said("Which other names to use")] = "none"
    timeout_ms: Annotated[Positive, said("For the search")] = 1000
    skip: Annotated[Count, said("Solutions to pass over")] = 0
    reload: Reload = False


def auto(service: Service, task: Task, request: Auto) -> Answer:
    def ask(session: Session) -> Answer:
        hole = requested_hole(session, request)
        addressed = describe_addressed(session, request, hole)
        seconds = request.timeout_ms / 1000
        options = SearchOptions(request.hints, request.hint_mode, seconds, request.skip)
        search = session.auto(hole, options)
        return {
            "outcome": search.outcome,
            **({"term": search.term} if search.term else {}),
            **({"message": shorten(search.message)} if search.message else {}),
            "options": search.options,
            "searchMs": search.elapsed_ms,
            **({"resetMs": search.reset_ms} if search.reset_ms else {}),
            "addressed": addressed,
        }

    return {"outcome": "error", **answer_from_session(service, task, request, ask)}


TOOLS = {
    "auto": Tool(
        Auto,
        auto,
        f"{KNOWLEDGE} Agda's own search for one term, with no case split. `outcome`: `found`, "
        "`no-solution`, `out-of-scope` or `error`. Write the `term` with `fill_hole`.",
    ),
}
