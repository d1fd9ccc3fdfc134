"""Statements that a tool was never called, or that no other was."""

from collections.abc import Iterator, Sequence

from agentkit.reports.claims.assertion import state
from agentkit.reports.claims.phrases import BE, BREAK, CALLED, CALLS, TOOLS, phrase, words
from agentkit.reports.claims.scope import covers_the_session
from agentkit.reports.claims.sentence import Found, Sentence
from agentkit.reports.claims.statement import Statement

_CUES = words("no not never none neither nothing without unused untouched uncalled idle")
_USE = f"""({CALLED} | call | calling | use | using | invoke | try | touch | touched | reach
    | reached | need | needed | required | necessary | to do) (?! again)"""
_AUXILIARY = f"({BE} | has | have | had | did | get | both | all | ever | i | we)"
_WHAT = f"""({TOOLS} {CALLS}? | {CALLS} (to | of) (the server | {TOOLS})
    | (of? the)? (mcp | server)? (tool | tools | server | agda-mcp) {CALLS}?)"""
_UNUSED = "(unused | untouched | uncalled | idle)"
_RULE = phrase(", no")  # "No `check_file`, no commit."
_PLAINLY = phrase(
    f"""{_WHAT} (CLOSE | ,)? ({_AUXILIARY} | went | stayed | remained | sat | saw | left)*
            ({_UNUSED} | (not | never | no) {_AUXILIARY}? ({_USE} | calls))
      | did? (never | not | no) (once | point | reason | occasion)? {_AUXILIARY}* to? {_USE}
            (for | of | :)? {_WHAT}
      | (no (point was)? | neither | none) {_WHAT} ({_AUXILIARY}* {_USE})?
            (?= {BREAK} | and | at | in | this | because | since | so)
      | {_UNUSED} (this session)? : {TOOLS}"""
)
_LOOSELY = phrase(
    f"""({TOOLS} | server was) (WORD | , | N){{0,9}}?
            ({_UNUSED} | (not | never | nothing) WORD{{0,2}} {_USE})
      | (no | not | never | nothing | none) WORD{{0,3}} {_USE} WORD{{0,2}} {TOOLS}
      | ({_UNUSED} | nothing for) {TOOLS} | without {TOOLS} (?= WORD? END)"""
)
_NOTHING_ELSE = phrase(
    f"""(no (other | further) (mcp | server)? (tool | tools | {CALLS}) | no others
            | nothing (else | more) | none (of the (others | rest) | to any other tool?))
        ({BE}? {_USE} | got any)? (at all)? (?= {BREAK})
      | TOOL (only | alone | exclusively) (?= , | : | OPEN | DASH | END)
      | (only | just | solely | nothing but) {TOOLS} ({BE} {CALLED})? (?= {BREAK} | N)
      | (TOOL {BE} | ,) the (only | sole | N) tool ((i | we)? {_USE})? (?! (i | we) never)
      | the (only | sole) (tool | tools) ((i | we)? {CALLED})? {BE} {TOOLS}"""
)


def disuse_statements(sentence: Sentence, counts: Sequence[Statement]) -> Iterator[Statement]:
    """`counts` are the sentence's own counts, which "and nothing else" makes a grand total."""
    context, seen = sentence.context, {each.tool for each in counts}
    if sentence.tools and (found := next(sentence.find(_NOTHING_ELSE), None)):
        yield from _no_others(found, counts)
    if context.lists_tools and sentence.words == ["none"]:
        yield from state(Found(sentence, 0, 1), "calls", None, total=True)
    for pattern in (_PLAINLY, _LOOSELY) if sentence.has & _CUES else ():
        for span in (each for each in sentence.find(pattern) if each.tools or not sentence.tools):
            # "The barrel was trivial, so `check_file` was not needed" speaks of the barrel.
            is_of_a_step = "needed" in span.words and (span.segment[0] or not context.lists_tools)
            is_a_rule = {"is", "are"} & {*span.words} or sentence.match(_RULE, span.after)
            total = covers_the_session(span) and not (is_of_a_step or is_a_rule)
            tools: list[str | None] = [*span.tools] or [None]
            for tool in (tool for tool in tools if tool not in seen):
                yield from state(span, "calls", tool, pattern is _PLAINLY, total=total)
            seen.update(tools)


def _no_others(found: Found, counts: Sequence[Statement]) -> Iterator[Statement]:
    context, named, total = found.sentence.context, found.sentence.tools, covers_the_session(found)
    # After another tool was named, "nothing else" leaves that one standing too.
    firm = context.topic is None
    exact = [each for each in counts if each.tool and each.low == each.high]
    if sorted(each.tool or "" for each in exact) == sorted(named):
        number = sum(each.low for each in exact)
        firm = firm and all(each.firm and not each.approximate for each in exact)
        yield from state(found, "calls", None, firm, low=number, high=number, total=total)
    elif firm and found.tools:
        for tool in (tool for tool in context.vocabulary.called if tool not in named):
            yield from state(found, "calls", tool, total=total)
