"""Text that goes stale, or should not be shared, in any file of a skill."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from agentkit.problems import Problem
from agentkit.reports.placeholders import has_placeholder
from agentkit.runs.redaction import find_leaks
from agentkit.skills.problems import skill_problem

# The second is the marker that existing skill collections carry.
EXEMPTIONS = ("skills-check: ok", "lint-skills: ok")

_LEAKS = {
    "home-path": "a path in one user's home. Start it with `~`, or make it relative.",
    "credential": "this looks like a credential. Remove it, and revoke it if it is real.",
}
_URL = re.compile(r"https?://\S+")
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")
_HEXADECIMAL = re.compile(r"(?<![\w#/-])[0-9a-f]{7,40}(?![\w/-])")
_ISSUE_NUMBER = re.compile(
    r"(?i)(?<![\w&#/(])#[1-9]\d{0,4}\b(?!-)|(?<!\])\(#[1-9]\d{0,4}\)"
    r"|\b(?:issue|PR|pull request) ?#?[1-9]\d{0,5}\b"
)


def text_problems(path: Path, text: str) -> Iterator[Problem]:
    """Leaks in any file; in Markdown, also references to one repository's history."""
    for leak in find_leaks(text):
        yield skill_problem(leak.kind, path, leak.line, _LEAKS[leak.kind])
    if path.suffix == ".md":
        for number, line in enumerate(text.split("\n"), 1):
            for rule, message in _stray_references(_URL.sub("", line)):
                yield skill_problem(rule, path, number, message)


def link_problems(path: Path, markdown: str) -> Iterator[Problem]:
    for line, target in _links(markdown):
        relative = unquote(re.split("[#?]", target)[0])
        if relative and not _SCHEME.match(target) and not _exists(path.parent, relative):
            message = f"the link to `{relative}` leads nowhere. Links start from this file."
            yield skill_problem("dead-link", path, line, message)


def _stray_references(line: str) -> Iterator[tuple[str, str]]:
    remedy = "means nothing in another repository. State the fact, or give a full URL."
    for word in _HEXADECIMAL.findall(line):
        if not word.isdigit() and not word.isalpha():
            yield "commit-hash", f"`{word}` {remedy}"
    if number := _ISSUE_NUMBER.search(line):
        yield "issue-number", f"`{number[0]}` {remedy}"
    if has_placeholder(line):
        yield "unfilled", "`FILL` marks text that is still to be written."


def _links(markdown: str) -> Iterator[tuple[int, str]]:
    from markdown_it import MarkdownIt  # Slow to load, and most installs check no skill.

    line = 1
    for token in MarkdownIt().enable("table").parse(markdown):
        line = token.map[0] + 1 if token.map else line
        for child in token.children or ():
            line += child.type in ("softbreak", "hardbreak")
            if target := child.attrGet("href") or child.attrGet("src"):
                yield line, str(target)


def _exists(folder: Path, relative: str) -> bool:
    # Unlike `Path.exists`, this is false for a name that is too long, and does not raise.
    return os.path.exists(folder / relative)  # noqa: PTH110
