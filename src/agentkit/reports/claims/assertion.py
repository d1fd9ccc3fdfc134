"""Whether a sentence asserts what a match says, and asserts it of this session.

Words that withdraw a statement can never all be listed. So a statement is firm only if what
leads up to it has one of a few known shapes.
"""

from itertools import pairwise
from typing import Any

from agentkit.reports.claims.phrases import phrase, words
from agentkit.reports.claims.sentence import ASIDES, Found
from agentkit.reports.claims.statement import ClaimKind, Statement

_MODALS = words(
    "would could should might will shall can cannot may must ought wish want wanted hope hoped "
    "expect expects expected intend intended meant supposed ideally hypothetically"
)
_CONDITIONS = words("if unless whether suppose supposing imagine assume assuming provided")
# Before a figure, each of these says that the calls did not happen.
_DENIALS = words(
    "not never no nobody without instead rather than save saves saved saving avoid avoids avoided "
    "spare spares spared replace replaces replaced skip skipped plan planned planning budget "
    "budgeted allow allows allowed permits"
)
_NO_DENIALS = {("could", "not"), ("other", "than"), ("save", "for")}
# After one of these, the figure may be one that the author quotes, or gives for something wider.
_HEARSAY = words(
    "claim claims claimed thought believed guess guessed estimate estimated remembered recalled "
    "example e.g apparently reportedly documentation readme instructions advertised promised "
    "predicted header told prompt quota says theory principle reports record "
    "comparison week another"
)
# These cast doubt from either side.
_HEDGES = words(
    "misreported miscounted wrongly mistakenly incorrectly untrue perhaps maybe probably possibly "
    "sessions codex kimi gemini copilot opencode"
)
# Calls that were sent in these ways need not be in any log.
OUTSIDE_THE_LOG = words(
    "shell terminal command-line cli hand hand-sent manually script scripts driver piped stdio "
    "curl ci unlogged unrecorded recorder editor emacs"
)
_WORK = "(session | sessions | session's | report | reports | report's | agent | agent's)"
_ANOTHER_SESSION = phrase(
    f"""(last | previous | earlier | prior | preceding | other | another | next | future | older
         | that | those | his | her | their | typical | average | OWNER) WORD? {_WORK}
      | (last | next) (week | week's | month | month's | time) | yesterday | yesterday's
      | according to | colleague | colleague's | (per | each | every) session
      | (in | of | from) the? (run | benchmark) CODE | (in | on) (the | a) (benchmark | audit)"""
)
_ANOTHER_SESSION_CUES = words(
    "session sessions session's report reports report's agent agent's week week's month month's "
    "time yesterday yesterday's according colleague colleague's run benchmark audit"
)

_DETERMINER = "(the | a | an | these | those | its | my | our | every | each | all | both | N)"
_ADJECTIVES = """(first | second | third | last | final | opening | slowest | longest | fastest
    | typical | median | cold | warm | full | whole | entire | own | same | project | project's
    | library | library's | server's | acceptance | whole-library | whole-project | full-library
    | library-wide | project-wide | branch | change | work){0,3}"""
_SELF = "(i | we | (the | this | our | my) (whole | entire)? (session | agent | work | loop))"
_ADVERBS = "(then | also | finally | first | again | eventually | still | just | have | had){0,2}"
_DID = """(called | used | ran | made | invoked | issued | tried | sent | needed | took | queried
    | consulted | re-ran | reran | (reached for) | (leaned | relied) on
    | (had | needed) to (call | use | run)
    | (ended | finished) (with | on) | (confirmed | verified) that | has | got)"""
_NEEDED = """(took | needed | required | involved | (ran | relied | rested | went | happened)
    (on | through))"""
_OPENING = """(then | finally | also | so | still | here | today | afterwards | later | overall
    | altogether | eventually | in (all | total | the end | this session) | at the end
    | this time | out? of | among | with | after (review | that)? | (half | most | all) of){0,2}"""
