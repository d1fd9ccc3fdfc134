"""Whether a sentence asserts what a match says, and asserts it of this session.

Words that withdraw a statement can never all be listed. So a statement is firm only if what
leads up to it keeps to a few known words.
"""

import re
from typing import Any

from agentkit.reports.claims.figures import is_past
from agentkit.reports.claims.phrases import phrase, words
from agentkit.reports.claims.sentence import ASIDES, Found
from agentkit.reports.claims.statement import ClaimKind, Statement
from agentkit.reports.claims.tokens import Token

_MODAL = phrase(
    """would | could (?! not) | should | might | will | shall | can | cannot | may | must | ought
      | wish | want | wanted | hope | hoped | expect | expects | expected | intend | intended
      | meant | supposed | ideally | hypothetically"""
)
# Further on, a modal is another verb's: "once, to see whether the server could read it".
_MODAL_REACH = 6
_CONDITIONS = words("if unless whether suppose supposing imagine assume assuming provided")
# Before a figure, each of these says that the calls did not happen.
_DENIAL = re.compile(
    r"(?<! could) not(?= )|(?<! other) than(?= )| save(?= (?!for ))| (?:never|no|nobody|without"
    r"|instead|rather|sav(?:e[sd]|ing)|avoid\w*|spare[sd]?|replace[sd]?|skip|skipped|plan|planned"
    r"|planning|budget|budgeted|allow\w*|permits)(?= )"
)
# In "no restart over 40 calls", the calls did happen.
_PAST_A_DENIAL = words("and over across after in")
# After one of these, the figure may be one that the author quotes, or gives for someone else.
_HEARSAY = words(
    "claim claims claimed thought believed guess guessed estimate estimated remembered recalled "
    "apparently reportedly documentation readme instructions advertised promised predicted told "
    "prompt quota says OWNER reviewer user newcomer author maintainer he she someone"
)
_WIDER = words("example e.g header theory reports record comparison week another they others")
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
_OF_A_FIGURE = ("low", "high", "approximate", "steps", "values")
_JOINTS = words("and took needed required involved")
_OF_THE_WORK = words(
    "benchmark tier stratum session all total end sum short "
    "module modules file files proof branch round pass hour CODE"
)


def state(
    found: Found,
    kind: ClaimKind,
    tool: str | None,
    firm: bool = True,
    figure: Token | None = None,
    **fields: Any,
) -> list[Statement]:
    """The statement that a match makes: none, if it is a wish, a supposition or a denial."""
    sentence, (first, after) = found.sentence, found.segment
    every, clause = sentence.words, found.within({";"})[0]
    modals = [each.first for each in sentence.find(_MODAL)]
    # "In the benchmark" turns away from the session's calls, but not from the benchmark's facts.
    turns = sentence.find(_ANOTHER_SESSION)
    elsewhere = [e.first for e in turns if kind != "fact" or e.words[0] not in ("in", "on")]
    denials = [each.first for each in sentence.find(_DENIAL) if first <= each.first < found.first]
    if (
        any(first <= at < min(after, found.after + _MODAL_REACH) for at in modals)
        or any(at < after for at in elsewhere)
        or not _CONDITIONS.isdisjoint(every[clause : found.first])
        or any(_PAST_A_DENIAL.isdisjoint(every[at : found.first]) for at in denials)
        or (every[clause] in ("had", "were") and clause < found.first)
    ):
        return []
    # What an aside goes on to say ("…, which would…") casts no doubt back.
    aside = next((at for at in range(found.after, len(every)) if every[at] in ASIDES), len(every))
    # The list of tools is of this session's calls, so its entries need no known lead.
    is_listed = sentence.context.lists_tools and kind not in ("gate", "fact")
    # A duration's subject is the nearest one, so only its own segment can send it elsewhere.
    clause, aside = (first, after) if kind == "seconds" else (clause, aside)
    is_doubtful = (
        sentence.context.about_others
        or any(at < (after if is_listed else aside) for at in modals)
        or not _HEARSAY.isdisjoint(found.before)
        or not _HEDGES.isdisjoint(every[:aside])
        or not OUTSIDE_THE_LOG.isdisjoint(every[clause:aside])
        or any(token.is_idiom for token in found.tokens)
        or not (is_listed or _WIDER.isdisjoint(found.before))
        or not ((is_listed and kind == "seconds") or _has_known_lead(found))
    )
    if figure:
        fields = {name: getattr(figure, name) for name in _OF_A_FIGURE} | fields
    firm = firm and not (elsewhere or denials or is_doubtful)
    return [Statement(found.tokens[0].start, found.tokens[-1].end, kind, tool, firm=firm, **fields)]


def _has_known_lead(found: Found) -> bool:
    """ "The proof needed" and "I wrote it and ran" lead up to this session's calls as well."""
    # "In the tutorial," sets the scene elsewhere, unlike "In the second module,".
    opening = Found(found.sentence, 0, 1)
    if opening.words == ["in"] and found.segment[0] and _OF_THE_WORK.isdisjoint(opening.around):
        return False
    lead = found.lead
    rest = lead[max((at + 1 for at, word in enumerate(lead) if word in _JOINTS), default=0) :]
    is_anothers = rest != lead and rest[:1] != [] and is_past(rest[0]) and lead[0] not in _SELF
    return _PLAIN_LEAD.issuperset(rest) and not is_anothers
