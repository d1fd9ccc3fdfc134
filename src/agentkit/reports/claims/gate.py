"""Statements that the gate passed or failed: each verdict word whose subject is the gate."""

from collections.abc import Iterator
from dataclasses import replace

from agentkit.reports.claims.assertion import EARLIER, state
from agentkit.reports.claims.phrases import BREAK, phrase, words
from agentkit.reports.claims.sentence import Found, Sentence
from agentkit.reports.claims.statement import Statement
from agentkit.reports.claims.subjects import is_the_gate, subject_of

# "`check_project` passed `--safe` to Agda" has an object, and "a clean tree" is no verdict.
_VERDICT = phrase(
    f"""(<denied> (not | never) yet? (go | come back)?)?
        ((<passed> passed | passes | passing | pass | succeeded | succeeds | succeed | green | clean
            | exit0 | success | successful | accepted)
          | failed | fails | failing | red | timed out | errored | died | crashed | EXIT)
        (?= {BREAK} | in | on | with | and | at | after | before | both | each | every | because
          | from | through | again | too | since | but | under | for | over | across | without | as
          | cleanly | unchanged | locally | here | then | so | N (times | modules)
          | the? WORD? (gate | MAKE) | the branch)"""
)
_LINKS = words(
    "MAKE N TIME , : OPEN CLOSE ran run runs call from source on of a all the clean tree cold warm "
    "modules files times in at end last again then also finally still now itself eventually both "
    "was were is are has have had been did does went came back stayed remained finished ended "
    "turned returned reported and it which gave with"
)
# Words that may stand before "gate" without naming a particular one.
_UNNAMING = words(
    "END , ; : OPEN the a its our this that and so but then final last full whole entire own same "
    "project project's library library's repository's agentkit acceptance whole-library "
    "whole-project full-library library-wide project-wide first cold warm clean local both all "
    "green passing passed passes failed red closing configured"
)
_LIMITS = words("under for over across without as locally")
_SETTINGS = words("with under using for")
_GENERAL = words("when whenever until once ensure ensures sure means counts requires only says")
_TIMELESS = words("passes succeeds fails does is are")
_GOT = words("with on after by got gave has have left")


def gate_statements(sentence: Sentence) -> Iterator[Statement]:
    seen: set[tuple[int, bool]] = set()
    for verdict in sentence.find(_VERDICT):
        subject, passed = subject_of(verdict), verdict.groups == ["passed"]
        # In "I ran the gate. It passed", the pronoun stands where the gate would.
        if subject and subject.at is None and verdict.before[:1] == ["it"]:
            subject = subject._replace(at=0)
        if not subject or subject.at is None or not is_the_gate(subject):
            continue
        first, after = min(subject.at, verdict.first), max(subject.at + 1, verdict.after)
        span = replace(verdict, first=first, after=after)
        # "The gate passed, exit 0" is one claim; "the gate failed, then passed" is two.
        if (subject.at, passed) in seen or verdict.groups == ["denied"] or _is_a_rule(span):
            continue
        seen.add((subject.at, passed))
        # The further the verdict stands from the gate, the likelier it is another thing's.
        between = [word for word in span.words if word not in verdict.words]
        is_near = (_LINKS | _UNNAMING - {";", "first"} | {"gate", "TOOL"}).issuperset(between)
        is_near = is_near and sentence.word(subject.at) != "it" and verdict.next not in _LIMITS
        total = EARLIER.isdisjoint(sentence.has) and sentence.word(0) not in _SETTINGS
        tool = subject.name if subject.kind == "tool" else None
        gate, value = _name(span, subject.at), int(passed)
        yield from state(span, "gate", tool, is_near, low=value, high=value, total=total, gate=gate)


def _name(span: Found, at: int) -> str | None:
    """The gate's command or name, where the sentence gives one: "the docs gate"."""
    if command := next((token for token in span.tokens if token.word in ("MAKE", "CODE")), None):
        return command.name
    before = span.sentence.tokens[at - 1]
    is_named = (
        span.sentence.word(at) not in ("TOOL", "it") and span.sentence.word(at - 1) not in _UNNAMING
    )
    return (before.name or before.word) if is_named else None


def _is_a_rule(span: Found) -> bool:
    """As in "commit only when the gate passes", which reports no run."""
    if span.previous == "a" and span.words[-1] in ("gate", "MAKE"):
        return _GOT.isdisjoint(span.lead)
    is_general = _TIMELESS & {*span.words} and _GENERAL & span.around
    return bool(is_general) or span.words[1:2] == ["pass"]
