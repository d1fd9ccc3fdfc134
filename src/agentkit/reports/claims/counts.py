"""Statements of how often a tool was called."""

from agentkit.reports.claims.assertion import state
from agentkit.reports.claims.phrases import BE, BREAK, CALLED, CALLS, TOOLS, USES, phrase, words
from agentkit.reports.claims.scope import covers_the_session
from agentkit.reports.claims.sentence import Found, Sentence
from agentkit.reports.claims.statement import Statement

_IN_ALL = "(in all | in total | total | altogether | overall | all told)"
_COUNT = """(<only> only | just | a total of | a mere)? (<count> N)
    (<more> more | further | additional | extra | other | later | subsequent)?"""
_ADJECTIVES = "((?! of | and | or | the | a | in | on | for | to | with | times | per) WORD){0,2}"
_TAIL = f"(<tail> {_IN_ALL} | only (?= {BREAK}))?"
# "Three times faster" counts nothing.
_TIMES = (
    "(times | x) (?! faster | slower | quicker | longer | larger | as WORD as | the | that | N)"
)
_LINK = f"""({BE} | {CALLED} | , | : | OPEN | DASH | tool | alone | itself | then | also | again
    | needed | took | saw | received | answered | handled | served | accounted for | with | at
    | {_IN_ALL} | only (?= ,))"""
_SERVERS = "(mcp | agda-mcp | server | mcp tool | logged | recorded)"

_ROUNDS = phrase(f"(<counts> N (, N){{0,30}} ,? and N) (<tool> TOOL)? ({USES} | times)")
_SHARED_OUT = (
    phrase(f"(<tools> TOOL ,? and {TOOLS} | TOOL , {TOOLS}) {_LINK}{{0,3}} {_COUNT} {_TIMES} each"),
    phrase(f"{_COUNT} {CALLS} each (to | of) (<tools> {TOOLS})"),
)
_NAMED = (
    phrase(f"{_COUNT} {_ADJECTIVES} (<tool> TOOL) tool? {USES} (?! N) {_TAIL}"),
    phrase(f"{_COUNT} {_ADJECTIVES} {USES} {BE}? (made | went)? (to | of) (<tool> TOOL) {_TAIL}"),
    phrase(
        f"""(<tool> TOOL) ({_LINK}{{0,5}} {_COUNT} ({_TIMES} | {CALLS} | checks | runs) {_TAIL})"""
    ),
    phrase(
        f"""(<tool> TOOL) (OPEN? x | {CALLS} (: | numbered | totalled | totaled | came to)
            | (accounted for | made up | took | was) (?= N of the? N {CALLS})) {_COUNT}"""
    ),
    phrase(f"{_COUNT} (of (them | these | those | which))? were to? (<tool> TOOL) {CALLS}?"),
    phrase(f"(<tool> NAME) {BE} (called | invoked) {_COUNT} {_TIMES} {_TAIL}"),
)
# These are counts only where a list of the tools is expected.
_TALLIED = (
    phrase(f"(<tool> TOOL) (: | OPEN)? {_COUNT} (?= {BREAK} | and)"),
    phrase(f"{_COUNT} x? (<tool> TOOL) (?= {BREAK} | and)"),
    phrase(f"(<tool> NAME) (: | , | OPEN)? {_COUNT} {CALLS}"),
)
_REMOTE = (
    phrase(
        f"""(<tool> TOOL) {BE}? {CALLED}? (on | against | for | with) (WORD | CODE){{1,7}} ,?
            {_COUNT} {_TIMES}"""
    ),
    phrase(f"(called | used | ran | invoked) it {_COUNT} {_TIMES}"),
)
_ANECDOTE = phrase("(<count> N) (<tool> TOOL) (<verb> WORD)")
_OF_THE_SERVER = phrase(
    f"({CALLED} the {_SERVERS}? server | server {BE} {CALLED}) {_COUNT} {_TIMES} {_TAIL}"
)
_UNNAMED = phrase(
    f"""{_COUNT} (<server> {_SERVERS})? (<any> tool)? (<noun> calls | checks) {_TAIL}
        (<sent> {BE}? (went | made)? (to | through | reached) (the | its) {_SERVERS}? server)?"""
)
_RATES = words("per each apiece every a")
_OUTCOMES = words(
    "failed failing rejected refused red errored died killed crashed timed hung green accepted "
    "passed successful succeeded"
)
_DEFINITE = words("the all its of my our")
_IRREGULAR_PASTS = words("was were went ran took came gave found caught told said got did made")
_AFTER_A_TOLD_COUNT = words("on over across with and MARK")
_ORDINALS = words("in within first last next")
_NOT_THE_SERVER = words(
    "shell command command-line cli agda grep bash read edit api function recursive CODE NAME MAKE"
)


def count_statements(sentence: Sentence) -> list[Statement]:
    if "N" not in sentence.has:
        return []
    named = "TOOL" in sentence.has or "NAME" in sentence.has
    tallied = _TALLIED if sentence.context.lists_tools else ()
    # The order matters: a figure belongs to the first pattern that takes it.
    readers = (
        ((_ROUNDS,) if named and "and" in sentence.has else (), _sum_of_rounds),
        (_SHARED_OUT if named and "each" in sentence.has else (), _of_each_tool),
        ((*_NAMED, *tallied) if named else (), _of_named_tool),
        (_REMOTE if named and "times" in sentence.has else (), _of_remote_tool),
        ((_ANECDOTE,) if named else (), _of_one_call),
        ((_OF_THE_SERVER,) if "server" in sentence.has else (), lambda found: _count(found, None)),
        ((_UNNAMED,), _of_unnamed_tool),
    )
    taken: set[int] = set()
    statements: list[Statement] = []
    for patterns, read in readers:
        for found in sentence.find(*patterns):
            figures = {token.start for token in found.groups.get("counts") or [found["count"]]}
            if taken.isdisjoint(figures):
                taken |= figures
                statements += read(found)
    return statements


