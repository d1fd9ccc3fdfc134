"""What the parser reads as GitHub does, or as Agda does, where CommonMark without HTML differs."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

# The underscores of an Agda operator: `_<_`, `_*_`, `_≈ᵇ_`, `⟦_⟧`.
_OPERATOR = r"(?<![\w.,!?`)])_(?:(?:[^\sA-Za-z0-9`_][^\s`_]{0,20}_)+|(?=[^\w\x00-\x7f“‘]|\]))"
_FORMULA = r"(?<!\w)(?:\$\$[^$`]{1,2000}\$\$|\$[^\s\d$`][^\n$`]{0,200}(?<!\s)\$(?!\w))"
_VERBATIM = re.compile(f"{_OPERATOR}|{_FORMULA}")
_COMMENT = re.compile(r"(?s)<!--.{0,20000}?-->")
_NAMED_TAG = re.compile(
    r"""(?i)<(?P<tag>\w+)\s(?:[^<>]{0,200}\s)?(?:id|name)=["']?(?P<name>[^\s"'<>]+)[^<>]{0,200}>"""
)


def project_rules(markdown: MarkdownIt) -> None:
    markdown.inline.ruler.before("emphasis", "verbatim", _verbatim)
    markdown.inline.ruler.before("autolink", "comment", _inline_comment)
    markdown.inline.ruler.before("autolink", "anchor", _anchor)
    markdown.block.ruler.before("heading", "comment", _comment_block, {"alt": ["paragraph"]})


def _verbatim(state: StateInline, silent: bool) -> bool:
    """Markdown would find emphasis and links in an operator or a formula, and drop their signs."""
    if not (match := _VERBATIM.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.pending += match[0]
    state.pos = match.end()
    return True


def _inline_comment(state: StateInline, silent: bool) -> bool:
    if not (match := _COMMENT.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        # Its line ends stay, since lines are counted in the text.
        state.pending += "\n" * match[0].count("\n")
    state.pos = match.end()
    return True


def _comment_block(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A comment with lines to itself, which may hold blank lines, headings and lists."""
    match = _COMMENT.match(state.src, state.bMarks[line] + state.tShift[line])
    last = line + match[0].count("\n") if match else end
    if not match or last >= end or state.src[match.end() : state.eMarks[last]].strip():
        return False
    if not silent:
        state.line = last + 1
    return True


def _anchor(state: StateInline, silent: bool) -> bool:
    """A tag with an ID is a place that links lead to. All but a bare `<a>` also show as typed."""
    if not (match := _NAMED_TAG.match(state.src, state.pos, state.posMax)):
        return False
    shown, state.pos = match[0], match.end()
    if match["tag"].lower() == "a" and "href" not in shown:
        closed = re.compile("([^<]*)</a>").match(state.src, state.pos, state.posMax)
        shown, state.pos = (closed[1], closed.end()) if closed else ("", state.pos)
    if not silent:
        state.push("anchor", "", 0).meta["name"] = match["name"]
        state.pending += shown
    return True
