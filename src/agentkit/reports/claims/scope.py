"""Whether a figure speaks of the whole session, or of a part of it."""

import re

from agentkit.reports.claims.phrases import BREAK, phrase, words
from agentkit.reports.claims.sentence import Context, Found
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


def covers_the_session(
    found: Found, up_to_its_end: bool = False, also: frozenset[str] = frozenset()
) -> bool:
    """Whether nothing narrows the match to one file, one phase or one purpose.

    `up_to_its_end` lets its segment go on in any way. `also` are further words that narrow nothing.
    """
    sentence, (first, after) = found.sentence, found.segment
    every, context = sentence.words, sentence.context
    preamble = Found(sentence, 0, 1, {}).around if first and every[0] in _OPENERS else ()
    lead, rest = found.lead, [] if up_to_its_end else every[found.after : after]
    # What "and" joins on is another statement, unless a place or a time may hold for both.
    if "and" in rest and _NARROWING.isdisjoint(rest):
        rest = rest[: rest.index("and")]
    if "and" in lead and _NARROWING.isdisjoint(lead):
        lead = lead[len(lead) - lead[::-1].index("and") :]
    is_spread = sentence.match(_SPREAD, found.after + (found.next == ",")) is not None
    # In the list of tools, each entry speaks for itself.
    is_listed = context.lists_tools and found.words[0] == every[0] == "TOOL" and not lead
    is_an_entry = is_listed and (first > 0 or context.topic not in (None, *found.tools))
    start, end = found.within(frozenset(";")) if context.lists_tools else (0, len(every))
    named_again = len([tool for tool in sentence.tools if tool in found.tools]) > len(found.tools)
    is_narrowed = sentence.word(after) in (",", "OPEN") and sentence.word(after + 1) in _NARROWING
    beside = (*lead, *(() if is_spread else rest), *preamble)
    return (
        (is_an_entry or (not context.about_a_part and _PARTS.isdisjoint(every[start:first])))
        and all(word in _NEUTRAL or not also.isdisjoint((word, stem(word))) for word in beside)
        and _EXCEPTIONS.isdisjoint(every[after:end])
        and (is_spread or not is_narrowed)
        and not named_again
    )


def note_turns(lowered: str, context: Context) -> None:
    """Remember if this text turns to a part of the work, or to another session's."""
    context.about_a_part = context.about_a_part or bool(_TURN_TO_A_PART.search(lowered))
    context.about_others = context.about_others or bool(_TURN_TO_OTHERS.search(lowered))
