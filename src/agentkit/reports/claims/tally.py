"""The statements in the header's "Tools called", where every count is a total."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from agentkit.reports.claims.assertion import OUTSIDE_THE_LOG
from agentkit.reports.claims.lexing import tokenize
from agentkit.reports.claims.phrases import CALLS, phrase, words
from agentkit.reports.claims.sentence import Context, Found, Sentence
from agentkit.reports.claims.statement import Statement
from agentkit.reports.claims.tokens import Token
from agentkit.reports.claims.vocabulary import Vocabulary

MAX_TALLY_CHARACTERS = 20_000
NONE_RECORDED = "none recorded"
"""What a scaffold says where no complete log shows whether calls were made."""

_NAME = "(<tool> TOOL | NAME | CODE | WORD)"
_UNIT = f"(times | x | {CALLS})"
_IN_ALL = "(in all | in total | total | altogether | overall)"
_SUMMING = "(for | that is | that makes | making | which (is | makes) | so | i.e MARK)?"
_ITEMS = (
    phrase(
        f"""{_SUMMING} (a? grand? total of? | {_IN_ALL} | totalling | totaling) :?
            (<count> N) {_UNIT}?"""
    ),
    phrase(
        f"""{_SUMMING} (<count> N) (mcp | tool | server)? ({CALLS} {_IN_ALL}? | {_IN_ALL})
            (?! each | (to | of) (TOOL | NAME | CODE | WORD END))"""
    ),
    phrase(f"{_NAME} (: | , | x | DASH | called)? (only | just)? (<count> N) {_UNIT}?"),
    phrase(f"{_NAME} (<guess> perhaps | maybe | probably | an? estimated) (<count> N) {_UNIT}?"),
    phrase(f"(<count> N) {_UNIT}? (to | of)? (<tool> TOOL | NAME | CODE) {CALLS}?"),
    phrase(f"{_NAME} OPEN x? (<count> N) {_UNIT}? (CLOSE | (?= , | ; | :))"),
    phrase("(<tool> TOOL | NAME) (?! N)"),
)
_MORE = "(more | further | extra | additional | others)"
_ADDITION = phrase(
    f"""(OPEN | ,)? (
        ((and | then | with)? another | plus (a further | another)?) (?! N (TOOL | NAME))
        | (and | then | with)? (?= N {_MORE})) (<count> N)"""
)
_SET_ASIDE = phrase("(OPEN | ,) (not (counting | including) | excluding | besides) (<count> N)")
_SECOND_PLACE = phrase("N WORD (WORD | CODE | NUM){1,6} (and | then) (<count> N) (?! TOOL | NAME)")
_EACH = phrase(f"(<count> N) {_UNIT}? (each | apiece) (?! WORD)")
_GRAND_TOTAL = phrase(f"OPEN (<count> N) ({CALLS} {_IN_ALL}? | {_IN_ALL}) CLOSE")
_NONE = re.compile(r"(?i)(?:none|no\s+(?:\w+\s+)?(?:tool|call)s?|0)\b")
_SEPARATORS = words(", ; and then")
# These part two items only between a figure and a name: "a 6 / b 2", "31 calls: a 28".
_WEAK_SEPARATORS = words("or plus : MARK DASH")
_NAMES = words("TOOL NAME")
_PLACES = words("in on for before after during while")
_NEGATIONS = words("no not never none neither nor unused without")
_NOT_TOOLS = words(
    "over across in on for with from plus of and then all both about none no the a times "
    "session sessions including"
)


class _Item(NamedTuple):
    tokens: list[Token]
    clause: list[Token]
    """All the tokens between the semicolons around it."""


def tally_statements(text: str, start: int, vocabulary: Vocabulary) -> list[Statement]:
    """What `text[start:]` says of each tool, and of all together."""
    end = min(len(text), start + MAX_TALLY_CHARACTERS)
    tokens = [_as_tool(token, vocabulary) for token in tokenize(text, start, end, vocabulary)]
    by_tool: dict[str | None, Statement] = {}
    for item, clause in _shared_out(_items(tokens), vocabulary):
        said = {token.word for token in clause}
        statement = _read(text, Sentence(item, Context(vocabulary)))
        # A bare name says that the tool was called, unless the clause says the opposite.
        if statement and ("N" in {token.word for token in item} or not said & _NEGATIONS):
            # Calls that were sent by hand or by a script may have passed no recorder.
            statement = replace(statement, firm=statement.firm and not said & OUTSIDE_THE_LOG)
            earlier = by_tool.get(statement.tool)
            by_tool[statement.tool] = _add(earlier, statement) if earlier else statement
    if len(by_tool) > 1 and None not in by_tool:
        by_tool |= _bracketed_total(Sentence(tokens, Context(vocabulary)), by_tool.values())
    if not by_tool and (none := _NONE.match(text, start)):
        return [
            Statement(
                start=start, end=none.end(), kind="calls", tool=None, low=0, high=0, total=True
            )
        ]
    return list(by_tool.values())


def _as_tool(token: Token, vocabulary: Vocabulary) -> Token:
    """In this list, a plain word such as "normalize" is the tool of that name."""
    tool = vocabulary.tool(token.word) if token.word.islower() else None
    return replace(token, word="TOOL", name=tool) if tool else token


def _items(tokens: list[Token]) -> list[_Item]:
    """Brackets stay with their item, and so does ", plus 2 more"."""
    clause: list[Token] = []
    items = [_Item([], clause)]
    depth = 0
    for at, token in enumerate(tokens):
        depth = max(depth + (token.word == "OPEN") - (token.word == "CLOSE"), 0)
        ahead = [each.word for each in tokens[at + 1 : at + 4]]
        if depth == 0 and _separates(token.word, items[-1].tokens, ahead):
            clause = [] if token.word == ";" else clause
            items.append(_Item([], clause))
        else:
            items[-1].tokens.append(token)
            clause.append(token)
    return [item for item in items if item.tokens]


def _separates(word: str, item: list[Token], ahead: list[str]) -> bool:
    so_far = [token.word for token in item]
    if word in _WEAK_SEPARATORS:
        return "N" in so_far and (
            not _NAMES.isdisjoint(ahead[:2]) or (word == "MARK" and "N" in ahead)
        )
    return word == ";" or (word in _SEPARATORS and not _goes_on(so_far, word, ahead))


def _goes_on(so_far: list[str], joint: str, ahead: list[str]) -> bool:
    """As in "a, twice", "a 5, plus 2" and "a 5 on one day and 4 on the next"."""
    if _NAMES.isdisjoint(so_far) or not _NAMES.isdisjoint(ahead) or "N" not in ahead[:2]:
        return False
    if "N" not in so_far:
        return joint == "," and "each" not in ahead
    is_placed = so_far.count("N") == 1 and not _PLACES.isdisjoint(so_far[so_far.index("N") :][1:2])
    is_placed_too = joint != "," and is_placed and not _PLACES.isdisjoint(ahead[1:2])
    return ahead[0] == "plus" or ahead[:2] == ["N", "more"] or is_placed_too


def _shared_out(items: list[_Item], vocabulary: Vocabulary) -> list[_Item]:
    """In "a, b and c twice each", gives the count to every bare name before it."""
    count: list[Token] = []
    for item in reversed(items):
        if each := next(Sentence(item.tokens, Context(vocabulary)).find(_EACH), None):
            count = each.groups["count"]
        elif len(item.tokens) == 1 and item.tokens[0].word in ("TOOL", "NAME"):
            item.tokens.extend(count)
        else:
            count = []
    return items


def _bracketed_total(tally: Sentence, counts: Iterable[Statement]) -> dict[str | None, Statement]:
    """A last "(15 calls in all)". It is one tool's unless it exceeds them all."""
    for found in tally.find(_GRAND_TOTAL):
        is_of_all = all(found["count"].low > each.low for each in counts)
        if is_of_all and tally.word(found.after) in ("END", "MARK"):
            return {None: _statement(tally, found, None)}
    return {}


