"""The statements in the header's "Tools called", where every count is a total."""

import re
from dataclasses import replace

from agentkit.reports.claims.assertion import OUTSIDE_THE_LOG
from agentkit.reports.claims.lexing import tokenize
from agentkit.reports.claims.phrases import BREAK, CALLS, phrase, words
from agentkit.reports.claims.sentence import Context, Found, Sentence
from agentkit.reports.claims.statement import Statement
from agentkit.reports.claims.tokens import Token
from agentkit.reports.claims.vocabulary import Vocabulary

MAX_TALLY_CHARACTERS = 20_000
NONE_RECORDED = "none recorded"
"""What a scaffold says where no complete log shows whether calls were made."""

_NAME = "(TOOL | NAME | CODE)"
_UNIT = f"(times | x | {CALLS})"
_IN_ALL = "(in all | in total | total | altogether | overall)"
_OF_ITS_OWN = f"(?! N {_UNIT}? ({_IN_ALL} | (to | of)? {_NAME}))"
_ITEM = phrase(
    f"""(<total> (total of? | {_IN_ALL} | totalling | totaling) :? N)
      | ({_NAME} (, | and | , and))+ {_NAME} ,? N {_UNIT}? (each | apiece) (?! WORD)
      | {_NAME} (: | x | DASH | called | OPEN x? | , {_OF_ITS_OWN} (?! N WORD))? (only | just)?
        (<guess> perhaps | maybe | probably | an? estimated)?
        N {_UNIT}? {_IN_ALL}?
      | {_NAME} , N {_UNIT} (?! to | of | {_IN_ALL})
      | (<word> WORD) :? {_OF_ITS_OWN} N (?= {BREAK} | MARK)
      | N {_UNIT}? (to | of)? {_NAME}
      | (<grand> N (mcp | tool | server)? ({CALLS} | {_IN_ALL})) (?! each)
      | TOOL | NAME"""
)
_MORE = "(more | further | extra | additional | others)"
_ADDITION = phrase(
    f"""(OPEN | ,)? (((and | then | with)? another | plus (a further | another)?) N (?! {_NAME})
        | (and | then | with)? N {_MORE} | (not (counting | including) | excluding | besides) N)
      | (?! {_IN_ALL}) ((?! and | then) WORD | CODE | NUM){{2,7}} (and | then) N (in | on)"""
)
_NONE = re.compile(r"(?i)(?:none|no\s+(?:\w+\s+)?(?:tool|call)s?|0)\b")
_NEGATIONS = words("no not never none neither nor unused without")
_NOT_TOOLS = words("over across in on for with from plus of and then all both sessions including")


def tally_statements(text: str, start: int, vocabulary: Vocabulary) -> list[Statement]:
    """What `text[start:]` says of each tool, and of all together."""
    end = min(len(text), start + MAX_TALLY_CHARACTERS)
    tokens = [_as_tool(token, vocabulary) for token in tokenize(text, start, end, vocabulary)]
    by_tool: dict[str | None, Statement] = {}
    for found in Sentence(tokens, Context(vocabulary)).find(_ITEM):
        for tool in _tools(text, found, by_tool):
            said, earlier = _statement(found, tool), by_tool.get(tool)
            by_tool[tool] = _add(earlier, said) if earlier and tool else said
    if not by_tool and (none := _NONE.match(text, start)):
        return [Statement(start, none.end(), "calls", None, total=True)]
    return list(by_tool.values())


def _as_tool(token: Token, vocabulary: Vocabulary) -> Token:
    """In this list, a plain word such as "normalize" is the tool of that name."""
    if token.word.islower() and (tool := vocabulary.tool(token.word)):
        return replace(token, word="TOOL", name=tool)
    return replace(token, word="NAME") if "_" in token.word else token


def _tools(text: str, found: Found, so_far: dict[str | None, Statement]) -> list[str | None]:
    """The tools that an item counts, where None is all together."""
    is_in_brackets = found.before.count("OPEN") > found.before.count("CLOSE")
    opens_an_item = not found.lead or found.previous == "and"
    if "total" in found.groups or "grand" in found.groups:
        # "(15 calls in all)" is one tool's unless it comes last and exceeds them all.
        number = next(token.low for token in found.tokens if token.word == "N")
        is_last = "TOOL" not in found.sentence.words[found.after :] and len(so_far) > 1
        exceeds = all(number > each.low for each in so_far.values())
        is_of_all = is_last and exceeds and found.previous == "OPEN"
        is_its_own = "N" not in found.lead and (
            "total" in found.groups or (exceeds and opens_an_item)
        )
        return [None] if (is_of_all if is_in_brackets else is_its_own) else []
    # A bare name says that the tool was called, unless the clause says the opposite.
    if is_in_brackets or ("N" not in found.words and _NEGATIONS & {*found.clause}):
        return []
    names = [token for token in found.tokens if token.word in ("TOOL", "NAME", "CODE")]
    if "word" in found.groups and opens_an_item and found.words[0] not in _NOT_TOOLS:
        names = found.tokens[:1]
    written = [text[token.start : token.end].strip("`") for token in names]
    return [found.sentence.context.vocabulary.tool(name) or name for name in written]


def _statement(found: Found, tool: str | None) -> Statement:
    count = next((token for token in found.tokens if token.word == "N"), Token("N", 0, 0, low=1))
    # A word that no run knows may be no tool at all, and calls sent by hand may pass no recorder.
    is_logged = "word" not in found.groups and OUTSIDE_THE_LOG.isdisjoint(found.clause)
    firm = is_logged and ("TOOL" in found.words or not tool or not found.lead)
    start, end = found.tokens[0].start, found.tokens[-1].end
    statement = Statement(start, end, "calls", tool, count.low, count.high, total=True, firm=firm)
    statement = replace(statement, approximate=count.approximate or "guess" in found.groups)
    # In "12 (9 green plus 3 red)" the brackets split the count; in "12 (plus 1)" they add to it.
    if not tool or not (addition := found.sentence.match(_ADDITION, found.after)):
        return statement
    extra = next(token for token in addition.tokens if token.word == "N")
    # Calls that the author does not count may be in the log or not.
    is_set_aside = not {"not", "excluding", "besides"}.isdisjoint(addition.words)
    more = replace(statement, low=0 if is_set_aside else extra.low, high=extra.high)
    return replace(_add(statement, more), end=extra.end)


def _add(first: Statement, second: Statement) -> Statement:
    high = None if first.high is None or second.high is None else first.high + second.high
    approximate, firm = first.approximate or second.approximate, first.firm and second.firm
    return replace(first, low=first.low + second.low, high=high, approximate=approximate, firm=firm)
