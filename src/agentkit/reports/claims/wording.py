"""The words that weaken, narrow or withdraw what a sentence says."""

import re

from agentkit.reports.claims.phrases import phrase, words

ASIDES = words("; but because since which whereas though although so")
SEGMENT_BREAKS = ASIDES | words(", : OPEN CLOSE DASH while")

MODALS = words(
    "would could should might will shall can cannot may must ought wish want wanted hope hoped "
    "expect expects expected intend intended meant supposed ideally hypothetically"
)
CONDITIONS = words("if unless whether suppose supposing imagine assume assuming provided")
# Before a figure, each of these says that the calls did not happen.
DENIALS = words(
    "not never no without instead rather than save saves saved saving avoid avoids avoided "
    "spare spares spared replace replaces replaced skip skipped plan planned planning budget "
    "budgeted allow allows allowed permits"
)
# The figure may be one that the author quotes, or takes back.
HEARSAY = words(
    "claim claims claimed thought believed guess guessed estimate estimated remembered recalled "
    "misreported miscounted wrongly mistakenly incorrectly untrue false example e.g perhaps maybe "
    "probably possibly apparently reportedly documentation docs readme manual instructions "
    "advertised promised predicted draft header told asked prompt limit quota"
)
# Calls that were sent in these ways need not be in any log.
OUTSIDE_THE_LOG = words(
    "shell terminal command-line cli hand hand-sent manually script scripts driver piped stdio "
    "curl ci unlogged unrecorded recorder editor emacs"
)
_WORK = "(session | sessions | session's | report | reports | report's | agent | agent's)"
ANOTHER_SESSION = phrase(
    f"""(last | previous | earlier | prior | preceding | other | another | next | future | older
         | that | those | his | her | their | typical | average) WORD? {_WORK}
      | (last | next) (week | week's | month | month's | time) | yesterday | yesterday's
      | according to | colleague | colleague's | (per | each | every) session
      | (in | of | from) (run | the run | the benchmark) CODE | (the | a) (benchmark | audit)"""
)
# The same turn, looked for in sentences that are not worth tokenizing.
TURNS_TO_OTHERS = re.compile(
    r"\b(?:(?:previous|earlier|prior|preceding|other|another|last)\s+(?:\w+\s+)?"
    r"(?:session|report|agent|week)|yesterday|colleague|\w's\s+report|benchmark)|\w's\s+report"
)
TURNS_TO_A_PART = re.compile(
    r"\b(?:(?:first|second|third|fourth|last|next|other|final|later|remaining|that|one)\s+"
    r"(?:\w+\s+)?(?:module|file|lemma|proof|session|sitting|day|half|phase|pass|part|stage|branch"
    r"|worktree|task)\b|(?:phase|day|part|step|stage|round)\s+(?:\d|one|two|three)|afterwards"
    r"|subagent|follow-up|after\s+(?:the\s+)?(?:review|rebase|restart))"
)

# All that may stand beside a total without narrowing it.
NEUTRAL = words(
    "i we the this our my session agent work whole entire in during throughout for over across "
    "at all total overall altogether a of to there was were had have has made make used use needed "
    "took ran called call calls went and also either ever even really actually simply just only "
    "here today tool tools server mcp agda-mcp N times"
)
SCOPE_OPENERS = words(
    "for on in at after before during while when whenever once until from by since within inside "
    "outside under across apart aside except besides beyond"
)
PARTS = words(
    "CODE NAME module file lemma theorem barrel branch worktree step phase stage part half sitting "
    "day morning afternoon round first second third last then later afterwards thereafter "
    "initially otherwise there after before until subagent subagents rest remaining"
)
EXCEPTIONS = words(
    "except excepting apart aside besides save barring excluding beyond bar until unless plus then "
    "later again further afterwards initially counting but though although"
)
NARROWING = words("on for in at after before during once other outside from")
