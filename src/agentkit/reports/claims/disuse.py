"""Statements that a tool was never called, or that no other was."""

from collections.abc import Iterator, Sequence

from agentkit.reports.claims.assertion import state
from agentkit.reports.claims.phrases import BE, BREAK, CALLED, CALLS, TOOLS, phrase, words
from agentkit.reports.claims.scope import covers_the_session
from agentkit.reports.claims.sentence import Found, Sentence
from agentkit.reports.claims.statement import Statement

_CUES = words(
    "no not never none neither nor unused untouched uncalled idle nothing only alone sole just "
    "without exclusively solely purely tool that itself own"
)

# What is `weak` speaks of need, and mostly of the need of one step.
_USED = f"({CALLED} | touched | reached for | (<weak> needed | required | necessary))"
_USE = """(call | called | use | used | run | ran | invoke | invoked | try | tried | touch | touched
    | reach for | reached for | (<weak> (need | needed) (to (call | use))?))"""
_LISTED = f"(the? {TOOLS} (tools | tool | ,? and the WORD{{1,2}} tools)?)"
_EVER = "(once | ever | even | N times)?"
_AT_HAND = f"({BE} (available | offered | loaded | there | listed) ,? (but | and) | {BE} | :)?"
_UNUSED = (
    phrase(
        f"""{_LISTED} (CLOSE | , (?= {BE}))? {_AT_HAND} (has | have | had)? (not | never)
            {_EVER} been? {_USED}"""
    ),
    phrase(
        f"""{_LISTED} CLOSE? ((went | stayed | remained | sat | : | {_AT_HAND}) (both | all)? WORD?
            (unused | untouched | uncalled | idle (?= {BREAK}))
            | (saw | got | received | had | :) no (use | {CALLS})
            | (<weak> had nothing to do | never came up | did not come up))"""
    ),
    phrase(
        f"((did | have | had) not | never) {_EVER} {_USE} either? {_LISTED} (?! N | only | just)"
    ),
    phrase(f"(neither | none of) {_LISTED} {BE} ever? {_USED} | (used | called) neither {_LISTED}"),
    phrase(
        f"""no {_LISTED} ((, | ,? and) no TOOL)* {CALLS}?
            ({BE} ever? {_USED} | at all | (?= {BREAK} | and no))"""
    ),
    phrase(
        f"""no ({CALLS} (to | of) | use of
            | (<weak> need for | (need | reason | occasion) to (call | use)))
            {_LISTED} ({BE} made)?"""
    ),
    phrase(
        f"""(at no (point | time) | not (once | N times))
            ({BE} {_LISTED} {CALLED} | did (i | we) {_USE} {_LISTED})"""
    ),
    phrase(
        f"""(unused | untouched | did? (not | never) (use | used | call | called)) tools?
            (at all | here | this (session | time))? : {_LISTED}"""
    ),
)
# These are as often said of one step, or of something other than calling.
_USING = """(call | called | calling | use | used | using | run | running | invoke | invoked
    | invoking | try | tried | trying | touch | touched | need | needed | reach | reached
    | reaching | bother | bothered | resort | resorted | turn | turned | occasion | reason | cause
    | exercise | exercised | consult | consulted | required | wanted)"""
