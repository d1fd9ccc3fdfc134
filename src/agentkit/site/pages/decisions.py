"""A page for each ADR, and their index."""

from collections import defaultdict
from typing import NamedTuple

from markupsafe import Markup

from agentkit.reports.adrs import Adr
from agentkit.site.documents import Document
from agentkit.site.page import address
from agentkit.site.pages.kit import Kit
from agentkit.site.pages.widgets import link


class Decision(NamedTuple):
    adr: Adr
    href: str
    supersedes: list[Markup]
    superseded_by: list[Markup]
    runs: int
    citations: int


def add_decisions(kit: Kit) -> None:
    filed: dict[str | None, dict[int, Document]] = defaultdict(dict)
    for document, adr in kit.record.adrs.items():
        filed[document.repository][adr.number] = document
    groups = []
    for repository, documents in filed.items():
        decisions = {each: _decision(kit, each, documents) for each in documents.values()}
        for document, decision in decisions.items():
            kit.add_document("adr", document, decision=decision)
        groups.append((repository, list(decisions.values())))
    if groups:
        kit.add("adrs", "adrs/index", "Decisions", groups=groups)


def _decision(kit: Kit, document: Document, siblings: dict[int, Document]) -> Decision:
    """Often only one of the two records says that one supersedes the other."""
    adr = kit.record.adrs[document]
    others = [kit.record.adrs[each] for each in siblings.values()]
    older = {*adr.supersedes, *(x.number for x in others if adr.number in x.superseded_by)}
    newer = {*adr.superseded_by, *(x.number for x in others if adr.number in x.supersedes)}

    def label(number: int) -> Markup:
        if other := siblings.get(number):
            return link(kit.record.adrs[other].label, address(other.page))
        return Markup.escape(f"ADR {number} (not in this record)")

    return Decision(
        adr,
        address(document.page),
        supersedes=[label(number) for number in sorted(older - {adr.number})],
        superseded_by=[label(number) for number in sorted(newer - {adr.number})],
        runs=len(kit.links.runs_cited.get(document, ())),
        citations=len(kit.links.cited_by.get(document.page, ())),
    )
