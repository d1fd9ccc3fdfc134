"""Figures that count calls: all of a tool's, or those with one outcome."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from agentkit.reports.claims.assertion import state
from agentkit.reports.claims.figures import ALL, CALL_NOUNS, TIMES, USE_NOUNS, Figure, is_past
from agentkit.reports.claims.outcomes import DIAGNOSTICS, OUTCOMES, Said, outcome_of
from agentkit.reports.claims.phrases import phrase, words
from agentkit.reports.claims.scope import covers_the_session
from agentkit.reports.claims.sentence import BREAKS, Found
from agentkit.reports.claims.statement import ClaimKind, Statement
from agentkit.reports.claims.vocabulary import runs_the_gate

# What may join a tool to its count.
_LINKS = words(
    "was were has have had been got called used ran run invoked queried consulted tried exercised "
    ", : OPEN DASH tool alone itself then also again needed took saw received answered handled "
    "served accounted for with at which i we on only just x a total of calls call count"
)
# What may follow a plain count, besides a verb in the past: not "100 calls come to five minutes".
_FOLLOWERS = BREAKS | words("on over across with and to at altogether overall during MARK")
_TALLY = {*OUTCOMES, *USE_NOUNS, *_LINKS, *words("; and but them N TIME each in came back")}
_NOT_OF_A_GATE = USE_NOUNS - CALL_NOUNS - words("run runs check checks passes verdict verdicts")
# A diagnostic lists candidates too, so those count calls only beside a tool or an outcome.
_USES_ALONE = USE_NOUNS - {"candidates"}
_RATE = phrase("per | each | apiece | every | a | (on | for) (each | every)")
_COMPARISON = phrase("faster | slower | quicker | less | the | N | (more | as) WORD (than | as)")
_NOT_THE_SERVER = words("recursive function api bash read edit tool CODE NAME")
_OF_ANY_CALL = words("mcp agda-mcp server tool total whole-file")
_IN_ALL = words("total altogether overall all")
_IN_THE_END = words("eventually end finally final last")


class _Calls(NamedTuple):
    """The calls that a figure counts."""

    tool: str | None
    is_firm: bool
    is_inferred: bool = False

    def state(self, span: Found, kind: ClaimKind, firm: object, **fields: Any) -> list[Statement]:
        is_firm = self.is_firm and bool(firm)
        return state(span, kind, self.tool, is_firm, inferred=self.is_inferred, **fields)


def count_statements(figure: Figure, earlier: Sequence[Statement]) -> list[Statement]:
    """`earlier` are the sentence's statements so far, which a bare "3 rejected" refers back to."""
    said, found = outcome_of(figure), figure.found
    if said and said.span == found and figure.whole and figure.quantity.word not in ALL:
        # "Seven of the 19 failures" says how many failures there were.
        figure = replace(figure, quantity=figure.whole, whole=None, is_share=False)
        said = said._replace(is_plain=False)
    span = said.span if said else found
    span = (not span.tools and figure.from_its_subject(span, _LINKS)) or span
    counts = [each for each in earlier if each.kind in ("calls", "successes", "failures")]
    calls = _calls_meant(figure, span, said, counts[-1] if counts else None)
    compares = figure.noun in TIMES and found.sentence.match(_COMPARISON, found.after)
    if not calls or compares or figure.quantity.low % 1:
        return []
    same = [each for each in counts if (each.kind, each.tool) == ("calls", calls.tool)]
    own = _outcome(figure, said, calls, counts) if said else _count(figure, span, calls, same)
    if not figure.whole or not (figure.noun or own or span.tools):
        return own
    # With no outcome to share out, "`a` made 44 of the 50 calls" gives the calls of every tool.
    if figure.is_share and not said and figure.tool not in figure.adjectives:
        calls = calls._replace(tool=None)
    # "The two `a` calls took…" are all of them, unless its section counts others.
    is_all = bool(figure.tool) and is_past(span.next) and span.sentence.context.lists_tools
    total = (figure.is_share or is_all) and covers_the_session(span, is_all or "its" in span.words)
    is_firm = (figure.noun or figure.tool) and (said.is_plain if said else _ends_plainly(found))
    whole = {"figure": figure.whole, "total": total, "presumed": not figure.is_share}
    return own + calls.state(said.span if said else found, "calls", is_firm, role="whole", **whole)


