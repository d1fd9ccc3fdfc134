"""A document as HTML. Only the tags written here reach a page, so its text stays text."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from itertools import pairwise
from typing import NamedTuple

from markdown_it.token import Token
from markupsafe import Markup

from agentkit.reports.markdown import piece
from agentkit.site.documents import Document, named_anchor
from agentkit.site.page import slug

_BLOCK_TAGS = frozenset(
    ["p", "ul", "ol", "li", "blockquote", "table", "thead", "tbody", "tr", "th", "td"]
)
_EMPHASIS = frozenset({"em", "strong", "s"})
STATUS_WORDS = {
    "supported": "supported",
    "unverified": "unconfirmed",
    "contradicted": "contradicted",
}
_SIGNS = {"supported": "✓", "unverified": "?", "contradicted": "✗"}


class Target(NamedTuple):
    href: str | None
    """None for a link that is shown but leads nowhere."""
    hint: str = ""
    style: str = ""


class Stretch(NamedTuple):
    """Part of a block's text that becomes a link or, without a target, is left out."""

    start: int
    end: int
    target: Target | None


class Mark(NamedTuple):
    """A claim, where it is made."""

    start: int
    end: int
    number: int
    status: str
    hint: str


@dataclass
class Additions:
    """What the site adds to one block."""

    stretches: list[Stretch] = field(default_factory=list)
    """Those that are left out come before the links that hold them."""
    marks: list[Mark] = field(default_factory=list)
    links: dict[int, Target] = field(default_factory=dict)
    """The author's own links, by the position of their opening tokens."""


class Prose:
    def __init__(self, document: Document, additions: Mapping[int, Additions]) -> None:
        self.document = document
        self._additions = additions
        titles = (index for index, heading in document.headings.items() if heading.level == 1)
        self._title = next(titles, None)

    @property
    def heading(self) -> Markup:
        if self._title is None:
            return Markup('<h1 id="title">{}</h1>').format(self.document.title)
        anchor = escape(self.document.headings[self._title].anchor)
        return Markup(f'<h1 id="{anchor}">{self._inline(self._title + 1)}</h1>')

    @property
    def body(self) -> Markup:
        """All but the title."""
        end = len(self.document.tokens)
        if self._title is None:
            return self.excerpt(0, end)
        return self.excerpt(0, self._title) + self.excerpt(self._title + 3, end)

    def excerpt(self, start: int, end: int) -> Markup:
        """The tokens in that range. Its links also hold on another page."""
        return Markup("".join(map(self._block, range(start, end))))

    def _block(self, index: int) -> str:
        token = self.document.tokens[index]
        if token.type == "inline":
            return self._inline(index)
        if token.type in ("fence", "code_block"):
            return f"<pre><code>{escape(token.content)}</code></pre>"
        if token.type == "footnote_reference_open":
            label = token.meta["label"]
            return f'<div class="ak-footnote" id="note-{slug(label)}"><sup>{escape(label)}</sup>'
        if token.type == "footnote_reference_close":
            return "</div>"
        if alert := self.document.alert_at(index):
            return f'<blockquote class="ak-alert"><div class="ak-label">{alert[1].title()}</div>'
        if token.type == "hr":
            return "<hr>"
        if token.type in ("heading_open", "heading_close"):
            level = max(2, int(token.tag[1]))
            heading = self.document.headings.get(index)
            return f'<h{level} id="{escape(heading.anchor)}">' if heading else f"</h{level}>"
        if token.hidden or token.tag not in _BLOCK_TAGS:
            return " " if token.nesting < 0 else ""
        return _opening(token) if token.nesting > 0 else _closing(token)

    def _inline(self, index: int) -> str:
        children = self.document.tokens[index].children or []
        return "".join(
            _Inline(self._additions.get(index) or Additions(), self.document).of(children)
        )


def _opening(token: Token) -> str:
    if token.tag == "table":
        return '<div class="ak-scroll"><table class="ak-table">'
    if token.tag == "ol":
        return f'<ol start="{int(token.attrs.get("start", 1))}">'
    alignment = str(token.attrs.get("style", "")).removeprefix("text-align:")
    if alignment in ("right", "center"):
        return f'<{token.tag} class="ak-{alignment}">'
    return f"<{token.tag}>"


def _closing(token: Token) -> str:
    return "</table></div>" if token.tag == "table" else f"</{token.tag}>"


