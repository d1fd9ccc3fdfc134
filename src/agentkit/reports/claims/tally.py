"""The statements in the header's "Tools called", where every count is a total."""

import re
from dataclasses import replace

from agentkit.reports.claims.assertion import OUTSIDE_THE_LOG
from agentkit.reports.claims.lexing import tokenize
from agentkit.reports.claims.phrases import CALLS, phrase, words
from agentkit.reports.claims.sentence import Context, Found, Sentence
from agentkit.reports.claims.statement import Statement
from agentkit.reports.claims.tokens import Token
from agentkit.reports.claims.vocabulary import Vocabulary

MAX_TALLY_CHARACTERS = 20_000

_NAME = "(<tool> TOOL | NAME | CODE | WORD)"
_UNIT = f"(times | x | {CALLS})"
_IN_ALL = "(in all | in total | total | altogether | overall)"
_ITEMS = (
    phrase(f"(a? total of? | {_IN_ALL}) :? (<count> N) {_UNIT}?"),
    phrase(f"(<count> N) (mcp | tool | server)? ({CALLS} {_IN_ALL}? | {_IN_ALL}) (?! to | of)"),
    phrase(f"{_NAME} (: | x | DASH | called)? (only | just)? (<count> N) {_UNIT}?"),
    phrase(f"{_NAME} OPEN x? (<count> N) {_UNIT}? (CLOSE | (?= , | ; | :))"),
    phrase(f"(<count> N) ({_UNIT} (to | of)?)? (<tool> TOOL | NAME | CODE) {CALLS}?"),
    phrase("(<tool> TOOL | NAME) (?! N)"),
)
_ADDITION = phrase("OPEN? (plus | and another) (<count> N) (?! TOOL | NAME)")
_NONE = re.compile(r"(?i)(?:none|no\s+(?:\w+\s+)?(?:tool|call)s?|0)\b")
_SEPARATORS = words(", ; and then")
_NEGATIONS = words("no not never none neither nor unused without")
_NOT_TOOLS = words(
    "over across in on for with from plus of and then all both about none no the a times "
    "session sessions including"
)


def tally_statements(text: str, start: int, vocabulary: Vocabulary) -> list[Statement]:
    """What `text[start:]` says of each tool, and of all together."""
    end = min(len(text), start + MAX_TALLY_CHARACTERS)
    tokens = tokenize(text, start, end, vocabulary)
    by_tool: dict[str | None, Statement] = {}
    for item, clause in _items(tokens):
        said = {token.word for token in clause}
        statement = _read(text, Sentence(item, Context(vocabulary)))
        # A bare name says that the tool was called, unless the clause says the opposite.
        if statement and ("N" in {token.word for token in item} or not said & _NEGATIONS):
            # Calls that were sent by hand or by a script may have passed no recorder.
            statement = replace(statement, firm=statement.firm and not said & OUTSIDE_THE_LOG)
            earlier = by_tool.get(statement.tool)
            by_tool[statement.tool] = _add(earlier, statement) if earlier else statement
    if not by_tool and (none := _NONE.match(text, start)):
        return [
            Statement(
                start=start, end=none.end(), kind="calls", tool=None, low=0, high=0, total=True
            )
        ]
    return list(by_tool.values())


def _items(tokens: list[Token]) -> list[tuple[list[Token], list[Token]]]:
    """The list's items, each with the clause that holds it. Brackets stay with their item."""
    clause: list[Token] = []
    items: list[tuple[list[Token], list[Token]]] = [([], clause)]
    depth = 0
    for token in tokens:
        depth = max(depth + (token.word == "OPEN") - (token.word == "CLOSE"), 0)
        if depth == 0 and token.word in _SEPARATORS:
            clause = [] if token.word == ";" else clause
            items.append(([], clause))
        else:
            items[-1][0].append(token)
            clause.append(token)
    return [(item, clause) for item, clause in items if item]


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
        approximate=count.approximate,
        total=True,
        # A plain word that no run knows may be no tool at all, as in "rejected 3".
        firm=not tool or not tool.isalpha() or bool(item.context.vocabulary.tool(tool)),
    )
    # In "12 (9 green plus 3 red)" the brackets split the count; in "12 (plus 1)" they add to it.
    for addition in (each for each in item.find(_ADDITION) if each.first == found.after):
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