def _calls_meant(
    figure: Figure, span: Found, said: Said | None, last: Statement | None
) -> _Calls | None:
    """None if it counts something else. `last` is the sentence's last count."""
    noun, subject, found = figure.noun, figure.subject, figure.found
    if subject and subject.kind == "gate" and noun in _NOT_OF_A_GATE:
        subject = None
    context, is_stated = found.sentence.context, bool(subject and subject.at is not None)
    tool = subject.name if subject and subject.kind == "tool" else None
    is_bare = noun is None or (said and noun in OUTCOMES)
    if figure.tool:
        return _Calls(figure.tool, True) if is_bare or noun in USE_NOUNS else None
    if noun == "check" and figure.quantity.word == "all":
        return None  # In "all five check", it is a verb.
    if (is_of_another := subject and not subject.is_of_calls) and is_stated:
        return None
    if noun in CALL_NOUNS or (figure.whole and "calls" in found.before[-2:]):
        is_plain = _NOT_THE_SERVER.isdisjoint(found.words) or "server" in found.around
        return _Calls(tool, is_plain and not is_bare, not is_stated)
    if (named := context.vocabulary.tool_for(noun)) and not (tool and is_stated):
        return _Calls(named, not is_of_another and bool(context.lists_tools or figure.whole), True)
    if found.lead == ["NAME", "was", "called"]:
        return _Calls(found.sentence.tokens[found.first - 3].name, False)
    is_near = (is_stated and (tool or "server" in found.around)) or (tool and context.lists_tools)
    if not is_bare:
        is_firm = bool(is_near and (said or span != found or (noun in TIMES and found.lead)))
        # With no tool near, "four rounds" and "failed twice" may still be of calls.
        is_several = (figure.whole or figure.quantity).low > 1 and noun in _USES_ALONE
        is_a_use = is_near or ((said or is_several) and not is_of_another)
        is_a_use = is_a_use and noun in USE_NOUNS | TIMES
        return _Calls(tool, is_firm, not is_stated) if is_a_use else None
    # One call may have many errors, so they count calls only in a tally.
    if noun in DIAGNOSTICS and not (
        last and (last.kind == "successes" or found.next in ("among", "CLOSE"))
    ):
        return None
    # A bare figure beside a tool is a count in the list of tools, or as "x5" or "calls: 5".
    beside = found.previous if said else found.next
    is_listed = context.lists_tools and beside in BREAKS | {"and"}
    if span.tools and (said or figure.whole or is_listed or {"x", "calls"} & {*span.words}):
        return _Calls(span.tools[0], bool(figure.is_share or not said or found.previous == "had"))
    if last and (last.tool in (tool, None) or (said and not tool)):
        # Another noun in between ("on 12 modules, 3 failed") may be what is counted.
        is_a_tally = is_listed or _TALLY.issuperset(found.words_since(last.end))
        return _Calls(tool or last.tool, bool(said and last.firm and is_a_tally), last.inferred)
    is_tied = said or span.tools or figure.is_share or figure.quantity.values
    is_a_count = tool and is_near and (is_tied or is_past(found.previous) or found.next == "took")
    is_an_outcome = noun == "failures" or (said and subject and subject.is_of_calls)
    return _Calls(tool, False, not is_stated) if is_a_count or is_an_outcome else None


