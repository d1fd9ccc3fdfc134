"""The ways to say how often a tool was called. `counts` weighs each match."""

from agentkit.reports.claims.phrases import BE, BREAK, CALLED, CALLS, TOOLS, USES, WHOSE, phrase

_IN_ALL = "(in all | in total | total | altogether | overall | all told)"
_COUNT = """(<only> only | just | a total of | a mere)? (<count> N)
    (<more> more | further | additional | extra | other | later | subsequent)?"""
_ADJECTIVES = "((?! of | and | or | the | a | in | on | for | to | with | times | per) WORD){0,2}"
_TAIL = f"(<tail> {_IN_ALL} | only (?= {BREAK}))?"
# "Three times faster" counts nothing.
_TIMES = """(times | x | occasions | time) (?! faster | slower | quicker | longer | larger
    | more WORD than | less | the | that | what | N | as (?! a | an | the | part | i | we) WORD)"""
_LINK = f"""({BE} | {CALLED} | , | : | OPEN | DASH | tool | alone | itself | then | also | again
    | needed | took | saw | received | answered | handled | served | accounted for | with | at
    | which (i | we) | exclusively | on (?= N WORD? occasions) | {BE} needed
    | {_IN_ALL} | only (?= ,))"""
_BY_MEANS_OF = "(with | through | via | using | for | by | from | against | into | on)"
_SERVERS = "(mcp | agda-mcp | server | mcp tool | logged | recorded)"

_SERIES = "(<counts> N ((, | plus | then) N){0,30} ,? (and | plus | and then) N | N (, N){2,30})"
ROUNDS = (
    phrase(f"{_SERIES} {USES} (of | with | to) (<tool> TOOL)"),
    phrase(f"{_SERIES} (<tool> TOOL)? ({USES} | times)"),
    phrase(f"(<tool> TOOL) {USES} (WORD{{0,4}} (: | OPEN) | per WORD were) {_SERIES} (?= {BREAK})"),
)
# "44 of the 52 calls", where the 52 are of every tool.
_SHARE = f"(<count> N) out? of {WHOSE}{{0,2}} (<whole> N) {_SERVERS}? tool? {CALLS}"
SHARES = (
    phrase(f"(<tool> TOOL) (WORD | , | : | OPEN){{0,4}} {_SHARE}"),
    phrase(f"{_SHARE} WORD{{1,3}} (<tool> TOOL)"),
    phrase(
        f"{CALLS} (OPEN | ,) (<count> N) out? of (<whole> N) (CLOSE | ,) WORD{{1,2}} (<tool> TOOL)"
    ),
    phrase(
        f"""(of | among) {WHOSE}{{0,2}} (<whole> N) {_SERVERS}? tool? {CALLS} WORD{{0,3}} ,
            (<tool> TOOL) WORD{{1,3}} (<count> N) (?= {BREAK} | and | of them)"""
    ),
)
SHARED_OUT = (
    phrase(f"(<tools> TOOL ,? and {TOOLS} | TOOL , {TOOLS}) {_LINK}{{0,3}} {_COUNT} {_TIMES} each"),
    phrase(f"{_COUNT} {CALLS} each (to | of) (<tools> {TOOLS})"),
)
NAMED = (
    phrase(f"{_COUNT} {_ADJECTIVES} (<tool> TOOL) tool? {USES} (?! N) {_TAIL}"),
    phrase(f"{_COUNT} {_ADJECTIVES} {USES} {BE}? (made | went)? (to | of) (<tool> TOOL) {_TAIL}"),
    phrase(
        f"""(<tool> TOOL) ({_LINK}{{0,5}} {_COUNT} ({_TIMES} | {CALLS} | runs | attempts)
            {_TAIL})"""
    ),
    phrase(
        f"""(<tool> TOOL) (OPEN? x | {CALLS} (: | numbered | totalled | totaled | came to)
            | call? count (: | was | came to)) {_COUNT}"""
    ),
    phrase(
        f"{_COUNT} (of (them | these | those | which))? (were to? | went to) (<tool> TOOL) {CALLS}?"
    ),
    phrase(f"(number | count) of (<tool> TOOL) {USES} (was | came to | reached | :) {_COUNT}"),
    phrase(
        f"(<tool> TOOL) {BE}? (failed | rejected | refused) N times out of (<count> N) (?= {BREAK})"
    ),
    phrase(f"(<tool> NAME) {BE} (called | invoked) {_COUNT} {_TIMES} {_TAIL}"),
)
# These are counts only where a list of the tools is expected.
TALLIED = (
    phrase(f"(<tool> TOOL) (: | OPEN)? {_COUNT} (?= {BREAK} | and)"),
    phrase(f"{_COUNT} x? (<tool> TOOL) (?= {BREAK} | and)"),
    phrase(f"(<tool> NAME) (: | , | OPEN)? {_COUNT} {CALLS}"),
)
# Other words stand between the tool and the figure, so these are never firm.
REMOTE = (
    phrase(
        f"""(<tool> TOOL) {BE}? {CALLED}? (on | against | for | with) (WORD | CODE){{1,7}} ,?
            {_COUNT} {_TIMES}"""
    ),
    phrase(f"({CALLED} | needed | reached for) it {_COUNT} {_TIMES}"),
    phrase(f"(<tool> TOOL) ((?! same | a | an) WORD | ,){{1,5}} {_COUNT} {_TIMES}"),
    phrase(f"{_COUNT} {_ADJECTIVES} {USES} WORD{{0,2}} {_BY_MEANS_OF} (<tool> TOOL)"),
    phrase(
        f"(<tool> TOOL) (WORD | , | : | OPEN){{0,8}} {_COUNT} (?! {CALLS} | call | passes) {USES}"
    ),
    phrase(f"(<tool> TOOL) OPEN {_COUNT} (?= , TIME)"),
    phrase(f"{_COUNT} times ,? (i | we) {CALLED} (<tool> TOOL)"),
    phrase(
        """(<tool> TOOL) WORD{0,3} (failed | rejected | refused | red | passed | succeeded | green)
            WORD{0,3} N times
            (out of | in) (<count> N)"""
    ),
    phrase(f"(needed | took | required | made | ran) {_COUNT} (<tool> TOOL) (?= {BREAK} | and)"),
)
BOTH = phrase(f"both (of {WHOSE})? (<tool> TOOL) {USES}")
ANECDOTE = phrase("(<count> N) (<tool> TOOL) (<verb> WORD)")
OF_THE_SERVER = phrase(
    f"""(({CALLED} | asked | contacted | (talked | spoke | went | turned) to) the {_SERVERS}? server
        | server {BE} {CALLED}) {_COUNT} {_TIMES} {_TAIL}"""
)
UNNAMED = phrase(
    f"""{_COUNT} (<server> {_SERVERS})? (<any> tool)? (<noun> {CALLS} | checks) {_TAIL}
        (<sent> {BE}? (went | made)? (to | through | reached | hit)
            ((the | its) {_SERVERS}? server | agda-mcp))?"""
)
