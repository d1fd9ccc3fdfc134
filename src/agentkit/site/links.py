"""Where the links and citations of each document lead, and what leads back."""

import re
from bisect import bisect_right
from collections import defaultdict
from typing import NamedTuple

from markdown_it.token import Token

from agentkit.problems import Problem
from agentkit.reports.adrs import Adr
from agentkit.reports.markdown import Block, piece
from agentkit.runs.calls import CallsRun
from agentkit.site.citations import AdrMention, AdrRegister, RunMention, adr_mentions, run_mentions
from agentkit.site.destinations import Destinations
from agentkit.site.documents import Document
from agentkit.site.page import address, run_page, slug
from agentkit.site.prose import STATUS_WORDS, Additions, Mark, Prose, Stretch, Target
from agentkit.site.record import FieldRecord, stated_repository
from agentkit.site.tracker import Tracker

_SAID_TO_BE_SCRIPTED = re.compile(r"\s\([^()]{0,80}\bscripted,\s+digest")


class Note(NamedTuple):
    """A report's list item about one call."""

    report: Document
    start: int
    end: int


class Links:
    def __init__(self, record: FieldRecord) -> None:
        self.problems: list[Problem] = []
        self.cited_by: dict[str, dict[Document, None]] = defaultdict(dict)
        """By page, the documents that lead to it."""
        self.runs_cited: dict[Document, dict[str, None]] = defaultdict(dict)
        self.notes: dict[tuple[str, int], list[Note]] = defaultdict(list)
        self.families: dict[str, list[str]] = {}
        """The runs that an abbreviation such as `suite-*` stands for."""
        self._record = record
        self._destinations = Destinations(record)
        self._adr_documents = {adr.path: document for document, adr in record.adrs.items()}
        filed: dict[str, list[Adr]] = {record.own: []}
        for document, adr in record.adrs.items():
            filed.setdefault(document.repository or record.own, []).append(adr)
        self._register = AdrRegister(record.own, filed)
        self.prose = {document: self._link(document) for document in record.documents}

    def _link(self, document: Document) -> Prose:
        additions = {block.index: self._link_block(document, block) for block in document.blocks}
        if result := self._record.reports.get(document):
            for number, claim in enumerate(result.claims, 1):
                hint = f"{STATUS_WORDS[claim.status].capitalize()}: {claim.logged}"
                hint = hint.removesuffix(": ")
                mark = Mark(claim.place.start, claim.place.end, number, claim.status, hint)
                additions[claim.place.block].marks.append(mark)
            for run in result.runs:
                self._cite_run(document, run.id)
            if url := self._record.repositories.project_url(stated_repository(result) or ""):
                tracker = Tracker(result, url)
                for block in document.blocks:
                    additions[block.index].stretches += tracker.stretches(block)
        return Prose(document, additions)

    def _link_block(self, document: Document, block: Block) -> Additions:
        additions = Additions()
        if alert := document.alert_at(block.index - 2):
            additions.stretches.append(Stretch(0, alert.end(), None))
        code_spans = []
        link_edges = []
        offset = 0
        for position, child in enumerate(document.tokens[block.index].children or ()):
            if child.type == "code_inline":
                code_spans.append((offset, offset + len(piece(child))))
            elif child.type == "link_open":
                additions.links[position] = self._follow(document, child, block.line_at(offset))
            if child.tag == "a":
                link_edges.append(offset)
            offset += len(piece(child))
        for citation in adr_mentions(block.text, code_spans):
            # Within a link, its address says which ADR is meant.
            if bisect_right(link_edges, citation.start) % 2 == 0:
                additions.stretches += self._adr_stretches(document, block, citation)
        is_cell = document.tokens[block.index - 1].tag == "td" and " " not in block.text
        for mention in run_mentions(block.text, code_spans, self._record.runs, is_cell):
            if target := self._run_target(document, block, mention):
                additions.stretches.append(Stretch(mention.start, mention.end, target))
                self._take_note(document, block, mention)
        return additions

    def _follow(self, document: Document, link: Token, line: int) -> Target:
        destination = self._destinations.of(document, str(link.attrs["href"]))
        if destination.fault and not document.is_guidance:
            self.problems.append(Problem(document.source, line, "dead-link", destination.fault))
        if destination.run_id:
            self._cite_run(document, destination.run_id)
        elif destination.page:
            self._cite(document, destination.page)
        return destination.target

    def _adr_stretches(
        self, document: Document, block: Block, mention: AdrMention
    ) -> list[Stretch]:
        adr = self._register.find(mention, document.repository)
        if adr is None:
            if self._record.adrs and not document.is_guidance:
                message = (
                    f"ADR-{mention.digits} stays plain text, as no ADR here is surely the one "
                    "meant. `adrs.others` adds another repository's."
                )
                self._warn(document, block.line_at(mention.start), "unknown-adr", message)
            return []
        cited = self._adr_documents[adr.path]
        heading = cited.section(mention.section) if mention.section else None
        if cited is document and heading is None:
            return []
        self._cite(document, cited.page)
        target = Target(address(cited.page, heading.anchor if heading else None), cited.title)
        hidden = [Stretch(start, end, None) for start, end in mention.brackets]
        return [*hidden, Stretch(mention.start, mention.end, target)]

    def _run_target(self, document: Document, block: Block, mention: RunMention) -> Target | None:
        line = block.line_at(mention.start)
        if mention.run_id.endswith("*"):
            return self._family_target(document, mention.run_id)
        if not (copy := self._record.runs.get(mention.run_id)):
            self._report_missing(document, mention.run_id, line)
            return None
        calls = len(copy.run.log) if isinstance(copy.run, CallsRun) else 0
        if mention.call is not None and not 1 <= mention.call <= calls:
            message = f"{mention.run_id} has no call {mention.call}: it has {calls}, from 1."
            self.problems.append(Problem(document.source, line, "dead-link", message))
            return None
        self._cite_run(document, mention.run_id)
        anchor = f"call-{mention.call}" if mention.call else None
        href = address(run_page(mention.run_id), anchor)
        if copy.run.scripted and not _SAID_TO_BE_SCRIPTED.match(block.text, mention.end):
            return Target(href, "A scripted run", "ak-run ak-by-script")
        return Target(href, style="ak-run")

    def _family_target(self, document: Document, pattern: str) -> Target | None:
        members = [run_id for run_id in self._record.runs if run_id.startswith(pattern[:-1])]
        if not members:
            return None
        self.families[pattern] = members
        for run_id in members:
            self._cite_run(document, run_id)
        return Target(address(family_page(pattern)), style="ak-run")

    def _report_missing(self, document: Document, run_id: str, line: int) -> None:
        result = self._record.reports.get(document)
        told = self._record.run_path(run_id).exists() or (result and run_id in result.report.cited)
        if told or document.is_guidance:
            return
        message = (
            f"the run {run_id} is not in the record. Add it with `agentkit runs cite {run_id}`; "
            "if it is only an example, put it in a code block."
        )
        if document.kind == "adr":
            self.problems.append(Problem(document.source, line, "run-missing", message))
        else:
            self._warn(document, line, "run-missing", message)

    def _take_note(self, document: Document, block: Block, mention: RunMention) -> None:
        item = document.tokens[block.index - 2]
        opens_item = item.type == "list_item_open" and block.text.startswith("`")
        if document.kind == "report" and opens_item and mention.call and mention.start == 0:
            later = range(block.index, len(document.tokens))
            end = next(index for index in later if document.tokens[index].level == item.level)
            self.notes[mention.run_id, mention.call].append(Note(document, block.index - 1, end))

    def _cite(self, document: Document, page: str) -> None:
        if page != document.page:
            self.cited_by[page][document] = None

    def _cite_run(self, document: Document, run_id: str) -> None:
        self._cite(document, run_page(run_id))
        self.runs_cited[document][run_id] = None

    def _warn(self, document: Document, line: int, rule: str, message: str) -> None:
        self.problems.append(Problem(document.source, line, rule, message, "warning"))


def family_page(pattern: str) -> str:
    return f"lists/named/{slug(pattern)}/runs"
