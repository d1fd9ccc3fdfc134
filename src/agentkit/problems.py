"""What a check finds in a user's file: a report, a page of the site or a skill."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from agentkit.errors import FileError, Severity
from agentkit.terminal import short_path


@dataclass(frozen=True)
class Problem:
    """`site build --json` prints these fields as they are."""

    path: Path
    line: int | None
    rule: str
    """A stable ID."""
    message: str
    """The cause, then the remedy."""
    severity: Severity = "error"

    @classmethod
    def of(cls, error: FileError, rule: str) -> Self:
        return cls(Path(error.path), error.line, rule, f"{error.problem}. {error.remedy}")

    def __str__(self) -> str:
        """In the form that editors turn into a link."""
        place = f"{short_path(self.path)}:{self.line or 1}"
        return f"{place}: {self.severity} [{self.rule}] {self.message}"
