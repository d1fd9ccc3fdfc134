"""Statements that a tool was never called, or that no other was."""

from collections.abc import Iterator, Sequence

from agentkit.reports.claims.phrases import BE, BREAK, CALLED, CALLS, TOOLS, phrase, words
from agentkit.reports.claims.sentence import Found, Sentence
from agentkit.reports.claims.statement import Statement

CUES = words("no not never none neither nor unused untouched uncalled nothing only alone sole")

_USED = f"({CALLED} | touched | reached for | (<weak> needed | required | necessary))"
_USE = """(call | called | use | used | run | ran | invoke | invoked | try | tried | touch | touched
    | reach for | reached for | (<weak> (need | needed) (to (call | use))?))"""
_LISTED = f"(the? (<tools> {TOOLS}) (tools | tool)?)"
_IDLE = "(unused | untouched | uncalled)"
_DID_NOT = "(did not | never | (have | had) not)"
_UNUSED = (
    phrase(f"{_LISTED} CLOSE? {BE}? (not | never) (once | ever | even | N times)? {BE}? {_USED}"),
    phrase(f"{_LISTED} (has | have | had) (not | never) been {_USED}"),
    phrase(f"{_LISTED} CLOSE? ({BE} | went | stayed | remained | sat | :) WORD? {_IDLE}"),
    phrase(f"{_LISTED} (saw no use | (<weak> had nothing to do))"),
    phrase(f"{_DID_NOT} (once | ever | even)? {_USE} either? {_LISTED} (?! N | only | just)"),
    phrase(f"(neither | none of) {_LISTED} {BE} ever? {_USED}"),
    phrase(f"{_USE} neither {_LISTED}"),
    phrase(
        f"no {_LISTED} (, no TOOL)* {CALLS}? ({BE} ever? {_USED} | at all | (?= {BREAK} | and no))"
    ),
    phrase(f"no ({CALLS} (to | of) | use of | (<weak> need for)) {_LISTED} ({BE} made)?"),
    phrase(f"(unused | not used | never (used | called) | not called) (tools)? : {_LISTED}"),
)
_SERVER = "(mcp | agda-mcp | server)"
_NOTHING_USED = phrase(
    f"""no {_SERVER}{{1,2}} (tools | tool | tool? {CALLS}) ({BE} {CALLED} | (?= {BREAK} | at all))
      | no (tools | tool | {CALLS}) {BE} {CALLED}
      | none of the {_SERVER}? (server's)? tools {BE} {CALLED}
      | (the {_SERVER}? server | agda-mcp) ({BE} (not | never) {CALLED} | went unused)
      | (never | did not) (call | called | use | used) (the {_SERVER}? server | agda-mcp)"""
)
_NOTHING_ELSE = phrase(
    f"""(no other {_SERVER}? (tool | tools | {CALLS}) | nothing else) ({BE} {CALLED})? (?= {BREAK})
      | TOOL (only | alone) (?= , | : | END)"""
)
_ONLY_THESE = phrase(
    f"""only (<tools> {TOOLS}) {BE} (called | used)
      | (called | used) only (<these> {TOOLS}) (?= {BREAK})
      | (<sole> TOOL) {BE} the (only | sole) tool (called | used | (i | we) (called | used))?
      | the (only | sole) (tool | tools) (i | we)? (called | used) {BE} (<named> {TOOLS})"""
)


def disuse_statements(sentence: Sentence, counts: Sequence[Statement]) -> Iterator[Statement]:
    """`counts` are the sentence's own counts, which "and nothing else" makes a grand total."""
    if CUES.isdisjoint(sentence.has):
        return
    if sentence.tools:
        seen: set[str] = set()
        for found in (found for pattern in _UNUSED for found in sentence.find(pattern)):
            tools = [tool for tool in _tools_of(sentence, found) if tool not in seen]
            seen.update(tools)
            yield from _zeros(sentence, found, tools)
        yield from _no_others(sentence, counts)
    elif sentence.context.lists_tools and sentence.words == ["none"]:
        yield from _zeros(sentence, Found(0, 1, {}), [None])
    else:
        for found in sentence.find(_NOTHING_USED):
            yield from _zeros(sentence, found, [None])


def _tools_of(sentence: Sentence, found: Found) -> list[str]:
    return [each.name for each in sentence.tokens[found.first : found.after] if each.word == "TOOL"]


def _zeros(sentence: Sentence, found: Found, tools: Sequence[str | None]) -> Iterator[Statement]:
    # "The barrel was trivial, so `check_file` was not needed" speaks of the barrel.
    has_a_reason = "weak" in found.groups and sentence.segment(found.first, found.after)[0] > 0
    total = sentence.covers_the_session(found) and not has_a_reason
    for tool in tools:
        yield from sentence.state(found, "calls", tool, low=0, high=0, total=total)


def _no_others(sentence: Sentence, counts: Sequence[Statement]) -> Iterator[Statement]:
    # After another tool was named, "nothing else" leaves that one standing too.
    is_whole_list = sentence.context.topic is None
    exact = [each for each in counts if each.tool and each.low == each.high]
    if exact and sorted(each.tool or "" for each in exact) == sorted(sentence.tools):
        number = sum(each.low for each in exact)
        for found in sentence.find(_NOTHING_ELSE):
            yield from sentence.state(
                found,
                "calls",
                None,
                is_whole_list and all(each.firm for each in exact),
                low=number,
                high=number,
                approximate=any(each.approximate for each in exact),
                total=sentence.covers_the_session(found),
            )
    if is_whole_list and not {"only", "sole"}.isdisjoint(sentence.has):
        others = [tool for tool in sentence.context.vocabulary.called if tool not in sentence.tools]
        for found in sentence.find(_ONLY_THESE):
            yield from _zeros(sentence, found, others)
