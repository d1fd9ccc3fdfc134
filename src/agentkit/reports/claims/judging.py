"""Judging a statement against the runs. One rule serves every count, of whichever run."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from math import inf
from typing import NamedTuple

from agentkit.reports.claims.facts import AT_THE_SERVER, Facts, Judgement, calls_of
from agentkit.reports.claims.judging_durations import WRONG_FACTOR, calls_as_long, judge_duration
from agentkit.reports.claims.judging_gates import judge_gate
from agentkit.reports.claims.statement import APPROXIMATION, Statement
from agentkit.reports.facts.listing import RunFact
from agentkit.reports.results import Status
from agentkit.runs.calls import Call
from agentkit.terminal import counted

# Beyond its rounding, a run's measurement may be out by this share.
_AGREES = 0.05
_BEST_FIRST = ("supported", "unverified", "contradicted")
# People say "failed" and "rejected" of any answer that is not green, or of just one kind.
_NOT_GREEN = ("rejected", "refused", "failed")
_MEANINGS: dict[str | None, tuple[tuple[str, ...], ...]] = {
    "ok": (("ok",),),
    "failed": (_NOT_GREEN, ("failed",), ("rejected",), ("rejected", "refused")),
    "rejected": (("rejected",), _NOT_GREEN),
    "refused": (("refused",), _NOT_GREEN),
    "broken": (("failed",), _NOT_GREEN),
}


class _Count(NamedTuple):
    """What the runs show, by each meaning of the words, and the bounds that they set."""

    values: Collection[float]
    least: float
    most: float
    is_open: bool = False
    """The true number may be larger, so that a value confirms only a lower bound."""


def judge(statement: Statement, facts: Facts) -> Judgement:
    judges = {"gate": judge_gate, "fact": _of_a_name if statement.name else _of_a_fact}
    judgement = judges.get(statement.kind, _of_calls)(statement, facts)
    is_doubtful = judgement.status == "contradicted" and not statement.firm
    return judgement._replace(status="unverified") if is_doubtful else judgement


def _status(statement: Statement, count: _Count) -> Status:
    low, high = statement.low, inf if statement.high is None else statement.high
    if statement.approximate:
        low, high = low - max(low * APPROXIMATION, 1), high + max(high * APPROXIMATION, 1)
    # A part that has others beside it cannot be the whole.
    is_a_part = statement.role == "addition" or (statement.role == "share" and statement.others)
    rests = (*statement.others, 0) if is_a_part and statement.kind != "calls" else statement.others
    adds_up = any(statement.low + rest in count.values for rest in rests)
    is_one = any(low <= each <= high for each in count.values) and not is_a_part
    # "One call failed" is at least one, so it holds where the log has just that.
    if is_one or (adds_up and (not statement.total or statement.high is None)):
        is_a_bound = statement.high is None and not is_a_part
        return "unverified" if count.is_open and not is_a_bound else "supported"
    is_wrong = low > count.most or (high < count.least and statement.total and not adds_up)
    return "contradicted" if is_wrong else "unverified"


def _of_calls(statement: Statement, facts: Facts) -> Judgement:
    def of(tool: str | None) -> Judgement:
        judges = {"calls": _calls, "seconds": judge_duration}
        status, logged = judges.get(statement.kind, _outcomes)(replace(statement, tool=tool), facts)
        key = f"#{tool}.{statement.kind}" if tool else f"#{statement.kind}"
        return Judgement(status, logged, facts.runs_of(tool), key)

    if not facts.runs:
        return Judgement("unverified", "no log of calls")
    judgement = of(statement.tool)
    if not statement.inferred or judgement.status == "supported":
        return judgement
    # With no tool named, it may be of all the calls, and it is wrong only if it fits no tool's.
    if statement.kind != "seconds" and (of_all := of(None)).status == "supported":
        return of_all
    fits_none = all(of(tool).status == "contradicted" for tool in (None, *facts.counts))
    return judgement if fits_none else judgement._replace(status="unverified")


def _calls(statement: Statement, facts: Facts) -> tuple[Status, str]:
    calls, denied = facts.calls(statement.tool), facts.denied(statement.tool)
    logged = calls_of(len(calls), statement.tool)
    if facts.incomplete:
        logged = f"at least {logged}, in an incomplete log"
    elif denied:
        logged += f", and {counted(denied, 'attempt')} that never ran"
    # A call that is open, and that no server saw, may have been denied since.
    sure = [e for e in calls if e.reason != "unanswered" or AT_THE_SERVER.intersection(e.seen_by)]
    # A session may have other servers, which "calls in all" need not include.
    is_of_one_server = statement.low in Counter(call.server for call in calls).values()
    most = inf if facts.incomplete else len(calls) + denied
    count = _Count([len(calls)], 0 if is_of_one_server else len(sure), most, facts.incomplete)
    return _status(statement, count), logged


def _outcomes(statement: Statement, facts: Facts) -> tuple[Status, str]:
    calls, meanings = facts.calls(statement.tool), _MEANINGS[statement.sense or "failed"]
    outcomes: Counter[str] = Counter(call.outcome for call in calls)
    parts = ", ".join(f"{number} {outcome}" for outcome, number in outcomes.most_common())
    logged = calls_of(len(calls), statement.tool) + (f": {parts}" if parts else "")
    values = [sum(outcomes[each] for each in meaning) for meaning in meanings]
    is_open = facts.incomplete or outcomes["unknown"] > 0 or not calls
    denied = facts.denied(statement.tool) if statement.kind == "failures" else 0
    most = inf if facts.incomplete else max(values) + outcomes["unknown"] + denied
    if statement.high == 0:
        # Of twelve calls with four failures, no nine were all green.
        is_short = len(calls) - values[0] < (statement.among or 0) and not facts.incomplete
        statement, values = replace(statement, total=statement.total or is_short), values[:1]
    is_sure = statement.sense != "broken" and (statement.high == 0 or not outcomes["unknown"])
    least = min(filter(None, values), default=0) if is_sure else 0
    status = _status(statement, _Count(values, least, most, is_open))
    doubt = status == "supported" and _doubt_of_one_call(statement, calls)
    return ("unverified", f"{logged}, {doubt}") if doubt else (status, logged)


def _doubt_of_one_call(statement: Statement, calls: list[Call]) -> str | None:
    """Some call had the outcome, but that may not be the call that it speaks of."""
    # "The second was green" may count among the calls on one file, so it is at most flagged.
    nth = calls[statement.nth :][:1] if statement.nth is not None else []
    meant = calls_as_long(statement, calls) or nth
    agrees = {(call.outcome == "ok") == (statement.sense == "ok") for call in meant or calls}
    if meant:
        return None if True in agrees else f"and {meant[0].outcome} for that one"
    is_open = statement.role == "instance" and False in agrees
    return "so it depends on which call is meant" if is_open else None


def _of_a_fact(statement: Statement, facts: Facts) -> Judgement:
    if not statement.facts:
        own = (e for e in facts.listed if e.kind == statement.about and e.is_final and e.is_number)
        shown = ", ".join(each.fact.describe() for each in own if not each.fact.is_detail)
        if statement.about in ("tool", "server"):
            shown = "calls with their outcomes and times"
        logged = f"no such figure, only {shown}" if shown else f"no {statement.about} run"
        return Judgement("unverified", logged)
    # An earlier run may have had a figure, but "no warnings" speaks of how the work ended.
    final = [each for each in statement.facts if each.is_final]
    considered = final if final and not statement.low else [*final, *statement.facts]
    statuses = [_against(statement, each) for each in considered]
    status = min(statuses, key=_BEST_FIRST.index)
    listed = considered[statuses.index(status) if status == "supported" else 0]
    if (status == "contradicted" and not final) or (
        status == "supported" and _has_a_stray(statement)
    ):
        status = "unverified"
    return Judgement(status, listed.fact.describe(), listed.runs, listed.identifier)


def _has_a_stray(statement: Statement) -> bool:
    """Whether a figure of its list, or an end of its range over several runs, is no run's."""
    is_over_runs = statement.low and statement.high and len({e.runs for e in statement.facts}) > 1
    figures = statement.values or ((statement.low, statement.high or 0) if is_over_runs else ())
    alone = (replace(statement, low=figure, high=figure) for figure in figures)
    return any(all(_against(one, e) != "supported" for e in statement.facts) for one in alone)


