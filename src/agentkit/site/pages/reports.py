"""Reports, their indexes, and the lists of their claims."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup

from agentkit.reports.results import CheckedReport, Claim, Status
from agentkit.review.summary import concerns_of
from agentkit.runs.kinds import Run
from agentkit.runs.receipt import Receipt
from agentkit.runs.review import last_review
from agentkit.site.documents import Document
from agentkit.site.page import address
from agentkit.site.pages.kit import Kit, scoped
from agentkit.site.pages.widgets import UNKNOWN, call_links, is_the_gate, run_link
from agentkit.site.record import report_date, stated_repository

CLAIMS_PER_PAGE = 100


class Listed(NamedTuple):
    """A report, as the indexes show it."""

    link: Markup
    href: str
    date: str
    projects: list[str]
    clients: list[str]
    models: list[str]
    claims: Counter[str]
    """By status, with a fact that is stated again counted once."""
    has_runs: bool
    author: str | None


class Entry(NamedTuple):
    """A claim, with what decides it."""

    number: int
    claim: Claim
    evidence: list[Markup]
    """A link for each run, those with calls to show first."""


_LIST_TITLES = {"supported": "Facts that the runs support", "unverified": "Unconfirmed figures"}
_GROUPINGS: dict[str, Callable[[Listed], list[str]]] = {
    "date": lambda report: [report.date],
    "project": lambda report: report.projects,
    "author": lambda report: [report.author or UNKNOWN],
    "client": lambda report: report.clients,
    "model": lambda report: report.models,
}


def add_reports(kit: Kit) -> None:
    for document, result in kit.record.reports.items():
        receipts = [run for run in result.runs if isinstance(run, Receipt)]
        last = max(receipts, key=lambda run: (is_the_gate(run), run.started), default=None)
        kit.add_document(
            "report",
            document,
            date=report_date(result),
            origin=kit.origin(stated_repository(result) or UNKNOWN, last.head if last else None),
            last_gate=last,
            review=(review := last_review(result.runs)),
            concerns=concerns_of(review) if review else (),
            listed=listed(kit, document),
            entries=_entries(result),
            rests_on=result.runs,
            scripted=kit.is_scripted(document),
            warnings=_other_warnings(result),
        )
    reports = [listed(kit, document) for document in reversed(kit.record.reports)]
    names = {key: f"reports/by/{key}" for key in _GROUPINGS} | {"date": "reports/index"}
    for key, labels_of in _GROUPINGS.items():
        groups = defaultdict(list)
        for report in reports:
            for label in labels_of(report):
                groups[label].append(report)
        kit.add(
            "reports",
            names[key],
            "Reports" if key == "date" else f"Reports by {key}",
            groups=sorted(groups.items(), reverse=key == "date"),
            tabs=[(f"By {each}", address(name), each == key) for each, name in names.items()],
        )


def add_claim_list(
    kit: Kit, reports: Sequence[Document], status: Status, scripted: bool
) -> tuple[int, str]:
    """How many distinct claims of these reports have that status, and the address of their list."""
    distinct: dict[Hashable, tuple[Listed, Entry]] = {}
    for document in reversed(reports):
        report = listed(kit, document)
        for entry in _entries(kit.record.reports[document], status):
            distinct.setdefault(_fact(document, entry.claim), (report, entry))
    name, title = scoped(f"claims/{status}", _LIST_TITLES[status], scripted)
    items = list(distinct.values())
    href = kit.add_paged(
        "claims", name, title, items, CLAIMS_PER_PAGE, status=status, by_report=_by_report
    )
    return len(items), href


def _by_report(items: Sequence[tuple[Listed, Entry]]) -> list[tuple[Listed, list[Entry]]]:
    groups = groupby(items, lambda item: item[0])
    return [(report, [entry for _, entry in group]) for report, group in groups]


def _fact(document: Document, claim: Claim) -> Hashable:
    """The same for all statements of one fact. An unconfirmed figure has only its words."""
    if claim.status == "supported":
        return claim.runs, claim.fact or (claim.kind, claim.tool, claim.calls, claim.logged)
    return document.page, claim.text, claim.low


def listed(kit: Kit, document: Document) -> Listed:
    result = kit.record.reports[document]
    header = {label: field.value for label, field in result.report.header.items()}
    return Listed(
        link=kit.document_link(document),
        href=address(document.page),
        date=report_date(result),
        projects=[stated_repository(result) or UNKNOWN],
        # `Codex CLI 0.170.0, source cli` is filed under `Codex CLI`.
        clients=_names(header.get("Harness", ""), r"\sv?\d|,|\sversion\b"),
        models=_names(header.get("Model", ""), ","),
        claims=Counter({_fact(document, x): x.status for x in result.claims}.values()),
        has_runs=bool(result.runs),
        author=kit.record.authors.get(document.source),
    )


def _names(value: str, ending: str) -> list[str]:
    """The names in a header's value, each cut where its details begin."""
    parts = re.split(r";|,? then |,? and ", re.sub(r"\([^()]*\)|`", "", value))
    names = (re.split(ending, f" {part}", maxsplit=1)[0].strip() for part in parts)
    return list(dict.fromkeys(filter(None, names))) or [UNKNOWN]


def _entries(result: CheckedReport, status: Status | None = None) -> list[Entry]:
    entries = []
    for number, claim in enumerate(result.claims, 1):
        if status in (None, claim.status):
            runs = [(run, _calls_about(claim, run)) for run in result.runs if run.id in claim.runs]
            runs.sort(key=lambda each: not each[1])
            links = [run_link(run) + " " + call_links(run, calls) for run, calls in runs]
            entries.append(Entry(number, claim, links))
    return entries


def _calls_about(claim: Claim, run: Run) -> list[int]:
    return [number for run_id, number in claim.calls if run_id == run.id]


def _other_warnings(result: CheckedReport) -> list[str]:
    """What the check warned of, beyond what the list of claims shows."""
    shown = ("claim-unverified", "no-runs")
    return [finding.message for finding in result.findings if finding.rule not in shown]