def _read(text: str, item: Sentence) -> Statement | None:
    opening = item.words.index("OPEN") if "OPEN" in item.has else len(item.words)
    for found in item.find(*_ITEMS):
        token = next(iter(found.groups.get("tool", ())), None)
        tool = _tool_name(text, token, item, found) if token else None
        # Only a tool's own name may come after other words, and nothing from inside brackets.
        is_placed = found.first == 0 or (found.first < opening and token and token.word == "TOOL")
        if is_placed and (tool or not token) and not (found.first and "no" in item.has):
            return _statement(item, found, tool)
    return None


def _tool_name(text: str, token: Token, item: Sentence, found: Found) -> str | None:
    if token.word == "TOOL":
        return token.name
    written = text[token.start : token.end].strip("`")
    if known := item.context.vocabulary.tool(written):
        return known
    ends_item = item.word(found.after) in ("END", "OPEN", "MARK")
    is_name = token.word != written.lower() or "_" in written or ends_item
    return written if is_name and written.lower() not in _NOT_TOOLS else None


def _statement(item: Sentence, found: Found, tool: str | None) -> Statement:
    count = found["count"] if "count" in found else Token("N", 0, 0, low=1)
    statement = Statement(
        start=item.tokens[found.first].start,
        end=item.tokens[found.after - 1].end,
        kind="calls",
        tool=tool,
        low=count.low,
        high=count.high,
        approximate=count.approximate or "guess" in found,
        total=True,
        # A plain word that no run knows may be no tool at all, as in "rejected 3".
        firm=not tool or not tool.isalpha() or bool(item.context.vocabulary.tool(tool)),
    )
    # In "12 (9 green plus 3 red)" the brackets split the count; in "12 (plus 1)" they add to it.
    additions = [each for each in item.find(_ADDITION) if each.first == found.after]
    if "OPEN" not in item.has:
        additions += (each for each in item.find(_SECOND_PLACE) if each.tokens[0] is count)
    # Calls that the author does not count may be in the log or not.
    for aside in (each for each in item.find(_SET_ASIDE) if each.first == found.after):
        return _add(statement, replace(statement, low=0, high=aside["count"].high))
    for addition in additions[:1]:
        extra = addition["count"]
        more = replace(statement, end=extra.end, low=extra.low, high=extra.high)
        statement = replace(_add(statement, more), end=extra.end)
    return statement


def _add(first: Statement, second: Statement) -> Statement:
    high = None if first.high is None or second.high is None else first.high + second.high
    return replace(
        first,
        low=first.low + second.low,
        high=high,
        approximate=first.approximate or second.approximate,
        firm=first.firm and second.firm,
    )
