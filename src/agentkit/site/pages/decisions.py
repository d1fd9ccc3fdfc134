"""A page for each ADR, and their index."""

from collections import defaultdict
from collections.abc import Callable
from operator import attrgetter
from typing import NamedTuple

from markupsafe import Markup

from agentkit.reports.adrs import Adr
from agentkit.site.citations import by_number
from agentkit.site.documents import Document
from agentkit.site.page import address
from agentkit.site.pages.kit import Kit
from agentkit.site.pages.widgets import link

_Relation = Callable[[Adr], tuple[int, ...]]


class Decision(NamedTuple):
    adr: Adr
    href: str
    supersedes: list[Markup]
    superseded_by: list[Markup]
    runs: int
    citations: int


def add_decisions(kit: Kit) -> None:
    filed: dict[str | None, list[Document]] = defaultdict(list)
    for document in kit.record.adrs:
        filed[document.repository].append(document)
    groups = []
    for repository, documents in filed.items():
        decisions = {each: _decision(kit, each, documents) for each in documents}
        for document, decision in decisions.items():
            kit.add_document("adr", document, decision=decision)
        groups.append((repository, list(decisions.values())))
    if groups:
        kit.add("adrs", "adrs/index", "Decisions", groups=groups)


def _decision(kit: Kit, document: Document, filed: list[Document]) -> Decision:
    """Often only one of the two records says that one supersedes the other."""
    adr = kit.record.adrs[document]
    siblings = {each: kit.record.adrs[each] for each in filed if each is not document}
    numbers = by_number([adr, *siblings.values()])

    def means(named: tuple[int, ...], other: Adr) -> bool:
        return any(numbers.get(number) is other for number in named)

    def related(forward: _Relation, backward: _Relation) -> list[Markup]:
        known = [
            link(other.title if other.number is None else other.label, address(each.page))
            for each, other in siblings.items()
            if means(forward(adr), other) or means(backward(other), adr)
        ]
        absent = sorted(set(forward(adr)) - numbers.keys())
        return known + [Markup.escape(f"ADR {number} (not in this record)") for number in absent]

    older, newer = attrgetter("supersedes"), attrgetter("superseded_by")
    return Decision(
        adr,
        address(document.page),
        supersedes=related(older, newer),
        superseded_by=related(newer, older),
        runs=len(kit.links.runs_cited.get(document, ())),
        citations=len(kit.links.cited_by.get(document.page, ())),
    )
