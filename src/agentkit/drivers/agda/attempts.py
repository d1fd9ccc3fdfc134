"""Trying terms at a hole in a kept Agda, which still has that hole afterwards.

Agda's own check of a term rules most of them out, but shows no hidden metas. Only giving a term
does, and that cannot be undone. So a term that passes is given to a spare goal of the same type.
A spare is no part of the definition, and misses recursion and whatever else depends on the hole.
In those cases the file is loaded with the term in it, which is exact and takes a reload.
"""

import re
from collections.abc import Callable, Sequence
from functools import cached_property

from agentkit.checkers.diagnostics import Diagnostic
from agentkit.drivers.agda.load import Load, new_complaints
from agentkit.drivers.agda.loaded import LoadedFile, rejection
from agentkit.drivers.agda.output import CONSTRAINTS, METAS
from agentkit.drivers.agda.protocol import Message, displayed, haskell_string
from agentkit.drivers.agda.recursion import MutualBlock
from agentkit.drivers.agda.splice import Splice, candidate_lines, splice
from agentkit.drivers.agda.statements import unbracketed
from agentkit.drivers.agda.unsolved import tied_metas
from agentkit.drivers.types import Attempt, Hole, Span

# Given to a goal, this leaves two of its type: one to stand in for it, and a spare.
_FORK = "(λ (T : _) (stand-in spare : T) → stand-in) _ ? ?"
# There a hole has a boundary besides its type. `--cubical-compatible` brings none.
_CUBICAL = re.compile(r"--(?:erased-)?cubical(?!-)")
_SECONDS_TO_FORK = 3.0
# Before 2.8, Agda cannot print a checked term that has metas or a pattern lambda.
UNPRINTABLE = re.compile(r"no such meta variable|An internal error has occurred|Panic: ")


def try_terms(
    file: LoadedFile, hole: Hole, terms: Sequence[str], seconds: float
) -> tuple[Attempt, ...]:
    trials = _Trials(file, hole, seconds)
    # Reloads come last, since each undoes what the quick way needs.
    quick = {term: trials.without_reloading(term) for term in dict.fromkeys(terms)}
    attempts = {term: found or _by_reloading(file, hole, term) for term, found in quick.items()}
    return tuple(attempts[term] for term in terms)


def check_request(goal: int, text: str) -> str:
    return f"Cmd_goal_type_context_check AsIs {goal} noRange {haskell_string(text)}"


def is_readable(goal: int, send: Callable[[str], Sequence[Message]]) -> bool:
    """Agda checks against the goal as printed, which it cannot always read back.

    It then refuses every term, even `_`. A stuck `with` does that, and so can a projection.
    """
    return not _refuses(send(check_request(goal, "_")))


def _refuses(replies: Sequence[Message]) -> bool:
    error = _error_in(displayed(replies)) if replies else None
    return bool(error and not UNPRINTABLE.search(error))


