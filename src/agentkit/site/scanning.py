"""The last look at what is about to be published."""

import html
import json
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from urllib.parse import unquote

from agentkit.errors import FileError
from agentkit.files import read_text
from agentkit.problems import Problem
from agentkit.runs.encoding import MAX_RUN_BYTES
from agentkit.runs.redaction import find_leaks
from agentkit.site.page import Page, visible

_MESSAGES = {
    "home-path": "a path in a home folder would be published. Write it with `~`, or relative.",
    "credential": "a credential would be published. Take it out, and revoke it.",
}
_SEARCH_INDEX = "search/search_index.json"


class Scanner:
    def __init__(self) -> None:
        self._clean: set[str] = set()

    def scan_pages(self, pages: Collection[Page], settings: Path) -> list[Problem]:
        """Each leak at its line of the file that it comes from."""
        suspects = {
            page.source or settings: rules for page in pages if (rules := self._scan(page.body))
        }
        traced = [
            problem for path, rules in suspects.items() for problem in self._trace(path, rules)
        ]
        # Pages quote each other, so a leak is untraced only where no file shows one.
        return traced or [
            _problem(path, None, rule) for path in suspects for rule in suspects[path]
        ]

    def scan_built(self, files: Mapping[str, Path]) -> Iterator[Problem]:
        """What MkDocs made, by name. The search index joins text that markup had split."""
        for name, path in files.items():
            if name.endswith(".html"):
                texts = {name: path.read_text(encoding="utf-8")}
            elif name == _SEARCH_INDEX:
                entries = json.loads(path.read_bytes())["docs"]
                texts = {
                    entry["location"]: f"{entry['title']}>{entry['text']}" for entry in entries
                }
            else:
                continue
            for place, text in texts.items():
                yield from (_problem(Path(place), None, rule) for rule in self._scan(text))

    def _scan(self, text: str) -> list[str]:
        # No leak spans the end of a tag, and most of what lies between two has been seen before.
        fresh = set(text.replace("&#10;", ">").replace("\n", ">").split(">")) - self._clean
        rules = {leak.kind for leak in find_leaks(_as_read("\n".join(fresh)))}
        if not rules:
            self._clean |= fresh
        return sorted(rules)

    def _trace(self, path: Path, rules: list[str]) -> list[Problem]:
        try:
            leaks = find_leaks(read_text(path, MAX_RUN_BYTES))
        except FileError:
            return []
        return [_problem(path, leak.line, leak.kind) for leak in leaks if leak.kind in rules]


def _as_read(text: str) -> str:
    return unquote(html.unescape(visible(text)))


def _problem(path: Path, line: int | None, rule: str) -> Problem:
    return Problem(path, line, rule, _MESSAGES[rule])
