"""Judging a statement against the runs. Counts and failures are judged here."""

from collections import Counter

from agentkit.reports.claims.facts import AT_THE_SERVER, Facts, Judgement, calls_of
from agentkit.reports.claims.judging_durations import judge_duration
from agentkit.reports.claims.judging_gates import judge_gate
from agentkit.reports.claims.statement import APPROXIMATION, Statement
from agentkit.reports.results import Status
from agentkit.runs.calls import Call
from agentkit.terminal import counted


def judge(statement: Statement, facts: Facts) -> Judgement:
    if statement.kind == "gate":
        judgement = judge_gate(statement, facts)
    elif not facts.runs:
        return Judgement("unverified", "no log of calls")
    else:
        judges = {"calls": _calls, "failures": _failures, "seconds": judge_duration}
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


def _calls(statement: Statement, facts: Facts) -> tuple[Status, str]:
    logged = calls_of(len(facts.calls(statement.tool)), statement.tool)
    if facts.incomplete:
        logged = f"at least {logged}, in an incomplete log"
    elif denied := facts.denied(statement.tool):
        logged += f", and {counted(denied, 'attempt')} that never ran"
    return _status_of_count(statement, facts), logged


def _status_of_count(statement: Statement, facts: Facts) -> Status:
    calls, (low, high) = facts.calls(statement.tool), _count_bounds(statement)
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


def _failures(statement: Statement, facts: Facts) -> tuple[Status, str]:
    outcomes: Counter[str] = Counter(call.outcome for call in facts.calls(statement.tool))
    parts = ", ".join(f"{number} {outcome}" for outcome, number in outcomes.most_common())
    logged = calls_of(outcomes.total(), statement.tool) + (f": {parts}" if parts else "")
    status = _status_of_none if statement.high == 0 else _status_of_some
    return status(statement, outcomes, facts), logged


def _not_green(outcomes: Counter[str]) -> int:
    return outcomes.total() - outcomes["ok"] - outcomes["unknown"]


def _status_of_none(statement: Statement, outcomes: Counter[str], facts: Facts) -> Status:
    sense = statement.sense or "failed"
    failed = _not_green(outcomes) if sense == "failed" else outcomes[sense]
    if failed == 0:
        is_shown = outcomes.total() and not outcomes["unknown"] and not facts.incomplete
        return "supported" if is_shown else "unverified"
    too_few_left = outcomes.total() - failed < (statement.among or 0) and not facts.incomplete
    return "contradicted" if statement.total or too_few_left else "unverified"


def _status_of_some(statement: Statement, outcomes: Counter[str], facts: Facts) -> Status:
    # People say "failed" and "rejected" of any answer that is not green, or of just one kind.
    readings = {_not_green(outcomes), outcomes[statement.sense or "failed"]}
    if statement.sense == "failed":
        readings |= {outcomes["rejected"], outcomes["rejected"] + outcomes["refused"]}
    low, high = _count_bounds(statement)
    if any(max(low, 1) <= number <= high for number in readings):
        is_open = facts.incomplete or outcomes["unknown"]
        return "unverified" if is_open and statement.high is not None else "supported"
    if low > outcomes.total() - outcomes["ok"] + facts.denied(statement.tool):
        return "unverified" if facts.incomplete else "contradicted"
    is_understated = statement.total and min(readings - {0}, default=0) > high
    return "contradicted" if is_understated and not outcomes["unknown"] else "unverified"