def _sum_of_rounds(found: Found) -> list[Statement]:
    total = sum(token.low for token in found.groups["counts"])
    tool = found["tool"].name if "tool" in found else found.tool_before
    return state(found, "calls", tool, False, low=total, high=total) if tool else []


def _of_each_tool(found: Found) -> list[Statement]:
    return [statement for tool in found.tools for statement in _count(found, tool)]


def _of_named_tool(found: Found) -> list[Statement]:
    if _counts_an_outcome(found):
        return []
    # In "`a` and `b` five times", the count may be of both together.
    sentence = found.sentence
    joins = (",", "and", "or")
    follows_a_tool = found.previous in joins and sentence.word(found.first - 2) == "TOOL"
    precedes_a_tool = found.next in joins[1:] and sentence.word(found.after + 1) == "TOOL"
    is_shared = (follows_a_tool and found.words[0] == "TOOL") or (
        precedes_a_tool and found.words[-1] == "TOOL"
    )
    firm = found["tool"].word == "TOOL" and not is_shared and not _opens_a_generality(found)
    return _count(found, found["tool"].name, firm)


def _opens_a_generality(found: Found) -> bool:
    """As "100 calls come to five minutes" does. What happened is told in the past tense."""
    is_subject = found.words[0] != "TOOL" and _DEFINITE.issuperset(found.lead)
    is_told = _is_past(found.next) or found.next in _AFTER_A_TOLD_COUNT
    return is_subject and not is_told and found.after < found.segment[1]


def _is_past(verb: str) -> bool:
    return verb.endswith("ed") or verb in _IRREGULAR_PASTS


def _of_remote_tool(found: Found) -> list[Statement]:
    tool = found["tool"].name if "tool" in found else found.tool_before
    return _count(found, tool, firm=False) if tool else []


def _of_one_call(found: Found) -> list[Statement]:
    """ "One `get_goal` showed the hypothesis" says that there was such a call."""
    verb = found["verb"].word
    if (
        found["count"].high != 1
        or not _is_past(verb)
        or verb in _OUTCOMES
        or "TIME" in found.around
    ):
        return []
    return state(found.widened(after=-1), "calls", found["tool"].name, low=1, high=None)


def _counts_an_outcome(found: Found) -> bool:
    """As "two `check_file` calls failed" does, where "the two calls failed" counts both."""
    following = found.sentence.word(found.after + (found.next in ("was", "were")))
    said = found.words if found.previous in _DEFINITE else [*found.words, following]
    return not _OUTCOMES.isdisjoint(said)


def _of_unnamed_tool(found: Found) -> list[Statement]:
    """A count of "calls" or "checks", whose tool has to be inferred."""
    sentence, context, named = found.sentence, found.sentence.context, found.tool_before
    if found.previous == "its" and named:
        return _count(found, named)
    if not _NOT_THE_SERVER.isdisjoint(found.around) or _counts_an_outcome(found):
        return []
    if "server" in found or "sent" in found:
        return _count(found, None)
    if found["noun"].word == "checks":
        tool = named or context.vocabulary.file_checker
        is_of_the_loop = found.previous in ("the", "all") or "server" in sentence.has
        return _count(found, tool, firm=False) if tool and is_of_the_loop else []
    if found.previous in _ORDINALS:
        return []
    if named and found.previous in (":", ",", "OPEN") and len(set(sentence.tools)) == 1:
        return _count(found, named, firm=found.previous != "," or "tail" in found)
    if sentence.tools:
        # "61 of the 74 calls", or a grand total after a list of tools.
        is_grand_total = "tail" in found or sentence.word(found.first - 3) == "N"
        return _count(found, None if is_grand_total else named, firm=False)
    # "Tool calls" may count the client's own tools too.
    if "any" in found or context.topic:
        return _count(found, None if "tail" in found else context.topic, firm=False)
    return _count(found, None, firm=covers_the_session(found))


def _count(found: Found, tool: str | None, firm: bool = True) -> list[Statement]:
    count = found["count"]
    if count.low % 1 or (count.high or 0) % 1:
        return []
    if found.next == "more":
        found = found.widened(after=1)
    # A rate ("up to 30 calls a day") and a rule ("is called twice") need not have been reached.
    spread = found.next in ("on", "for") and found.sentence.word(found.after + 1) in _RATES - {"a"}
    is_rate = found.next in _RATES or spread
    is_open = is_rate or "more" in found or found.words[-1] == "more" or found.next == "again"
    is_whole = "only" in found or "tail" in found or count.high == 0 or "only" in found.lead[-1:]
    return state(
        found,
        "calls",
        tool,
        firm and not is_rate and "is" not in found.words,
        low=count.low,
        high=None if is_open else count.high,
        approximate=count.approximate,
        total=is_whole and not is_open and covers_the_session(found),
    )
