"""A sentence as tokens, and how far its wording commits the author."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from agentkit.reports.claims import wording
from agentkit.reports.claims.statement import ClaimKind, Statement
from agentkit.reports.claims.tokens import Token
from agentkit.reports.claims.vocabulary import Vocabulary


@dataclass
class Context:
    """What the earlier text of a block has settled."""

    vocabulary: Vocabulary
    lists_tools: bool = False
    """The block is in the section "Tools used"."""
    topic: str | None = None
    """The tool named last."""
    about_a_part: bool = False
    """It has turned to one part of the work, so "never" and "only" make no totals."""
    about_others: bool = False
    """It has turned to another session's work."""


class Found(NamedTuple):
    """A match, as places among the sentence's tokens."""

    first: int
    after: int
    groups: dict[str, list[Token]]

    def one(self, group: str) -> Token | None:
        return self.groups[group][0] if self.groups.get(group) else None

    def tools(self, group: str) -> list[str]:
        return [token.name for token in self.groups.get(group, ()) if token.word == "TOOL"]


class Sentence:
    def __init__(self, tokens: list[Token], context: Context) -> None:
        self.tokens = tokens
        self.context = context
        self.words = [token.word for token in tokens]
        self.has = frozenset(self.words)
        self.tools = [token.name for token in tokens if token.word == "TOOL"]
        self._skeleton = f" {' '.join(self.words)} END "

    def find(self, pattern: re.Pattern[str]) -> Iterator[Found]:
        def place(offset: int) -> int:
            return min(self._skeleton.count(" ", 0, offset), len(self.tokens))

        for match in pattern.finditer(self._skeleton):
            groups = {
                name: self.tokens[place(match.start(name)) : place(match.end(name))]
                for name in pattern.groupindex
                if match[name]
            }
            yield Found(place(match.start()), place(match.end()), groups)

    def word(self, at: int) -> str:
        return self.words[at] if 0 <= at < len(self.words) else "END"

    def tool_before(self, at: int) -> str | None:
        """The nearest tool that the sentence names before that place."""
        return next((each.name for each in reversed(self.tokens[:at]) if each.word == "TOOL"), None)

    def segment(self, first: int, after: int) -> tuple[int, int]:
        """Those tokens, widened to the nearest punctuation or conjunction on each side."""
        while first > 0 and self.words[first - 1] not in wording.SEGMENT_BREAKS:
            first -= 1
        while after < len(self.words) and self.words[after] not in wording.SEGMENT_BREAKS:
            after += 1
        return first, after

    def around(self, found: Found) -> frozenset[str]:
        """The words of the match's segment."""
        return frozenset(self.words[slice(*self.segment(found.first, found.after))])

    def state(
        self, found: Found, kind: ClaimKind, tool: str | None, firm: bool = True, **fields: Any
    ) -> list[Statement]:
        """The statement that a match makes: none, if the sentence does not assert it."""
        if self._is_unasserted(found):
            return []
        start, end = self.tokens[found.first].start, self.tokens[found.after - 1].end
        firm = firm and not self._is_doubtful(found)
        return [Statement(start=start, end=end, kind=kind, tool=tool, firm=firm, **fields)]

    def covers_the_session(self, found: Found) -> bool:
        """Whether nothing narrows the match to one file, one phase or one purpose."""
        first, after = self.segment(found.first, found.after)
        beside = (*self.words[first : found.first], *self.words[found.after : after])
        inside = {token.name for token in self.tokens[found.first : found.after]}
        outside = (*self.tokens[: found.first], *self.tokens[found.after :])
        return (
            not self.context.about_a_part
            and wording.NEUTRAL.issuperset(beside)
            and not (first and self.words[0] in wording.SCOPE_OPENERS and not self._opens_widely())
            and wording.PARTS.isdisjoint(self.words[:first])
            and wording.EXCEPTIONS.isdisjoint(self.words[after:])
            and not (
                self.word(after) in (",", "OPEN") and self.word(after + 1) in wording.NARROWING
            )
            and not any(each.word == "TOOL" and each.name in inside for each in outside)
        )

    def _opens_widely(self) -> bool:
        """As "In this session, …" does."""
        return wording.NEUTRAL.issuperset(self.words[: self.segment(0, 1)[1]])

    def _is_unasserted(self, found: Found) -> bool:
        """Whether the match is a wish, a supposition, a denial or another session's work."""
        first, after = self.segment(found.first, found.after)
        clause = max((at + 1 for at in range(first) if self.words[at] == ";"), default=0)
        return (
            any(first <= at < after for at in self._modals)
            or any(at < after for at in self._elsewhere)
            or not wording.CONDITIONS.isdisjoint(self.words[clause : found.first])
            or not wording.DENIALS.isdisjoint(self.words[first : found.first])
            or (self.word(clause) in ("had", "were") and clause < found.first)
        )

    def _is_doubtful(self, found: Found) -> bool:
        after = self.segment(found.first, found.after)[1]
        aside = next((at for at in range(after, len(self.words)) if self._opens_aside(at)), None)
        return (
            self.context.about_others
            or bool(self._elsewhere)
            or any(aside is None or at < aside for at in self._modals)
            or not wording.HEARSAY.isdisjoint(self.has)
            or not wording.OUTSIDE_THE_LOG.isdisjoint(self.words[: aside or len(self.words)])
        )

    def _opens_aside(self, at: int) -> bool:
        return self.words[at] in wording.ASIDES

    @cached_property
    def _modals(self) -> list[int]:
        if wording.MODALS.isdisjoint(self.has):
            return []
        # "Could not" reports what happened.
        return [
            at
            for at, word in enumerate(self.words)
            if word in wording.MODALS and (word, self.word(at + 1)) != ("could", "not")
        ]

    @cached_property
    def _elsewhere(self) -> list[int]:
        return [found.first for found in self.find(wording.ANOTHER_SESSION)]