def _count(figure: Figure, span: Found, calls: _Calls, same: list[Statement]) -> list[Statement]:
    """`same` are the sentence's earlier counts of those calls."""
    count, sentence, word = figure.quantity, span.sentence, span.sentence.word
    if count.word != "N" or figure.is_none:
        return []
    since = span.words_since(same[0].end) if same else []
    is_inside = ":" in since or since.count("OPEN") > since.count("CLOSE")
    divides = is_inside or (same and figure.is_share)
    # "One call of 14 s" singles one out, and says only that there was such a call.
    if count.high == 1 and figure.noun not in TIMES and not (divides and span.next == "on"):
        is_singled_out = span.next in ("of", "took") or not (figure.noun or span.next in BREAKS)
        if is_singled_out and figure.tool and "TIME" not in span.around:
            return calls.state(span, "calls", is_past(span.next), low=1, high=None)
        if is_singled_out or not (span.tools or figure.noun in CALL_NOUNS):
            return []
    if _IN_ALL & span.around and not span.tools and len(set(sentence.tools)) != 1:
        calls = _Calls(None, calls.is_firm and not sentence.tools)
    # "`a` and `b` five times" may be of both together, and "`a` made 2 calls" counts its deeds.
    is_shared = word(span.first - 2) == "TOOL" or word(span.after + 1) == "TOOL" == span.words[-1]
    if is_shared and "each" in (*span.words, span.next):
        tools = Found(sentence, *span.segment).tools
        return [each for tool in tools for each in state(span, "calls", tool, figure=count)]
    # A rate, such as "up to 30 calls a day", need not have been reached.
    is_rate = sentence.match(_RATE, span.after) is not None
    # "Three slow calls" leaves room for quick ones.
    is_a_part = figure.is_added or same or {*figure.adjectives} - {figure.tool, *_OF_ANY_CALL}
    is_of_deeds = figure.noun in TIMES and is_past(span.next)
    is_doubtful = is_shared or is_rate or is_of_deeds or count.values or span.previous == "but"
    return calls.state(
        span,
        "calls",
        _ends_plainly(span) and not is_doubtful,
        figure=replace(count, high=None) if is_rate or figure.is_added else count,
        total=not (is_rate or is_a_part) and covers_the_session(span),
        presumed=(_IN_ALL | {"only", "just"}).isdisjoint(span.around) and count.high != 0,
        role="share" if divides else "addition" if figure.is_added else None,
    )


def _outcome(figure: Figure, said: Said, calls: _Calls, counts: list[Statement]) -> list[Statement]:
    (sense, span, is_plain), count, whole = said, figure.quantity, figure.whole
    is_none = figure.is_none or "never" in span.words or (count.word, count.high) == ("N", 0)
    is_number = count.word == "N" and not is_none
    is_all = count.word in ALL or "always" in span.words or (whole and not figure.is_share)
    if runs_the_gate(calls.tool or "") and sense in ("ok", "failed") and not is_number:
        return []
    total = covers_the_session(span)
    if is_all if sense == "ok" else is_none:
        refers_back = counts and not span.tools and figure.noun not in USE_NOUNS
        among = whole.low if whole else counts[0].low if refers_back else None
        others = span.sentence.has.difference(span.words, DIAGNOSTICS)
        # Beside "3 rejected", "none failed" means that the tool itself never broke.
        if sense == "failed" and {"rejected", "refused"} & set(map(OUTCOMES.get, others)):
            sense = "broken"
        is_firm = is_plain and _IN_THE_END.isdisjoint(others) and (total or among)
        fields = {"sense": "failed" if sense == "ok" else sense, "total": total and not among}
        return calls.state(span, "failures", is_firm, among=among, **fields)
    # "One call died" tells of that call, and leaves the others open.
    is_exact = figure.is_share or counts or figure.noun in TIMES or span.words[0] == "the"
    is_told = count.high == 1 and not is_exact and span.previous != "only"
    if is_none:
        count = replace(count, low=0, high=0)
    elif is_all and whole:
        count = whole
    elif is_told or figure.is_added or not is_number:
        count = replace(count, low=count.low or 1, high=None)
    return calls.state(
        span,
        "successes" if sense == "ok" else "failures",
        is_plain or (counts and figure.noun in DIAGNOSTICS and counts[-1].kind == "successes"),
        figure=count,
        sense=sense,
        total=total,
        presumed=span.previous != "only",
        role="addition" if is_number and (figure.is_added or (is_told and total)) else None,
    )


def _ends_plainly(span: Found) -> bool:
    is_placed = span.words[-1] == "times" or span.rest[1:2] in (["all"], ["total"])
    return (
        span.next in _FOLLOWERS or is_past(span.next) or (is_placed and span.next in ("in", "for"))
    )