_IS_OVER = f"(?= {BREAK} | at all | for it | for them | here | in | and | because | since | as)"
_SEEMS_UNUSED = (
    phrase(f"(not | never | no | nothing) WORD{{0,4}} {_USING} (for | to | with | of)? {_LISTED}"),
    phrase(f"unused {_LISTED} | WORD without {_USING}? {_LISTED}"),
    phrase(
        f"{_LISTED} CLOSE? (WORD | ,){{0,4}} (not | never | no) WORD{{0,3}} {_USING} {_IS_OVER}"
    ),
    phrase(f"{_LISTED} CLOSE? (WORD | ,){{0,8}} (unused | untouched | uncalled)"),
    phrase(
        f"TOOL {BE} (the | a) (N | only)? tool (that | which)? (i | we) (never | did not) {_USING}"
    ),
    phrase(f"(nothing | no (work | job | role | place | call)) for {_LISTED}"),
)
_SERVER = "(mcp | agda-mcp | server)"
_NOTHING_USED = phrase(
    f"""no {_SERVER}{{1,2}} (tools | tool | tool? {CALLS}) ({BE} {CALLED} | (?= {BREAK} | at all))
      | no (tools | tool | {CALLS}) {BE} {CALLED}
      | none of the {_SERVER}? server's? tools {BE} {CALLED}
      | (the {_SERVER}? server | agda-mcp | the {_SERVER} server's? tools | the server's tools)
        ({BE} (WORD ,? (but | and))? (not | never) {CALLED} | went? unused)
      | no tool? {CALLS} ({BE} made | went)? to the {_SERVER}? server
      | ((never | did not) {_USE} (any of)? | {CALLED} none of)
        (the {_SERVER}? (server | server's? tools) | agda-mcp)
      | (managed | did | worked) without the {_SERVER}? server
      | {CALLED} no {_SERVER}{{0,2}} (tools | tool? {CALLS}) (?= {BREAK} | at all)"""
)
_NOTHING_ELSE = phrase(
    f"""(no (other | further) {_SERVER}? (tool | tools | {CALLS}) | no others
            | nothing (else | more)
            | none (of the (others | rest | other tools) | (to | of) any other tool?)
            | not any other tool | that was (all | it))
        ({BE}? ({CALLED} | needed | touched | involved) | got any)? (at all)? (?= {BREAK})
      | TOOL (only | alone | exclusively | by itself | on its own)
        (?= , | : | OPEN | DASH | END)
      | N tool (?= : TOOL)
      | (only | just | solely | purely | exclusively | nothing but) TOOL ({BE} {CALLED})?
        (?= , | : | OPEN | DASH | N)
      | (TOOL {BE} | , | OPEN | and it was) (the | my) ((only | sole) (tool | N) | N tool)
        ((i | we)? {_USED})?
      | the (only | sole) tool ((i | we)? (called | used | needed))? {BE} TOOL"""
)
_ONLY_THESE = phrase(
    f"""only {TOOLS} {BE} (called | used)
      | (called | used) only {TOOLS} (?= {BREAK})
      | TOOL {BE} the (only | sole) tool ((i | we)? (called | used))?
      | the (only | sole) (tool | tools) (i | we)? (called | used) {BE} {TOOLS}"""
)


def disuse_statements(sentence: Sentence, counts: Sequence[Statement]) -> Iterator[Statement]:
    """`counts` are the sentence's own counts, which "and nothing else" makes a grand total."""
    if _CUES.isdisjoint(sentence.has):
        return
    if sentence.tools:
        seen: set[str] = set()
        for found in sentence.find(*_UNUSED):
            yield from _zeros(found, [tool for tool in found.tools if tool not in seen])
            seen.update(found.tools)
        seen.update(each.tool for each in counts if each.tool)
        for found in sentence.find(*_SEEMS_UNUSED):
            for tool in (tool for tool in found.tools if tool not in seen):
                yield from state(found, "calls", tool, False, low=0, high=0)
            seen.update(found.tools)
        yield from _no_others(sentence, counts)
    elif sentence.context.lists_tools and _says_just_none(sentence):
        yield from _zeros(Found(sentence, 0, 1, {}), [None])
    else:
        for found in sentence.find(_NOTHING_USED):
            yield from _zeros(found, [None])


def _says_just_none(sentence: Sentence) -> bool:
    opening = Found(sentence, 0, 1, {})
    return opening.words == ["none"] and opening.around <= {"none", "at", "all", "this", "time"}


def _zeros(found: Found, tools: Sequence[str | None]) -> Iterator[Statement]:
    # "The barrel was trivial, so `check_file` was not needed" speaks of the barrel.
    is_of_a_step = "weak" in found and (found.segment[0] or not found.sentence.context.lists_tools)
    is_a_rule = "is" in found.words or "are" in found.words
    # "No `check_file`, no commit."
    is_a_rule = is_a_rule or (found.next, found.sentence.word(found.after + 1)) == (",", "no")
    total = covers_the_session(found) and not is_of_a_step and not is_a_rule
    for tool in tools:
        yield from state(found, "calls", tool, low=0, high=0, total=total)


def _no_others(sentence: Sentence, counts: Sequence[Statement]) -> Iterator[Statement]:
    # After another tool was named, "nothing else" leaves that one standing too.
    is_whole_list = sentence.context.topic is None
    exact = [each for each in counts if each.tool and each.low == each.high]
    if exact and sorted(each.tool or "" for each in exact) == sorted(sentence.tools):
        number = sum(each.low for each in exact)
        if found := next(sentence.find(_NOTHING_ELSE), None):
            yield from state(
                found,
                "calls",
                None,
                is_whole_list and all(each.firm for each in exact),
                low=number,
                high=number,
                approximate=any(each.approximate for each in exact),
                total=covers_the_session(found),
            )
            if covers_the_session(found):
                return
    if is_whole_list and not {"only", "sole"}.isdisjoint(sentence.has):
        others = [tool for tool in sentence.context.vocabulary.called if tool not in sentence.tools]
        for found in sentence.find(_ONLY_THESE):
            yield from _zeros(found, others)
