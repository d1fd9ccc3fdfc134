"""A source file as nested statements, by Agda's layout rule. The text is read, and not checked."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from agentkit.checkers.agda.reading.layout import Words, find, find_where, outermost, statements
from agentkit.checkers.agda.reading.lexer import Word, code_of, lex
from agentkit.drivers.agda.source import Source
from agentkit.drivers.types import Position

GROUPS = frozenset({"abstract", "instance", "macro", "opaque", "private"})
"""Keywords that open a block of ordinary definitions."""
_BLOCKS = GROUPS | {"field", "interleaved", "mutual", "postulate", "primitive", "variable"}
_ELLIPSES = ("...", "…")


class Statement:
    def __init__(self, words: Words, parent: "Statement | None" = None) -> None:
        self.words = words
        self.parent = parent

    @property
    def opening(self) -> str:
        return self.words[0].text

    @property
    def start(self) -> Position:
        return start_of(self.words[0])

    @property
    def end(self) -> Position:
        return end_of(self.words[-1])

    @cached_property
    def head(self) -> Words:
        """Its words before those of its children."""
        if self.parent is None:
            return []
        if self.opening in _BLOCKS:
            return self.words[: 2 if self.opening == "interleaved" else 1]
        return self.words[: find_where(self.words) + 1]

    @cached_property
    def children(self) -> list["Statement"]:
        return [Statement(each, self) for each in statements(self.words[len(self.head) :])]

    @cached_property
    def declared(self) -> list[str]:
        """The names before the colon of a signature. Empty for any other statement."""
        names = self.words[: find(self.words, (":",))]
        is_signature = len(names) < len(self.words) and all(each.role == "name" for each in names)
        return [each.text for each in names] if is_signature else []

    @property
    def is_clause(self) -> bool:
        return not self.declared and self.words[0].role != "keyword" and self.opening != "{-#"

    @property
    def continues_with(self) -> bool:
        return self.opening in _ELLIPSES

    def defines(self, name: str) -> bool:
        """Whether this is a clause whose left side spells the name."""
        left = self.words[: find(self.words, ("=", "with", "rewrite"))]
        return self.is_clause and spells({each.text for each in left}, name)

    def ancestors(self) -> list["Statement"]:
        """The outermost first, without the file itself."""
        parent = self.parent
        return [*parent.ancestors(), parent] if parent and parent.parent else []

    def descendants(self) -> Iterator["Statement"]:
        for child in self.children:
            yield child
            yield from child.descendants()

    def later_siblings(self) -> Sequence["Statement"]:
        siblings = self.parent.children if self.parent else [self]
        return siblings[siblings.index(self) + 1 :]

    def path_to(self, position: Position) -> list["Statement"]:
        """The statements within this one that hold the position, the outermost first."""
        for child in self.children:
            if child.start <= position < child.end:
                return [child, *child.path_to(position)]
        return []


def read_statements(path: Path, source: Source) -> Statement:
    """The whole file. Its top-level module's body may be that module's children, or follow it."""
    return Statement(lex(code_of(path.name, source.plain_text)))


def imported_modules(file: Statement) -> set[str]:
    pairs = zip(file.words, file.words[1:], strict=False)
    return {name.text for word, name in pairs if word.text == "import"}


def spells(words: set[str], name: str) -> bool:
    """Whether the words hold the name, whole or as the parts of an operator."""
    parts = set(name.split("_")) - {""}
    return name in words or (bool(parts) and parts <= words)


def start_of(word: Word) -> Position:
    return Position(word.line, word.column + 1)


def end_of(word: Word) -> Position:
    *earlier, last = word.text.split("\n")
    return Position(word.line + len(earlier), len(last) + 1 + (0 if earlier else word.column))


def unbracketed(text: str) -> str:
    """Agda prints a goal or a term in brackets where its hole is an argument."""
    is_bracketed = text.startswith("(") and len(list(outermost(lex(text)))) == 1
    return text[1:-1] if is_bracketed else text
