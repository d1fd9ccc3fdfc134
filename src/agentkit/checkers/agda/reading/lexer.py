"""Agda's words, with the columns that its layout rule needs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from agentkit.checkers.agda.literate import split_literate
from agentkit.checkers.declarations import Role
from agentkit.checkers.hazards import comment_end, without_comments

Site = tuple[str, int]
"""Where a name is bound: a module, and an offset in its text."""

LAYOUT_KEYWORDS = frozenset(
    """abstract do field instance let macro mutual opaque postulate primitive private variable
    where""".split()  # noqa: SIM905
)
_KEYWORDS = LAYOUT_KEYWORDS | frozenset(
    """coinductive constructor data eta-equality forall hiding import in inductive infix infixl
    infixr interleaved module no-eta-equality open overlap pattern public quote quoteTerm record
    renaming rewrite syntax tactic unfolding unquote unquoteDecl unquoteDef using
    with""".split()  # noqa: SIM905
)
_SYMBOLS = r"( ) { } ⦃ ⦄ ⦇ ⦈ ; . .. ... … @ = | : -> → \ λ ∀ _"
_ROLES: dict[str, Role] = {
    **dict.fromkeys(_KEYWORDS, "keyword"),
    **dict.fromkeys(_SYMBOLS.split(), "symbol"),
    "?": "hole",
}
_PART = r'[^\s(){};.@"]'
_WORD = re.compile(
    rf"""(?P<comment>--.*)
    |(?P<pragma>\{{-\#(?s:.*?)\#-\}})
    |(?P<nested>\{{[-!])
    |(?P<literal>"(?>(?:[^"\\\n]|\\[\s\S])*)"?|'(?:[^\\'\n]|\\.[^'\s]*)'(?!{_PART})
      |-?(?:0x[\da-fA-F_]+|0b[01_]+|[0-9][0-9_]*(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?)(?!{_PART}))
    |\\(?![-!\#$%&*+,/:<=>?^|~`\[\]\\])|{_PART}++(?>(?:\.{_PART}++)*)|\.{{1,3}}|\S""",
    re.VERBOSE,
)
_LINE_END = re.compile("\r\n|[\r\f\x85\u2028\u2029]")
_IMPORT = re.compile(rf"import(?<!{_PART}import)\s+({_PART}+(?:\.{_PART}+)*)")
_HOLE = re.compile(rf"\{{!|\?(?<!{_PART}\?)(?!{_PART})")
_BRACKETS = {
    "{-": re.compile(r"(?P<open>\{-)|(?P<close>-\})"),
    "{!": re.compile(r"(?P<open>\{!)|(?P<close>!\})"),
}
_NOT_CODE = re.compile(
    rf"""(?P<open>\{{-)|--(?<!{_PART}--).*|'\\?"'|"(?>(?:[^"\\\n]|\\[\s\S])*)"?"""
)
_PRAGMA_WORD = re.compile(r"\{-#|#-\}|(?:(?!#-\})\S)+")


@dataclass(slots=True, eq=False)
class Word:
    text: str
    role: Role
    start: int
    line: int
    column: int
    gap: int | None
    """For the first word of a line, where the word before it ends. None for any other."""
    site: Site | None = None

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def code_of(file: str, text: str) -> str:
    """With spaces for the prose, so that offsets hold."""
    code = split_literate(file, text).code
    if code is text:
        return text
    pairs = zip(code.split("\n"), text.split("\n"), strict=True)
    return "\n".join(kept.ljust(len(line)) for kept, line in pairs)


def lex(code: str) -> list[Word]:
    words: list[Word] = []
    line, line_start, previous, end = 1, 0, 0, 0
    for start, text, role in _spans(code):
        gap = None if words else 0
        if breaks := code.count("\n", previous, start):
            line += breaks
            line_start = code.rfind("\n", previous, start) + 1
            if line_start > end:
                gap = end
        words.append(Word(text, role, start, line, start - line_start, gap))
        previous, end = start, start + len(text)
    return words


def _spans(code: str) -> Iterator[tuple[int, str, Role]]:
    position = 0
    while found := _WORD.search(code, position):
        start, position = found.span()
        text = found[0]
        match found.lastgroup:
            case None:
                yield start, text, _ROLES.get(text, "name")
            case "literal":
                yield start, text, "literal"
            case "pragma":
                for word in _PRAGMA_WORD.finditer(code, start, position):
                    yield word.start(), word[0], "symbol" if word[0] in ("{-#", "#-}") else "name"
            case "nested":
                position = comment_end(code, position, _BRACKETS[text])
                if text == "{!":
                    yield start, code[start:position], "hole"


def source_text(content: bytes) -> str:
    """As Agda counts its offsets: with no byte-order mark, and one character for a line's end."""
    return _LINE_END.sub("\n", content.decode("utf-8-sig", "replace"))


def imports_in(file: str, text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_IMPORT.findall(_bare_code(file, text))))


def options_in(text: str) -> list[str]:
    return " ".join(re.findall(r"\{-#\s*OPTIONS\s([^#]*)#-\}", text)).split()


def has_holes(file: str, text: str) -> bool:
    return bool(_HOLE.search(text) and _HOLE.search(_bare_code(file, text)))


def _bare_code(file: str, text: str) -> str:
    """Without comments, strings and pragmas. Several times quicker than `lex`."""
    return without_comments(split_literate(file, text).code, _NOT_CODE, _BRACKETS["{-"])
