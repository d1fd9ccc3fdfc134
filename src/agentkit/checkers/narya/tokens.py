"""Narya's source text as tokens. Every character but white space lies in exactly one."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple, cast

Kind = Literal[
    "comment", "string", "hole", "keyword", "name", "constructor", "field", "symbol", "unclosed"
]

COMMAND_KEYWORDS = frozenset({
    "axiom", "chdir", "def", "display", "echo", "end", "export", "fmt", "import", "notation",
    "option", "quit", "section", "show", "solve", "split", "synth", "undo",
})  # fmt: skip
KEYWORDS = COMMAND_KEYWORDS | {
    "and", "codata", "data", "in", "let", "match", "rec", "return", "sig",
}  # fmt: skip
OPENING, CLOSING = frozenset("([{"), frozenset(")]}")
MAPS_TO = ("↦", "⤇")
TYPE_FORMERS = ("data", "codata", "sig")

_UNICODE = {"->": "→", "=>": "⇒", "|->": "↦", "|=>": "⤇", ":=": "≔", "::=": "⩴", "+=": "⩲"}
_OPERATOR = r"~!@#$%&*/=+|,<>:;^\-"
_ALONE = r"()\[\]{}↦⤇→⇒≔⩴⩲…"
_LETTER = rf"[^ \t\r\n`.?⁇¿ʔ⁽⁾{_OPERATOR}{_ALONE}]"
# Guillemets quote a part of a name. Narya lets them nest without limit, and this once.
_PART = rf"(?:«(?>(?:[^«»]|«[^«»]*+»)*)»|{_LETTER}++)"
_TOKEN = re.compile(
    r"(?P<comment>`[^\n]*)|(?P<block>\{`)"
    r'|(?P<string>"(?>(?:[^"\\]|\\.)*)")|(?P<unclosed>".*)'
    r"|(?:⁇\d+)?(?:(?P<hole>\?)|(?P<filled>¿))"
    rf"|(?P<symbol>⁽[^⁾\s]*+⁾|\^\^\(\w*+\)|#{_PART}(?>(?:\.{_PART})*)"
    rf"|[{_OPERATOR}]++|[{_ALONE}⁇ʔ⁽⁾])"
    rf"|(?P<word>\.*+{_PART}(?>(?:\.++{_PART})*)\.*+|\.++)",
    re.DOTALL,
)
_NESTED: dict[str, tuple[Kind, re.Pattern[str]]] = {
    "block": ("comment", re.compile(r"(?P<open>\{`)|`\}")),
    "filled": ("hole", re.compile(r"(?P<open>¿)|ʔ")),
}


class Token(NamedTuple):
    kind: Kind
    """A numeral is a `name`. A comment, string or hole that never ends is `unclosed`."""
    text: str
    start: int
    """In code points."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def spelling(self) -> str:
        """The text, with `≔` for `:=` and so on."""
        return _UNICODE.get(self.text, self.text)


def tokens(text: str, start: int = 0) -> Iterator[Token]:
    position = start
    while found := _TOKEN.search(text, position):
        group, position = found.lastgroup or "", found.end()
        if group in _NESTED:
            kind, marks = _NESTED[group]
            if (end := _closed_at(text, position, marks)) is None:
                kind, end = "unclosed", len(text)
            position = end
        else:
            kind = _kind_of_word(found[0]) if group == "word" else cast(Kind, group)
        yield Token(kind, text[found.start() : position], found.start())


def code_tokens(text: str, start: int = 0) -> Iterator[Token]:
    return (token for token in tokens(text, start) if token.kind != "comment")


def _closed_at(text: str, start: int, marks: re.Pattern[str]) -> int | None:
    depth = 1
    for mark in marks.finditer(text, start):
        depth += 1 if mark["open"] else -1
        if not depth:
            return mark.end()
    return None


def _kind_of_word(word: str) -> Kind:
    if word in KEYWORDS:
        return "keyword"
    if word == "_" or not word.strip("."):
        return "symbol"
    return "field" if word[0] == "." else "constructor" if word[-1] == "." else "name"
