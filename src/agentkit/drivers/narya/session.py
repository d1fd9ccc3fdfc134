"""A kept Narya behind the `Session` interface."""

import re
from collections.abc import Sequence
from dataclasses import replace

from agentkit.checkers.narya.diagnostics import INTERRUPTED, complaints
from agentkit.drivers.base import SECONDS_FOR_A_TERM, Session
from agentkit.drivers.errors import Rejection
from agentkit.drivers.narya import questions
from agentkit.drivers.narya.kept import KeptFile, Load
from agentkit.drivers.narya.timeline import Limits
from agentkit.drivers.types import Attempt, Binding, CommandLine, Form, Goal, Hole, SessionState
from agentkit.process.errors import LimitReached

_BINDING = re.compile(r"(\S+)(?:.*?\s:\s+)?(.*?)( \(not in scope\))?", re.DOTALL)


class NaryaSession(Session):
    """Narya prints every type in normal form, whichever `Form` is asked for."""

    def __init__(self, kept: KeptFile, load: Load, limits: Limits, spawned: bool) -> None:
        if load.failure:
            raise load.failure
        if any(each.text == INTERRUPTED for each in load.errors):
            seconds = limits.seconds or kept.timeline.target.workspace.settings.command_timeout
            raise LimitReached("time", f"{seconds:g} s", "Narya")
        self._kept, self._limits = kept, limits
        placed = {each.span: each for each in kept.holes(limits) if each.span}
        holes = [Hole(at, span, placed[span].type) for at, span in enumerate(sorted(placed))]
        self._numbers = [placed[hole.span].number for hole in holes]
        process, target = kept.timeline.running(limits.task), kept.timeline.target
        self._state = SessionState(
            setup=target.setup(),
            command=CommandLine(tuple(process.command.arguments), process.command.folder),
            pid=process.pid,
            spawned=spawned,
            load="first" if spawned else "changed" if load.retracted or load.replayed else "reused",
            load_ms=None,
            module=target.file.stem,
            error=load.errors[0].text if load.errors else None,
            cut_at=load.failed.line if load.failed else None,
            diagnostics=tuple(complaints(message for _, message in load.messages)),
            holes=tuple(holes),
        )

    @property
    def state(self) -> SessionState:
        return self._state

    def require_loaded(self) -> None:
        if self._state.error:
            errors = (each for each in self._state.diagnostics if each.severity == "error")
            raise Rejection("load", self._state.error, next(errors, None))

    def goal(self, hole: Hole, form: Form = "Normalised") -> Goal:
        found = questions.open_hole(self._kept, self._numbers[hole.index], self._limits)
        parts = filter(None, map(_BINDING.fullmatch, found.context))
        return Goal(found.type, tuple(Binding(each[1], each[2], not each[3]) for each in parts))

    def type_of(self, term: str, hole: Hole | None = None, form: Form = "Normalised") -> str:
        return questions.synthesize(self._kept, term, self._number(hole), self._limits)[1]

    def normalize(self, term: str, hole: Hole | None = None) -> str:
        number = self._number(hole)
        return questions.synthesize(self._kept, term, number, self._limits, normalize=True)[0]

    def try_terms(
        self, hole: Hole, terms: Sequence[str], seconds: float = SECONDS_FOR_A_TERM
    ) -> tuple[Attempt, ...]:
        """Narya does not print the `goals` of a term that is only tried."""
        limits, number = replace(self._limits, seconds=seconds), self._numbers[hole.index]
        return tuple(
            _attempt(questions.try_candidate(self._kept, number, term, limits)) for term in terms
        )

    def _number(self, hole: Hole | None) -> int | None:
        return self._numbers[hole.index] if hole else None


def _attempt(candidate: questions.Candidate) -> Attempt:
    if candidate.errors:
        error = candidate.errors[0]
        is_slow = error.text == INTERRUPTED
        return Attempt(candidate.term, "undecided" if is_slow else "no", error.diagnostic())
    if candidate.is_unbounded:
        return Attempt(candidate.term, "undecided")
    return Attempt(candidate.term, "partial" if candidate.holes else "yes")
