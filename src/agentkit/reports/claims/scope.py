"""Whether "never", "only" and "in all" speak of the whole session, or of a part of it."""

import re

from agentkit.reports.claims.phrases import words
from agentkit.reports.claims.sentence import Context, Found

# All that may stand beside a total without narrowing it.
_NEUTRAL = words(
    "i we the this our my session agent work whole entire in during throughout for over across "
    "at all total overall altogether a of to there was were had have has made make used use needed "
    "took ran called call calls went and also either ever even really actually simply just only "
    "any point time here today tool tools server mcp agda-mcp answered N times"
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

_PART_NOUNS = "module|file|lemma|proof|session|sitting|day|half|phase|pass|part|stage|branch|task"
_TURN_TO_A_PART = re.compile(
    r"\b(?:(?:first|second|third|fourth|last|next|other|final|later|remaining|that|one)\s+"
    rf"(?:\w+\s+)?(?:{_PART_NOUNS})\b|(?:phase|day|part|step|stage|round)\s+(?:\d|one|two|three)"
    r"|afterwards|subagent|follow-up|after\s+(?:the\s+)?(?:review|rebase|restart))"
)
_TURN_TO_OTHERS = re.compile(
    r"\b(?:(?:previous|earlier|prior|preceding|other|another|last)\s+(?:\w+\s+)?"
    r"(?:session|report|agent|week)|yesterday|colleague|s\s+(?:report|session)\b|benchmark\s+run)"
)


def covers_the_session(found: Found) -> bool:
    """Whether nothing narrows the match to one file, one phase or one purpose."""
    sentence, (first, after) = found.sentence, found.segment
    every = sentence.words
    preamble = Found(sentence, 0, 1, {}).around if first and every[0] in _OPENERS else ()
    named_again = len([tool for tool in sentence.tools if tool in found.tools]) > len(found.tools)
    return (
        not sentence.context.about_a_part
        and _NEUTRAL.issuperset((*found.lead, *every[found.after : after], *preamble))
        and _PARTS.isdisjoint(every[:first])
        and _EXCEPTIONS.isdisjoint(every[after:])
        and not (sentence.word(after) in (",", "OPEN") and sentence.word(after + 1) in _NARROWING)
        and not named_again
    )


def note_turns(lowered: str, context: Context) -> None:
    """Remember if this text turns to a part of the work, or to another session's."""
    context.about_a_part = context.about_a_part or bool(_TURN_TO_A_PART.search(lowered))
    context.about_others = context.about_others or bool(_TURN_TO_OTHERS.search(lowered))
