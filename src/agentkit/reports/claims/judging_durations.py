"""Judging a duration against the logged ones, which come from another clock than the author's."""

import statistics
from math import inf
from typing import NamedTuple

from agentkit.reports.claims.facts import AT_THE_SERVER, Facts, calls_of
from agentkit.reports.claims.statement import APPROXIMATION, Statement
from agentkit.reports.results import Status
from agentkit.runs.facts import written

# Beyond its rounding, a measurement is wrong only if it is this far out.
WRONG_FACTOR = 1.25
CLOCK_SECONDS = 0.25
_LISTED = 8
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
    is_exact = all(not call.seen_by or AT_THE_SERVER.intersection(call.seen_by) for call in calls)
    tolerances = _AT_THE_SERVER if is_exact else _IN_A_TRANSCRIPT
    close, wide = (e._replace(vagueness=APPROXIMATION * statement.approximate) for e in tolerances)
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
    if _is_among(statement, meant, close) and not _strays(statement, times, close):
        is_shown = is_whole or sense not in ("each", "slowest", "sum")
        return "supported" if is_shown else "unverified", logged
    # One slow call breaks a ceiling, but a range is often given without its odd outlier.
    tolerated = len(times) / 4 if statement.low and sense == "each" else 0
    is_broken = statement.total and _strays(statement, times, wide) > tolerated
    is_the_sum = is_single and not sense and _is_among(statement, [sum(times)], close)
    readings = [meant] if statement.total else [meant, times]
    is_possible = is_the_sum or any(_is_among(statement, each, wide) for each in readings)
    return "contradicted" if is_broken or (is_whole and not is_possible) else "unverified", logged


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


def _strays(statement: Statement, times: list[float], tolerance: _Tolerance) -> int:
    """The calls outside what it gives for each, but for those that the report times elsewhere."""
    low, high, step = statement.low, statement.high or inf, statement.steps[-1]
    told = statement.others if low else ()
    return sum(
        (tolerance.place(time, high, step) > 0 or tolerance.place(time, low, step) < 0)
        and all(tolerance.place(time, other, 0) for other in told)
        for time in {"each": times, "slowest": times[-1:]}.get(statement.sense or "", ())
    )
