"""What `skills check` can find."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Severity = Literal["error", "warning"]

RULES: dict[str, Severity] = {
    "unreadable": "error",
    "frontmatter": "error",
    "unknown-field": "error",
    "field": "error",
    "name": "error",
    "duplicate-name": "error",
    "dead-link": "error",
    "home-path": "error",
    "credential": "error",
    "commit-hash": "error",
    "issue-number": "error",
    "unfilled": "error",
    "no-trigger": "warning",
    "long-body": "warning",
    "linked-file": "warning",
}


@dataclass(frozen=True)
class Problem:
    rule: str
    """A key of `RULES`."""
    file: Path
    line: int | None
    message: str
    """The cause, then the remedy."""

    @property
    def severity(self) -> Severity:
        return RULES[self.rule]
