"""Judging "the gate passed" and "the gate failed". Only receipts can support a pass."""

from agentkit.reports.claims.facts import Facts, Judgement, calls_of
from agentkit.reports.claims.statement import Statement
from agentkit.runs.receipt import Receipt
from agentkit.runs.verdict import verdict_among

_FAILURES = ("red", "contradicted", "timeout")


def judge_gate(statement: Statement, facts: Facts) -> Judgement:
    if statement.tool and facts.runs and (judgement := _by_its_calls(statement, facts)):
        return judgement
    receipts = [receipt for receipt in facts.receipts if _is_meant(receipt, statement.gate)]
    if not receipts:
        named = f" `{statement.gate}`" if statement.gate else ""
        return Judgement("unverified", f"no receipt of the project's gate{named}")
    if statement.low:
        return _passed(statement, receipts, facts)
    if failed := [receipt for receipt in receipts if receipt.verdict in _FAILURES]:
        return Judgement("supported", _describe(failed[-1]), tuple(each.id for each in failed))
    # It may have failed in the shell, where nothing writes a receipt.
    return Judgement("unverified", "no receipt of a failure", tuple(each.id for each in receipts))


def _by_its_calls(statement: Statement, facts: Facts) -> Judgement | None:
    """What the calls of a tool such as `check_project` settle, without any receipt."""
    outcomes = [call.outcome for call in facts.calls(statement.tool)]
    green, unknown = outcomes.count("ok"), outcomes.count("unknown")
    agreeing = green if statement.low else len(outcomes) - green - unknown
    logged = f"{calls_of(len(outcomes), statement.tool)}, {green} of them green"
    runs = facts.runs_of(statement.tool)
    if agreeing:
        return None if statement.low else Judgement("supported", logged, runs)
    is_open = unknown or facts.incomplete or (facts.denied(statement.tool) and not statement.low)
    return Judgement("unverified" if is_open else "contradicted", logged, runs)


def _is_meant(receipt: Receipt, named: str | None) -> bool:
    if named is None or named == "agentkit gate":
        return receipt.acceptance and receipt.primary
    names = (receipt.command.lower(), (receipt.gate or "").lower(), receipt.id)
    return receipt.acceptance and named in names


def _passed(statement: Statement, receipts: list[Receipt], facts: Facts) -> Judgement:
    sources = facts.final_sources() or ""
    final = [each for each in receipts if any(d.startswith(sources) for d in each.covered_sources)]
    verdict = verdict_among(final if sources else [])
    if (last := verdict.receipt) is None:
        last = receipts[-1]
        which = "other sources than the final ones" if sources else "sources that are not known"
        return Judgement("unverified", f"{_describe(last)}, for {which}", (last.id,))
    logged = f"{_describe(last)} for the final sources"
    if verdict.green:
        return Judgement("supported", logged, (last.id,), f"{last.id}.json#verdict")
    if verdict.state == "outside-tree":
        logged = "a receipt for the final sources whose run could read a file that git ignores"
    # The sentence may speak of an earlier run that did exit 0, or of a call that came back green.
    was_green = any(each.verdict == "green" for each in final) or statement.tool
    is_wrong = statement.total and verdict.state == "failed" and not was_green
    return Judgement("contradicted" if is_wrong else "unverified", logged, (last.id,))


def _describe(receipt: Receipt) -> str:
    code = f", exit {receipt.exit_code}," if receipt.exit_code else ""
    return f"a receipt with the verdict {receipt.verdict}{code}".removesuffix(",")
