"""Agda's layout rule: which words make one statement of a block."""

from collections.abc import Collection, Iterator, Sequence

from agentkit.checkers.agda.reading.lexer import LAYOUT_KEYWORDS, Word

Words = Sequence[Word]
NESTING = {
    **dict.fromkeys(("(", "{", "⦃", "⦇", "{-#"), 1),
    **dict.fromkeys((")", "}", "⦄", "⦈", "#-}"), -1),
}


def statements(block: Words) -> Iterator[Words]:
    if not block:
        return
    column = -1 if _is_stacked(block) else block[0].column
    start, in_pragma = 0, False
    for index, word in enumerate(block):
        if word.gap is not None and word.column <= column and index > start and not in_pragma:
            yield from _between_semicolons(block[start:index])
            start = index
        if word.text == "{-#":
            in_pragma = True
        elif word.text == "#-}":
            in_pragma = False
    yield from _between_semicolons(block[start:])


def outermost(words: Words) -> Iterator[tuple[int, Word]]:
    """The words outside all brackets, and the outermost brackets that open, with their indices."""
    depth = 0
    for index, word in enumerate(words):
        if depth == 0:
            yield index, word
        if word.text in NESTING:
            depth = max(0, depth + NESTING[word.text])


def find(words: Words, texts: Collection[str]) -> int:
    """The first of these outside all brackets; else the end."""
    return next((index for index, word in outermost(words) if word.text in texts), len(words))


def find_where(words: Words) -> int:
    """The `where` that opens a block of declarations; else the end."""
    for index, word in outermost(words):
        if word.text == "where" and words[index - 1].text not in ("λ", "\\", "record"):
            return index
    return len(words)


def inner_statement(words: Words) -> Words:
    """The statement that these words begin with, in a `let` or in a telescope's brackets."""
    depth = 0
    for index, word in enumerate(words):
        depth += NESTING.get(word.text, 0)
        is_outdented = index and word.gap is not None and word.column <= words[0].column
        if depth < 0 or is_outdented or (depth == 0 and word.text in ("in", ";")):
            return words[:index]
    return words


def _is_stacked(block: Words) -> bool:
    """As after `private` in `private variable`: the next line belongs to the innermost block."""
    if block[0].gap is not None:
        return False
    second_line = next((index for index, word in enumerate(block) if word.gap is not None), 0)
    return (
        second_line > 0
        and block[second_line - 1].text in LAYOUT_KEYWORDS
        and block[second_line].column <= block[0].column
    )


def _between_semicolons(words: Words) -> Iterator[Words]:
    start = open_blocks = 0
    for index, word in outermost(words):
        if word.text == ";" and not open_blocks:
            if index > start:
                yield words[start:index]
            start = index + 1
        elif word.text in LAYOUT_KEYWORDS:
            open_blocks += 1
        elif word.text == "in":
            open_blocks -= 1
    if start < len(words):
        yield words[start:]
