"""The verdict on a file with a term in one of its holes."""

from agentkit.checkers.narya.commands import split_commands
from agentkit.checkers.narya.diagnostics import OPEN_HOLES
from agentkit.checkers.narya.imports import read_source
from agentkit.checkers.narya.recursion import is_unbounded_at
from agentkit.checkers.narya.tokens import code_tokens
from agentkit.drivers.holes import addressed_hole, numbered
from agentkit.drivers.narya.batch import run_batch, written_holes
from agentkit.drivers.narya.places import span_in
from agentkit.drivers.narya.questions import whole_term
from agentkit.drivers.narya.target import Target
from agentkit.drivers.types import ACCEPTED, Address, Edit, Trial, TrialStatus
from agentkit.process.budget import Budget


def run_trial(target: Target, address: Address, term: str, budget: Budget) -> Trial:
    before = target.file.read_bytes()
    text = read_source(before)
    marks = written_holes(split_commands(text))
    holes = numbered(span_in(text, each.start, each.end) for each in marks)
    hole = addressed_hole(holes, address, "Narya")
    mark, term = marks[hole.index], whole_term(term)
    term = term if len([*code_tokens(term)]) == 1 else f"({term})"
    edited = text[: mark.start] + term + text[mark.end :]
    after = edited.encode(errors="surrogateescape")
    check = run_batch(target, budget, after).result()
    reasons = [each for each in check.diagnostics if each.severity == "error"]
    reasons = [each for each in reasons if each.code != OPEN_HOLES]
    status: TrialStatus = "type_error" if reasons else "ok"
    if check.failure:
        status = "timeout" if check.timed_out else "crash"
    elif not reasons and is_unbounded_at(edited, mark.start, mark.start + len(term)):
        status = "undetermined"
    is_accepted = status in ACCEPTED
    return Trial(
        status=status,
        setup=check.setup,
        check=check,
        reasons=tuple(reasons),
        hole=hole,
        edit=Edit(target.file, before, after),
        holes=check.holes if is_accepted else holes,
        new_holes=len(check.holes or ()) - len(holes) + 1 if is_accepted else 0,
    )
