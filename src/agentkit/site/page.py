"""A generated page, and the Markdown file that carries it through MkDocs unchanged."""

import hashlib
import html
import json
import re
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from agentkit.terminal import printable

# Pages link to each other as `site:runs/ID#call-3`, which `as_markdown` makes relative.
# Users' text cannot forge one, since its quotes are escaped.
_ADDRESS = re.compile(r'(href|src)="site:([^"#]*)')
# On one line and without braces, no Markdown extension or macro plugin finds anything to expand.
_INERT = {"\n": "&#10;", "\t": "&#9;", "{": "&#123;", "}": "&#125;"}
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_MAX_SLUG = 100
_WHOLE_HYPHEN = "\u2011"


@dataclass(frozen=True)
class Page:
    name: str
    """Its path in the site, without a suffix: `runs/ID`."""
    title: str
    body: str
    source: Path | None = None
    """The file that it shows, where there is one."""
    searchable: bool = True
    date: str | None = None
    """A search for this day finds the page."""


class Layout(NamedTuple):
    """Where pages go."""

    guest: bool
    """Inside another site. Each page is then `NAME/index.md`, whose address is the same
    whether that site uses directory URLs or not."""

    def stem(self, name: str) -> str:
        is_index = name.rpartition("/")[2] == "index"
        return f"{name}/index" if self.guest and not is_index else name


def address(name: str, anchor: str | None = None) -> str:
    return f"site:{name}#{anchor}" if anchor else f"site:{name}"


def run_page(run_id: str) -> str:
    return f"runs/{slug(run_id)}"


def slug(text: str) -> str:
    """A file name for any text. Two texts never share one."""
    plain = re.sub(r"[^A-Za-z0-9_.-]+", "-", text)[:_MAX_SLUG].strip(".-")
    # MkDocs gives these two names a meaning of its own.
    if plain == text and plain.lower() not in ("", "index", "readme") and not plain.endswith(".md"):
        return plain
    digest = hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()
    return f"{plain}-{digest[:8]}".lstrip("-")


def as_markdown(page: Page, layout: Layout, names: Container[str]) -> str:
    """`names` are those of all pages. MkDocs does not check links in HTML, so this does."""
    to_root = "../" * layout.stem(page.name).count("/")

    def relative(match: re.Match[str]) -> str:
        if match[2].startswith("assets/"):
            return f'{match[1]}="{to_root}{match[2]}'
        if match[2] not in names:
            raise LookupError(f"the page {page.name} links to {match[2]}, which is no page")
        return f'{match[1]}="{to_root}{layout.stem(match[2])}.html'

    # MkDocs themes print a title as HTML, so it has to arrive escaped.
    title = _inert(html.escape(" ".join(page.title.split())))
    front_matter = [
        f"title: {json.dumps(_ascii(title))}",
        "hide: [toc]" if layout.guest else "hide: [toc, navigation]",
        *([] if page.searchable else ["search: {exclude: true}"]),
        # With hyphens at which the search does not split it; `theme.js` asks in the same way.
        *([f"tags: [{json.dumps(page.date.replace('-', _WHOLE_HYPHEN))}]"] if page.date else []),
    ]
    body = _inert(_ADDRESS.sub(relative, page.body.strip()))
    return "\n".join(["---", *front_matter, "---", "", f'<div class="ak">{body}</div>', ""])


def visible(text: str) -> str:
    """Without colour codes. Another escape sequence could reach across a tag and remove it."""
    return printable(_COLOUR.sub("", text).replace("\x1b", "\ufffd"))


def _inert(text: str) -> str:
    text = visible(text)
    for character, entity in _INERT.items():
        text = text.replace(character, entity)
    return text


def _ascii(text: str) -> str:
    """YAML reads neither JSON's surrogate pairs nor every raw character."""
    return text.encode("ascii", "xmlcharrefreplace").decode()
