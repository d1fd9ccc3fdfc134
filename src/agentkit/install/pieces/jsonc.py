"""JSON with comments and trailing commas, parsed so that each value knows its place in the text."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from agentkit.install.pieces.base import Document, Keys

MAX_JSON_DEPTH = 64

_FILLER = re.compile(r"[ \t\r\n]+|//[^\r\n]*|/\*.*?\*/", re.DOTALL)
_SCALAR = re.compile(r'"(?>(?:[^"\\\n]+|\\.)*)"|[-+.\w]+')
_CLOSERS = {"{": "}", "[": "]"}


@dataclass
class Value:
    start: int
    end: int
    data: Any
    items: list["Item"] = field(default_factory=list)
    last_token_end: int = 0
    """In an object or array: the end of whatever precedes the closing bracket, comments too."""
    comments: int = 0
    """How many lie inside it, or between it and its name."""


@dataclass
class Item:
    """A member of an object, or an element of an array."""

    start: int
    key: str | None
    value: Value
    follows_line_comment: bool
    comma: int | None = None


def parse(document: Document) -> Value | None:
    """None for a file of nothing but space and comments."""
    parser = _Parser(document)
    if not parser.peek():
        return None
    comments_before = parser.comments
    value = parser.value(1)
    value.comments = parser.comments - comments_before
    if parser.peek():
        raise document.fault(parser.at, "not valid JSON: text follows the last bracket")
    return value


def locate(document: Document, keys: Keys) -> Value | None:
    value = parse(document)
    for key in keys:
        item = value and member(document, value, key)
        value = item.value if item else None
    return value


def member(document: Document, parent: Value, key: str) -> Item | None:
    if not isinstance(parent.data, dict):
        raise document.fault(parent.start, f"expected an object here, to hold `{key}`")
    found = [item for item in parent.items if item.key == key]
    if len(found) > 1:
        raise document.fault(found[1].start, f"`{key}` is set twice", "Keep one of the two.")
    return found[0] if found else None


class _Parser:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.text = document.text
        self.at = self.last_token_end = self.comments = self.line_comment_end = 0

    def peek(self) -> str:
        """The next character that is neither space nor comment."""
        while filler := _FILLER.match(self.text, self.at):
            self.at = filler.end()
            if filler[0].startswith("/"):
                self.last_token_end = self.at
                self.comments += 1
            if filler[0].startswith("//"):
                self.line_comment_end = self.at
        return self.text[self.at : self.at + 1]

    def take(self, symbol: str) -> bool:
        if found := self.peek() == symbol:
            self.at = self.last_token_end = self.at + 1
        return found

    def value(self, depth: int) -> Value:
        if (opener := self.peek()) in _CLOSERS:
            return self._container(opener, depth)
        start, token = self.at, _SCALAR.match(self.text, self.at)
        try:
            data = json.loads(token[0] if token else "")
        except ValueError:
            raise self._expected("a value") from None
        self.at = self.last_token_end = start + len(token[0] if token else "")
        return Value(start, self.at, data)

    def _container(self, opener: str, depth: int) -> Value:
        if depth > MAX_JSON_DEPTH:
            raise self.document.fault(self.at, f"nested deeper than the limit of {MAX_JSON_DEPTH}")
        start, closer = self.at, _CLOSERS[opener]
        self.take(opener)
        items: list[Item] = []
        while self.peek() != closer:
            if items and items[-1].comma is None:
                raise self._expected(f"`,` or `{closer}`")
            items.append(self._item(depth + 1, named=opener == "{"))
        last_token_end = self.last_token_end
        self.take(closer)
        values = [item.value.data for item in items]
        data = {item.key: item.value.data for item in items} if opener == "{" else values
        return Value(start, self.at, data, items, last_token_end)

    def _item(self, depth: int, named: bool) -> Item:
        start, comments_before = self.at, self.comments
        follows_line_comment = self.line_comment_end == self.last_token_end
        key = self._key() if named else None
        value = self.value(depth)
        value.comments = self.comments - comments_before
        comma = self.at - 1 if self.take(",") else None
        return Item(start, key, value, follows_line_comment, comma)

    def _key(self) -> str:
        if self.peek() != '"':
            raise self._expected("a name in double quotes")
        key: str = self.value(0).data
        if not self.take(":"):
            raise self._expected("`:`")
        return key

    def _expected(self, what: str) -> Exception:
        return self.document.fault(self.at, f"not valid JSON: expected {what}")
