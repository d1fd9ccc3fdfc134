"""Judging a duration against the logged ones, which come from another clock than the author's."""

import statistics
from collections.abc import Sequence

from agentkit.reports.claims.facts import AT_THE_SERVER, Facts, calls_of
from agentkit.reports.claims.statement import APPROXIMATION, Statement
from agentkit.reports.results import Status
from agentkit.runs.calls import Call

# A log times a call from outside, and an author mostly quotes the server's own figure.
CLOCK_SHARE, CLOCK_SECONDS = 0.1, 0.25
# A duration is contradicted only if it is wrong by this factor, and by this much more.
WRONG_FACTOR, WRONG_SECONDS = 2, 1


def judge_duration(statement: Statement, facts: Facts) -> tuple[Status, str]:
    calls = facts.calls(statement.tool)
    times = sorted(call.seconds for call in calls if call.seconds is not None)
    if not times:
        return "unverified", f"{calls_of(len(calls), statement.tool)}, and no durations"
    span = " to ".join(dict.fromkeys(map(_figure, (times[0], times[-1]))))
    logged = f"{calls_of(len(times), statement.tool)} of {span} s"
    is_whole = len(times) == len(calls) and not facts.incomplete
    if _durations_agree(statement, times):
        speaks_of_all = statement.sense in ("each", "slowest", "sum")
        return ("unverified" if speaks_of_all and not is_whole else "supported"), logged
    longest = sum(times) if statement.sense in (None, "sum") else times[-1]
    too_long = is_whole and statement.low - statement.step > _far_above(longest)
    # A ceiling on every call is broken by the slowest; any other figure, only by the fastest.
    least = times[-1] if statement.total else times[0] if is_whole else 0
    too_short = statement.high is not None and least > _far_above(statement.high + statement.step)
    is_wrong = too_long or (too_short and _were_timed_exactly(calls))
    return ("contradicted" if is_wrong else "unverified"), logged


def _were_timed_exactly(calls: Sequence[Call]) -> bool:
    """A transcript's clock also runs while a call waits for the user's permission."""
    return all(not call.seen_by or AT_THE_SERVER.intersection(call.seen_by) for call in calls)


def _figure(seconds: float) -> str:
    return f"{round(seconds, 3):.3g}" if seconds < 100 else f"{seconds:.0f}"


def _far_above(seconds: float) -> float:
    return seconds * WRONG_FACTOR + WRONG_SECONDS


def _durations_agree(statement: Statement, times: list[float]) -> bool:
    def slack(figure: float) -> float:
        share = CLOCK_SHARE + APPROXIMATION * statement.approximate
        return figure * share + statement.step / 2

    def within(time: float, low: float, high: float | None) -> bool:
        is_below = high is None or time <= high + slack(high) + CLOCK_SECONDS
        return is_below and time >= low - slack(low)

    low, high = statement.low, statement.high
    inside = [within(time, low, high) for time in times]
    if statement.sense == "sum":
        return within(sum(times), low, high)
    if statement.sense == "slowest":
        return inside[-1]
    if statement.sense == "typical":
        return any(within(mid(times), low, high) for mid in (statistics.median, statistics.fmean))
    if statement.sense == "each" or all(inside):
        return all(inside)
    # Otherwise it tells of some calls, and each figure that it gives must be one of theirs.
    if low and high:
        return all(any(within(time, end, end) for time in times) for end in (low, high))
    return any(inside)
