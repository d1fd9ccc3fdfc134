"""The tools that work on a session's holes."""

from typing import Annotated

from msgspec import Meta

from agentkit.drivers.narya import questions
from agentkit.drivers.narya.kept import KeptFile
from agentkit.drivers.narya.places import span_in
from agentkit.drivers.narya.timeline import Limits
from agentkit.process.errors import LimitReached
from agentkit.process.task import Task
from agentkit.server.service import Service
from agentkit.server.tools.answers import Answer
from agentkit.server.tools.arguments import Count, Seconds, Text, said
from agentkit.server.tools.narya.access import SessionId, answer_from_session
from agentkit.server.tools.narya.answers import describe_holes, describe_span, without_blanks
from agentkit.server.tools.narya.envelope import NaryaArguments, narya_tool
from agentkit.server.tools.narya.reasons import reason_of_error, reason_of_message
from agentkit.server.tools.tool import KNOWLEDGE
from agentkit.server.tools.try_terms import MAX_TERMS

HoleNumber = Annotated[Count, said("Its number")]
_UNBOUNDED = "It recurses on nothing smaller. Narya lets that pass, but it may prove nothing."


class Holes(NaryaArguments, frozen=True, kw_only=True):
    session_id: SessionId


class AtHole(Holes, frozen=True, kw_only=True):
    hole: HoleNumber
    timeout: Seconds = None


class Split(AtHole, frozen=True, kw_only=True):
    term: Annotated[str | None, said("To match on; commas part several")] = None


class Try(AtHole, frozen=True, kw_only=True):
    terms: Annotated[list[Text], Meta(min_length=1, max_length=MAX_TERMS), said("Up to 20")]


class Solve(AtHole, frozen=True, kw_only=True):
    term: Annotated[Text, said("Maybe with holes")]


class Synth(Holes, frozen=True, kw_only=True):
    term: Annotated[Text, said("Ascribe an abstraction: (t : T)")]
    hole: Annotated[Count | None, said("In whose context")] = None
    normalize: Annotated[bool, said("Also evaluate it")] = False
    timeout: Seconds = None


def list_holes(service: Service, task: Task, request: Holes) -> Answer:
    def ask(kept: KeptFile) -> Answer:
        holes = describe_holes(kept.holes(Limits(task)), kept.file)
        return {"holes": holes, "executed_commands": len(kept.loaded), "total_commands": kept.total}

    return answer_from_session(service, task, request.session_id, ask)


def split(service: Service, task: Task, request: Split) -> Answer:
    def ask(kept: KeptFile) -> Answer:
        limits = Limits(task, request.timeout)
        term = questions.propose_split(kept, request.hole, request.term, limits)
        return {"term": term, "note": "The hole is still open. Pass this to narya_solve."}

    return answer_from_session(service, task, request.session_id, ask)


def try_terms(service: Service, task: Task, request: Try) -> Answer:
    def ask(kept: KeptFile) -> Answer:
        limits = Limits(task, request.timeout)
        hole = questions.open_hole(kept, request.hole, Limits(task))
        results = [_tried(kept, hole.number, term, limits) for term in request.terms]
        fitting = sorted((each for each in results if each["ok"]), key=lambda r: "warning" in r)
        return {
            "hole": hole.number,
            "type": hole.type,
            "results": results,
            "first_success": fitting[0]["term"] if fitting else None,
        }

    return answer_from_session(service, task, request.session_id, ask)


def synth(service: Service, task: Task, request: Synth) -> Answer:
    def ask(kept: KeptFile) -> Answer:
        limits = Limits(task, request.timeout)
        said_back = questions.synthesize(
            kept, request.term, request.hole, limits, request.normalize
        )
        return dict(zip(("term", "type"), said_back, strict=True))

    return answer_from_session(service, task, request.session_id, ask)


def solve(service: Service, task: Task, request: Solve) -> Answer:
    def ask(kept: KeptFile) -> Answer:
        solution = questions.solve(kept, request.hole, request.term, Limits(task, request.timeout))
        return without_blanks(
            {
                "term": solution.term,
                "term_with_hole_numbers": solution.printed if solution.new_holes else None,
                "new_holes": describe_holes(solution.new_holes, kept.file),
                "edit": _describe_edit(kept, solution),
                "warning": _UNBOUNDED if solution.is_unbounded else None,
                "open_holes": len(kept.timeline.open_holes),
            }
        )

    return answer_from_session(service, task, request.session_id, ask)


def _tried(kept: KeptFile, hole: int, term: str, limits: Limits) -> Answer:
    try:
        candidate = questions.try_candidate(kept, hole, term, limits)
    except LimitReached as stop:
        return {"term": term, "ok": False, "reason": reason_of_error(stop), "errors": [stop.cause]}
    reason = reason_of_message(candidate.errors[0]) if candidate.errors else None
    return without_blanks(
        {
            "term": term,
            "ok": not candidate.errors,
            "reason": reason,
            "errors": [each.text for each in candidate.errors],
            "interrupted": reason == "interrupted" or None,
            "leaves_holes": candidate.holes or None,
            "warning": _UNBOUNDED if candidate.is_unbounded else None,
        }
    )


def _describe_edit(kept: KeptFile, solution: questions.Solution) -> Answer | None:
    """None where the hole's place in the saved file is not known."""
    site = solution.site
    if site is None or not (site.is_on_disk or kept.follows_the_drafts()):
        return None
    start, end = site.offsets
    first = "" if site.is_on_disk else "The place holds once the earlier edits are made, in order. "
    return {
        "file": kept.file,
        **describe_span(span_in(site.draft.text, start, end)),
        "replace": site.draft.text[start:end],
        "with": solution.term,
        "note": f"{first}The file is not changed. Make this edit, and call narya_sync.",
    }


TOOLS = {
    "narya_holes": narya_tool(
        Holes, list_holes, f"{KNOWLEDGE} A session's open holes, with place, context and type."
    ),
    "narya_split": narya_tool(
        Split,
        split,
        f"{KNOWLEDGE} Propose a shape for a hole: a match on `term`, or without one an "
        "abstraction, tuple, comatch or sole constructor. The hole stays open.",
    ),
    "narya_try": narya_tool(
        Try,
        try_terms,
        f"{KNOWLEDGE} Try terms at a hole, which stays open. Each is `ok`, or has its errors.",
    ),
    "narya_synth": narya_tool(
        Synth, synth, f"{KNOWLEDGE} A term's type, at the top level or in a hole's context."
    ),
    "narya_solve": narya_tool(
        Solve,
        solve,
        f"{KNOWLEDGE} Fill a hole in the session. Gives the new holes, and the `edit` that you "
        "must make to the file, since narya_sync keeps only what the file holds.",
    ),
}
