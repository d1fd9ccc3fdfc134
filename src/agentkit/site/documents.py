"""A Markdown text that gets a page: a report, an ADR, an instruction, a skill or a user's page."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from markdown_it.token import Token

from agentkit.reports.front_matter import split_front_matter
from agentkit.reports.markdown import Block, blank_leading_comments, blocks, parser
from agentkit.site.page import slug

Kind = Literal["report", "adr", "instruction", "skill", "page"]

# A heading's own words never make the whole of an element's ID, or one could pose as the theme's.
_ANCHOR_PREFIX = "s-"
_ALERT = re.compile(r"(?i)\[!(note|tip|important|warning|caution)\](?=\n|$)")
_GITHUB_PREFIX = "user-content-"
# A page has no numbered lines, so a link to some leads to its top.
_TOP = re.compile(r"(?i)|top|readme|L\d+(?:C\d+)?(?:-L\d+(?:C\d+)?)?")


class Heading(NamedTuple):
    level: int
    text: str
    fragment: str
    """As GitHub makes it, since that is what authors write in their links."""

    @property
    def anchor(self) -> str:
        return _ANCHOR_PREFIX + self.fragment


@dataclass(frozen=True, eq=False, kw_only=True)
class Document:
    kind: Kind
    source: Path
    page: str
    title: str
    tokens: list[Token]
    repository: str | None = None
    """The one whose ADRs it means by a bare number; None for the project's own."""
    summary: str = ""
    submitted_root: Path | None = None
    """For an ADR that another project sent, the folder that stands for that project's root."""

    @property
    def is_guidance(self) -> bool:
        """Written for agents, and full of examples, so its links and IDs need lead nowhere."""
        return self.kind in ("instruction", "skill")

    @cached_property
    def blocks(self) -> list[Block]:
        return list(blocks(self.tokens))

    @cached_property
    def headings(self) -> dict[int, Heading]:
        """By the position of their opening tokens."""
        found = {}
        seen: Counter[str] = Counter()
        for block in self.blocks:
            if (opening := self.tokens[block.index - 1]).type == "heading_open":
                text = block.text.replace("`", "").strip()
                words = re.sub(r"[^\w -]", "", _folded(text)).replace(" ", "-")
                fragment = f"{words}-{seen[words]}" if seen[words] else words
                seen[words] += 1
                found[block.index - 1] = Heading(int(opening.tag[1]), text, fragment)
        return found

    @cached_property
    def named_places(self) -> set[str]:
        """The IDs that the author's own tags give, such as `<a id="here">`."""
        children = (child for token in self.tokens for child in token.children or ())
        return {child.meta["name"] for child in children if child.type == "anchor"}

    def alert_at(self, index: int) -> re.Match[str] | None:
        """The marker, if that token opens a quotation that starts like `> [!NOTE]`."""
        if index < 0 or self.tokens[index].type != "blockquote_open":
            return None
        opening = self.tokens[index + 2 : index + 3]
        return _ALERT.match(opening[0].content) if opening else None

    def anchor_at(self, fragment: str) -> str | None:
        """The element that a link's fragment means: "" for the page's top, None if it has none."""
        fragment = fragment.removeprefix(_GITHUB_PREFIX)
        if fragment in self.named_places:
            return named_anchor(fragment)
        if heading := self.heading_at(fragment) if fragment else None:
            return heading.anchor
        return "" if _TOP.fullmatch(fragment) else None

    def heading_at(self, fragment: str) -> Heading | None:
        """MkDocs joins a run of hyphens where GitHub does not, so both spellings are found."""
        exact = [each for each in self.headings.values() if each.fragment == _folded(fragment)]
        loose = (
            each for each in self.headings.values() if _loose(each.fragment) == _loose(fragment)
        )
        return exact[0] if exact else next(loose, None)

    def section(self, name: str) -> Heading | None:
        """The one heading that `§ 7` or `§ Consequences` can mean."""
        opening = re.compile(rf"(?i)(?:§ ?)?{re.escape(name)}(?!\w|\.\d)")
        found = [
            each for each in self.headings.values() if each.level > 1 and opening.match(each.text)
        ]
        return found[0] if len(found) == 1 else None


def named_anchor(name: str) -> str:
    return f"a-{slug(name)}"


def parse_page(text: str) -> tuple[str, list[Token]]:
    """The front matter, which never reaches MkDocs, and the rest."""
    front_matter, body = split_front_matter(text)
    return front_matter or "", parser().parse(blank_leading_comments(body))


def first_heading(tokens: list[Token]) -> str | None:
    titles = (block.text for block in blocks(tokens) if tokens[block.index - 1].tag == "h1")
    return next(titles, None)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()


def _loose(fragment: str) -> str:
    return re.sub("-+", "-", _folded(fragment)).strip("-")
