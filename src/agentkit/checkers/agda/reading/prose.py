"""The prose or comment above a declaration, without its markup."""

import re

MAX_CHARACTERS = 1200
_MARKUP = re.compile(
    r"(?m)^[ \t]*(?:```.*|\\(?:begin|end)\{code\}.*|#\+(?i:begin|end)_src.*|\\agda\{|[-=*]{4,})$"
    r"|<!--|-->|\{-+|-+\}|^[ \t]*--+[ |]*"
)
_FRONT_MATTER = re.compile(r"(?s)\A---\n.*?\n---\n")


def prose_between(text: str, start: int, end: int) -> str:
    """The last paragraphs between two words of code. The first word's line keeps its comment."""
    gap = text[start:end].partition("\n")[2] if start else _FRONT_MATTER.sub("", text[:end])
    if not gap.strip():
        return ""
    paragraphs = [" ".join(each.split()) for each in re.split(r"\n\s*\n", _MARKUP.sub("", gap))]
    kept: list[str] = []
    for paragraph in filter(None, reversed(paragraphs)):
        if kept and sum(map(len, kept)) + len(paragraph) > MAX_CHARACTERS:
            break
        kept.insert(0, paragraph[:MAX_CHARACTERS])
    return "\n\n".join(kept)
