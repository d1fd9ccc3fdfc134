"""What stops a build, and what only deserves a word."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from agentkit.errors import AgentkitError, FileError


@dataclass(frozen=True)
class Problem:
    path: Path
    line: int | None
    rule: str
    message: str
    severity: Literal["error", "warning"] = "error"

    @classmethod
    def of(cls, error: FileError, rule: str) -> Self:
        return cls(Path(error.path), error.line, rule, f"{error.problem}. {error.remedy}")

    def __str__(self) -> str:
        path = self.path.relative_to(here) if self.path.is_relative_to(here := Path.cwd()) else None
        place = f"{path or self.path}:{self.line or 1}"
        return f"{place}: {self.severity} [{self.rule}] {self.message}"


class SiteRefusedError(AgentkitError):
    """The record has errors, so nothing was written."""

    def __init__(self, problems: list[Problem]) -> None:
        super().__init__(
            "\n".join(map(str, problems)),
            "The site was not built, and the last good one is as it was.",
        )
        self.problems = problems


def refuse_errors(problems: Iterable[Problem]) -> list[Problem]:
    """The warnings, in order and each once. Raises if there is any error."""
    found = sorted(dict.fromkeys(problems), key=lambda problem: (problem.path, problem.line or 0))
    if any(problem.severity == "error" for problem in found):
        raise SiteRefusedError(found)
    return found
