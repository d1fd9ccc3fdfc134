"""Reports, their indexes, and the lists of their claims."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from markupsafe import Markup

from agentkit.reports.results import CheckedReport, Claim, Status
from agentkit.runs.kinds import Run
from agentkit.site.documents import Document
from agentkit.site.page import address
from agentkit.site.pages.kit import Kit, scoped
from agentkit.site.pages.widgets import UNKNOWN, call_links, run_link
from agentkit.site.record import report_date, stated_repository

MAX_EVIDENCE_LINKS = 6
REPORTS_PER_PAGE = 25


class Listed(NamedTuple):
    """A report, as the indexes show it."""

    link: Markup
    href: str
    date: str
    projects: list[str]
    clients: list[str]
    models: list[str]
    claims: Counter[str]
    has_runs: bool


class Entry(NamedTuple):
    """A claim, with what decides it."""

    number: int
    claim: Claim
    evidence: list[Markup]
    more: int


_GROUPINGS: dict[str, Callable[[Listed], list[str]]] = {
    "date": lambda report: [report.date],
    "project": lambda report: report.projects,
    "client": lambda report: report.clients,
    "model": lambda report: report.models,
}


def add_reports(kit: Kit) -> None:
    for document, result in kit.record.reports.items():
        kit.add_document(
            "report",
            document,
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
    """How many claims of these reports have that status, and the address of their list."""
    groups = [
        (listed(kit, document), entries)
        for document in reversed(reports)
        if (entries := _entries(kit.record.reports[document], status))
    ]
    name, title = scoped(f"claims/{status}", f"{status.capitalize()} claims", scripted)
    href = kit.add_paged("claims", name, title, groups, REPORTS_PER_PAGE, status=status)
    return sum(len(entries) for _, entries in groups), href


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
        claims=Counter(claim.status for claim in result.claims),
        has_runs=bool(result.runs),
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
            links = [
                run_link(run) + " " + call_links(run, calls)
                for run, calls in runs[:MAX_EVIDENCE_LINKS]
            ]
            entries.append(Entry(number, claim, links, len(runs) - len(links)))
    return entries


def _calls_about(claim: Claim, run: Run) -> list[int]:
    return [number for run_id, number in claim.calls if run_id == run.id]


def _other_warnings(result: CheckedReport) -> list[str]:
    """What the check warned of, beyond what the list of claims shows."""
    shown = ("claim-unverified", "no-runs")
    return [finding.message for finding in result.findings if finding.rule not in shown]
