"""`FILL`, which a scaffold leaves where its author has still to write. Light enough for hooks."""

import re

PLACEHOLDER = re.compile(r"`[^`]*`|\b(FILL)\b(?![_-]\w)")
"""A match counts only with its group: the others are code spans, which merely quote the word."""


def has_placeholder(text: str) -> bool:
    return any(match[1] for match in PLACEHOLDER.finditer(text))
