"""The outcome that stands with a figure: "3 failed calls", "3 were red", "failed on 3 of 7"."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from agentkit.reports.claims.assertion import state
from agentkit.reports.claims.figures import ALL, TIMES, USE_NOUNS, Figure
from agentkit.reports.claims.phrases import phrase, words
from agentkit.reports.claims.sentence import BREAKS, Found, Sentence, Subject
from agentkit.reports.claims.statement import ClaimKind, Outcome, Statement
from agentkit.reports.claims.subjects import is_the_gate, subject_of
from agentkit.reports.claims.tokens import Token

DIAGNOSTICS = words("error errors diagnostics")
_WORDS: dict[Outcome, str] = {
    "ok": "green passed pass passes passing succeeded succeed accepted acceptances successful "
    "success successes clean exit0 ok",
    "rejected": "rejected rejection rejections red error errors diagnostics EXIT",
    "refused": "refused refusal refusals",
    "broken": "died killed crashed hung timed timeout timeouts",
    "failed": "failed failure failures failing errored",
}
OUTCOMES = {word: outcome for outcome, said in _WORDS.items() for word in said.split()}
ORDINALS = {"first": 0, "opening": 0, "second": 1, "third": 2, "fourth": 3, "last": -1, "final": -1}

_ANY = f"({' | '.join(OUTCOMES)})"
# "Failed to mention the line" is a complaint about an answer.
_AFTER = phrase(
    f"""(, which | on (WORD | CODE){{1,4}} (?= was | were | failed))?
        (was | were | has | have | had | been | got | did | came | back | returned | went | said
          | reported | answered | ended | carried | gave | showed | hit | with | a | an | the | type
          | not | never | ever | always)*
        ({_ANY} (?! to | me | us | N | every | each) (out | diagnostics)? | not (?= , | END))"""
)
_VERDICT = phrase(
    """not? (green | red | passed | succeeded | accepted | failed | errored | rejected | refused
        | died | killed | crashed | hung | timed out | exit0 | EXIT)
        (?! to | me | us | check | call | one)"""
)
# A call that seemed to hang may have been answered, and `fill_hole` accepts with a non-zero exit.
_VAGUE = words("hung EXIT")
_OF_A_CALL = {*ORDINALS, *USE_NOUNS, *words("TOOL the a my was were did came back returned")}
_TIES = words("was came back returned answered in after")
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
    """None also for "the" and "a", whose outcome `verdict_statements` reads."""
    found, noun = figure.found, figure.noun
    is_exact = figure.quantity.word in ("N", *ALL) or figure.is_none or figure.whole
    if not is_exact and found.next not in ("never", "always"):
        return None
    own = next((word for word in (*figure.adjectives, noun) if word in OUTCOMES), None)
    if own and not (noun == "passes" and (figure.tool or found.next == "of")):
        # "Each failure" tells of no outcome.
        is_told = figure.quantity.word not in ("every", "each")
        is_of_calls = noun in (own, *USE_NOUNS) and not (figure.tool and own in DIAGNOSTICS)
        is_plain = found.next != "are" and own not in DIAGNOSTICS
        return Said(OUTCOMES[own], found, is_plain) if is_told and is_of_calls else None
    if noun not in TIMES and (rest := found.sentence.match(_AFTER, found.after)):
        return _said(replace(found, after=rest.after), rest)
    for distance, word in enumerate(reversed(found.lead), 1):
        if word in ("and", "TOOL", "N") or figure.tool or not (noun or figure.is_share):
            break
        if word in OUTCOMES and word != "error":
            is_near = distance == 1 or (distance == 2 and found.previous in ("on", "in"))
            reach = len(found.lead) - found.lead.index("TOOL") if "TOOL" in found.lead else distance
            return Said(OUTCOMES[word], found.widened(reach), is_near and found.next in _FOLLOWERS)
    return None


def verdict_statements(sentence: Sentence, counts: Sequence[Statement]) -> Iterator[Statement]:
    """Each outcome of a tool that none of the `counts` took says that some call had it."""
    taken = [each for each in counts if each.kind in ("successes", "failures")]
    for verdict in sentence.find(_VERDICT):
        start, lead = verdict.tokens[-1].start, verdict.lead
        subject = subject_of(verdict)
        if not subject or (not subject.is_of_calls and lead[-2:] == ["call", "was"]):
            subject = Subject("server", None, None)
        is_near = (subject.name and subject.at is not None) or sentence.context.lists_tools
        # "When `a` failed" is a rule.
        is_told = "when" not in lead and not any(e.start <= start < e.end for e in taken)
        is_of_a_call = subject.is_of_calls and (is_near or "call" in lead)
        if is_of_a_call and is_told and not is_the_gate(subject):
            yield from _verdict(verdict, subject.name)


def _verdict(verdict: Found, tool: str | None) -> list[Statement]:
    lead = verdict.lead
    is_its_own = bool({"TOOL", "call"} & {*lead}) and _OF_A_CALL.issuperset(lead)
    sense, span, is_plain = _said(verdict.widened(len(lead) * is_its_own), verdict)
    nth = next((ORDINALS[word] for word in lead if word in ORDINALS), None)
    fields: dict[str, Any] = {"sense": sense, "role": None if is_its_own else "instance"}
    if time := _time_beside(verdict):
        fields |= {"values": (time.low,), "steps": time.steps}
    kind: ClaimKind = "successes" if sense == "ok" else "failures"
    return state(span, kind, tool, is_plain and is_its_own, low=1, high=None, nth=nth, **fields)


def _time_beside(verdict: Found) -> Token | None:
    """The duration of the same call: one in its own segment, or else just past a comma."""
    tokens = verdict.sentence.tokens
    for ties in (_TIES, _TIES | {",", "OPEN"}):
        for side in (reversed(tokens[: verdict.first]), tokens[verdict.after :]):
            token = next((each for each in side if each.word not in ties), None)
            if token and token.word == "TIME" and token.low == token.high:
                return token
    return None


def _said(span: Found, outcome: Found) -> Said:
    word = next((word for word in outcome.words[::-1] if word in OUTCOMES), "passed")
    sense, is_denied = OUTCOMES[word], "not" in outcome.words
    is_plain = outcome.next in _FOLLOWERS and outcome.words[0] != "on" and word not in _VAGUE
    is_plain = is_plain and (sense == "ok" or not is_denied)
    return Said("failed" if is_denied and sense == "ok" else sense, span, is_plain)
