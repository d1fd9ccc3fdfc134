"""Statements of how calls came out: a figure with an outcome before it, in it or after it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from agentkit.reports.claims.assertion import state
from agentkit.reports.claims.counts import Counted, counted_by
from agentkit.reports.claims.figures import ALL, DEFINITE, TIMES, USE_NOUNS, Figure
from agentkit.reports.claims.phrases import phrase, words
from agentkit.reports.claims.scope import covers_the_session
from agentkit.reports.claims.sentence import Found
from agentkit.reports.claims.statement import Sense, Statement
from agentkit.reports.claims.vocabulary import runs_the_gate

_REJECTED = words("rejected rejection rejections red error errors diagnostics")
_REFUSED = words("refused refusal refusals")
_BROKEN = words("died killed crashed hung timed timeout timeouts")
_GOOD = words(
    "green passed pass passes succeeded succeed accepted acceptances successful success successes "
    "clean exit0 passing ok"
)
OUTCOMES = _REJECTED | _REFUSED | _BROKEN | _GOOD | words("failed failure failures failing errored")
# One call may have many of these, so they count calls only as "with errors".
_DIAGNOSTICS = words("error errors diagnostics")
# What may stand between calls and their outcome.
_LINKS = words(
    "was were has have had been got did came back returned went said reported answered ended "
    "carried gave showed hit with a an the type not never ever always"
)
_AFTER_AN_OUTCOME = words(
    "END , ; : OPEN CLOSE DASH and or but on for with because since after at in by when over out "
    "as before during while due from outright first every each both"
)
_PLACE = phrase("on (WORD | CODE){1,4}? (?= failed | was | were)")
_TALLY = OUTCOMES | _LINKS | USE_NOUNS | words(", : ; OPEN and but which of them N TIME each")
_GATE_VERDICTS = _GOOD | words("failed red errored died crashed")
_OF_CALLS = ("calls", "successes", "failures")
_IN_THE_END = words("eventually end finally final last")


class Outcome(NamedTuple):
    word: str
    span: Found
    """The figure together with its outcome."""
    is_near: bool = True


def outcome_of(figure: Figure) -> Outcome | None:
    found, word = figure.found, figure.found.sentence.word
    inside = (*figure.adjectives, figure.noun or "")
    is_of_passes = figure.noun == "passes" and (figure.tool or found.next == "of")
    if not is_of_passes and (own := next((each for each in inside if each in OUTCOMES), None)):
        is_of_calls = own == figure.noun or figure.noun in USE_NOUNS
        if not is_of_calls or (figure.tool and own in _DIAGNOSTICS):
            return None
        return Outcome(own, found, found.next != "are" and own not in _DIAGNOSTICS)
    if figure.noun not in USE_NOUNS | TIMES and figure.noun is not None:
        return None
    at = found.after + 2 * ((found.next, word(found.after + 1)) == (",", "which"))
    place = found.sentence.match(_PLACE, at) if figure.tool else None
    at = place.after if place else at
    while word(at) in _LINKS and figure.noun not in TIMES:
        at += 1
    # "Failed to mention the line" is a complaint about an answer.
    if word(at) in OUTCOMES and word(at + 1) not in ("to", "me", "us", "N", "every", "each"):
        span = replace(found, after=at + 1 + (word(at + 1) in ("out", "diagnostics")))
        return Outcome(word(at), span, span.next in _AFTER_AN_OUTCOME and not place)
    if word(at - 1) == "not" and at == found.segment[1]:
        return Outcome("passed", replace(found, after=at), False)
    if (figure.quantity.word in ("N", *ALL) and not found.tools) or found.previous in _REFUSED:
        return _outcome_before(figure)
    return None


def _outcome_before(figure: Figure) -> Outcome | None:
    """As in "`a` failed on 3 of its 7 calls", and in "`a` passed every time"."""
    found, lead = figure.found, figure.found.lead
    for distance, word in enumerate(reversed(lead), 1):
        if word in ("and", "TOOL", "N") or (figure.noun is None and not figure.is_share):
            return None
        if word in OUTCOMES - {"error"}:
            first = found.first - (len(lead) if "TOOL" in lead else distance)
            first += lead.index("TOOL") if "TOOL" in lead else 0
            is_near = distance == 1 or (distance == 2 and found.previous in ("on", "in"))
            is_near = is_near and found.next in _AFTER_AN_OUTCOME
            return Outcome(word, replace(found, first=first), is_near)
    return None


def failure_statements(
    figure: Figure, outcome: Outcome, earlier: Sequence[Statement]
) -> list[Statement]:
    """`earlier` are the sentence's statements so far, which a bare "3 rejected" refers back to."""
    said, span, quantity = outcome.word, outcome.span, figure.quantity
    if not (counted := _counted(figure, outcome, earlier)):
        return []
    is_number = quantity.word == "N" and not figure.is_none
    if runs_the_gate(counted.tool or "") and said in _GATE_VERDICTS and not is_number:
        return []
    is_negated = "not" in span.words[1:]
    is_good = (said in _GOOD) != is_negated
    is_none = figure.is_none or "never" in span.words or (is_number and quantity.high == 0)
    is_all = quantity.word in ALL or "always" in span.words
    is_all = is_all or (quantity.word in DEFINITE and figure.whole is not None)
    # "None timed out" leaves every other kind of failure open.
    sense: Sense = "broken" if said in _BROKEN else "refused" if said in _REFUSED else "failed"
    sense = "rejected" if said in _REJECTED else sense
    # In "7 calls (4 accepted, 3 errors)" the parts add up, so the errors are calls.
    adds_up = len(earlier) > 1 and earlier[0].low == quantity.low + sum(e.low for e in earlier[1:])
    is_clear = (outcome.is_near or adds_up) and (said in _GOOD or not is_negated)
    counted = counted._replace(is_firm=counted.is_firm and is_clear)
    if (is_good and is_all) or (is_none and not is_good):
        return _none_failed(figure, span, counted, sense, earlier)
    low, high = _bounds(figure, is_none, is_all)
    is_total = covers_the_session(span)
    # "One call died" tells of that call, and leaves the others open.
    is_anecdote = high == 1 and not (figure.is_share or earlier or figure.noun in TIMES)
    is_anecdote = is_anecdote and span.previous != "only"
    return state(
        span,
        "successes" if is_good else "failures",
        counted.tool,
        # A call that seemed to hang may have been answered in the end.
        counted.is_firm and said != "hung",
        replace(quantity, low=low, high=None if is_anecdote or figure.is_added else high),
        sense=None if is_good else sense,
        inferred=counted.is_inferred,
        total=is_total and not figure.is_added,
        presumed=span.previous != "only",
        role="addition" if is_number and (figure.is_added or (is_anecdote and is_total)) else None,
    )


