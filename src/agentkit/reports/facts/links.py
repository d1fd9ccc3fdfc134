"""Links such as `[12 calls](runs/ID.json#calls)`, which bind a figure to a fact exactly."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote, unquote

from agentkit.reports.claims.facts import Facts
from agentkit.reports.claims.lexing import tokenize
from agentkit.reports.claims.tokens import Token
from agentkit.reports.document import Report
from agentkit.reports.facts.listing import RunFact, list_facts, stem
from agentkit.reports.markdown import Block, Place, piece
from agentkit.reports.results import Claim, Status, plain_number
from agentkit.runs.kinds import Run

_ADDRESS = re.compile(r"(?:\.{1,2}/)*runs/(?P<fact>(?:[^/#]+\.json)?#.+)")
_DENIALS = frozenset({"no", "not", "never", "none", "without"})


def link_to(listed: RunFact) -> str:
    return f"[{listed.fact.describe()}](runs/{quote(listed.identifier, safe='#')})"


def scaffold_links(runs: Sequence[Run]) -> dict[str, list[str]]:
    """What most reports state: each tool's calls, and the last gate's time and files."""
    listed = [each for each in list_facts(runs) if each.is_final and not each.is_summed]
    calls = [e for e in listed if e.kind == "calls" and e.fact.key.endswith(".calls")]
    gate = [e for e in listed if e.kind == "gate" and e.fact.key in ("seconds", "files")]
    return {"calls": list(map(link_to, calls)), "gate": list(map(link_to, gate))}


def is_bound(href: str) -> bool:
    return _ADDRESS.fullmatch(href) is not None


def with_bound_claims(report: Report, in_prose: Sequence[Claim], facts: Facts) -> list[Claim]:
    """The claims of the prose and of its links, where a link speaks for the figures in it."""
    bound = [_claim(*link, facts) for link in _links(report)]

    def is_spoken_for(claim: Claim, link: Claim) -> bool:
        here, there = claim.place, link.place
        overlaps = here.block == there.block and here.start < there.end and there.start < here.end
        # A link cannot hide that its sentence says something else, of another tool or fact.
        stated, linked = ((each.fact or "").partition("#")[2] for each in (claim, link))
        is_same = stated == linked or (claim.kind == "seconds" and linked.endswith(".seconds"))
        is_hidden = claim.status == "contradicted" and link.status == "supported" and not is_same
        return overlaps and claim.kind != "gate" and not is_hidden

    kept = [claim for claim in in_prose if not any(is_spoken_for(claim, link) for link in bound)]
    return sorted([*kept, *bound], key=lambda claim: claim.place.block) if bound else kept


def _links(report: Report) -> Iterator[tuple[Block, Place, str]]:
    for block in report.blocks:
        offset, start, address = 0, 0, None
        for child in report.tokens[block.index].children or ():
            if child.type == "link_open":
                start, address = offset, _ADDRESS.fullmatch(str(child.attrs["href"]))
            elif child.type == "link_close" and address and start < offset:
                yield block, Place(block.index, start, offset), unquote(address["fact"])
            offset += len(piece(child))


def _claim(block: Block, place: Place, identifier: str, facts: Facts) -> Claim:
    text = block.text[place.start : place.end]
    tokens = tokenize(text, 0, len(text), facts.vocabulary())
    figures = [token for token in tokens if token.word in ("N", "TIME", "EXIT", "exit0")]
    listed = next((each for each in facts.listed if each.identifier == identifier), None)
    if listed:
        status, logged = _judge(listed, tokens, figures, facts)
    else:
        status = "unverified" if facts.incomplete or not facts.cited else "contradicted"
        logged = f"no fact `{identifier}`; `agentkit report facts` lists them"
    return Claim(
        line=block.line_at(place.start),
        text=" ".join(text.split()),
        place=place,
        tool=None,
        kind="link",
        low=plain_number(figures[0].low) if figures else 0,
        high=plain_number(figures[0].low) if figures else 0,
        status=status,
        logged=logged,
        runs=listed.runs if listed else (),
        fact=identifier,
    )


def _judge(
    listed: RunFact, tokens: Sequence[Token], figures: Sequence[Token], facts: Facts
) -> tuple[Status, str]:
    fact, logged = listed.fact, listed.fact.describe()
    is_denied = any(token.word in _DENIALS for token in tokens)
    if isinstance(fact.value, frozenset):
        names = [token.name for token in tokens if token.word in ("CODE", "NAME")]
        holds = bool(names) == bool(fact.value) and all(map(listed.holds_of, names))
        holds = holds and not is_denied
    elif isinstance(fact.value, str):
        synonyms = {stem(fact.value)}.union(*listed.groups)
        holds = not is_denied and any(stem(token.word) in synonyms for token in tokens)
    elif not figures and not is_denied:
        return "unverified", f"{logged}, and the link's text gives no figure"
    else:
        holds = _gives(listed, figures) if figures else fact.value == 0
    if not holds:
        return "contradicted", logged
    is_open = fact.at_least and listed.is_number and not listed.counts_runs
    if is_open and not (figures and figures[0].high is None):
        return "unverified", f"{logged}, and perhaps more"
    whole = next((e for e in facts.listed if e.identifier == f"#{fact.key}"), listed)
    if listed.is_summed and whole.number != listed.number:
        return "unverified", f"that in one run, and in all {link_to(whole)}"
    return "supported", logged


def _gives(listed: RunFact, figures: Sequence[Token]) -> bool:
    """Whether they are the value, rounded to the digits written, and then its whole."""
    fact, (first, *rest) = listed.fact, figures
    rounding = 0 if fact.unit == "count" else first.steps[0] / 2 + 1e-9
    is_of_its_unit = first.word != "TIME" or fact.unit == "seconds"
    is_one_figure = first.high == first.low or (first.high is None and fact.at_least)
    is_right = abs(first.low - listed.number) <= rounding and {e.low for e in rest} <= {fact.out_of}
    return is_of_its_unit and is_one_figure and is_right
