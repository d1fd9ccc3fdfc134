"""Whether a sentence asserts what a match says, and asserts it of this session.

Words that withdraw a statement can never all be listed. So a statement is firm only if what
leads up to it keeps to a few known words.
"""

from itertools import pairwise
from typing import Any

from agentkit.reports.claims.phrases import phrase, words
from agentkit.reports.claims.sentence import ASIDES, Found
from agentkit.reports.claims.statement import ClaimKind, Statement
from agentkit.reports.claims.tokens import Token

_MODALS = words(
    "would could should might will shall can cannot may must ought wish want wanted hope hoped "
    "expect expects expected intend intended meant supposed ideally hypothetically"
)
# Further on, a modal is another verb's: "once, to see whether the server could read it".
_MODAL_REACH = 6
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
# With one of these, a statement may be of an earlier state of the sources.
EARLIER = words(
    "before earlier first initially originally previously baseline start started began beginning "
    "outset until when main master upstream base parent old then later once had but though "
    "although without except CODE"
)
_WORK = "(session | sessions | session's | report | reports | report's | agent | agent's)"
_ANOTHER_SESSION = phrase(
    f"""(last | previous | earlier | prior | preceding | other | another | next | future | older
         | second | that | those | his | her | their | typical | average | OWNER) WORD? {_WORK}
      | (last | next) (week | week's | month | month's | time) | yesterday | yesterday's
      | according to | colleague | colleague's | (per | each | every) session
      | (in | of | from) the? (run | benchmark) CODE | (in | on) (the | a) (benchmark | audit)"""
)

# All that may lead up to a firm statement, besides a first clause that ends in "and".
_PLAIN_LEAD = words(
    "i we it the this our my its these those a an every each all both N TOOL session agent work "
    "loop server whole entire own same full then also finally again eventually still just only so "
    "here today afterwards later overall altogether in total end at time out of among with after "
    "review half most have had has got was were are there called used ran made invoked issued "
    "tried sent needed took queried consulted re-ran reran reached for leaned relied on ended "
    "finished answered first second third last final opening slowest longest fastest typical "
    "median cold warm project project's library library's acceptance whole-library branch nothing "
    "successful slower faster initial cached"
)
_SELF = words("i we it")
_OF_A_FIGURE = ("low", "high", "approximate", "step", "values")
_NEEDED = words("took needed required involved")
_OF_THE_WORK = words(
    "benchmark tier stratum session all total end sum short "
    "module modules file files proof branch round pass hour CODE"
)
_SOMEONE_ELSE = words("OWNER reviewer user newcomer author maintainer he she they someone others")


def state(
    found: Found,
    kind: ClaimKind,
    tool: str | None,
    firm: bool = True,
    figure: Token | None = None,
    **fields: Any,
) -> list[Statement]:
    """The statement that a match makes: none, if the sentence does not assert it."""
    if figure:
        fields = {name: getattr(figure, name) for name in _OF_A_FIGURE} | fields
    modals = _modals(found)
    elsewhere = [each.first for each in found.sentence.find(_ANOTHER_SESSION)]
    # "In the benchmark" turns away from the session's calls, but not from the benchmark's facts.
    if kind == "fact":
        elsewhere = [at for at in elsewhere if found.sentence.word(at) not in ("in", "on")]
    if _is_unasserted(found, modals, elsewhere):
        return []
    firm = firm and not elsewhere and not _is_doubtful(found, modals) and _has_known_lead(found)
    firm = firm and not any(token.is_idiom for token in found.tokens)
    start, end = found.tokens[0].start, found.tokens[-1].end
    return [Statement(start=start, end=end, kind=kind, tool=tool, firm=firm, **fields)]


def _modals(found: Found) -> list[int]:
    sentence = found.sentence
    # "Could not" reports what happened.
    return [
        at
        for at, word in enumerate(sentence.words)
        if word in _MODALS and (word, sentence.word(at + 1)) != ("could", "not")
    ]


def _is_unasserted(found: Found, modals: list[int], elsewhere: list[int]) -> bool:
    """Whether the match is a wish, a supposition, a denial or another session's work."""
    every, (first, after) = found.sentence.words, found.segment
    clause = max((at + 1 for at in range(first) if every[at] == ";"), default=0)
    return (
        any(first <= at < min(after, found.after + _MODAL_REACH) for at in modals)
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
    """ "The proof needed" and "I wrote it and ran" lead up to this session's calls as well."""
    lead = found.lead
    cuts = [at + 1 for at, word in enumerate(lead) if word == "and" or word in _NEEDED]
    rest = lead[max(cuts, default=0) :]
    is_anothers = bool(cuts and rest) and rest[0].endswith(("ed", "ran")) and lead[0] not in _SELF
    return _PLAIN_LEAD.issuperset(rest) and not is_anothers
