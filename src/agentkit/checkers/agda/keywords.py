"""The pragmas, imports and assuming words in Agda code, found as Agda's lexer finds them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agentkit.checkers.hazards import comment_end

ASSUMING = ("postulate", "primTrustMe", "declarePostulate")
ERASING = "primEraseEquality"
PRAGMA = "{-#"

# Nearly any character may be part of a name: `x--y` and `my-postulate` are each one.
_START, _END = r'(?<![^\s(){};.@"])', r'(?![^\s(){};.@"])'
_STRING = r'"(?>(?:[^"\\\n]|\\[\s\S])*)"?'
_TOKENS = re.compile(
    rf"""(?P<pragma>\{{-#)|(?P<comment>\{{-)|{_START}--.*|{_STRING}|{_START}'\\?"'"""
    rf"|{_START}(?P<word>{'|'.join((*ASSUMING, ERASING, 'import', 'module'))}){_END}"
)
_NESTING = re.compile(r"(?P<open>\{-)|(?P<close>-\})")
_NEXT_NAME = re.compile(r"(?>(?:\s|--.*)*)(?:(?P<comment>\{-)|(?P<name>[^\s(){};]*))")
_PRAGMA_WORD = re.compile(rf'{_STRING}|[^\s"]+')
_FOREIGN_WORD = re.compile(r"\S+")


class Keyword(NamedTuple):
    words: list[str]
    """One word; or `import` or `module`, and the name; or `{-#` and the words of a pragma."""
    line: int


def keywords(code: str, until_last: tuple[str, ...]) -> Iterator[Keyword]:
    """Lexing is slow, so it stops once the text holds none of `until_last` any more."""
    last = max(map(code.rfind, until_last))
    position, counted, line = 0, 0, 1
    while position <= last and (found := _TOKENS.search(code, position)):
        position = found.end()
        line, counted = line + code.count("\n", counted, found.start()), found.start()
        match found.lastgroup:
            case "comment":
                position = comment_end(code, position, _NESTING)
            case "word" if found[0] in ("import", "module"):
                yield Keyword([found[0], _next_name(code, position)], line)
            case "word":
                yield Keyword([found[0]], line)
            case "pragma":
                words, position = _read_pragma(code, position)
                yield Keyword([PRAGMA, *words], line)


def _next_name(code: str, position: int) -> str:
    while (found := _NEXT_NAME.match(code, position)) and found["comment"]:
        position = comment_end(code, found.end(), _NESTING)
    return found["name"] if found else ""


def _read_pragma(code: str, position: int) -> tuple[list[str], int]:
    """Its words and its end. Only a whole word ends it, and foreign code may hold pragmas."""
    words, depth, pattern = list[str](), 1, _PRAGMA_WORD
    while found := pattern.search(code, position):
        position = found.end()
        depth += (found[0] == PRAGMA) - (found[0] == "#-}")
        if depth == 0:
            return words, position
        words.append(found[0])
        if found[0] == "FOREIGN":
            pattern = _FOREIGN_WORD
    return words, len(code)
