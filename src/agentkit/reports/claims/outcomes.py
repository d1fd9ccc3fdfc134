"""The outcome that stands with a figure: "3 failed calls", "3 were red", "failed on 3 of 7"."""

from dataclasses import replace
from typing import NamedTuple

from agentkit.reports.claims.figures import ALL, TIMES, USE_NOUNS, Figure
from agentkit.reports.claims.phrases import phrase, words
from agentkit.reports.claims.sentence import BREAKS, Found
from agentkit.reports.claims.statement import Outcome

DIAGNOSTICS = words("error errors diagnostics")
_WORDS: dict[Outcome, str] = {
    "ok": "green passed pass passes passing succeeded succeed accepted acceptances successful "
    "success successes clean exit0 ok",
    "rejected": "rejected rejection rejections red error errors diagnostics",
    "refused": "refused refusal refusals",
    "broken": "died killed crashed hung timed timeout timeouts",
    "failed": "failed failure failures failing errored",
}
OUTCOMES = {word: outcome for outcome, said in _WORDS.items() for word in said.split()}
ORDINALS = {"first": 0, "opening": 0, "second": 1, "third": 2, "fourth": 3, "last": -1, "final": -1}

_ANY = f"({' | '.join(OUTCOMES)})"
# "Failed to mention the line" is a complaint about an answer.
_AFTER = phrase(
    f"""(, which | OPEN (WORD | TIME | CODE | ,){{1,12}} CLOSE
            | on (WORD | CODE){{1,4}} (?= was | were | failed))?
        (was | were | has | have | had | been | got | did | came | back | returned | went | said
          | reported | answered | ended | carried | gave | showed | hit | with | a | an | the | type
          | not | never | ever | always)*
        ({_ANY} (?! to | me | us | N | every | each) (out | diagnostics)? | not (?= , | END))"""
)
_FOLLOWERS = BREAKS | words(
    "and or on for with after at in by when over out as before during due from outright first "
    "every each both"
)


class Said(NamedTuple):
    sense: Outcome
    span: Found
    """The figure together with its outcome."""
    is_plain: bool


def outcome_of(figure: Figure) -> Said | None:
    found, noun = figure.found, figure.noun
    is_exact = figure.quantity.word in ("N", *ALL) or figure.is_none
    is_of_passes = noun == "passes" and (figure.tool or found.next == "of")
    own = next((word for word in (*figure.adjectives, noun) if word in OUTCOMES), None)
    if own and not is_of_passes:
        # "The failing check" and "each failure" tell of no outcome.
        is_told = is_exact and figure.quantity.word not in ("every", "each")
        is_of_calls = noun in (own, *USE_NOUNS) and not (figure.tool and own in DIAGNOSTICS)
        is_plain = found.next != "are" and own not in DIAGNOSTICS
        return Said(OUTCOMES[own], found, is_plain) if is_told and is_of_calls else None
    # "When `a` failed" is a rule, and in "`a` failed twice" the next figure says how often.
    counts_later = figure.tool and "N" in found.sentence.words[found.after : found.segment[1]]
    if not is_exact and (counts_later or not {"when", "whenever"}.isdisjoint(found.lead)):
        return None
    if noun not in TIMES and (rest := found.sentence.match(_AFTER, found.after)):
        word = next((word for word in rest.words[::-1] if word in OUTCOMES), "passed")
        is_denied = "not" in rest.words
        sense = "failed" if is_denied and OUTCOMES[word] == "ok" else OUTCOMES[word]
        # A call that seemed to hang may have been answered in the end.
        is_plain = rest.next in _FOLLOWERS and rest.words[0] != "on" and word != "hung"
        is_plain = is_plain and not (is_denied and OUTCOMES[word] != "ok")
        return Said(sense, replace(found, after=rest.after), is_plain)
    is_counted = is_exact and not figure.tool and (noun or figure.is_share)
    return _before(found) if is_counted or found.previous == "refused" else None


def _before(found: Found) -> Said | None:
    for distance, word in enumerate(reversed(found.lead), 1):
        if word in ("and", "TOOL", "N"):
            break
        if word in OUTCOMES and word != "error":
            is_near = distance == 1 or (distance == 2 and found.previous in ("on", "in"))
            reach = len(found.lead) - found.lead.index("TOOL") if "TOOL" in found.lead else distance
            return Said(OUTCOMES[word], found.widened(reach), is_near and found.next in _FOLLOWERS)
    return None
