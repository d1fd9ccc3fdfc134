"""What can be asked of a kept Narya. Where it says no, `Denial` is raised."""

from dataclasses import dataclass, replace

from agentkit.checkers.narya.commands import split_commands
from agentkit.checkers.narya.diagnostics import Message
from agentkit.checkers.narya.recursion import is_unbounded_at
from agentkit.checkers.narya.tokens import CLOSING, COMMAND_KEYWORDS, OPENING, code_tokens
from agentkit.drivers.errors import Rejection, Stage
from agentkit.drivers.narya.drafts import Site, without_numbers
from agentkit.drivers.narya.kept import KeptFile, OpenHole
from agentkit.drivers.narya.protocol import Reply, term_and_type
from agentkit.drivers.narya.timeline import Limits

_STOP = "agentkit_stop"
# A `solve` cannot be undone, but one that fails leaves nothing, and Narya reports the errors of
# every branch. So beside a branch that always fails, a term is checked against the very goal,
# which an ascription could not do: a printed type need not parse back.
_PROBE = "solve {hole} ≔ match (a. : data [ a. | b. ]) [ a. ↦ ({term}) | b. ↦ " + _STOP + ". ]"


class Denial(Rejection):
    def __init__(self, stage: Stage, errors: list[Message]) -> None:
        super().__init__(stage, errors[0].text, errors[0].diagnostic())
        self.errors = errors


@dataclass(frozen=True)
class Candidate:
    term: str
    errors: list[Message]
    holes: int = 0
    is_unbounded: bool = False
    """Whether it calls the definition that it lies in on nothing smaller. Narya allows that."""


@dataclass(frozen=True)
class Solution:
    printed: str
    """With Narya's numbers in its holes."""
    term: str
    """As it should be written, in parentheses where it needs them."""
    site: Site | None
    """Of the hole that it filled."""
    new_holes: list[OpenHole]
    is_unbounded: bool


def open_hole(kept: KeptFile, number: int, limits: Limits) -> OpenHole:
    (goal,) = _accepted("goal", kept.ask(f"show hole {number}", limits)).goals
    return kept.placed_goal(goal)


def synthesize(
    kept: KeptFile, term: str, hole: int | None, limits: Limits, normalize: bool = False
) -> tuple[str, str]:
    """The term as Narya reads it, or its normal form, and its type."""
    verb = "echo" if normalize else "synth"
    where = "" if hole is None else f" in {hole}"
    reply = kept.ask(f"{verb}{where} ({whole_term(term)})", limits)
    return term_and_type(_accepted("expression", reply).output)


def propose_split(kept: KeptFile, hole: int, term: str | None, limits: Limits) -> str:
    """A match on the terms, which commas part. Without any, an introduction of the goal."""
    reply = kept.ask(f"split {hole} ≔ {whole_term(term) if term and term.strip() else '_'}", limits)
    return without_numbers(_accepted("split", reply).reformatted).text


def try_candidate(kept: KeptFile, hole: int, term: str, limits: Limits) -> Candidate:
    try:
        whole = whole_term(term)
    except Denial as denial:
        return Candidate(term, denial.errors)
    reply = kept.ask(_PROBE.format(hole=hole, term=whole), limits)
    if errors := [_unplaced(each) for each in reply.errors if _STOP not in each.text]:
        return Candidate(term, errors)
    if not reply.errors:
        kept.timeline.stop()  # The hole is solved there, and open again in the rebuilt process.
    holes = sum(token.kind == "hole" for token in code_tokens(whole))
    return Candidate(term, [], holes, _is_unbounded(kept.site(hole), f"({whole})"))


def solve(kept: KeptFile, hole: int, term: str, limits: Limits) -> Solution:
    site = kept.site(hole)
    (command,) = split_commands(f"solve {hole} ≔ {whole_term(term)}")
    reply = _accepted("expression", kept.run(command, limits))
    written = without_numbers(reply.reformatted).text
    new_holes = [kept.placed_goal(goal) for goal in reply.goals]
    return Solution(reply.reformatted, written, site, new_holes, _is_unbounded(site, written))


def _accepted(stage: Stage, reply: Reply) -> Reply:
    if not reply.ok:
        raise Denial(stage, [_unplaced(each) for each in reply.errors])
    return reply


def _unplaced(message: Message) -> Message:
    """A place in a command that was made up here would only mislead."""
    if message.file:
        return message
    return replace(message, line=None, column=None, end_line=None, end_column=None)


def whole_term(term: str) -> str:
    """The term without the comments around it, if it cannot reach into the command it is put in."""
    tokens, depth = list(code_tokens(term)), 0
    for token in tokens:
        depth += (token.text in OPENING) - (token.text in CLOSING)
        if depth < 0 or token.kind == "unclosed" or token.text in COMMAND_KEYWORDS:
            raise _not_a_term(f"`{token.text[:20]}` cannot stand here")
    if depth or not tokens:
        raise _not_a_term("a bracket is left open" if depth else "there is no term")
    return term[tokens[0].start : tokens[-1].end]


def _not_a_term(fault: str) -> Denial:
    error = Message(severity="error", code="E0200", text=f"parse error: {fault}")
    return Denial("expression", [error])


def _is_unbounded(site: Site | None, term: str) -> bool:
    if site is None:
        return False
    start, end = site.offsets
    text = site.draft.text[:start] + term + site.draft.text[end:]
    return is_unbounded_at(text, start, start + len(term))
