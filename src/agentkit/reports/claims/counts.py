"""Statements of how often a tool was called."""

from collections.abc import Iterator
from dataclasses import replace

from agentkit.reports.claims.phrases import BE, BREAK, CALLED, CALLS, USES, phrase, words
from agentkit.reports.claims.sentence import Found, Sentence
from agentkit.reports.claims.statement import Statement

_ONLY = "(only | just | a total of | a mere)"
_IN_ALL = "(in all | in total | total | altogether | overall | all told)"
_MORE = "(more | further | additional | extra | other | later | subsequent)"
_COUNT = f"(<only> {_ONLY})? (<count> N) (<more> {_MORE})?"
_ADJECTIVES = "((?! of | and | or | the | a | in | on | for | to | with | times | per) WORD){0,2}"
_TAIL = f"(<tail> {_IN_ALL} | only (?= {BREAK}))?"
# "Three times faster" counts nothing.
_TIMES = (
    "(times | x) (?! faster | slower | quicker | longer | larger | as WORD as | the | that | N)"
)
_LINK = f"""({BE} | {CALLED} | , | : | OPEN | DASH | tool | alone | itself | then | also | again
    | needed | took | saw | received | accounted for | with | at | {_IN_ALL} | only (?= ,))"""
_SERVERS = "(mcp | agda-mcp | server | mcp tool | logged | recorded)"

# The order matters: a figure belongs to the first pattern that takes it.
_NAMED = (
    phrase(f"{_COUNT} {_ADJECTIVES} (<tool> TOOL) (tool? {USES}) (?! N) {_TAIL}"),
    phrase(f"{_COUNT} {_ADJECTIVES} {USES} {BE}? (made | went)? (to | of) (<tool> TOOL) {_TAIL}"),
    phrase(f"(<tool> TOOL) {_LINK}{{0,5}} {_COUNT} ({_TIMES} | {CALLS} | checks | runs) {_TAIL}"),
    phrase(f"(<tool> TOOL) (accounted for | made up | took | was) {_COUNT} (?= of the? N {CALLS})"),
    phrase(f"(<tool> TOOL) (x | {CALLS} (: | numbered | totalled | totaled | came to)) {_COUNT}"),
    phrase(f"(<tool> NAME) {BE} (called | invoked) {_COUNT} {_TIMES} {_TAIL}"),
)
# These are counts only where a list of the tools is expected.
_TALLIED = (
    phrase(f"(<tool> TOOL) (: | OPEN)? {_COUNT} (?= {BREAK} | and)"),
    phrase(f"{_COUNT} x? (<tool> TOOL) (?= {BREAK} | and)"),
    phrase(f"(<tool> NAME) (: | , | OPEN)? {_COUNT} {CALLS}"),
)
_PLACED = phrase(
    f"""(<tool> TOOL) {BE}? {CALLED}? (on | against | for | with) (WORD | CODE){{1,7}} ,?
        {_COUNT} {_TIMES}"""
)
_ROUNDS = phrase(f"(<counts> N (, N){{0,30}} ,? and N) (rounds | {CALLS} | checks | times)")
_UNNAMED = phrase(
    f"""{_COUNT} (<server> {_SERVERS})? (<any> tool)? (<noun> calls | call | checks) {_TAIL}
        (<sent> {BE}? (went | made)? (to | through | reached) (the | its) {_SERVERS}? server)?"""
)
_SERVER_CALLED = phrase(
    f"({CALLED} the {_SERVERS}? server | server {BE} {CALLED}) {_COUNT} {_TIMES} {_TAIL}"
)
_SHARED_OUT = words("per each apiece every a")
_OUTCOMES = words(
    "failed failing rejected refused red green accepted passed successful succeeded died killed"
)
_NOT_THE_SERVER = words(
    "shell agda grep bash read edit api function recursive lemma CODE NAME MAKE"
)


def count_statements(sentence: Sentence) -> list[Statement]:
    if "N" not in sentence.has:
        return []
    taken: set[int] = set()
    statements: list[Statement] = []

    def is_new(found: Found) -> bool:
        place = found.groups["count"][0].start
        is_free = place not in taken
        taken.add(place)
        return is_free

    if "TOOL" in sentence.has or "NAME" in sentence.has:
        for pattern in (*_NAMED, *(_TALLIED if sentence.context.lists_tools else ())):
            for found in filter(is_new, sentence.find(pattern)):
                statements += _of_named_tool(sentence, found)
        for found in filter(is_new, sentence.find(_PLACED)):
            statements += _count(sentence, found, found.tools("tool")[0], firm=False)
        for found in sentence.find(_ROUNDS):
            taken.update(token.start for token in found.groups["counts"])
            statements += _sum_of_rounds(sentence, found)
    if "server" in sentence.has:
        for found in filter(is_new, sentence.find(_SERVER_CALLED)):
            statements += _count(sentence, found, None)
    for found in filter(is_new, sentence.find(_UNNAMED)):
        statements += _of_unnamed_tool(sentence, found)
    return statements


