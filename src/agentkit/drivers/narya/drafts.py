"""A session's file as it was loaded, and as it would read after each solution in turn."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from agentkit.checkers.narya.tokens import code_tokens

Offsets = tuple[int, int]
_NUMBERED = re.compile(r"⁇(\d+)(.*)", re.DOTALL)


class Draft(NamedTuple):
    text: str
    holes: Mapping[int, Offsets]
    """By Narya's number."""

    def solved(self, number: int, solution: "Draft") -> "Draft":
        start, end = self.holes[number]
        growth = len(solution.text) - (end - start)
        holes = {
            other: (first + growth, last + growth) if first >= end else (first, last)
            for other, (first, last) in self.holes.items()
            if first != start
        }
        holes |= {new: (start + a, start + b) for new, (a, b) in solution.holes.items()}
        return Draft(self.text[:start] + solution.text + self.text[end:], holes)


class Site(NamedTuple):
    draft: Draft
    offsets: Offsets
    is_on_disk: bool
    """Whether the saved file has the hole just there."""


def without_numbers(printed: str) -> Draft:
    """A solution as it should be written. Narya prints its holes as `⁇3¿ʔ`."""
    text, position, holes = "", 0, {}
    for token in code_tokens(printed):
        if token.kind == "hole" and (numbered := _NUMBERED.match(token.text)):
            text += printed[position : token.start]
            written = "?" if numbered[2] == "¿ʔ" else numbered[2]
            holes[int(numbered[1])] = len(text), len(text) + len(written)
            text, position = text + written, token.end
    return Draft(text + printed[position:], holes)


def site_of(number: int, drafts: list[Draft], saved: str) -> Site | None:
    """In the saved file if the hole is there, and else in the latest draft."""
    sites = list(_sites(number, drafts, saved))
    return next((site for site in sites if site.is_on_disk), sites[0] if sites else None)


def _sites(number: int, drafts: list[Draft], saved: str) -> Iterator[Site]:
    for draft in reversed(drafts):
        if offsets := draft.holes.get(number):
            yield Site(draft, offsets, saved.startswith(draft.text[: offsets[1]]))
