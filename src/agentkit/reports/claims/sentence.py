"""A sentence as tokens, and the matches of phrases in it."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from agentkit.reports.claims.phrases import words
from agentkit.reports.claims.tokens import Token
from agentkit.reports.claims.vocabulary import Vocabulary

ASIDES = words("; but because since which whereas though although so")
BREAKS = ASIDES | words(", : OPEN CLOSE DASH while END")


class Subject(NamedTuple):
    kind: str
    """`tool`, `server`, a kind of run, or `other` for a program that leaves no log."""
    name: str | None
    """The tool, or the run, if one is singled out."""
    at: int | None
    """Where the sentence mentions it. None if an earlier sentence did."""
    has_rival: bool = False
    """Another program is mentioned nearer, and may be the one that is meant."""

    @property
    def is_of_calls(self) -> bool:
        return self.kind in ("tool", "server")


@dataclass
class Context:
    """What the earlier text of a section has settled."""

    vocabulary: Vocabulary
    lists_tools: bool = False
    """The section is "Tools used"."""
    topic: str | None = None
    """The tool named last."""
    subject: Subject | None = None
    about_a_part: bool = False
    """It has turned to one part of the work, so "never" and "only" make no totals."""
    about_others: bool = False
    """It has turned to another session's work."""


class Sentence:
    def __init__(self, tokens: list[Token], context: Context) -> None:
        self.tokens = tokens
        self.context = context
        self.words = [token.word for token in tokens]
        self.has = frozenset(self.words)
        self.tools = [token.name for token in tokens if token.word == "TOOL"]
        self._skeleton = f" {' '.join(self.words)} END "

    def find(self, pattern: re.Pattern[str]) -> Iterator["Found"]:
        for match in pattern.finditer(self._skeleton):
            groups = [name for name in pattern.groupindex if match[name]]
            yield Found(self, self._place(match.start()), self._place(match.end()), groups)

    def match(self, pattern: re.Pattern[str], at: int) -> "Found | None":
        """The match that begins at that token."""
        match = pattern.match(self._skeleton, sum(len(word) + 1 for word in self.words[:at]))
        return match and Found(self, at, self._place(match.end()))

    def word(self, at: int) -> str:
        return self.words[at] if 0 <= at < len(self.words) else "END"

    def _place(self, offset: int) -> int:
        return min(self._skeleton.count(" ", 0, offset), len(self.tokens))


@dataclass(frozen=True)
class Found:
    """A match: `sentence.tokens[first:after]`.

    Its segment reaches to the nearest punctuation or conjunction on each side.
    """

    sentence: Sentence
    first: int
    after: int
    groups: Collection[str] = ()
    """The names of the pattern's groups that matched."""

    def widened(self, before: int) -> Self:
        return replace(self, first=self.first - before)

    @property
    def tokens(self) -> list[Token]:
        return self.sentence.tokens[self.first : self.after]

    @property
    def words(self) -> list[str]:
        return self.sentence.words[self.first : self.after]

    @property
    def tools(self) -> list[str]:
        return [token.name for token in self.tokens if token.word == "TOOL"]

    @property
    def previous(self) -> str:
        return self.sentence.word(self.first - 1)

    @property
    def next(self) -> str:
        return self.sentence.word(self.after)

    @property
    def segment(self) -> tuple[int, int]:
        return self.within(BREAKS)

    def within(self, breaks: Collection[str]) -> tuple[int, int]:
        """How far it can be widened on each side without taking in one of those words."""
        every, first, after = self.sentence.words, self.first, self.after
        while first > 0 and every[first - 1] not in breaks:
            first -= 1
        while after < len(every) and every[after] not in breaks:
            after += 1
        return first, after

    @property
    def clause(self) -> list[str]:
        return self.sentence.words[slice(*self.within({";"}))]

    @property
    def before(self) -> list[str]:
        return self.sentence.words[: self.first]

    @property
    def lead(self) -> list[str]:
        """The words of its segment that come before it."""
        return self.sentence.words[self.segment[0] : self.first]

    @property
    def rest(self) -> list[str]:
        return self.sentence.words[self.after : self.segment[1]]

    @property
    def around(self) -> frozenset[str]:
        """All the words of its segment."""
        return frozenset(self.sentence.words[slice(*self.segment)])

    def words_since(self, offset: int) -> list[str]:
        """The words between that offset of the text and the match."""
        return [token.word for token in self.sentence.tokens[: self.first] if token.start >= offset]
