"""A proof search's answer, for a terminal."""

from collections.abc import Iterator
from textwrap import indent

from agentkit.runs.proof import Outcome, ProofRun
from agentkit.terminal import counted, duration

MEANING_OPEN = (
    "Its type may not fix its meaning: this body is well typed, but check that it is the one meant."
)


def summary_lines(run: ProofRun) -> Iterator[str]:
    for goal in run.goals:
        yield from _goal_lines(goal)
    yield from (each.message for each in run.findings)
    if not run.goals:
        yield f"{run.file} has no holes."
    elif run.applied:
        yield f"{run.score}, and written to {run.file}. Run {run.id}"
    else:
        yield f"{run.score}.{' `--apply` writes the patch.' if run.solved else ''} Run {run.id}"


def _goal_lines(goal: Outcome) -> Iterator[str]:
    ledger = goal.ledger
    how = f" by {', '.join(goal.tactics)}" if goal.status == "solved" else ""
    effort = f" ({duration(ledger.seconds)}, {counted(ledger.probes, 'probe')})"
    yield f"{goal.name}, line {goal.line}: {goal.status}{how}{effort if ledger.ending else ''}"
    if goal.reason:
        yield indent(goal.reason, "  ")
    if goal.meaning_open:
        yield f"  {MEANING_OPEN}"
    if goal.restates:
        yield f"  It repeats `{goal.restates}`."
    for heading, lines in (
        ("Closest proof", [*goal.imports, goal.partial] if goal.partial else []),
        ("Goals that remain", goal.remaining),
        ("Lemmas that may help", goal.lemmas),
    ):
        if lines:
            yield f"  {heading}:"
            yield from (indent(each, "    ") for each in lines)
