"""Judging statements on counts, failures and durations against the logged calls."""

import statistics
from collections import Counter

from agentkit.reports.claims.facts import Facts, Judgement
from agentkit.reports.claims.judging_gates import judge_gate
from agentkit.reports.claims.statement import Statement
from agentkit.reports.results import Status
from agentkit.terminal import counted

# How far "about" stretches a figure.
APPROXIMATION = 0.2
# A log times a call from outside, and an author mostly quotes the server's own clock.
CLOCK_SHARE, CLOCK_SECONDS = 0.1, 0.25
# A duration is contradicted only if it is wrong by this factor, and by this much more.
WRONG_FACTOR, WRONG_SECONDS = 2, 1


def judge(statement: Statement, facts: Facts) -> Judgement:
    if statement.kind == "gate":
        judgement = judge_gate(statement, facts)
    elif not facts.runs:
        return Judgement("unverified", "no log of calls")
    else:
        judges = {"calls": _calls, "failures": _failures, "seconds": _seconds}
        status, logged = judges[statement.kind](statement, facts)
        judgement = Judgement(status, logged, facts.runs_of(statement.tool))
    if judgement.status == "contradicted" and not statement.firm:
        return judgement._replace(status="unverified")
    return judgement


def _count_bounds(statement: Statement) -> tuple[float, float]:
    low, high = statement.low, float("inf") if statement.high is None else statement.high
    if statement.approximate:
        return low - max(low * APPROXIMATION, 1), high + max(high * APPROXIMATION, 1)
    return low, high


def _of_tool(number: int, tool: str | None) -> str:
    return counted(number, f"{tool} call" if tool else "call")


def _calls(statement: Statement, facts: Facts) -> tuple[Status, str]:
    calls = facts.calls(statement.tool)
    low, high = _count_bounds(statement)
    logged = _of_tool(len(calls), statement.tool)
    if facts.incomplete:
        logged = f"at least {logged}, in an incomplete log"
    elif denied := facts.denied(statement.tool):
        logged += f", and {counted(denied, 'attempt')} that never ran"
    if len(calls) > high:
        # A session may have other servers, which "calls in all" need not include.
        by_server = Counter(call.server for call in calls).values()
        is_one_server = any(low <= number <= high for number in by_server)
        return "contradicted" if statement.total and not is_one_server else "unverified", logged
    if len(calls) >= low:
        return (
            "unverified" if facts.incomplete and statement.high is not None else "supported",
            logged,
        )
    is_possible = facts.incomplete or len(calls) + facts.denied(statement.tool) >= low
    return "unverified" if is_possible else "contradicted", logged


def _failures(statement: Statement, facts: Facts) -> tuple[Status, str]:
    calls = facts.calls(statement.tool)
    outcomes: Counter[str] = Counter(call.outcome for call in calls)
    not_green = len(calls) - outcomes["ok"] - outcomes["unknown"]
    parts = [f"{number} {outcome}" for outcome, number in outcomes.most_common()]
    logged = _of_tool(len(calls), statement.tool) + (f": {', '.join(parts)}" if parts else "")
    is_open = facts.incomplete or outcomes["unknown"] > 0
    if statement.high == 0:
        failed = {"rejected": outcomes["rejected"], "refused": outcomes["refused"]}.get(
            statement.sense or "", not_green
        )
        if failed == 0:
            return "supported" if calls and not is_open else "unverified", logged
        too_few_left = statement.among is not None and len(calls) - failed < statement.among
        is_wrong = statement.total or (too_few_left and not facts.incomplete)
        return "contradicted" if is_wrong else "unverified", logged
    # People say "failed" and "rejected" of any answer that is not green, or of just one kind.
    readings = {not_green, outcomes[statement.sense or "failed"]}
    if statement.sense == "failed":
        readings |= {outcomes["rejected"], outcomes["rejected"] + outcomes["refused"]}
    low, high = _count_bounds(statement)
    if any(max(low, 1) <= number <= high for number in readings):
        return "unverified" if is_open and statement.high is not None else "supported", logged
    if low > not_green + outcomes["unknown"] + facts.denied(statement.tool):
        return "unverified" if facts.incomplete else "contradicted", logged
    is_understated = statement.total and min(readings - {0}, default=0) > high
    return "contradicted" if is_understated and statement.among is None else "unverified", logged


def _seconds(statement: Statement, facts: Facts) -> tuple[Status, str]:
    calls = facts.calls(statement.tool)
    times = sorted(call.seconds for call in calls if call.seconds is not None)
    is_whole = len(times) == len(calls) and not facts.incomplete
    if not times:
        # Its count is judged elsewhere: a duration alone does not show that a call was made.
        return "unverified", f"{_of_tool(len(calls), statement.tool)}, and no durations"
    span = " to ".join(
        dict.fromkeys(
            f"{time:.3g}" if time < 100 else f"{time:.0f}" for time in (times[0], times[-1])
        )
    )
    logged = f"{_of_tool(len(times), statement.tool)} of {span} s"
    if _durations_agree(statement, times):
        speaks_of_all = statement.sense in ("each", "slowest", "sum")
        return "unverified" if speaks_of_all and not is_whole else "supported", logged
    # A transcript's clock also runs while a call waits for the user's permission.
    is_exact = all({"recorder", "server-log"} & set(call.seen_by or ["recorder"]) for call in calls)
    may_be_a_sum = statement.sense in (None, "sum")
    longest = sum(times) if may_be_a_sum else times[-1]
    too_long = is_whole and statement.low - statement.step > _far_above(longest)
    too_short = (
        statement.high is not None
        and is_exact
        and (
            (statement.total and times[-1] > _far_above(statement.high + statement.step))
            or (is_whole and times[0] > _far_above(statement.high + statement.step))
        )
    )
    return "contradicted" if too_long or too_short else "unverified", logged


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
