"""Judging a duration against the logged ones, which come from another clock than the author's."""

import statistics
from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from agentkit.reports.claims.facts import AT_THE_SERVER, Facts, calls_of
from agentkit.reports.claims.statement import APPROXIMATION, Statement
from agentkit.reports.results import Status
from agentkit.runs.calls import Call
from agentkit.runs.facts import written

# Beyond its rounding, a measurement is wrong only if it is this far out.
WRONG_FACTOR = 1.25
CLOCK_SECONDS = 0.25
_LISTED = 8
# Calls within this factor of a figure are near it. In a crowd of them, one fits any figure.
_NEAR, _CROWD = 2, 8
_SUMMARIES = {"sum": ", {} s in all", "typical": ", median {} s"}


class _Tolerance(NamedTuple):
    """A log times a call from outside, and an author mostly quotes the server's own figure."""

    factor: float
    overhead: float
    vagueness: float = 0

    def place(self, time: float, figure: float, step: float) -> int:
        """-1 if the call took less than the figure, 1 if more, and else 0."""
        slack = max(step / 2, figure * self.vagueness)
        is_more = time > (figure + slack) * self.factor + self.overhead
        return -1 if time * self.factor < figure - slack else int(is_more)


# What agrees, and what is not yet wrong. A transcript's clock also runs while a call waits for
# the user's permission.
_AT_THE_SERVER = _Tolerance(1.03, 0.001), _Tolerance(WRONG_FACTOR, 0.01)
_IN_A_TRANSCRIPT = _Tolerance(1.1, CLOCK_SECONDS), _Tolerance(WRONG_FACTOR, inf)


def judge_duration(statement: Statement, facts: Facts) -> tuple[Status, str]:
    calls = facts.calls(statement.tool)
    times = sorted(call.seconds for call in calls if call.seconds is not None)
    if not times:
        return "unverified", f"{calls_of(len(calls), statement.tool)}, and no durations"
    close, wide = _tolerances(statement, calls)
    sense, is_single = statement.sense or "", statement.low == statement.high
    # A load is a part of its call, and a sum may be of only some calls.
    wide = wide._replace(overhead=inf) if sense in ("part", "sum") else wide
    is_whole = len(times) == len(calls) and not facts.incomplete
    middles = [statistics.median(times), statistics.fmean(times)] if is_single else times
    meant = {"sum": [sum(times)], "slowest": times[-1:], "typical": middles}.get(sense, times)
    distinct = list(dict.fromkeys(map(written, times)))
    text = ", ".join(distinct) if len(distinct) <= _LISTED else f"{distinct[0]} to {distinct[-1]}"
    logged = f"{calls_of(len(times), statement.tool)} of {text} s"
    logged += _SUMMARIES.get(sense, "").format(written(meant[0])) if meant is not times else ""
    if sense == "unclear":
        return "unverified", f"{logged}, if it is of a call"
    strays = _strays(statement, times, close)
    if _is_among(statement, meant, close) and not _is_chance(statement, strays):
        is_shown = is_whole or sense not in ("each", "slowest", "sum")
        return "supported" if is_shown else "unverified", logged
    # One slow call breaks a ceiling, but a range is often given without its odd outlier.
    tolerated = len(times) / 4 if statement.low and sense == "each" else 0
    is_of_all = statement.total and sense in ("each", "slowest")
    is_broken = is_of_all and len(_strays(statement, times, wide)) > tolerated
    is_the_sum = is_single and not sense and _is_among(statement, [sum(times)], close)
    readings = [meant] if statement.total else [meant, times]
    is_possible = is_the_sum or any(_is_among(statement, each, wide) for each in readings)
    return "contradicted" if is_broken or (is_whole and not is_possible) else "unverified", logged


def calls_as_long(statement: Statement, calls: Sequence[Call]) -> list[Call]:
    """The calls that took the time which stands beside an outcome."""
    close, step = _tolerances(statement, calls)[0], statement.steps[-1]
    timed = ((call, call.seconds) for call in calls if call.seconds is not None)
    return [
        c for c, time in timed for each in statement.values if not close.place(time, each, step)
    ]


def _tolerances(statement: Statement, calls: Sequence[Call]) -> list[_Tolerance]:
    is_exact = all(not call.seen_by or AT_THE_SERVER.intersection(call.seen_by) for call in calls)
    tolerances = _AT_THE_SERVER if is_exact else _IN_A_TRANSCRIPT
    return [each._replace(vagueness=APPROXIMATION * statement.approximate) for each in tolerances]


def _is_among(statement: Statement, times: list[float], tolerance: _Tolerance) -> bool:
    """Whether each figure of a list, or each end of a range, is one of those times."""
    low, high, steps = statement.low, statement.high, statement.steps
    if high is None or not low:
        beyond = -1 if high is None else 1
        return any(tolerance.place(time, high or low, steps[-1]) != beyond for time in times)
    # The ends of a range are often rounded outwards.
    rounding, left = 1 if low == high or statement.values else 2, list(times)
    for figure, step in zip(statement.values or (low, high), steps, strict=False):
        fitting = [time for time in left if not tolerance.place(time, figure, step * rounding)]
        if not fitting:
            return False
        if statement.values:
            left.remove(fitting[0])
    return True


def _is_chance(statement: Statement, strays: list[float]) -> bool:
    """Whether the calls that do not fit leave the fit of some other call worth little."""
    low, high, sense = statement.low, statement.high or inf, statement.sense
    if sense == "slowest" or (sense == "each" and (statement.total or not low)):
        return bool(strays)
    near = sum(low / _NEAR <= time <= high * _NEAR for time in strays)
    # A range may leave out a far outlier, but calls just past one of its ends show that it is none.
    is_a_range = sense == "each" or (len(statement.steps) > 1 and not statement.values)
    return sense not in ("sum", "typical") and near > (0 if is_a_range else _CROWD)


def _strays(statement: Statement, times: list[float], tolerance: _Tolerance) -> list[float]:
    """The calls outside its figure or range, but for those that the report times elsewhere."""

    def is_within(time: float, low: float, high: float, step: float = 0) -> bool:
        return tolerance.place(time, high, step) <= 0 <= tolerance.place(time, low, step)

    low, high = statement.low, statement.high or inf
    # A wider range tells of the same calls again, and so accounts for none.
    told = [ends for ends in statement.other_times if low and not ends[0] <= low <= high <= ends[1]]
    return [
        time
        for time in (times[-1:] if statement.sense == "slowest" else times)
        if not is_within(time, low, high, statement.steps[-1])
        and not any(is_within(time, *ends) for ends in told)
    ]
