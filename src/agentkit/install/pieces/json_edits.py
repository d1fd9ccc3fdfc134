"""Adding to JSON in the style of its neighbours, and taking the addition out again."""

import json
import re
from typing import Any

from agentkit.install.pieces.base import Document
from agentkit.install.pieces.jsonc import Item, Value, parse


def append(document: Document, parent: Value, key: str | None, data: Any) -> None:
    """Add a last member or element. An empty parent loses the space between its brackets."""
    text, newline = document.text, document.newline
    name = "" if key is None else f"{json.dumps(key)}: "
    outer, at = _indent_at(text, parent.start), parent.last_token_end
    last = parent.items[-1] if parent.items else None
    if last and "\n" not in text[parent.start : parent.end]:
        addition = f" {name}{json.dumps(data)}"
    else:
        own_line = last and "\n" in text[parent.start : last.start]
        indent = (
            _indent_at(text, last.start) if last and own_line else outer + _indent_unit(document)
        )
        addition = newline + indent + name + _formatted(document, data, indent)
    if last is None and not parent.comments:
        document.splice(at, parent.end - 1, addition + newline + outer)
    elif last is None:
        document.splice(at, at, addition)
    elif last.comma is not None:
        document.splice(at, at, addition + ",")
    else:
        document.splice(last.value.end, at, "," + text[last.value.end : at] + addition)


def delete(document: Document, parent: Value, item: Item) -> None:
    """Take out a member or element with one comma, and leave every comment."""
    text = document.text
    head, tail = text[: item.start].rstrip(" \t"), text[item.value.end :]
    if item.comma is not None:
        tail = text[item.value.end : item.comma] + text[item.comma + 1 :]
    # Joining two lines must not pull the rest of this one into a `//` comment.
    if re.match(r"[ \t]*\r?\n", tail) or not item.follows_line_comment:
        head = head.removesuffix("\n").removesuffix("\r")
    previous = parent.items[-2].comma if len(parent.items) > 1 else None
    if item.comma is None and previous is not None:
        head = head[:previous] + head[previous + 1 :]
    document.text = head + tail


def overwrite(document: Document, value: Value, data: Any) -> None:
    text = document.text
    on_one_line = "\n" not in text[value.start : value.end]
    indent = _indent_at(text, value.start)
    new = json.dumps(data) if on_one_line else _formatted(document, data, indent)
    document.splice(value.start, value.end, new)


def prepend(document: Document, array: Value, tokens: list[str]) -> None:
    """Put elements, given as JSON text, first in an array."""
    if not array.items:
        document.splice(array.start + 1, array.start + 1, ", ".join(tokens))
        return
    first = array.items[0].start
    gap = document.text[array.start + 1 : first]
    separator = "," + (gap if gap.isspace() else " ")
    document.splice(first, first, "".join(token + separator for token in tokens))


def leading_span(array: Value, count: int) -> tuple[int, int]:
    """What `prepend` wrote for so many elements."""
    start, last = array.items[0].start, array.items[count - 1]
    if len(array.items) > count:
        return start, array.items[count].start
    return start, last.value.end if last.comma is None else last.comma + 1


def _formatted(document: Document, data: Any, indent: str) -> str:
    """Objects on several lines; lists of plain values on one."""
    nested = isinstance(data, list) and any(isinstance(each, dict) for each in data)
    if not data or not (nested or isinstance(data, dict)):
        return json.dumps(data, ensure_ascii=False)
    inner = indent + _indent_unit(document)
    names = [""] * len(data) if nested else [f"{json.dumps(key)}: " for key in data]
    values = data if nested else data.values()
    lines = (
        inner + name + _formatted(document, value, inner)
        for name, value in zip(names, values, strict=True)
    )
    opener, closer = "[]" if nested else "{}"
    newline = document.newline
    return opener + newline + f",{newline}".join(lines) + newline + indent + closer


def _indent_at(text: str, offset: int) -> str:
    line = text[text.rfind("\n", 0, offset) + 1 : offset]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _indent_unit(document: Document) -> str:
    root = parse(document)
    return (root and root.items and _indent_at(document.text, root.items[0].start)) or "  "
