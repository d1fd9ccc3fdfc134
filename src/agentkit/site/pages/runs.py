"""A page for each run, and their indexes."""

from collections import defaultdict
from dataclasses import replace
from functools import singledispatch
from itertools import pairwise
from typing import Any, NamedTuple

from markupsafe import Markup

from agentkit.calls.outcomes import REASONS
from agentkit.review.summary import added_by_hypotheses, concerns_of
from agentkit.runs.benchmark import BenchmarkRun
from agentkit.runs.calls import OUTCOMES, Call, CallsRun
from agentkit.runs.kinds import KINDS, Run
from agentkit.runs.proof import REASONS_IN_WORDS, ProofRun
from agentkit.runs.receipt import CAUSES, Receipt
from agentkit.runs.record import Record
from agentkit.runs.review import ReviewRun
from agentkit.runs.statistics import in_total
from agentkit.site.links import family_page
from agentkit.site.page import address, run_page
from agentkit.site.pages import charts
from agentkit.site.pages.benchmarks import add_attempts, benchmark_values
from agentkit.site.pages.content import laid_out
from agentkit.site.pages.kit import Kit, Row
from agentkit.site.pages.widgets import call_links, link, run_link, tone


class Step(NamedTuple):
    number: int
    call: Call
    offset: float | None
    """Seconds after the run's first call."""
    gate: Markup | None
    notes: list[tuple[Markup, Markup]]
    """Each with the report that it comes from."""


def add_runs(kit: Kit) -> None:
    runs = [copy.run for copy in kit.record.runs.values()]
    nearby = _nearby(runs)
    for run in runs:
        path = kit.record.run_path(run.id)
        kit.add(
            run.kind,
            run_page(run.id),
            run.id,
            path,
            searchable=True,
            origin=kit.origin(run.project, run.head if isinstance(run, Receipt) else None),
            run=run,
            digest=kit.record.runs[run.id].digest,
            file=kit.file_link(path),
            nearby=nearby.get(run.id, ()),
            **_template_values(run, kit),
        )
        if not run.searchable:
            _search_by_id_only(kit, run)
        if isinstance(run, BenchmarkRun):
            add_attempts(kit, run)
    _add_indexes(kit, runs)


def _search_by_id_only(kit: Kit, run: Run) -> None:
    """The layout leaves the text out of the index, but each heading has to say so itself."""
    page = kit.pages[run_page(run.id)]
    body = page.body.replace("<h2 ", "<h2 data-search-exclude ")
    kit.pages[page.name] = replace(page, body=body)


def _add_indexes(kit: Kit, runs: list[Run]) -> None:
    present = {run.kind for run in runs}
    indexes: dict[str, tuple[str, str | None]] = {"runs/index": ("All runs", None)}
    for tag, record_type in KINDS.items():
        if tag in present:
            indexes[f"lists/kinds/{tag}"] = (record_type.title, tag)
    all_rows = [Row(run, _cited_by(kit, run)) for run in runs]
    for name, (title, kind) in indexes.items():
        rows = [row for row in all_rows if kind in (None, row.run.kind)]
        tabs = [(label, address(each), each == name) for each, (label, _) in indexes.items()]
        kit.add_list(name, title, rows, "Cited by", tabs=tabs)
    for pattern, members in kit.links.families.items():
        rows = [Row(kit.record.runs[run_id].run) for run_id in members]
        kit.add_list(family_page(pattern), f"Runs named {pattern}", rows)


def _cited_by(kit: Kit, run: Run) -> Markup:
    if not (citing := kit.links.cited_by.get(run_page(run.id))):
        return Markup()
    first, *others = citing
    more = f" and {len(others)} more" if others else ""
    return link(first.title, address(first.page)) + more


def _nearby(runs: list[Run]) -> dict[str, list[tuple[str, Markup]]]:
    """Each run's neighbours in its session, and the call that started it."""
    nearby = defaultdict(list)
    sessions = defaultdict(list)
    for run in runs:
        sessions[run.session or run.id].append(run)
        for number, call in enumerate(run.log, 1) if isinstance(run, CallsRun) else ():
            if call.receipt:
                maker = run_link(run) + " " + call_links(run, [number])
                nearby[call.receipt].append(("Made by", maker))
    for session in sessions.values():
        for earlier, later in pairwise(session):
            nearby[later.id].append(("Previous", run_link(earlier)))
            nearby[earlier.id].append(("Next", run_link(later)))
    return nearby


@singledispatch
def _template_values(_run: Record, _kit: Kit) -> dict[str, Any]:
    """What a kind's template needs besides `run`. A kind need not register any."""
    return {}


@_template_values.register
def _receipt_values(run: Receipt, _kit: Kit) -> dict[str, Any]:
    return {"cause": CAUSES[run.cause] if run.cause else None}


@_template_values.register
def _calls_values(run: CallsRun, kit: Kit) -> dict[str, Any]:
    return _totals(run) | {"steps": _steps(kit, run), "laid_out": laid_out}


@_template_values.register
def _benchmark_values(run: BenchmarkRun, _kit: Kit) -> dict[str, Any]:
    return benchmark_values(run)


def _totals(run: CallsRun) -> dict[str, Any]:
    totals = in_total([run])
    longest = max(totals.calls.values(), default=0)
    bars = {
        name: charts.bar([charts.Part(x, tool.outcomes[x], tone(x)) for x in OUTCOMES], longest)
        for name, tool in totals.tools.items()
    }
    return {"totals": totals, "bars": bars, "outcomes": OUTCOMES, "meanings": REASONS}


def _steps(kit: Kit, run: CallsRun) -> list[Step]:
    first = min((call.started for call in run.log if call.started), default=None)
    steps = []
    for number, call in enumerate(run.log, 1):
        offset = (call.started - first).total_seconds() if call.started and first else None
        gate = kit.record.runs.get(call.receipt or "")
        notes = [
            (kit.links.prose[report].excerpt(start, end), kit.document_link(report))
            for report, start, end in kit.links.notes.get((run.id, number), ())
        ]
        steps.append(Step(number, call, offset, run_link(gate.run) if gate else None, notes))
    return steps


@_template_values.register
def _proof_values(run: ProofRun, _kit: Kit) -> dict[str, Any]:
    events = [event for goal in run.goals for event in goal.ledger.events]
    return {"reasons": REASONS_IN_WORDS, "is_withheld": events and not any(e.text for e in events)}


@_template_values.register
def _review_values(run: ReviewRun, kit: Kit) -> dict[str, Any]:
    return {"concerns": concerns_of(run), "added": added_by_hypotheses(run)}
