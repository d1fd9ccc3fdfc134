"""A report's claims: found in its header and its prose, then judged."""

import re
from collections.abc import Iterator
from dataclasses import replace

from agentkit.reports.claims.facts import Facts
from agentkit.reports.claims.judging import judge
from agentkit.reports.claims.prose import prose_statements
from agentkit.reports.claims.scope import Placed, among_the_others
from agentkit.reports.claims.sentence import Context, Subject
from agentkit.reports.claims.statement import Statement
from agentkit.reports.claims.tables import cell_statements
from agentkit.reports.claims.tally import NONE_RECORDED, tally_statements
from agentkit.reports.claims.vocabulary import Vocabulary
from agentkit.reports.document import EVIDENCE_LABEL, SECTION_LABELS, HeaderField, Report, Section
from agentkit.reports.evidence import without_citations
from agentkit.reports.markdown import Block, Place
from agentkit.reports.results import Claim, plain_number

_NOT_KNOWN = re.compile(r"(?i)not (?:recorded|known|counted)|unknown|FILL")


def read_claims(report: Report, facts: Facts) -> tuple[list[Claim], list[Claim]]:
    """The claims of the header, and those of the prose."""
    vocabulary = facts.vocabulary()
    in_header: list[Claim] = []
    tally = report.header.get("Tools called")
    # "None recorded" speaks of the log, so it is a claim only against a log that has calls.
    if tally and (facts.counts or tally.value.lower() != NONE_RECORDED):
        stated = tally_statements(tally.block.text[: tally.end], tally.start, vocabulary)
        stated += list(_omitted(tally, stated, facts))
        in_header = [_claim(tally.block, each, facts) for each in stated]
        vocabulary = vocabulary.including(each.tool for each in stated if each.tool)
    title = [Section(None, [block]) for block in report.blocks if block.text == report.title]
    found = [
        (block, Placed(statement, number, block.index))
        for number, section in enumerate((*title[:1], *report.sections))
        for block, statement in _section_statements(report, section, vocabulary)
    ]
    statements = among_the_others([placed for _, placed in found])
    in_prose = [
        _claim(block, statement, facts)
        for (block, _), statement in zip(found, statements, strict=True)
        # With no run that lists names, "proved `a`" is a claim only if there is no `a`.
        if statement.facts or not statement.name or facts.is_declared(statement.name) is False
    ]
    return in_header, in_prose


def _omitted(tally: HeaderField, stated: list[Statement], facts: Facts) -> Iterator[Statement]:
    """To leave a tool out of the header is to say that it was not called."""
    named = {statement.tool for statement in stated}
    servers = {call.server for tool in named - {None} for call in facts.calls(tool)}
    for tool in (tool for tool in facts.counts if tool not in named and named != {None}):
        # A header may keep to the one server that the report is about.
        is_in_scope = not servers or any(call.server in servers for call in facts.calls(tool))
        firm = is_in_scope and not _NOT_KNOWN.match(tally.value)
        yield Statement(tally.start, tally.end, "calls", tool, total=True, firm=firm)


def _section_statements(
    report: Report, section: Section, vocabulary: Vocabulary
) -> Iterator[tuple[Block, Statement]]:
    context = Context(vocabulary, lists_tools=section.label == "Tools used")
    if section.label in SECTION_LABELS:
        context.subject = Subject("server", None, None)
    first = section.blocks[0]
    # A label of the author's own may name a part of the work, as "The barrel" does.
    is_labelled = report.tokens[first.index].content.startswith(("**", "__"))
    is_heading = report.tokens[first.index - 1].type == "heading_open"
    context.about_a_part = section.label is None and (is_labelled or is_heading)
    for block in section.blocks:
        if report.tokens[block.index - 1].tag in ("td", "th"):
            statements = cell_statements(report.tokens, block, context)
        else:
            is_evidence = section.label == EVIDENCE_LABEL
            text = without_citations(block.text) if is_evidence else block.text
            statements = prose_statements(text, context)
        yield from ((block, statement) for statement in statements)
        # What a lead-in such as "In `Foo`:" introduces is about that alone.
        is_lead_in = block.text.endswith(":") and block.text[section.start :].strip() != ""
        context = replace(context, about_a_part=context.about_a_part or is_lead_in)


def _claim(block: Block, statement: Statement, facts: Facts) -> Claim:
    status, logged, runs, fact = judge(statement, facts)
    is_of_a_run = statement.kind in ("gate", "fact") and statement.tool is None
    is_of_failures = statement.kind == "failures" and statement.low > 0
    return Claim(
        line=block.line_at(statement.start),
        text=" ".join(block.text[statement.start : statement.end].split()),
        place=Place(block.index, statement.start, statement.end),
        tool=statement.tool,
        kind=statement.kind,
        low=plain_number(statement.low),
        high=None if statement.high is None else plain_number(statement.high),
        approximate=statement.approximate,
        status=status,
        logged=logged,
        runs=runs,
        fact=fact,
        calls=() if is_of_a_run else facts.places(statement.tool, is_of_failures),
    )
