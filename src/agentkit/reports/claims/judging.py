"""Judging a statement against the runs. Counts of calls and of outcomes are judged here."""

from collections import Counter
from dataclasses import replace

from agentkit.reports.claims.facts import AT_THE_SERVER, Facts, Judgement, calls_of
from agentkit.reports.claims.judging_durations import judge_duration
from agentkit.reports.claims.judging_gates import judge_gate
from agentkit.reports.claims.statement import APPROXIMATION, Statement
from agentkit.reports.facts.judging import judge_fact
from agentkit.reports.results import Status
from agentkit.runs.calls import Call
from agentkit.terminal import counted


def judge(statement: Statement, facts: Facts) -> Judgement:
    if statement.kind in ("gate", "fact"):
        judgement = (judge_gate if statement.kind == "gate" else judge_fact)(statement, facts)
    elif not facts.runs:
        return Judgement("unverified", "no log of calls")
    else:
        judgement = _of_calls(statement, facts)
    if judgement.status == "contradicted" and not statement.firm:
        return judgement._replace(status="unverified")
    return judgement


def _of_calls(statement: Statement, facts: Facts) -> Judgement:
    def of(tool: str | None) -> Judgement:
        judges = {"calls": _calls, "seconds": judge_duration}
        status, logged = judges.get(statement.kind, _outcomes)(replace(statement, tool=tool), facts)
        key = f"#{tool}.{statement.kind}" if tool else f"#{statement.kind}"
        return Judgement(status, logged, facts.runs_of(tool), key)

    judgement = of(statement.tool)
    if not statement.inferred or judgement.status == "supported":
        return judgement
    # With no tool named, it may be of all the calls, and it is wrong only if it fits no tool's.
    if statement.kind != "seconds" and (of_all := of(None)).status == "supported":
        return of_all
    if any(of(tool).status != "contradicted" for tool in (None, *facts.counts)):
        return judgement._replace(status="unverified")
    return judgement


def _is_made_up(statement: Statement, number: int) -> bool:
    """Whether it and the parts near it add up to that number."""
    return any(statement.low + rest == number for rest in statement.others)


def _count_bounds(statement: Statement) -> tuple[float, float]:
    low, high = statement.low, float("inf") if statement.high is None else statement.high
    if statement.approximate:
        return low - max(low * APPROXIMATION, 1), high + max(high * APPROXIMATION, 1)
    return low, high


def _calls(statement: Statement, facts: Facts) -> tuple[Status, str]:
    logged = calls_of(len(facts.calls(statement.tool)), statement.tool)
    if facts.incomplete:
        logged = f"at least {logged}, in an incomplete log"
    elif denied := facts.denied(statement.tool):
        logged += f", and {counted(denied, 'attempt')} that never ran"
    return _status_of_count(statement, facts), logged


def _status_of_count(statement: Statement, facts: Facts) -> Status:
    calls, (low, high) = facts.calls(statement.tool), _count_bounds(statement)
    if _is_made_up(statement, len(calls)) and not statement.total:
        return "unverified" if facts.incomplete else "supported"
    # A part that has others beside it cannot be the whole.
    is_only_a_part = statement.role == "addition" or (
        statement.role == "share" and statement.others
    )
    if is_only_a_part and len(calls) >= low:
        return "unverified"
    if len(calls) > high:
        if len(calls) - sum(map(_may_await_permission, calls)) <= high:
            return "unverified"
        # A session may have other servers, which "calls in all" need not include.
        by_server = Counter(call.server for call in calls).values()
        is_one_server = any(low <= number <= high for number in by_server)
        return "contradicted" if statement.total and not is_one_server else "unverified"
    if len(calls) >= low:
        return "unverified" if facts.incomplete and statement.high is not None else "supported"
    is_possible = facts.incomplete or len(calls) + facts.denied(statement.tool) >= low
    return "unverified" if is_possible else "contradicted"


def _may_await_permission(call: Call) -> bool:
    """Open when its run was cited, and never seen at the server: it may have been denied since."""
    is_open = (call.outcome, call.reason) == ("unknown", "unanswered")
    return is_open and AT_THE_SERVER.isdisjoint(call.seen_by)


def _outcomes(statement: Statement, facts: Facts) -> tuple[Status, str]:
    outcomes: Counter[str] = Counter(call.outcome for call in facts.calls(statement.tool))
    parts = ", ".join(f"{number} {outcome}" for outcome, number in outcomes.most_common())
    logged = calls_of(outcomes.total(), statement.tool) + (f": {parts}" if parts else "")
    is_none = statement.high == 0 and statement.kind == "failures"
    status = _status_of_none if is_none else _status_of_some
    return status(statement, outcomes, facts), logged


def _not_green(outcomes: Counter[str]) -> int:
    return outcomes.total() - outcomes["ok"] - outcomes["unknown"]


def _status_of_none(statement: Statement, outcomes: Counter[str], facts: Facts) -> Status:
    sense = statement.sense or "failed"
    failed = {"failed": _not_green(outcomes), "broken": outcomes["failed"]}.get(
        sense, outcomes[sense]
    )
    if failed == 0:
        is_shown = outcomes.total() and not outcomes["unknown"] and not facts.incomplete
        return "supported" if is_shown else "unverified"
    if sense == "broken":
        return "unverified"  # The tool may have broken in another way than the one that is denied.
    too_few_left = outcomes.total() - failed < (statement.among or 0) and not facts.incomplete
    return "contradicted" if statement.total or too_few_left else "unverified"


def _status_of_some(statement: Statement, outcomes: Counter[str], facts: Facts) -> Status:
    readings, (low, high) = _readings(statement, outcomes), _count_bounds(statement)
    is_open = facts.incomplete or outcomes["unknown"] > 0
    if statement.role == "addition":
        high = low
    least = max(low, min(high, 1))
    if any(least <= number <= high or _is_made_up(statement, number) for number in readings):
        return "unverified" if is_open and statement.high is not None else "supported"
    denied = facts.denied(statement.tool) if statement.kind == "failures" else 0
    if low > max(readings) + outcomes["unknown"] + denied:
        return "unverified" if facts.incomplete else "contradicted"
    is_understated = min(readings - {0}, default=0) > high and statement.role != "addition"
    is_sure = statement.total and statement.sense != "broken" and not outcomes["unknown"]
    return "contradicted" if is_understated and is_sure else "unverified"


def _readings(statement: Statement, outcomes: Counter[str]) -> set[int]:
    """People say "failed" and "rejected" of any answer that is not green, or of just one kind."""
    if statement.kind == "successes":
        return {outcomes["ok"]}
    kind = "failed" if statement.sense == "broken" else statement.sense or "failed"
    readings = {_not_green(outcomes), outcomes[kind]}
    if statement.sense == "failed":
        readings |= {outcomes["rejected"], outcomes["rejected"] + outcomes["refused"]}
    return readings
