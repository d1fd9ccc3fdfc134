"""Judging a figure or a name against the facts that its words fit."""

from agentkit.reports.claims.facts import Facts, Judgement
from agentkit.reports.claims.statement import APPROXIMATION, Statement
from agentkit.reports.facts.listing import RunFact
from agentkit.reports.results import Status

# Beyond its rounding, a measurement may be out by the first share. The second makes it wrong.
AGREES, WRONG = 0.05, 0.25


def judge_fact(statement: Statement, facts: Facts) -> Judgement:
    if statement.name:
        return _judge_name(statement, statement.name, facts)
    if not statement.facts:
        return Judgement("unverified", _summary(statement.about, facts))
    judged = [(_status(statement, each), each) for each in statement.facts]
    # An earlier run may have had a figure, but "no warnings" speaks of how the work ended.
    final = [pair for pair in judged if pair[1].is_final]
    considered = final if final and not statement.low else [*final, *judged]
    order = ("supported", "unverified", "contradicted")
    status, fact = min(considered, key=lambda pair: order.index(pair[0]))
    if status != "supported":
        fact = considered[0][1]
    if status == "contradicted" and not final:
        status = "unverified"
    return Judgement(status, fact.fact.describe(), fact.runs, fact.identifier)


def _summary(kind: str | None, facts: Facts) -> str:
    """What the runs of that kind do show, for a figure that fits none of their facts."""
    if kind in ("tool", "server"):
        return "no such figure, only calls with their outcomes and times"
    own = (each for each in facts.listed if each.kind == kind and each.is_final and each.is_number)
    shown = ", ".join(each.fact.describe() for each in own if not each.fact.is_detail)
    return f"no such figure, only {shown}" if shown else f"no {kind} run"


def _status(statement: Statement, listed: RunFact) -> Status:
    fact, value = listed.fact, listed.number
    low, high = statement.low, float("inf") if statement.high is None else statement.high

    def is_within(share: float, rounding: float) -> bool:
        slack = value * APPROXIMATION * statement.approximate
        if fact.unit != "count":
            slack += value * share + statement.step * rounding
        return low - slack <= value <= high + slack

    if is_within(AGREES, 0.5):
        return "supported"
    if is_within(WRONG, 1) or (low > value and fact.at_least):
        return "unverified"
    may_be_a_part = fact.unit == "count" and (not statement.total or listed.counts_runs)
    return "unverified" if high < value and may_be_a_part else "contradicted"


def _judge_name(statement: Statement, name: str, facts: Facts) -> Judgement:
    for each in statement.facts:
        if each.holds_of(name):
            logged = each.fact.phrase.replace("{}", f"`{name}`", 1)
            return Judgement("supported", logged, each.runs, each.identifier)
    if not name.startswith("-") and facts.is_declared(name) is False:
        return Judgement("contradicted", f"no declaration `{name}` in the final sources")
    if not statement.facts:
        return Judgement("unverified", f"nothing of `{name}`")
    last = statement.facts[-1]
    status: Status = "unverified" if last.fact.at_least else "contradicted"
    return Judgement(status, last.fact.describe(), last.runs, last.identifier)
