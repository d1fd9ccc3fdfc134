"""Splits an expression into words and bracketed groups."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_TOKEN = re.compile(
    r""""(?:\\.|[^"\\])*"|'(?:\\[^']+|[^'\\])'(?![^\s(){};])|[(){};\\]|[^\s(){};]+"""
)
_CLOSERS = {"(": ")", "{": "}", "⦃": "⦄"}
_SPELLINGS = {"->": "→", "forall": "∀", "\\": "λ", ".⦃": "⦃", "..⦃": "⦃"}
# Marks of irrelevance and erasure, such as `.` and `@0`.
_MODALITY = re.compile(r"\.\.?|@\w+")


class Unreadable(Exception):
    """The text is no expression. `offset` counts characters from 0."""

    def __init__(self, problem: str, offset: int) -> None:
        super().__init__(problem)
        self.problem = problem
        self.offset = offset


class Token(NamedTuple):
    text: str
    """A word, or a group's opening bracket. `⦃` also stands for `{{`."""
    offset: int
    inside: "list[Token] | None" = None
    """None for a word."""

    def __str__(self) -> str:
        if self.inside is None:
            return self.text
        return f"{self.text} {joined(self.inside)} {_CLOSERS[self.text]}"


def tokenize(text: str) -> list[Token]:
    tokens: list[Token] = []
    open_groups: list[tuple[Token, list[Token]]] = []
    for match in _TOKEN.finditer(text):
        word, offset = _SPELLINGS.get(match[0], match[0]), match.start()
        if word in _CLOSERS:
            open_groups.append((Token(word, offset), tokens))
            tokens = []
        elif word in (")", "}", "⦄"):
            if not open_groups or _CLOSERS[open_groups[-1][0].text] != word:
                raise Unreadable(f"this `{word}` closes nothing", offset)
            opener, outer = open_groups.pop()
            outer.append(_group(opener, tokens))
            tokens = outer
        elif word[0] not in ".@" or not _MODALITY.fullmatch(word):
            tokens.append(Token(word, offset))
    if open_groups:
        opener = open_groups[-1][0]
        raise Unreadable(f"this `{opener.text}` is never closed", opener.offset)
    return tokens


def words_in(tokens: list[Token]) -> Iterator[Token]:
    for token in tokens:
        if token.inside is None:
            yield token
        else:
            yield from words_in(token.inside)


def position_of(word: str, tokens: list[Token]) -> int | None:
    return next((n for n, token in enumerate(tokens) if token.text == word), None)


def joined(tokens: list[Token]) -> str:
    return " ".join(map(str, tokens))


def _group(opener: Token, inside: list[Token]) -> Token:
    if opener.text == "{" and len(inside) == 1 and inside[0].text == "{":
        return Token("⦃", opener.offset, inside[0].inside)
    return Token(opener.text, opener.offset, inside)
