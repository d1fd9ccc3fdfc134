"""Counts in a table that has a row for each tool."""

from markdown_it.token import Token

from agentkit.reports.claims.lexing import tokenize
from agentkit.reports.claims.sentence import Context
from agentkit.reports.claims.statement import ClaimKind, Sense, Statement
from agentkit.reports.markdown import Block

_COLUMNS: dict[str, tuple[ClaimKind, Sense | None]] = {
    "calls": ("calls", None),
    "count": ("calls", None),
    "failed": ("failures", "failed"),
    "failures": ("failures", "failed"),
    "rejected": ("failures", "rejected"),
    "refused": ("failures", "refused"),
}
MAX_COLUMNS, MAX_ROWS = 12, 100
_TOKENS_IN_A_CELL = 3


def cell_statements(tokens: list[Token], block: Block, context: Context) -> list[Statement]:
    """What a cell says, given the tool that opens its row and the heading of its column."""
    row = _last_before(tokens, block.index, "tr_open", MAX_COLUMNS * _TOKENS_IN_A_CELL)
    head = _last_before(tokens, block.index, "thead_open", MAX_ROWS * MAX_COLUMNS)
    if row is None or head is None or row == head + 1:
        return []
    tool = context.vocabulary.tool(tokens[row + 2].content.strip("`*"))
    heading = tokens[head + 1 + block.index - row].content.strip("*").lower()
    figure = tokenize(block.text, 0, len(block.text), context.vocabulary)
    if not tool or heading not in _COLUMNS or [token.word for token in figure] != ["N"]:
        return []
    kind, sense = _COLUMNS[heading]
    return [
        Statement(
            start=0,
            end=len(block.text),
            kind=kind,
            tool=tool,
            low=figure[0].low,
            high=figure[0].high,
            approximate=figure[0].approximate,
            sense=sense,
            # Outside "Tools used", a table may be of a benchmark or of many sessions.
            firm=context.lists_tools and not context.about_others,
        )
    ]


def _last_before(tokens: list[Token], index: int, kind: str, reach: int) -> int | None:
    places = range(index, max(index - reach, -1), -1)
    return next((place for place in places if tokens[place].type == kind), None)
