"""Statements of how long calls took."""

from dataclasses import replace

from agentkit.reports.claims.assertion import state
from agentkit.reports.claims.figures import USE_NOUNS, Figure
from agentkit.reports.claims.outcomes import ORDINALS, OUTCOMES
from agentkit.reports.claims.phrases import words
from agentkit.reports.claims.scope import covers_the_session
from agentkit.reports.claims.sentence import BREAKS, Found
from agentkit.reports.claims.statement import Sense, Statement
from agentkit.reports.facts.listing import stem

_SENSES: dict[Sense, frozenset[str]] = {
    "part": words("load loading loads startup start-up which including deserialization profiled"),
    "sum": words("total altogether together combined overall cumulative"),
    "slowest": words("slowest longest worst"),
    "typical": words("typical typically usually median mean average averaged averaging most"),
    "each": words("each every per all always apiece"),
}
_HEADS = words("TOOL server loop loops next fifth sixth slowest longest fastest median")
_HEADS |= {*USE_NOUNS, *ORDINALS}
# What may join calls to their duration.
_LINKS = {*_HEADS, *OUTCOMES, *_SENSES["typical"], *_SENSES["each"]} | words(
    "took taking cost lasted needed ran was were returned replied answered responded reported "
    "finished completed came back out in after for at both consistently only just still never"
)
_FOLLOWERS = BREAKS | words("each per apiece a and with on for from in after when including here")
# Beside one of these, a duration is not of a call.
_OTHER_CLOCKS = words(
    "timeout limit cap deadline budget cpu session editing reading writing thinking hand idle"
)
_CHECKS = words("check checks")
_DIFFERENCES = words("longer more less faster slower later earlier ago apart into old")


def is_of_another_clock(found: Found) -> bool:
    near = (*(found.before[-2:] if found.previous == "OPEN" else found.lead[-3:]), *found.rest[:2])
    return found.next in _DIFFERENCES or not _OTHER_CLOCKS.isdisjoint(near)


def duration_statements(figure: Figure) -> list[Statement]:
    """Any duration in a section that has turned to the tools is held against their calls."""
    found, time, subject = figure.found, figure.quantity, figure.subject
    sentence, context = found.sentence, found.sentence.context
    is_stated = subject is not None and subject.at is not None
    heads = {stem(word) for word in sentence.words[: found.after + 3]} & _HEADS
    speaks_of_calls = is_stated or bool(heads) or found.lead == ["N", "took"]
    # A sentence that speaks of calls may have turned back to them from the gate or the shell.
    is_unclear = not subject or not (subject.is_of_calls or is_stated)
    is_of_calls = speaks_of_calls if is_unclear else subject and subject.is_of_calls
    if not is_of_calls or is_of_another_clock(found):
        return []
    is_named = not is_unclear and (is_stated or context.lists_tools)
    tool = subject.name if subject and is_named else None
    if subject and subject.at and sentence.word(subject.at - 2) == "TOOL":
        tool = None  # In "`a` and `b` took 2 to 3 s", it is of both.
    elif not (tool and (is_stated or "check" in tool)) and _CHECKS & {*found.before, *found.rest}:
        tool = context.vocabulary.tool_for("checks")
    places = [at for at, word in enumerate(found.lead) if word in _HEADS]
    head = found.lead.index("TOOL") if "TOOL" in found.lead else min(places, default=None)
    span = found if head is None else found.widened(len(found.lead) - head)
    near = {*found.lead, *found.rest[:2]}
    sense = next((sense for sense, cues in _SENSES.items() if near & cues), None)
    sense = "sum" if found.rest[:2] == ["in", "all"] else sense
    # "No call took more than 6 s" is "every call took at most 6 s".
    if time.high is None and (span.previous == "no" or "never" in span.words):
        time, sense = replace(time, low=0, high=time.low), "each"
        span = span.widened(span.previous == "no")
    is_universal = sense in ("each", "slowest") or "median" in span.words
    return state(
        span,
        "seconds",
        tool,
        speaks_of_calls and not (subject and is_unclear) and _is_joined(found, span, is_stated),
        time,
        sense=sense,
        inferred=not (tool and is_stated and subject and tool == subject.name),
        total=is_universal and covers_the_session(span, also=_SENSES["each"] | _HEADS | {"no"}),
    )


def _is_joined(found: Found, span: Found, is_stated: bool) -> bool:
    """Unlike "40 calls cost two minutes", or "the bug in `a` cost 2 hours"."""
    before = span.sentence.tokens[span.segment[0] : span.first]
    is_of_several = any((each.high or 0) > 1 for each in before) and span.lead[0] != "the"
    if is_of_several and found.tokens[0].low == found.tokens[0].high:
        return False
    if found.sentence.context.lists_tools:
        is_led_up_to = found.previous in _LINKS | BREAKS | {"of", "and", "then"}
        is_a_part = found.next in ("of", "to") and "wall" not in found.rest[:2]
        return is_led_up_to and "at" not in found.lead and not is_a_part
    # "`a` twice (2 s each)": nothing but its place joins the duration to the tool.
    between = [word for word in span.words[1:-1] if word not in _LINKS]
    is_placed = between[:1] in ([], ["on"], ["with"]) and "and" not in between
    is_linked = is_placed and span != found and found.previous in _LINKS
    return found.next in _FOLLOWERS and (is_linked or (is_stated and not found.lead))
