"""Telling what a candidate leaves unsolved from what the file had unsolved without it."""

import re
from collections import Counter

from agentkit.drivers.agda.batch import BatchRun
from agentkit.drivers.agda.load import Load
from agentkit.drivers.agda.output import CONSTRAINTS, METAS
from agentkit.drivers.agda.splice import Splice
from agentkit.drivers.types import Position, Span


def all_inherited(before: BatchRun, after: BatchRun, load: Load, trial: Splice) -> bool:
    """Whether all that is unsolved after the trial was so before, and is foreign to its hole."""
    tied = {span.start for span in tied_metas(load, trial.hole)}
    foreign = {place.span.start for place in before.unsolved[METAS]} - tied
    left = {_position_before(place.span.start, load, trial) for place in after.unsolved[METAS]}
    return left <= foreign and _constraint_words(after) <= _constraint_words(before)


def tied_metas(load: Load, hole: Span) -> list[Span]:
    """Agda merges a candidate's meta with one in its goal, and may report only the older place."""
    in_goal = set(re.findall(r"[^\s(){}]+", load.goal_types.get(hole, "")))
    return [span for name, span in load.metas.items() if name in in_goal]


def _position_before(position: Position, load: Load, trial: Splice) -> Position | None:
    """None for a position within the candidate."""
    if position < trial.span.end:
        return position if position < trial.span.start else None
    growth = len(trial.source.text) - len(load.source.text)
    return load.source.position(trial.source.offset(position) - growth)


def _constraint_words(run: BatchRun) -> Counter[str]:
    """Without numbers, since a fill renumbers metas and moves lines."""
    listed = " ".join(each.message for each in run.diagnostics if each.code == CONSTRAINTS)
    return Counter(re.sub(r"\d+", "0", listed).split())
