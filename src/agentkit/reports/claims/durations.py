"""Statements of how long calls took."""

from collections.abc import Sequence
from dataclasses import replace

from agentkit.reports.claims.assertion import state
from agentkit.reports.claims.figures import USE_NOUNS, Figure
from agentkit.reports.claims.phrases import words
from agentkit.reports.claims.scope import covers_the_session
from agentkit.reports.claims.sentence import Found
from agentkit.reports.claims.statement import Sense, Statement

# What may join calls to their duration.
_LINKS = USE_NOUNS | words(
    "took taking cost lasted averaged needed ran was were returned replied answered responded "
    "reported finished completed came back passed failed succeeded refused died killed timed out "
    "crashed green red in after for at each all both typically usually consistently only just "
    "still always never median mean slowest longest fastest"
)
_ORDINALS = words("first second third last slowest longest fastest")
# Beside one of these, a duration is not of a call.
_OTHER_CLOCKS = words(
    "timeout limit cap deadline budget cpu session editing reading writing thinking hand idle"
)
_DIFFERENCES = words("longer more less faster slower later earlier ago apart into old")
_PARTS_OF_A_CALL = words("load loading loads startup start-up which deserialization build rebuild")
_SENSES: dict[Sense, frozenset[str]] = {
    "sum": words("total altogether together combined overall cumulative"),
    "slowest": words("slowest longest worst"),
    "typical": words("typical typically usually median mean average averaged averaging most"),
    "each": words("each every per all always apiece"),
}
_AFTER_A_DURATION = words(
    "each per apiece a and with on for from in after when including here to the"
)
_WORK_OF_A_CALL = words("load check answer reply respond return finish complete run type-check")
_UNIVERSAL = words("every each all slowest longest no")


def is_of_another_clock(found: Found) -> bool:
    near = (*found.lead[-3:], *found.sentence.words[found.after : found.segment[1]][:2])
    return found.next in _DIFFERENCES or not _OTHER_CLOCKS.isdisjoint(near)


def duration_statements(figure: Figure, earlier: Sequence[Statement]) -> list[Statement]:
    found, time, subject = figure.found, figure.quantity, figure.subject
    sentence, context = found.sentence, found.sentence.context
    is_stated = subject is not None and subject.at is not None
    tool = subject.name if subject and subject.kind == "tool" else None
    said = found.lead if is_stated else sentence.words[: found.first]
    if {"check", "checks"}.intersection(said) and "TOOL" not in found.around:
        tool = tool if tool and "check" in tool else context.vocabulary.file_checker
    speaks_of_calls = context.lists_tools or not (USE_NOUNS | _ORDINALS).isdisjoint(sentence.has)
    is_of_calls = tool or not {"call", "calls"}.isdisjoint(sentence.has)
    if is_of_another_clock(found) or not (is_stated or (is_of_calls and speaks_of_calls)):
        return []
    span = _from_its_calls(found)
    if span == found:
        # "`a` twice (2 s each)": nothing but its place joins the duration to the tool.
        is_counted = any(each.firm and each.tool == tool for each in earlier)
        is_listed = context.lists_tools and (is_stated or bool(sentence.has & {*_ORDINALS, "took"}))
        is_joined = (is_counted or is_listed) and (_LINKS | {"N", "of", "and"}) >= set(found.lead)
    else:
        is_joined = _is_plain(span)
    low, high, sense = time.low, time.high, _sense(found)
    # "No call took more than 6 s" is "every call took at most 6 s".
    is_ceiling = high is None and (span.previous == "no" or "never" in span.words)
    is_universal = is_ceiling or span.previous in _UNIVERSAL
    if is_ceiling:
        low, high, sense, span = 0, low, "each", span.widened(before=span.previous == "no")
    return state(
        span,
        "seconds",
        tool,
        is_joined and _ends_plainly(found),
        replace(time, low=low, high=high),
        sense=sense,
        inferred=not is_stated,
        total=is_universal and covers_the_session(span.widened(before=not is_ceiling)),
    )


def _from_its_calls(found: Found) -> Found:
    """The duration, begun at the calls of "`a` on the barrel took 2 s" or "the first took 2 s"."""
    lead = found.lead
    heads = USE_NOUNS | _ORDINALS | {"TOOL", "server"}
    first = next((at for at, word in enumerate(lead) if word in heads), None)
    first = lead.index("TOOL") if "TOOL" in lead else first
    return found if first is None else replace(found, first=found.first - len(lead) + first)


def _is_plain(span: Found) -> bool:
    """Unlike "40 calls cost two minutes", or "the bug in `a` cost 2 hours"."""
    said = span.words[1:-1]
    links = next((at for at, word in enumerate(reversed(said)) if word not in _LINKS), len(said))
    where = [word for word in said[: len(said) - links] if word not in USE_NOUNS]
    before = span.sentence.tokens[span.segment[0] : span.first]
    is_plural = any(token.word == "N" and token.high != 1 for token in before)
    is_joined = links > 0 and where[:1] in ([], ["on"], ["with"], ["returned"])
    is_handed_on = "and" in where and where[0] != "returned"
    return is_joined and not is_handed_on and not (is_plural and span.lead[0] != "the")


def _ends_plainly(found: Found) -> bool:
    """ "Five minutes to learn" is the author's time, and "8 s of loading" a part of a call."""
    purpose = found.sentence.word(found.after + 1) if found.next == "to" else "run"
    is_ended = found.after == found.segment[1] or found.next in _AFTER_A_DURATION
    before = found.sentence.words[max(found.segment[0] - 2, 0) : found.first]
    return is_ended and purpose in _WORK_OF_A_CALL and _PARTS_OF_A_CALL.isdisjoint(before)


def _sense(found: Found) -> Sense | None:
    following = found.sentence.words[found.after : found.after + 2]
    if following == ["in", "all"]:
        return "sum"
    near = {*found.lead, *following}
    return next((sense for sense, cues in _SENSES.items() if near & cues), None)