_KNOWN_LEAD = phrase(
    f"""{_OPENING} (
          {_SELF} ((WORD | N | CODE | TOOL | MAKE){{1,12}} and)? {_ADVERBS} {_DID}?
        | there (was | were) | {_DID} | (WORD | CODE | N){{1,8}} {_NEEDED} | the server answered
        | the only tool ((i | we)? (called | used))? was | nothing but
        )? (only | just)? ((TOOL WORD{{1,5}})? N out? of)? {_DETERMINER}? {_ADJECTIVES} END"""
)
_BARE_VERB = phrase(_DID)
_OF_THE_WORK = words(
    "session all total end sum short module modules file files proof branch round pass hour CODE"
)
_SOMEONE_ELSE = words("OWNER reviewer user newcomer author maintainer he she they someone others")


def state(
    found: Found, kind: ClaimKind, tool: str | None, firm: bool = True, **fields: Any
) -> list[Statement]:
    """The statement that a match makes: none, if the sentence does not assert it."""
    modals, elsewhere = _modals(found), _elsewhere(found)
    if _is_unasserted(found, modals, elsewhere):
        return []
    firm = firm and not elsewhere and not _is_doubtful(found, modals) and _has_known_lead(found)
    firm = firm and not any(token.is_idiom for token in found.tokens)
    start, end = found.tokens[0].start, found.tokens[-1].end
    return [Statement(start=start, end=end, kind=kind, tool=tool, firm=firm, **fields)]


def _modals(found: Found) -> list[int]:
    sentence = found.sentence
    if _MODALS.isdisjoint(sentence.has):
        return []
    # "Could not" reports what happened.
    return [
        at
        for at, word in enumerate(sentence.words)
        if word in _MODALS and (word, sentence.word(at + 1)) != ("could", "not")
    ]


def _elsewhere(found: Found) -> list[int]:
    if _ANOTHER_SESSION_CUES.isdisjoint(found.sentence.has):
        return []
    return [mention.first for mention in found.sentence.find(_ANOTHER_SESSION)]


def _is_unasserted(found: Found, modals: list[int], elsewhere: list[int]) -> bool:
    """Whether the match is a wish, a supposition, a denial or another session's work."""
    every, (first, after) = found.sentence.words, found.segment
    clause = max((at + 1 for at in range(first) if every[at] == ";"), default=0)
    return (
        any(first <= at < after for at in modals)
        or any(at < after for at in elsewhere)
        or not _CONDITIONS.isdisjoint(every[clause : found.first])
        or _is_denied(found.lead)
        or (every[clause] in ("had", "were") and clause < found.first)
    )


def _is_denied(lead: list[str]) -> bool:
    return any(
        word in _DENIALS and pair not in _NO_DENIALS and next_pair not in _NO_DENIALS
        for word, pair, next_pair in zip(
            lead, pairwise(["", *lead]), pairwise([*lead, ""]), strict=True
        )
    )


def _is_doubtful(found: Found, modals: list[int]) -> bool:
    """What an aside goes on to say ("…, which would…") casts no doubt back."""
    every = found.sentence.words
    aside = next((at for at in range(found.after, len(every)) if every[at] in ASIDES), len(every))
    return (
        found.sentence.context.about_others
        or _is_set_elsewhere(found)
        or any(at < aside for at in modals)
        or not _HEARSAY.isdisjoint(every[: found.first])
        or not _HEDGES.isdisjoint(every[:aside])
        or not OUTSIDE_THE_LOG.isdisjoint(every[:aside])
        or not _SOMEONE_ELSE.isdisjoint(every[: found.first])
    )


def _is_set_elsewhere(found: Found) -> bool:
    """As after "In the tutorial,", but not after "In the second module,"."""
    opening = Found(found.sentence, 0, 1, {})
    is_a_preamble = opening.words == ["in"] and opening.segment[1] < found.first
    return is_a_preamble and _OF_THE_WORK.isdisjoint(opening.around)


def _has_known_lead(found: Found) -> bool:
    lead = found.lead
    if not lead or _is_known(lead):
        return True
    # After "and" a new clause may begin. A bare verb there has the first clause's subject.
    rests = (lead[at + 1 :] for at, word in enumerate(lead) if word == "and")
    return any(_is_known(rest) and not _BARE_VERB.match(_skeleton(rest)) for rest in rests)


def _is_known(lead: list[str]) -> bool:
    return _KNOWN_LEAD.match(_skeleton(lead)) is not None


def _skeleton(lead: list[str]) -> str:
    return f" {' '.join([*lead, 'END'])} "