def _of_named_tool(sentence: Sentence, found: Found) -> Iterator[Statement]:
    tool = found.groups["tool"][0]
    if _counts_an_outcome(sentence, found):
        return
    listed = (
        _tools_listed_before(sentence, found.first) if sentence.tokens[found.first] is tool else []
    )
    if listed and sentence.word(found.after) == "each":
        whole = found._replace(first=found.first - 2 * len(listed), after=found.after + 1)
        for name in (*listed, tool.name):
            yield from _count(sentence, whole, name)
        return
    # In "`a` and `b` five times", the count may be of both together.
    shared = bool(listed) or sentence.words[found.after : found.after + 2] in (
        ["and", "TOOL"],
        ["or", "TOOL"],
    )
    firm = tool.word == "TOOL" and not (shared and sentence.word(found.after - 1) == "TOOL")
    yield from _count(sentence, found, tool.name, firm=firm and not listed)


def _tools_listed_before(sentence: Sentence, at: int) -> list[str]:
    tools: list[str] = []
    while sentence.word(at - 1) in (",", "and", "or") and sentence.word(at - 2) == "TOOL":
        at -= 2
        tools.insert(0, sentence.tokens[at].name)
    return tools


def _counts_an_outcome(sentence: Sentence, found: Found) -> bool:
    """As "two `check_file` calls failed" does, where "the two calls failed" counts both."""
    if sentence.word(found.first - 1) in ("the", "all", "its", "of", "my", "our"):
        return not _OUTCOMES.isdisjoint(sentence.words[found.first : found.after])
    following = found.after + (sentence.word(found.after) in ("was", "were"))
    return not _OUTCOMES.isdisjoint(
        (*sentence.words[found.first : found.after], sentence.word(following))
    )


def _of_unnamed_tool(sentence: Sentence, found: Found) -> list[Statement]:
    """A count of "calls" or "checks", whose tool has to be inferred."""
    context, before = sentence.context, sentence.word(found.first - 1)
    named = sentence.tool_before(found.first)
    if not _NOT_THE_SERVER.isdisjoint(sentence.around(found)) or _counts_an_outcome(
        sentence, found
    ):
        return []
    if "server" in found.groups or "sent" in found.groups:
        return _count(sentence, found, None)
    if before == "its" and named:
        return _count(sentence, found, named)
    if found.groups["noun"][0].word == "checks":
        is_definite = before in ("the", "all") and context.vocabulary.file_checker
        tool = named or context.vocabulary.file_checker
        return _count(sentence, found, tool, firm=False) if is_definite else []
    if found.groups["noun"][0].word == "call" or before in (
        "in",
        "within",
        "first",
        "last",
        "next",
    ):
        return []
    if named and before in (":", ",", "OPEN") and len(set(sentence.tools)) == 1:
        return _count(sentence, found, named, firm=before == ":" or "tail" in found.groups)
    if sentence.tools:
        # "61 of the 74 calls", or a grand total after a list of tools.
        is_grand_total = "tail" in found.groups or sentence.word(found.first - 3) == "N"
        return _count(sentence, found, None if is_grand_total else named, firm=False)
    # "Tool calls" may count the client's own tools too.
    if "any" in found.groups or context.topic:
        return _count(
            sentence, found, None if "tail" in found.groups else context.topic, firm=False
        )
    return _count(sentence, found, None, firm=sentence.covers_the_session(found))


def _sum_of_rounds(sentence: Sentence, found: Found) -> list[Statement]:
    total = sum(token.low for token in found.groups["counts"])
    tool = sentence.tool_before(found.first)
    return sentence.state(found, "calls", tool, False, low=total, high=total) if tool else []


def _count(
    sentence: Sentence, found: Found, tool: str | None, firm: bool = True
) -> list[Statement]:
    count = found.groups["count"][0]
    if count.low % 1 or (count.high or 0) % 1:
        return []
    following = sentence.word(found.after)
    is_rate = following in _SHARED_OUT or sentence.word(found.after + 1) in ("each", "every")
    is_rate = is_rate and following not in (",", ";", ":", "OPEN", "and")
    is_open = is_rate or "more" in found.groups or following in ("more", "again")
    if following == "more":
        found = found._replace(after=found.after + 1)
    is_whole = "only" in found.groups or "tail" in found.groups or count.high == 0
    is_whole = is_whole or sentence.word(found.first - 1) == "only"
    statements = sentence.state(
        found,
        "calls",
        tool,
        firm,
        low=count.low,
        high=None if is_open else count.high,
        approximate=count.approximate,
        total=is_whole and not is_open and sentence.covers_the_session(found),
    )
    # A rate ("up to 30 calls a day") need not have been reached.
    return [replace(each, firm=False) for each in statements] if is_rate else statements
