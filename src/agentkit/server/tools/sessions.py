"""What every tool of the kept Agda shares: the session, the hole, and the shape of a no."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from agentkit.drivers.base import Session
from agentkit.drivers.errors import Refusal, Rejection
from agentkit.drivers.holes import addressed_hole, enclosing_hole
from agentkit.drivers.types import Hole
from agentkit.process.task import Task, milliseconds_since
from agentkit.server.service import Service
from agentkit.server.tools.answers import Answer, describe_causes, describe_hole, describe_session
from agentkit.server.tools.arguments import FileArguments, HoleAddress, Positioned
from agentkit.server.tools.diagnostics import cut, involved, shorten

_REMINDER_CHARACTERS = 80


def answer_from_session(
    service: Service, task: Task, request: FileArguments, ask: Callable[[Session], Answer]
) -> Answer:
    driver, file = service.source(request.file_path)
    restart = getattr(request, "reload", False)
    with driver.session(file, task, timeout=request.timeout_seconds, restart=restart) as session:
        try:
            answer = _asked(session, ask)
        except Rejection as rejection:
            answer = {"error": _describe_rejection(session, rejection)}
        return {
            **answer,
            "elapsedMs": milliseconds_since(task.began),
            **describe_session(session.state, request.verbose, session.requests),
        }


def requested_hole(session: Session, request: HoleAddress) -> Hole:
    """After an error, only a hole that lies above it."""
    try:
        return addressed_hole(session.state.holes, request.address)
    except Refusal:
        if not (request.line and request.line < (session.state.cut_at or 0)):
            session.require_loaded()
        raise


def requested_scope(session: Session, position: Positioned) -> tuple[Hole | None, str]:
    """The hole at the position, if any, and in words where the question is asked."""
    line = position.line
    if line and line >= (session.state.cut_at or 0):
        session.require_loaded()
    if hole := enclosing_hole(session.state.holes, line, position.either_column):
        return hole, "hole at line {}, column {}".format(*hole.span.start)
    return None, f"toplevel (there is no hole at line {line})" if line else "toplevel"


def readable(session: Session, request: FileArguments, text: str, hole: Hole | None = None) -> str:
    """A type on one line, and without needless qualifiers. `verbose` keeps Agda's own text."""
    return text if request.verbose else session.readable(" ".join(text.split()), hole)


def describe_addressed(session: Session, request: FileArguments, hole: Hole) -> Answer:
    """Its goal is only a reminder of which hole was meant."""
    goal = readable(session, request, hole.goal or "", hole)
    is_short = request.verbose or len(goal) <= _REMINDER_CHARACTERS
    return describe_hole(
        replace(hole, goal=cut(goal) if is_short else f"{goal[:_REMINDER_CHARACTERS]}…")
    )


def describe_goals(session: Session, request: FileArguments, holes: Iterable[Hole]) -> list[Answer]:
    return [
        describe_hole(replace(hole, goal=cut(readable(session, request, hole.goal or "", hole))))
        for hole in holes
    ]


def _asked(session: Session, ask: Callable[[Session], Answer]) -> Answer:
    try:
        return ask(session)
    except Rejection as rejection:
        is_unknown = rejection.diagnostic and rejection.diagnostic.code == "NotInScope"
        if is_unknown or rejection.stage == "module":
            session.require_loaded()  # The name may lie in the part that is not loaded.
        raise


def _describe_rejection(session: Session, rejection: Rejection) -> Answer:
    diagnostic = rejection.diagnostic
    parts = involved(diagnostic) if diagnostic else {}
    return {
        "stage": rejection.stage,
        "code": diagnostic.code if diagnostic else None,
        "message": shorten(rejection.message),
        **({"involved": parts} if parts else {}),
        **describe_causes(session.causes([diagnostic] if diagnostic else [])),
    }
