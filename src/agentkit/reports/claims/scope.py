"""Whether a figure speaks of the whole session, or of a part of it."""

import re
from collections.abc import Sequence, Set
from dataclasses import replace
from typing import NamedTuple

from agentkit.reports.claims.phrases import BREAK, phrase, words
from agentkit.reports.claims.sentence import BREAKS, Context, Found
from agentkit.reports.claims.statement import Statement
from agentkit.reports.facts.listing import stem

# All that may stand beside a total without narrowing it.
_NEUTRAL = words(
    "i we the this our my session agent work whole entire in during throughout for over across "
    "at all total overall altogether a of to there was were had have has made make used use needed "
    "took ran called call calls went and also either ever even really actually simply just only "
    "any point time here today tool tools server mcp agda-mcp answered N times it invoked"
)
_OPENERS = words(
    "for on in at after before during while when whenever once until from by since within inside "
    "outside under across apart aside except besides beyond"
)
_PARTS = words(
    "CODE NAME module file lemma theorem barrel branch worktree commit step phase stage part half "
    "sitting day morning afternoon round first second third last then later afterwards thereafter "
    "initially otherwise after before until subagent subagents rest remaining"
)
_EXCEPTIONS = words(
    "except excepting apart aside besides save barring excluding beyond bar until unless plus then "
    "later again further afterwards initially counting but though although"
)
_NARROWING = words("on for in at after before during once other outside from")
# "On five files" spreads a count, and leaves it whole.
_SPREAD = phrase(f"(on | over | across) the? N WORD? (files | modules) (?= {BREAK})")

_PART_NOUNS = "module|file|lemma|proof|session|sitting|day|half|phase|pass|part|stage|branch|task"
_TURN_TO_A_PART = re.compile(
    r"\b(?:(?:first|second|third|fourth|last|next|other|final|later|remaining|that|one)\s+"
    rf"(?:\w+\s+)?(?:{_PART_NOUNS})\b|(?:phase|day|part|step|stage|round)\s+(?:\d|one|two|three)"
    r"|afterwards|subagent|follow-up|after\s+(?:the\s+)?(?:review|rebase|restart))"
)
_TURN_TO_OTHERS = re.compile(
    r"\b(?:(?:previous|earlier|prior|preceding|other|another|last)\s+(?:\w+\s+)?"
    r"(?:session|report|agent|week)|yesterday|colleague|s\s+(?:report|session)\b)"
)


def covers_the_session(found: Found, open_ended: bool = False, also: Set[str] = _NEUTRAL) -> bool:
    """Whether nothing narrows the match to one file, one phase or one purpose.

    `open_ended` lets its segment go on in any way. `also` are further words that narrow nothing.
    """
    sentence, (first, after) = found.sentence, found.segment
    every, context, lead, rest = sentence.words, sentence.context, found.lead, found.rest
    preamble = Found(sentence, 0, 1).around if first and every[0] in _OPENERS else ()
    # What "and" joins on is another statement, unless a place or a time may hold for both.
    if _NARROWING.isdisjoint((*lead, *rest)):
        start, end = found.within(BREAKS | {"and"})
        lead, rest = every[start : found.first], every[found.after : end]
    is_spread = sentence.match(_SPREAD, found.after + (found.next == ",")) is not None
    beside = (*lead, *(() if is_spread or open_ended else rest), *preamble)
    # In the list of tools, each entry speaks for itself.
    is_an_entry = context.lists_tools and found.words[0] == every[0] == "TOOL" and not lead
    is_an_entry = is_an_entry and (first > 0 or context.topic not in (None, *found.tools))
    start, end = found.within({";"}) if context.lists_tools else (0, len(every))
    end = min(end, found.within({":"})[1])
    is_narrowed = sentence.word(after) in (",", "OPEN") and sentence.word(after + 1) in _NARROWING
    return (
        (is_an_entry or (not context.about_a_part and _PARTS.isdisjoint(every[start:first])))
        and all(word in _NEUTRAL or word in also or stem(word) in also for word in beside)
        and _EXCEPTIONS.isdisjoint(every[after:end])
        and (is_spread or not is_narrowed)
        and all(sentence.tools.count(tool) == 1 for tool in found.tools)
    )


def note_turns(lowered: str, context: Context) -> None:
    """Remember if this text turns to a part of the work, or to another session's."""
    context.about_a_part = context.about_a_part or bool(_TURN_TO_A_PART.search(lowered))
    context.about_others = context.about_others or bool(_TURN_TO_OTHERS.search(lowered))


class Placed(NamedTuple):
    statement: Statement
    section: int
    block: int


def among_the_others(placed: Sequence[Placed]) -> list[Statement]:
    """The same statements, each knowing of those that share its kind and its tool."""
    groups: dict[tuple[str, str | None], list[Placed]] = {}
    for each in placed:
        groups.setdefault((each.statement.kind, each.statement.tool), []).append(each)
    return [_among(each, groups[each.statement.kind, each.statement.tool]) for each in placed]


def _ranges(time: Statement) -> list[tuple[float, float]]:
    ends = [(time.low, time.high)] if time.low and time.high else []
    return [(each, each) for each in time.values] or ends


def _among(own: Placed, group: Sequence[Placed]) -> Statement:
    statement, others = own.statement, [each for each in group if each is not own]
    if statement.kind == "seconds":
        ranges = (each for other in others for each in _ranges(other.statement))
        return replace(statement, other_times=tuple(ranges))
    in_all, near, in_block, has_parts = 0.0, 0.0, 0.0, False
    for other, section, block in others if statement.low and statement.kind != "fact" else ():
        is_alike = (other.role == "share") == (statement.role == "share") and other.role != "whole"
        if is_alike and (other.high is not None or other.role not in (None, "instance")):
            # "Twice more" adds to a count wherever it stands.
            is_near = section == own.section or "addition" in (other.role, statement.role)
            in_all, near = in_all + other.low, near + other.low * is_near
            in_block += other.low * (block == own.block)
            has_parts |= is_near and bool(other.low and (other.firm or other.role))
    total = statement.total and not (has_parts and statement.presumed)
    return replace(statement, others=tuple({in_all, near, in_block} - {0}), total=total)