def _against(statement: Statement, listed: RunFact) -> Status:
    value, fact = listed.number, listed.fact
    if fact.unit == "count":
        least, most = 0 if listed.counts_runs else value, inf if fact.at_least else value
        return _status(statement, _Count([value], least, most))
    miss = max(statement.low - value, value - (inf if statement.high is None else statement.high))
    miss -= value * APPROXIMATION * statement.approximate + statement.steps[-1] / 2
    if miss <= value * _AGREES:
        return "supported"
    return "contradicted" if miss > value * (WRONG_FACTOR - 1) else "unverified"


def _of_a_name(statement: Statement, facts: Facts) -> Judgement:
    name = statement.name or ""
    if each := next((each for each in statement.facts if each.holds_of(name)), None):
        logged = each.fact.phrase.replace("{}", f"`{name}`", 1)
        return Judgement("supported", logged, each.runs, each.identifier)
    if not name.startswith("-") and facts.is_declared(name) is False:
        return Judgement("contradicted", f"no declaration `{name}` in the final sources")
    if not statement.facts:
        return Judgement("unverified", f"nothing of `{name}`")
    last = statement.facts[-1]
    status: Status = "unverified" if last.fact.at_least else "contradicted"
    return Judgement(status, last.fact.describe(), last.runs, last.identifier)
