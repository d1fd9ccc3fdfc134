"""Judging a duration against the logged ones, which come from another clock than the author's."""

import statistics
from collections.abc import Sequence

from agentkit.reports.claims.facts import AT_THE_SERVER, Facts, calls_of
from agentkit.reports.claims.statement import APPROXIMATION, Statement
from agentkit.reports.results import Status
from agentkit.runs.calls import Call
from agentkit.runs.facts import written

# A log times a call from outside, and an author mostly quotes the server's own figure.
RECORDER_SHARE, RECORDER_SECONDS = 0.03, 0.005
TRANSCRIPT_SHARE, CLOCK_SECONDS = 0.1, 0.25
# A duration is contradicted only if it is this far from every call's, beyond its rounding.
WRONG_FACTOR = 1.25
_LISTED = 8


def judge_duration(statement: Statement, facts: Facts) -> tuple[Status, str]:
    calls = facts.calls(statement.tool)
    times = sorted(call.seconds for call in calls if call.seconds is not None)
    if not times:
        return "unverified", f"{calls_of(len(calls), statement.tool)}, and no durations"
    is_whole = len(times) == len(calls) and not facts.incomplete
    clock = _Clock(statement, _were_timed_exactly(calls))
    if _durations_agree(statement, times, clock):
        speaks_of_all = statement.sense in ("each", "slowest", "sum")
        status: Status = "unverified" if speaks_of_all and not is_whole else "supported"
    else:
        status = "contradicted" if _is_wrong(statement, times, clock, is_whole) else "unverified"
    return status, f"{calls_of(len(times), statement.tool)} of {_described(statement, times)}"


def _described(statement: Statement, times: list[float]) -> str:
    distinct = list(dict.fromkeys(map(written, times)))
    text = ", ".join(distinct) if len(distinct) <= _LISTED else f"{distinct[0]} to {distinct[-1]}"
    if statement.sense == "sum":
        return f"{text} s, {written(sum(times))} s in all"
    if statement.sense == "typical":
        return f"{text} s, median {written(statistics.median(times))} s"
    return f"{text} s"


def _were_timed_exactly(calls: Sequence[Call]) -> bool:
    """A transcript's clock also runs while a call waits for the user's permission."""
    return all(not call.seen_by or AT_THE_SERVER.intersection(call.seen_by) for call in calls)


class _Clock:
    """How far a figure of the statement may lie from a logged time."""

    def __init__(self, statement: Statement, is_exact: bool) -> None:
        self.is_exact = is_exact
        self.step = statement.step
        self.vagueness = APPROXIMATION * statement.approximate
        self.share = (RECORDER_SHARE if is_exact else TRANSCRIPT_SHARE) + self.vagueness

    def agrees(self, time: float, low: float, high: float | None, rounding: float = 0.5) -> bool:
        if time < low * (1 - self.share) - self.step * rounding:
            return False
        overhead = min(RECORDER_SECONDS, low) if self.is_exact else CLOCK_SECONDS
        return high is None or time <= high * (1 + self.share) + self.step * rounding + overhead

    def is_too_long(self, figure: float, time: float) -> bool:
        return figure - self.step > time * (WRONG_FACTOR + self.vagueness)

    def is_too_short(self, figure: float, time: float) -> bool:
        longest = (figure + self.step) * (WRONG_FACTOR + self.vagueness) + CLOCK_SECONDS
        return self.is_exact and time > longest


def _figures(statement: Statement) -> Sequence[float]:
    """The times that it gives to calls. A bound such as "under 5 s" gives none."""
    is_bounded = statement.low and statement.high
    return statement.values or ((statement.low, statement.high or 0) if is_bounded else ())


def _durations_agree(statement: Statement, times: list[float], clock: _Clock) -> bool:
    low, high = statement.low, statement.high
    if statement.sense in ("sum", "slowest"):
        return clock.agrees(sum(times) if statement.sense == "sum" else times[-1], low, high)
    if statement.sense == "typical" and low == high:
        middles = (statistics.median(times), statistics.fmean(times))
        return any(clock.agrees(middle, low, high) for middle in middles)
    # The ends of a range are often rounded outwards.
    rounding = 0.5 if low == high or statement.values else 1
    are_logged = all(
        any(clock.agrees(time, figure, figure, rounding) for time in times)
        for figure in _figures(statement)
    )
    outside = [time for time in times if not clock.agrees(time, low, high)]
    if statement.sense != "each":
        return are_logged and len(outside) < len(times)
    # "2 to 3 s each, and 14 s for the first" accounts for every call.
    are_told = (any(clock.agrees(time, e, e) for e in statement.others) for time in outside)
    return are_logged and len(outside) < len(times) and all(are_told)


def _is_wrong(statement: Statement, times: list[float], clock: _Clock, is_whole: bool) -> bool:
    low, high = statement.low, statement.high
    # A ceiling on every call is broken by the slowest.
    if statement.total and high is not None and clock.is_too_short(high, times[-1]):
        return True
    if not is_whole:
        return False
    longest = sum(times) if statement.sense == "sum" else times[-1]
    is_the_sum = statement.sense is None and low == high and clock.agrees(sum(times), low, high)
    if clock.is_too_long(low, longest) and not is_the_sum:
        return True
    if high is not None and clock.is_too_short(high, times[0]):
        return True
    # A figure with decimals was read from a clock, so some call must have taken that long.
    is_a_reading = statement.step < 1 and not statement.approximate
    is_of_one_call = is_a_reading and statement.sense not in ("sum", "typical") and not is_the_sum
    return any(
        all(clock.is_too_long(figure, time) or clock.is_too_short(figure, time) for time in times)
        for figure in (_figures(statement) if is_of_one_call else ())
    )
