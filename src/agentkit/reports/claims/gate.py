"""Statements that the gate passed or failed."""

from collections.abc import Iterator

from agentkit.reports.claims.assertion import state
from agentkit.reports.claims.phrases import BE, BREAK, phrase, words
from agentkit.reports.claims.sentence import Found, Sentence
from agentkit.reports.claims.statement import Statement
from agentkit.reports.claims.vocabulary import runs_the_gate

_WHOLE = "(whole-library | whole-project | full-library | library-wide | project-wide | acceptance)"
_SUBJECT = f"""(<subject> gate | gates | MAKE | TOOL | ({_WHOLE} | full) (check | build | command))
    (run | runs | call)? (OPEN (WORD | MAKE | CODE | N | TIME | ,){{1,10}} CLOSE
    | , MAKE , | MAKE | (on | of)? (all | the)? N modules)?"""
_ADVERB = "(then | also | finally | still | now | again | itself | eventually | both | all)?"
_TURNED = f"""({BE} | has | had | went | came back | stayed | remained | finished | ended | ran
    | turned | returned | reported | :)?"""
_PASSED = (
    "(<passed> passed | passes | passing | succeeded | succeeds | green | clean | exit0 | success)"
)
_FAILED = """(<failed> failed | fails | failing | red | timed out | errored | died | crashed
    | EXIT)"""
_NOT_PASSED = f"""(<denied> (did | does | {BE} | has | had) not | never) yet? (go | come back)?
    (pass | passed | passing | succeed | succeeded | green)"""
# "`check_project` passed `--safe` to Agda" has an object.
_NO_OBJECT = "(?! to | CODE | QUOTE | its | the | a | an | over | through | N (?! times | modules))"

_DIRECT = phrase(
    f"""{_SUBJECT} {_ADVERB} ({_TURNED} {_ADVERB} ({_PASSED} | {_FAILED}) | {_NOT_PASSED})
        {_NO_OBJECT}"""
)
_INVERTED = phrase(
    f"""((<passed> passed | passes | a green | a passing) | failed | a red)
        (the | its)? (final | full | project's | project | {_WHOLE})? (<subject> gate | MAKE)
        (?= {BREAK} | run | on | in | with | at | and | after | before)"""
)
# "Final gate: `make check` on a clean tree, 302 modules, exit 0."
_DISTANT = phrase(
    f"""(<subject> gate | gates | MAKE | TOOL)
        (<between> (WORD | MAKE | N | TIME | EXIT | , | : CODE? | OPEN){{0,24}}?)
        (, | : | OPEN | and | but | with (?= EXIT | exit0)) (it | which)?
        (then | both | all | each)? (was | went | came back | gave | returned)?
        ((<passed> exit0 | green | passed | passing | succeeded | successful | clean)
            | red | failed | EXIT)
        (?= {BREAK} | in | on | with | and | at | after | both | each | every)"""
)
# "The gate came out green": any few words, so long as none denies the verdict.
_NEARBY = phrase(
    f"""(<subject> gate | MAKE | TOOL)
        (<between> ((?! not | never | no | to | be | as) WORD){{0,4}}?)
        (<passed> green | exit0 | passed | succeeded | holds | held)
        (?= {BREAK} | in | on | with | and | at | after)"""
)
_OF_THE_WORK = phrase(
    "(<subject> gate | MAKE) ((<passed> accepted) | rejected) (the | my | our | it)"
)
_LIBRARY_CHECKS = phrase(
    f"""(whole | entire | full) (<subject> library | project) (now | still)?
        (<passed> type-checks | typechecks | checks | builds | type-checked)
        (?= {BREAK} | with | again | cleanly | too)"""
)

_SUBJECTS = words("gate gates MAKE TOOL check build command library project")
_VERDICTS = words(
    "passed passes pass passing succeed succeeded succeeds success successful green clean exit0 "
    "failed fails failing red timed errored died crashed holds held accepted rejected EXIT "
    "type-checks typechecks type-checked checks builds"
)
# Words that may stand before "gate" without naming a particular one.
_UNNAMING = words(
    "END , ; : OPEN the a its our this that and so but then final last full whole entire own same "
    "project project's library library's repository's agentkit acceptance whole-library "
    "whole-project full-library library-wide project-wide first cold warm clean local both all "
    "green passing passed passes failed red"
)
_LISTING = words(
    "MAKE N TIME , : OPEN ran run from source on a the clean tree cold warm modules times in at "
    "end last again"
)
# With one of these, the pass may be of an earlier state of the sources.
_EARLIER = words(
    "before earlier first initially originally previously baseline start started began beginning "
    "outset until when main master upstream base parent old then later once had but though "
    "although without except CODE"
)
_SETTINGS = words("with under using for")
_GENERAL = words(
    "when whenever until once ensure ensures sure means counts requires only says flag"
)
_TIMELESS = words("passes succeeds fails does is are")
_GOT = words("with on after by got gave has have left")


def gate_statements(sentence: Sentence) -> Iterator[Statement]:
    if _SUBJECTS.isdisjoint(sentence.has) or _VERDICTS.isdisjoint(sentence.has):
        return
    ends: set[int] = set()
    verdicts: set[tuple[int, bool]] = set()
    for found in sentence.find(
        _DIRECT, _INVERTED, _DISTANT, _NEARBY, _OF_THE_WORK, _LIBRARY_CHECKS
    ):
        # "The gate passed, exit 0" is one claim; "the gate failed, then passed" is two.
        verdict = (found["subject"].start, "passed" in found)
        if found.after not in ends and verdict not in verdicts and (statements := _read(found)):
            ends.add(found.after)
            verdicts.add(verdict)
            yield from statements


def _read(found: Found) -> list[Statement]:
    subject = found["subject"]
    tool = subject.name if subject.word == "TOOL" else None
    if (tool and not runs_the_gate(tool)) or _is_a_rule(found):
        return []
    # The further the verdict stands from the gate, the likelier it is another thing's.
    is_near = _LISTING.issuperset(token.word for token in found.groups.get("between", ()))
    is_near = is_near and found.words[-1] not in ("holds", "held")
    passed = int("passed" in found)
    total = _EARLIER.isdisjoint(found.sentence.has) and found.sentence.word(0) not in _SETTINGS
    return state(
        found, "gate", tool, is_near, low=passed, high=passed, gate=_name(found), total=total
    )


def _name(found: Found) -> str | None:
    """The gate's command or name, where the sentence gives one: "the docs gate"."""
    if command := next((token for token in found.tokens if token.word in ("MAKE", "CODE")), None):
        return command.name
    at = found.sentence.tokens.index(found["subject"])
    if found["subject"].word not in ("gate", "gates") or found.sentence.word(at - 1) in _UNNAMING:
        return None
    return found.sentence.tokens[at - 1].name or found.sentence.word(at - 1)


def _is_a_rule(found: Found) -> bool:
    """As in "commit only when the gate passes", which reports no run."""
    if found.words[0] == "a":
        return _GOT.isdisjoint(found.lead)
    return not _TIMELESS.isdisjoint(found.words) and not _GENERAL.isdisjoint(found.around)