class _Inline:
    """One block. Its text is cut wherever a citation or a claim starts or ends, and each part is
    wrapped by itself, since they overlap each other and emphasis in any way."""

    def __init__(self, additions: Additions, document: Document) -> None:
        self._links = additions.links
        self._page = f"site:{document.page}"
        spans: list[Stretch | Mark] = [*additions.stretches, *additions.marks]
        self._cuts = sorted({0, *(edge for span in spans for edge in (span.start, span.end))})
        self._stretches = self._by_cut(additions.stretches)
        # Where claims overlap, the one that the runs do not support has to show.
        self._marks = self._by_cut(sorted(additions.marks, key=lambda m: m.status == "supported"))
        self._unsigned = sorted(additions.marks, key=lambda m: (m.end, m.number), reverse=True)
        self._link_ends: list[str] = []

    def of(self, children: list[Token]) -> Iterator[str]:
        offset = 0
        for position, child in enumerate(children):
            end = offset + len(piece(child))
            if child.type == "link_open":
                # An autolink can stand inside a link, which HTML does not allow.
                target = (
                    Target(None) if self._link_ends else self._links.get(position, Target(None))
                )
                opening, closing = _link_tags(target)
                self._link_ends.append(closing)
                yield opening
            elif child.type == "link_close":
                yield self._link_ends.pop()
            elif child.tag in _EMPHASIS:
                yield f"<{child.tag}>" if child.nesting > 0 else f"</{child.tag}>"
            elif child.type == "footnote_ref":
                label = child.meta["label"]
                note = Target(None if self._link_ends else f"{self._page}#note-{slug(label)}")
                yield f"<sup>{escape(label).join(_link_tags(note))}</sup>"
            elif child.type == "anchor":
                yield f'<span id="{named_anchor(child.meta["name"])}"></span>'
            elif child.type == "hardbreak":
                yield "<br>"
            elif child.type == "code_inline":
                yield self._wrapped(f"<code>{escape(child.content)}</code>", offset + 1)
            else:
                yield from self._text(piece(child), offset)
            offset = end
            yield from self._signs(offset)
        yield from self._signs(float("inf"))

    def _text(self, text: str, offset: int) -> Iterator[str]:
        end = offset + len(text)
        inside = self._cuts[bisect_right(self._cuts, offset) : bisect_right(self._cuts, end - 1)]
        for start, stop in pairwise([offset, *inside, end]) if text else ():
            yield self._wrapped(escape(text[start - offset : stop - offset]), start)
            yield from self._signs(stop)

    def _wrapped(self, content: str, offset: int) -> str:
        cut = bisect_right(self._cuts, offset) - 1
        stretch, mark = self._stretches.get(cut), self._marks.get(cut)
        is_link = bool(self._link_ends)
        if isinstance(stretch, Stretch) and not is_link:
            if stretch.target is None:
                return ""
            content, is_link = content.join(_link_tags(stretch.target)), True
        if not isinstance(mark, Mark):
            return content
        attributes = f'class="ak-claim ak-{mark.status}" title="{escape(mark.hint)}"'
        if is_link:
            return f"<span {attributes}>{content}</span>"
        return (
            f'<a {attributes} href="{self._page}#claim-{mark.number}" tabindex="-1">{content}</a>'
        )

    def _signs(self, offset: float) -> Iterator[str]:
        """The numbers of the claims that have ended. One link cannot stand inside another."""
        while self._unsigned and self._unsigned[-1].end <= offset and not self._link_ends:
            _, _, number, status, hint = self._unsigned.pop()
            yield (
                f'<a class="ak-sign ak-{status}" id="made-{number}" '
                f'href="{self._page}#claim-{number}" data-sign="{_SIGNS[status]}{number}" '
                f'title="{escape(hint)}" aria-label="Claim {number}: {STATUS_WORDS[status]}"></a>'
            )

    def _by_cut(self, spans: Sequence[Stretch | Mark]) -> dict[int, Stretch | Mark]:
        """The first span that covers each part of the text."""
        covering: dict[int, Stretch | Mark] = {}
        for span in spans:
            first, last = (bisect_right(self._cuts, edge) - 1 for edge in (span.start, span.end))
            for cut in range(first, last):
                covering.setdefault(cut, span)
        return covering


def _link_tags(target: Target) -> tuple[str, str]:
    hint = f' title="{escape(target.hint)}"' if target.hint else ""
    if target.href is None:
        return f'<span class="ak-unlinked"{hint}>', "</span>"
    style = f' class="{target.style}"' if target.style else ""
    return f'<a href="{escape(target.href)}"{style}{hint}>', "</a>"
