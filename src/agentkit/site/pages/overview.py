"""The front page: what the record shows."""

from agentkit.reports.results import Status
from agentkit.runs.benchmark import BenchmarkRun
from agentkit.runs.calls import OUTCOMES, CallsRun
from agentkit.runs.kinds import Run
from agentkit.runs.receipt import Receipt
from agentkit.site.pages import charts
from agentkit.site.pages.figures import Figures
from agentkit.site.pages.kit import Kit
from agentkit.site.pages.reports import add_claim_list, listed
from agentkit.site.pages.widgets import is_the_gate, tone

LATEST = 5

# A contradicted claim stops the build, so no site has one to count.
_STATUSES: tuple[Status, ...] = ("supported", "unverified")


def add_overview(kit: Kit) -> None:
    """Where the record has both, scripted runs get an overview of their own."""
    record = kit.record
    kinds = {copy.run.scripted for copy in record.runs.values()}
    kinds |= set(map(kit.is_scripted, record.reports))
    is_mixed = len(kinds) == 2
    _add(kit, "index", record.title, scripted=kinds == {True}, is_mixed=is_mixed)
    if is_mixed:
        _add(kit, "scripted", "Scripted runs", scripted=True, is_mixed=True)


def _add(kit: Kit, name: str, title: str, scripted: bool, is_mixed: bool) -> None:
    runs = [copy.run for copy in kit.record.runs.values() if copy.run.scripted == scripted]
    reports = [each for each in kit.record.reports if kit.is_scripted(each) == scripted]
    claims = {status: add_claim_list(kit, reports, status, scripted) for status in _STATUSES}
    parts = [charts.Part(status, count, tone(status)) for status, (count, _) in claims.items()]
    figures = Figures(kit, runs, scripted)
    axis, latency = figures.latency()
    kit.add(
        "overview",
        name,
        title,
        scripted=scripted,
        is_mixed=is_mixed,
        record=kit.record,
        first=runs[0].started if runs else None,
        last=runs[-1].started if runs else None,
        claims=claims,
        claims_bar=charts.bar(parts, sum(part.size for part in parts)),
        sessions=figures.sessions(),
        outcomes=OUTCOMES,
        tools=figures.tools(),
        all_tools=figures.all_tools(),
        axis=axis,
        latency=latency,
        reasons=figures.reasons(),
        incomplete=figures.runs_where("incomplete", "Incomplete logs", _is_incomplete),
        histories=figures.histories(),
        projects=[kit.origin(each) for each in dict.fromkeys(run.project for run in runs)],
        repository=kit.record.repositories.own_url,
        other_gates=figures.runs_where("gates/other", "Not the acceptance gate", _is_other_gate),
        benchmarks=[run for run in reversed(runs) if isinstance(run, BenchmarkRun)][:LATEST],
        latest=[listed(kit, report) for report in reversed(reports[-LATEST:])],
    )


def _is_incomplete(run: Run) -> bool:
    return isinstance(run, CallsRun) and run.incomplete


def _is_other_gate(run: Run) -> bool:
    return isinstance(run, Receipt) and not is_the_gate(run)
