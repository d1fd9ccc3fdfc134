"""Statements that a tool was never called, or that no other was."""

from collections.abc import Iterator, Sequence

from agentkit.reports.claims.assertion import state
from agentkit.reports.claims.failures import OUTCOMES
from agentkit.reports.claims.phrases import BE, BREAK, CALLED, CALLS, TOOLS, phrase, words
from agentkit.reports.claims.scope import covers_the_session
from agentkit.reports.claims.sentence import Found, Sentence
from agentkit.reports.claims.statement import Statement

_UNUSED = words("unused untouched uncalled idle")
_DENIALS = words("no not never none neither nothing without")
# These speak of need, and mostly of the need of one step.
_NEEDS = words("need needed required necessary reason occasion")
_USES = _NEEDS | words(
    "call calls called calling use used using run ran invoke invoked try tried touch touched reach "
    "reached queried queries consulted exercised made do"
)
_PLAIN = (_UNUSED | _DENIALS | _USES) | words(
    "was were is are has have had been did went stayed remained sat saw got left both all the this "
    "session in any of to for i we at point once ever even tool tools mcp server server's N times "
    ": CLOSE get round"
)
_NAMED = phrase(f"{TOOLS} | server | server's | agda-mcp | mcp | tools | tool | {CALLS}")
_NOTHING_ELSE = phrase(
    f"""(no (other | further) (mcp | server)? (tool | tools | {CALLS}) | no others
            | nothing (else | more) | none (of the (others | rest) | to any other tool?))
        ({BE}? ({CALLED} | needed | touched) | got any)? (at all)? (?= {BREAK})
      | TOOL (only | alone | exclusively) (?= , | : | OPEN | DASH | END)
      | (only | just | solely | nothing but) TOOL ({BE} {CALLED})? (?= , | : | OPEN | DASH | N)
      | (TOOL {BE} | ,) the (only | sole | N) tool ((i | we)? ({CALLED} | touched))?
      | the (only | sole) tool ((i | we)? {CALLED})? {BE} TOOL"""
)
_ONLY_THESE = phrase(
    f"""only {TOOLS} {BE} {CALLED} | {CALLED} only {TOOLS} (?= {BREAK})
      | TOOL {BE} the (only | sole) tool ((i | we)? {CALLED})?
      | the (only | sole) (tool | tools) (i | we)? {CALLED} {BE} {TOOLS}"""
)


def disuse_statements(sentence: Sentence, counts: Sequence[Statement]) -> Iterator[Statement]:
    """`counts` are the sentence's own counts, which "and nothing else" makes a grand total."""
    if sentence.tools:
        yield from _no_others(sentence, counts)
    if sentence.context.lists_tools and sentence.words[-1:] == ["none"] == sentence.words[:1]:
        yield from state(Found(sentence, 0, 1, {}), "calls", None, low=0, high=0, total=True)
    seen = {each.tool for each in counts}
    for named in sentence.find(_NAMED) if sentence.has & (_DENIALS | _UNUSED) else ():
        tools: Sequence[str | None] = named.tools if sentence.tools else [None]
        # "The search tools, `a` and `b`, were not used."
        is_apposed = named.previous == named.next == ","
        first, after = named.within(sentence.has - _PLAIN - ({","} if is_apposed else set()))
        span = Found(sentence, 0 if is_apposed and first < 3 else first, after, {})
        if span.next not in OUTCOMES and span.next != "again":
            yield from _unused(named, span, [tool for tool in tools if tool not in seen], seen)


def _unused(
    named: Found, span: Found, tools: Sequence[str | None], seen: set[str | None]
) -> Iterator[Statement]:
    """`span` takes in the words around the tools that can only say whether they were used."""
    sentence, said = span.sentence, set(span.words)
    is_ended = span.after == span.segment[1] or span.next == "and"
    is_denied = bool(said & _UNUSED or (said & _DENIALS and said & _USES - set(named.words)))
    is_bare = named.previous in ("no", "without") and bool(named.tools)
    is_plain = (is_bare and is_ended and "no" in said) or (
        is_denied and bool(named.tools or is_ended)
    )
    if not (is_plain or (is_bare and len(sentence.words) - span.after < 2) or _seems_unused(named)):
        return
    # "The barrel was trivial, so `check_file` was not needed" speaks of the barrel.
    is_of_a_step = said & _NEEDS and (span.segment[0] or not sentence.context.lists_tools)
    # "No `check_file`, no commit."
    is_a_rule = said & {"is", "are"} or sentence.words[span.after : span.after + 2] == [",", "no"]
    total = covers_the_session(span) and not (is_of_a_step or is_a_rule)
    seen.update(tools)
    for tool in tools:
        yield from state(span, "calls", tool, is_plain, low=0, high=0, total=total)


def _seems_unused(named: Found) -> bool:
    """A denial and a word of use are near, with other words among them."""
    if not named.tools:
        return "server" in named.words and named.sentence.words[-2:] == ["never", "used"]
    near = named.sentence.words[max(named.first - 7, named.segment[0]) : named.after + 8]
    denied = (near[at + 1 : at + 7] for at, word in enumerate(near) if word in _DENIALS)
    return not _UNUSED.isdisjoint(near) or any(not _USES.isdisjoint(rest) for rest in denied)


def _no_others(sentence: Sentence, counts: Sequence[Statement]) -> Iterator[Statement]:
    # After another tool was named, "nothing else" leaves that one standing too.
    is_whole_list = sentence.context.topic is None
    exact = [each for each in counts if each.tool and each.low == each.high]
    is_counted = sorted(each.tool or "" for each in exact) == sorted(sentence.tools)
    if is_counted and (found := next(sentence.find(_NOTHING_ELSE), None)):
        number, total = sum(each.low for each in exact), covers_the_session(found)
        firm = is_whole_list and all(each.firm and not each.approximate for each in exact)
        yield from state(found, "calls", None, firm, low=number, high=number, total=total)
        if total:
            return
    others = [tool for tool in sentence.context.vocabulary.called if tool not in sentence.tools]
    for found in sentence.find(_ONLY_THESE) if is_whole_list else ():
        for tool in others:
            yield from state(found, "calls", tool, low=0, high=0, total=covers_the_session(found))
