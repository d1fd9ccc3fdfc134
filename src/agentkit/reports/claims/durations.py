"""Statements of how long calls took."""

from dataclasses import replace

from agentkit.reports.claims.assertion import state
from agentkit.reports.claims.figures import USE_NOUNS, Figure, is_past
from agentkit.reports.claims.outcomes import ORDINALS, OUTCOMES
from agentkit.reports.claims.phrases import words
from agentkit.reports.claims.scope import covers_the_session
from agentkit.reports.claims.sentence import BREAKS, Found
from agentkit.reports.claims.statement import Sense, Statement
from agentkit.reports.facts.listing import stem

_SENSES: dict[Sense, frozenset[str]] = {
    "part": words("load loading loads startup start-up including deserialization profiled own"),
    "sum": words("total altogether together combined overall cumulative"),
    "slowest": words("slowest longest worst"),
    "typical": words("typical typically usually median mean average averaged averaging most"),
    "each": words("each every per all always apiece"),
}
_NOUNS = USE_NOUNS | words("TOOL server loop loops")
_HEADS = {*_NOUNS, *ORDINALS, *words("next fifth sixth slowest longest fastest median")}
# What may join calls to their duration.
_LINKS = {*_HEADS, *OUTCOMES, *_SENSES["typical"], *_SENSES["each"]} | words(
    "took taking cost lasted needed ran was were returned replied answered responded reported "
    "finished completed came back out in after for at both consistently only just still never load"
)
_FOLLOWERS = BREAKS | words("each per apiece a and with on for from in after when including here")
# Beside one of these, a duration is not of a call.
_OTHER_CLOCKS = words(
    "timeout limit cap deadline budget cpu session editing reading writing thinking hand idle"
)
# After one of these, a duration may be one that the answer told of.
_TELLING = words("gave showed put measured printed predicted estimated")
_UNTAKEN = words("instead than never not")
# With no tool named, "the first attempt" may be a build, or the author's own.
_ANY_WORK = words("run runs attempt attempts tries passes iterations cycles")
_CHECKS = words("check checks")
_DIFFERENCES = words("longer more less faster slower later earlier ago apart into old")


def is_of_another_clock(found: Found) -> bool:
    lead = found.before[-2:] if found.previous == "OPEN" else found.lead[-3:]
    is_a_call_in_it = _NOUNS & {*found.lead} and "this" in found.around
    near = {*lead, *found.rest[:2]} - ({"session"} if is_a_call_in_it else set())
    return found.next in _DIFFERENCES or not _OTHER_CLOCKS.isdisjoint(near)


def duration_statements(figure: Figure) -> list[Statement]:
    """A duration is held against the calls, unless it is plainly of something else."""
    found, time, subject = figure.found, figure.quantity, figure.subject
    is_stated = subject is not None and subject.at is not None
    said = {stem(word) for word in found.sentence.words[: found.after + 3]}
    speaks_of_calls = is_stated or bool(said & _HEADS) or found.lead == ["N", "took"]
    # The section has turned to the gate or the shell, though this sentence may have turned back.
    has_turned = subject is not None and not subject.is_of_calls
    may_be_of_calls = speaks_of_calls or (subject and subject.kind in ("tool", "server", "other"))
    if (has_turned and is_stated) or not may_be_of_calls or is_of_another_clock(found):
        return []
    places = [at for at, word in enumerate(found.lead) if word in _HEADS]
    head = found.lead.index("TOOL") if "TOOL" in found.lead else min(places, default=None)
    span = found if head is None else found.widened(len(found.lead) - head)
    is_disputed = subject and subject.has_rival and not found.sentence.context.lists_tools
    sense = "unclear" if is_disputed or (has_turned and not said & _NOUNS) else _sense(found)
    # "No call took more than 6 s" is "every call took at most 6 s".
    if time.high is None and (span.previous == "no" or "never" in span.words):
        time, sense = replace(time, low=0, high=time.low), "each"
        span = span.widened(span.previous == "no")
    tool, is_universal = _tool(figure), sense in ("each", "slowest") or "median" in span.words
    return state(
        span,
        "seconds",
        tool,
        speaks_of_calls and not has_turned and _is_joined(figure, span),
        time,
        sense=sense,
        inferred=not (tool and is_stated and subject and tool == subject.name),
        total=is_universal and covers_the_session(span, also=_SENSES["each"] | _HEADS | {"no"}),
    )


def _tool(figure: Figure) -> str | None:
    found, subject, context = figure.found, figure.subject, figure.found.sentence.context
    if subject and subject.at and found.sentence.word(subject.at - 2) == "TOOL":
        return None  # In "`a` and `b` took 2 to 3 s", it is of both.
    if subject and subject.kind == "tool" and subject.at is not None:
        return subject.name
    listed = subject.name if subject and subject.kind == "tool" and context.lists_tools else None
    is_a_check = _CHECKS & {*found.before, *found.rest} and "check" not in (listed or "")
    return context.vocabulary.tool_for("checks") if is_a_check else listed


def _sense(found: Found) -> Sense | None:
    if found.before[-2:] == ["of", "which"] or found.rest[:2] in (["of", "it"], ["of", "that"]):
        return "part"
    if found.rest[:2] in (["in", "all"], ["a", "call"]):
        return "sum" if found.next == "in" else "each"
    near = {*found.lead, *found.rest[:2]}
    return next((sense for sense, cues in _SENSES.items() if near & cues), None)


def _is_joined(figure: Figure, span: Found) -> bool:
    """Unlike "40 calls cost two minutes", or "the bug in `a` cost 2 hours"."""
    found, time, subject = figure.found, figure.quantity, figure.subject
    before = span.sentence.tokens[span.segment[0] : span.first]
    is_of_several = any((each.high or 0) > 1 for each in before) and span.lead[0] != "the"
    at = subject.at if subject else None
    since = found.before[at or 0 :]
    if (is_of_several and time.low == time.high) or _TELLING & {*since}:
        return False
    if time.high is not None and _UNTAKEN & {*found.lead}:
        return False  # No call need have taken the second time of "9 s instead of 2 s".
    if found.sentence.context.lists_tools:
        is_led_up_to = found.previous in _LINKS | BREAKS | {"of", "and", "then"}
        is_a_part = found.next in ("of", "to") and "wall" not in found.rest[:2]
        return is_led_up_to and "at" not in found.lead and not is_a_part
    between = [word for word in span.words[1:-1] if word not in _LINKS]
    is_placed = between[:1] in ([], ["on"], ["with"]) and "and" not in between
    is_linked = is_placed and span != found and found.previous in _LINKS
    is_linked = is_linked and (at is not None or _ANY_WORK.isdisjoint(span.words))
    # In "`a` twice (2 s each)", nothing but its place joins the duration to the tool.
    is_beside = at is not None and not found.lead and not any(map(is_past, {*since} - _LINKS))
    return found.next in _FOLLOWERS and (is_linked or is_beside)
