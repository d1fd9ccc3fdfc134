"""Statements that the gate passed or failed."""

from collections.abc import Iterator

from agentkit.reports.claims.phrases import BE, BREAK, phrase, words
from agentkit.reports.claims.sentence import Found, Sentence
from agentkit.reports.claims.statement import Statement
from agentkit.reports.claims.vocabulary import runs_the_gate

_WHOLE = "(whole-library | whole-project | full-library | library-wide | project-wide | acceptance)"
_SUBJECT = f"""(<subject> (gate | gates | MAKE | TOOL | {_WHOLE} (check | build | command))
    (run | runs | call)? (OPEN (MAKE | CODE) CLOSE | , (MAKE | CODE) , | MAKE)?)"""
_ADVERBS = "(then | also | finally | still | now | again | itself | eventually | both | all)"
_TURNED = f"""({BE} | went | came back | stayed | remained | finished | ended | ran | turned
    | returned | reported | :)"""
_VERDICT = f"""((<denied> (did | does | {BE} | has | had) not | never) (yet | go | come back)?)?
    ((<passed> passed | passes | pass | passing | succeeded | succeeds | green | clean | exit0)
     | (<failed> failed | fails | fail | failing | red | EXIT))"""
_DIRECT = phrase(
    f"""{_SUBJECT} {_ADVERBS}? (has | had | {_TURNED})? {_ADVERBS}? with? {_VERDICT}
        (?! to | RTS | CODE | QUOTE | its | the | a | an | over | through)"""
)
_INVERTED = phrase(
    f"""((<passed> passed | passes | a green | a passing) | (<failed> failed | a red))
        (the | its)? (final | full | project's | project | {_WHOLE})? (<subject> gate | MAKE)
        (?= {BREAK} | run | on | in | with | at | and | after | before)"""
)
# "Final gate: `make check` on a clean tree, 302 modules, exit 0."
_LISTED = phrase(
    f"""(<subject> gate | gates | MAKE | TOOL)
        (<between> (WORD | MAKE | N | TIME | , | : | OPEN){{0,24}}?)
        (, | : | OPEN | and) (both | all)? (<passed> exit0 | green | passed)
        (?= {BREAK} | in | on | with | and)"""
)
_CUES = words("gate gates MAKE TOOL check build command")
_VERDICTS = words(
    "passed passes pass passing succeeded succeeds green clean exit0 "
    "failed fails fail failing red EXIT"
)
# Words that may stand before "gate" without naming a particular one.
_PLAIN = words(
    "END , ; : OPEN the a its our this that and so but then final last full whole entire own same "
    "project project's library library's repository's agentkit acceptance whole-library "
    "whole-project full-library library-wide project-wide first cold warm clean local both all "
    "green passing passed passes failed red"
)
_EARLIER = words(
    "before earlier first initially originally previously baseline start beginning outset until "
    "main master upstream base parent old then later once had but though although without except"
)
_GENERAL = words(
    "when whenever until once ensure ensures sure means counts requires require only says"
)
_PRESENT = words("passes pass succeeds fails fail is are")


def gate_statements(sentence: Sentence) -> Iterator[Statement]:
    if _CUES.isdisjoint(sentence.has) or _VERDICTS.isdisjoint(sentence.has):
        return
    taken: set[int] = set()
    for pattern in (_DIRECT, _INVERTED, _LISTED):
        for found in sentence.find(pattern):
            if taken.isdisjoint(range(found.first, found.after)):
                statements = _read(sentence, found)
                taken.update(range(found.first, found.after) if statements else ())
                yield from statements


def _read(sentence: Sentence, found: Found) -> list[Statement]:
    subject = found.groups["subject"]
    tool = subject[0].name if subject[0].word == "TOOL" else None
    if (tool and not runs_the_gate(tool)) or _is_a_rule(sentence, found):
        return []
    passed = ("passed" in found.groups) != ("denied" in found.groups)
    if "denied" in found.groups and passed:
        return []  # "Never failed" does not say that it ran.
    said = sentence.tokens[found.first : found.after]
    name = next((token.name for token in said if token.word in ("MAKE", "CODE")), None)
    before = sentence.word(sentence.tokens.index(subject[0]) - 1)
    if name is None and subject[0].word in ("gate", "gates") and before not in _PLAIN:
        name = sentence.tokens[sentence.tokens.index(subject[0]) - 1].name or before
    # The further the verdict stands from the gate, the likelier it is another thing's.
    is_near = _LISTING.issuperset(token.word for token in found.groups.get("between", ()))
    return sentence.state(
        found,
        "gate",
        tool,
        is_near,
        low=int(passed),
        high=int(passed),
        gate=name,
        total=_EARLIER.isdisjoint(sentence.has),
    )


_LISTING = words(
    "MAKE N TIME , : OPEN ran run from source on a the clean tree cold warm modules times in"
)


def _is_a_rule(sentence: Sentence, found: Found) -> bool:
    """As in "commit only when the gate passes", which reports no run."""
    opening = sentence.words[sentence.segment(found.first, found.after)[0] : found.first]
    said = sentence.words[found.first : found.after]
    is_timeless = not _PRESENT.isdisjoint(said) or said[0] == "a"
    if said[0] == "a" and {"with", "on", "after", "by", "got", "gave", "has"}.isdisjoint(opening):
        return True
    return is_timeless and not _GENERAL.isdisjoint(sentence.around(found))
