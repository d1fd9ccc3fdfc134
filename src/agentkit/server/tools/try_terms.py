"""`try_terms`: which of several terms fit a hole, by the kept Agda."""

from typing import Annotated

from msgspec import Meta

from agentkit.drivers.base import Session
from agentkit.drivers.types import Attempt, Hole
from agentkit.process.task import Task
from agentkit.server.service import Service
from agentkit.server.tools.answers import Answer, describe_causes
from agentkit.server.tools.arguments import HoleAddress, Text, said
from agentkit.server.tools.diagnostics import cut, shorten
from agentkit.server.tools.sessions import (
    answer_from_session,
    describe_addressed,
    readable,
    requested_hole,
)
from agentkit.server.tools.tool import KNOWLEDGE, Tool

MAX_TERMS = 20
# Twenty errors share one answer.
_MAX_ERROR_CHARACTERS = 500


class TryTerms(HoleAddress, frozen=True, kw_only=True):
    terms: Annotated[list[Text], Meta(min_length=1, max_length=MAX_TERMS), said("Up to 20")]


def try_terms(service: Service, task: Task, request: TryTerms) -> Answer:
    def ask(session: Session) -> Answer:
        hole = requested_hole(session, request)
        attempts = session.try_terms(hole, request.terms)
        return {
            "results": [_describe(session, request, hole, each) for each in attempts],
            **describe_causes(session.causes(each.error for each in attempts if each.error)),
            "addressed": describe_addressed(session, request, hole),
        }

    return answer_from_session(service, task, request, ask)


def _describe(session: Session, request: TryTerms, hole: Hole, attempt: Attempt) -> Answer:
    answer: Answer = {"term": attempt.term, "fits": attempt.fits}
    if error := attempt.error:
        # The rest says only which expression was being checked.
        claim = error.message if request.verbose else error.message.partition("\nwhen ")[0]
        message = readable(session, request, claim, hole)
        shown = shorten(message) if request.verbose else cut(message, _MAX_ERROR_CHARACTERS)
        answer["error"] = {"code": error.code, "message": shown}
    if attempt.goals:
        answer["goals"] = [cut(readable(session, request, each, hole)) for each in attempt.goals]
    return answer


TOOLS = {
    "try_terms": Tool(
        TryTerms,
        try_terms,
        f"{KNOWLEDGE} Try terms at a hole, which stays as it is. Each `fits`: `yes`; `partial`, "
        "with new `goals`; `undecided` if metas stay unsolved; or `no`, with the error.",
    ),
}