class _Trials:
    def __init__(self, file: LoadedFile, hole: Hole, seconds: float) -> None:
        self._file, self._hole, self._seconds = file, hole, seconds
        self._block = MutualBlock(file.statements, hole.span.start)

    def without_reloading(self, term: str) -> Attempt | None:
        """None where only a reload can tell."""
        file, text = self._file, "\n".join(candidate_lines(term))
        goal = file.goal_id(self._hole)
        if (messages := file.send_within(self._seconds, check_request(goal, text))) is None:
            return self._too_slow(term)
        info = displayed(messages)
        if (error := _error_in(info)) and _refuses(messages) and self._is_readable:
            return Attempt(term, "no", _diagnostic(error))
        elaborated = "" if error else info["goalInfo"]["typeAux"]["term"]
        if self._block.may_be_called_by(f"{text}\n{elaborated}") or self._is_constrained():
            return None
        forked = self._fork(goal)
        return self._give(term, text, *forked) if forked else None

    @cached_property
    def _is_readable(self) -> bool:
        return is_readable(self._file.goal_id(self._hole), self._file.send)

    def _is_constrained(self) -> bool:
        """Whether the file may demand more of the hole than its type."""
        file = self._file
        is_cubical = bool(_CUBICAL.search(f"{file.load.source.text} {file.target.options_text}"))
        waits = any(each.code == CONSTRAINTS for each in file.load.diagnostics)
        return is_cubical or waits or file.goal_id(self._hole) in self._solved()

    def _fork(self, goal: int) -> tuple[int, Message] | None:
        """A spare goal, and all that Agda holds once it is made."""
        file, span = self._file, self._hole.span
        before = file.ask("goal", "Cmd_metas AsIs")
        # Agda 2.6.2 loops here on a goal that is itself a hole's value.
        if (messages := file.send_within(_SECONDS_TO_FORK, _give_request(goal, _FORK))) is None:
            file.forget()
            return None
        if _error_in(after := displayed(messages)):
            return None
        new = {n: type_ for n, type_ in _goals(after).items() if n not in _goals(before)}
        if (
            list(new.values()) != [_goals(before)[goal]] * 2
            or _metas(after).keys() != _metas(before).keys()
        ):
            file.forget()
            return None
        stand_in, spare = sorted(new)
        file.process.stand_ins[span] = stand_in
        return spare, after

    def _give(self, term: str, text: str, spare: int, before: Message) -> Attempt | None:
        file = self._file
        constraints, solved = self._constraints(), self._solved()
        if (messages := file.send_within(self._seconds, _give_request(spare, text))) is None:
            file.forget()  # It may have ended just as it was interrupted.
            return self._too_slow(term)
        after = displayed(messages)
        if error := _error_in(after):
            return None if UNPRINTABLE.search(error) else Attempt(term, "no", _diagnostic(error))
        metas = {name: type_ for name, type_ in _metas(after).items() if name not in _metas(before)}
        goals = tuple(type_ for n, type_ in _goals(after).items() if n not in _goals(before))
        # A term must not leave its mark on the next: by a complaint, or by solving another hole.
        solved_others = (self._solved() - solved) & _goals(before).keys()
        lost_metas = _metas(before).keys() - _metas(after).keys()
        if solved_others or lost_metas or _complaints(after) != _complaints(before):
            file.forget()
            return None
        if metas or self._constraints() > constraints:
            return Attempt(term, "undecided", _unsolved(metas), goals)
        return Attempt(term, "partial" if goals else "yes", goals=goals)

    def _constraints(self) -> int:
        return len(self._file.ask("goal", "Cmd_constraints")["constraints"])

    def _solved(self) -> set[int]:
        """The goals whose terms unification has already fixed."""
        replies = self._file.send("Cmd_solveAll AsIs")
        return {each["interactionPoint"] for m in replies for each in m.get("solutions", ())}

    def _too_slow(self, term: str) -> Attempt:
        message = f"Agda was interrupted after {self._seconds:g} s on this term."
        return Attempt(term, "undecided", Diagnostic(severity="error", message=message))


def _by_reloading(file: LoadedFile, hole: Hole, term: str) -> Attempt:
    spliced = splice(file.load.source, hole.span, term)
    return _judged(term, spliced, file.load, file.load_instead(spliced.source))


def _judged(term: str, spliced: Splice, before: Load, after: Load) -> Attempt:
    if complaints := new_complaints(before, after):
        return Attempt(term, "no", complaints[0])
    goals = tuple(each.type or "?" for at, each in after.goals.items() if _within(spliced, at))
    own = {name: after.meta_types[name] for name, at in after.metas.items() if _within(spliced, at)}
    inherited = len(before.meta_types) - len(tied_metas(before, spliced.hole))
    waiting = next((each for each in after.diagnostics if each.code == CONSTRAINTS), None)
    if waiting or own or len(after.meta_types) > inherited:
        return Attempt(term, "undecided", waiting or _unsolved(own), goals)
    return Attempt(term, "partial" if goals else "yes", goals=goals)


def _within(spliced: Splice, span: Span) -> bool:
    return spliced.span.holds(span.start)


def _give_request(goal: int, text: str) -> str:
    return f"Cmd_give WithoutForce {goal} noRange {haskell_string(text)}"


def _error_in(info: Message) -> str | None:
    return str(info["error"]["message"]) if info["kind"] == "Error" else None


def _goals(info: Message) -> dict[int, str]:
    return {
        each["constraintObj"]["id"]: unbracketed(" ".join(each.get("type", "?").split()))
        for each in info["visibleGoals"]
    }


def _metas(info: Message) -> dict[str, str]:
    return {each["constraintObj"]["name"]: each.get("type", "?") for each in info["invisibleGoals"]}


def _complaints(info: Message) -> list[str]:
    """Other than of constraints, which are counted apart."""
    messages = (each["message"] for each in (*info["errors"], *info["warnings"]))
    return [each for each in messages if _diagnostic(each).code != CONSTRAINTS]


def _diagnostic(message: str) -> Diagnostic:
    found = rejection("expression", message).diagnostic
    return found or Diagnostic(severity="error", message=message)


def _unsolved(metas: dict[str, str]) -> Diagnostic:
    listed = "".join(f"\n  {name} : {type_}" for name, type_ in metas.items())
    message = f"Unsolved metas:{listed}" if metas else "It leaves metas or constraints unsolved."
    return Diagnostic(severity="error", code=METAS if metas else CONSTRAINTS, message=message)
