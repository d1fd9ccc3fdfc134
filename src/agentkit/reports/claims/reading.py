"""A report's claims: found in its header and its prose, then judged."""

import re
from collections.abc import Iterator
from dataclasses import replace

from agentkit.reports.claims.facts import Facts
from agentkit.reports.claims.judging import judge
from agentkit.reports.claims.prose import prose_statements
from agentkit.reports.claims.scope import note_turns
from agentkit.reports.claims.sentence import Context
from agentkit.reports.claims.statement import Statement
from agentkit.reports.claims.tables import cell_statements
from agentkit.reports.claims.tally import NONE_RECORDED, tally_statements
from agentkit.reports.claims.vocabulary import Vocabulary
from agentkit.reports.document import HeaderField, Report, Section
from agentkit.reports.markdown import Block, Place
from agentkit.reports.results import Claim

_NOT_KNOWN = re.compile(r"(?i)not (?:recorded|known|counted)|unknown|FILL")


def read_claims(report: Report, facts: Facts) -> tuple[list[Claim], list[Claim]]:
    """The claims of the header, and those of the prose."""
    vocabulary = facts.vocabulary()
    in_header: list[Claim] = []
    tally = report.header.get("Tools called")
    # "None recorded" speaks of the log, so it is a claim only against a log that has calls.
    if tally and (facts.counts or tally.value.lower() != NONE_RECORDED):
        stated = tally_statements(tally.block.text[: tally.end], tally.start, vocabulary)
        omitted = _omitted_tools(tally, stated, facts)
        in_header = [_claim(tally.block, each, facts) for each in (*stated, *omitted)]
        vocabulary = vocabulary.including(each.tool for each in stated if each.tool)
    in_prose = [
        _claim(block, statement, facts)
        for section in report.sections
        for block, statement in _section_statements(report, section, vocabulary)
    ]
    return in_header, in_prose


def _omitted_tools(
    tally: HeaderField, stated: list[Statement], facts: Facts
) -> Iterator[Statement]:
    """To leave a tool out of the header is to say that it was not called."""
    named = {statement.tool for statement in stated}
    if named == {None}:
        return
    servers = {call.server for tool in named - {None} for call in facts.calls(tool)}
    for tool in facts.counts:
        if tool not in named:
            # A header may keep to the one server that the report is about.
            is_in_scope = not servers or any(call.server in servers for call in facts.calls(tool))
            yield Statement(
                start=tally.start,
                end=tally.end,
                kind="calls",
                tool=tool,
                low=0,
                high=0,
                total=True,
                firm=is_in_scope and not _NOT_KNOWN.match(tally.value),
            )


def _section_statements(
    report: Report, section: Section, vocabulary: Vocabulary
) -> Iterator[tuple[Block, Statement]]:
    context = Context(vocabulary, lists_tools=section.label == "Tools used")
    first = section.blocks[0]
    # A label of the author's own may name a part of the work, as "The barrel" does.
    is_labelled = report.tokens[first.index].content.startswith(("**", "__"))
    is_heading = report.tokens[first.index - 1].type == "heading_open"
    context.about_a_part = section.label is None and (is_labelled or is_heading)
    for block in section.blocks:
        if report.tokens[block.index - 1].tag in ("td", "th"):
            note_turns(block.text.lower(), context)
            statements = cell_statements(report.tokens, block, context)
        else:
            statements = prose_statements(block.text, context)
        yield from ((block, statement) for statement in statements)
        # What a lead-in such as "In `Foo`:" introduces is about that alone.
        is_lead_in = block.text.endswith(":") and block.text[section.start :].strip() != ""
        context = replace(context, about_a_part=context.about_a_part or is_lead_in)


def _claim(block: Block, statement: Statement, facts: Facts) -> Claim:
    status, logged, runs = judge(statement, facts)
    is_of_receipts = statement.kind == "gate" and statement.tool is None
    is_of_failures = statement.kind == "failures" and statement.low > 0
    return Claim(
        line=block.line_at(statement.start),
        text=" ".join(block.text[statement.start : statement.end].split()),
        place=Place(block.index, statement.start, statement.end),
        tool=statement.tool,
        kind=statement.kind,
        low=_plain(statement.low),
        high=None if statement.high is None else _plain(statement.high),
        approximate=statement.approximate,
        status=status,
        logged=logged,
        runs=runs,
        calls=() if is_of_receipts else facts.places(statement.tool, is_of_failures),
    )


def _plain(number: float) -> float:
    """Whole numbers as integers, so that JSON says 12 and not 12.0."""
    return int(number) if number == int(number) else number