def _bounds(figure: Figure, is_none: bool, is_all: bool) -> tuple[float, float | None]:
    quantity, whole = figure.quantity, figure.whole
    if is_none:
        return 0, 0
    if quantity.word == "N":
        return quantity.low, quantity.high
    if whole and quantity.word == "half":
        return whole.low // 2, -(-whole.low // 2)
    if whole and is_all:
        return whole.low, whole.high
    return (2, 2) if quantity.word == "both" else (1, None)


def _counted(figure: Figure, outcome: Outcome, earlier: Sequence[Statement]) -> Counted | None:
    found, subject = figure.found, figure.subject
    is_vague = figure.quantity.word not in ("N", *ALL) and not figure.is_none
    # "The failing check" and "a failure" tell of no outcome, and "when `a` failed" is a rule.
    if is_vague and (outcome.span == found or not {"when", "whenever"}.isdisjoint(found.lead)):
        return None
    if is_vague and figure.tool and "N" in found.sentence.words[found.after : found.segment[1]]:
        return None  # That figure says how often.
    if figure.noun in (USE_NOUNS | TIMES) - {"passes"} or figure.tool:
        return counted_by(replace(figure, noun=None) if figure.tool else figure, earlier)
    if outcome.span.tools:
        return Counted(outcome.span.tools[0], True)
    last = next((each for each in earlier[::-1] if each.kind in _OF_CALLS), None)
    if is_vague or (figure.quantity.word in ("every", "each") and figure.noun):
        return None
    is_in_a_tally = last and (last.kind == "successes" or found.next in ("among", "CLOSE"))
    if figure.noun in _DIAGNOSTICS and not (is_in_a_tally and last and last.high != 1):
        return None
    if last and (subject is None or subject.kind in ("tool", "server")):
        # Another noun in between ("on 12 modules, 3 failed") may be what is counted.
        is_near = _TALLY.issuperset(found.words_since(last.end)) or _names_calls(figure)
        return Counted(last.tool, last.firm and is_near, last.inferred)
    if subject and subject.kind == "tool" and (subject.at is not None or _names_calls(figure)):
        return Counted(subject.name, found.previous == "had", subject.at is None)
    return None


def _names_calls(figure: Figure) -> bool:
    """Whether its noun is one such as "failures", in the list of tools."""
    is_an_outcome = (figure.noun or "").endswith("s") and figure.noun not in _DIAGNOSTICS
    return (
        is_an_outcome or figure.found.words == ["each"]
    ) and figure.found.sentence.context.lists_tools


def _none_failed(
    figure: Figure, span: Found, counted: Counted, sense: Sense, earlier: Sequence[Statement]
) -> list[Statement]:
    refers_back = not span.tools and figure.noun not in USE_NOUNS
    among = figure.whole.low if figure.whole else 2 if "both" in span.words else None
    if refers_back and among is None:
        counts = (e for e in earlier[::-1] if e.kind == "calls" and e.tool == counted.tool)
        among = next((each.low for each in counts if not each.approximate), None)
    # Beside "3 rejected", "none failed" means that the tool itself never broke.
    others = span.sentence.has.difference(span.words)
    if sense == "failed" and figure.is_none and (_REJECTED | _REFUSED) - _DIAGNOSTICS & others:
        sense = "broken"
    is_total = covers_the_session(span)
    return state(
        span,
        "failures",
        counted.tool,
        counted.is_firm and _IN_THE_END.isdisjoint(others) and (is_total or among is not None),
        low=0,
        high=0,
        sense=sense,
        among=among,
        inferred=counted.is_inferred,
        total=is_total and among is None and not refers_back,
    )
