"""What `skills check` can find."""

from pathlib import Path

from agentkit import problems
from agentkit.errors import Severity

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


def skill_problem(rule: str, file: Path, line: int | None, message: str) -> problems.Problem:
    """A problem of the rule's own severity."""
    return problems.Problem(file, line, rule, message, RULES[rule])
