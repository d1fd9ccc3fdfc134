"""A table's cell, read as a sentence together with its row's label and its column's heading."""

from dataclasses import replace

from markdown_it.token import Token

from agentkit.reports.claims.lexing import tokenize
from agentkit.reports.claims.prose import prose_statements, sentence_statements
from agentkit.reports.claims.sentence import Context, Sentence
from agentkit.reports.claims.statement import Statement
from agentkit.reports.markdown import Block, piece

MAX_COLUMNS, MAX_ROWS = 12, 100
_TOKENS_IN_A_CELL = 3
_FIGURES = (["N"], ["TIME"], ["N", "of", "N"])


def cell_statements(tokens: list[Token], block: Block, context: Context) -> list[Statement]:
    row = _last_before(tokens, block.index, "tr_open", MAX_COLUMNS * _TOKENS_IN_A_CELL)
    head = _last_before(tokens, block.index, "thead_open", MAX_ROWS * MAX_COLUMNS)
    figure = tokenize(block.text, 0, len(block.text), context.vocabulary)
    if row is None or head is None or [token.word for token in figure] not in _FIGURES:
        return prose_statements(block.text, context)
    cells = tokens[row + 2], tokens[head + 1 + block.index - row]
    label, heading = ("".join(map(piece, cell.children or ())) for cell in cells)
    label = f"`{label}`" if context.vocabulary.tool(label) else label
    heading = "calls" if heading.lower() == "count" else heading
    text = f"{label}: {block.text} {heading}"
    sentence = Sentence(tokenize(text, 0, len(text), context.vocabulary), context)
    # Outside "Tools used", a table of calls may be of a benchmark or of many sessions.
    stated = (each for each in sentence_statements(sentence) if each.end > len(label) + 1)
    whole = (replace(each, start=0, end=len(block.text)) for each in stated)
    return [e if context.lists_tools or e.kind == "fact" else replace(e, firm=False) for e in whole]


def _last_before(tokens: list[Token], index: int, kind: str, reach: int) -> int | None:
    places = range(index, max(index - reach, -1), -1)
    return next((place for place in places if tokens[place].type == kind), None)
