"""What stops a build, and what only deserves a word."""

from collections.abc import Iterable

from agentkit.errors import AgentkitError
from agentkit.problems import Problem

_NOT_BUILT = "The site was not built, and the last good one is as it was."


class SiteRefusedError(AgentkitError):
    """The record has errors, so nothing was written."""

    def __init__(self, problems: list[Problem], remedy: str = _NOT_BUILT) -> None:
        super().__init__("\n".join(map(str, problems)), remedy)
        self.problems = problems


def refuse_errors(problems: Iterable[Problem]) -> list[Problem]:
    """The warnings, in order and each once. Raises if there is any error."""
    found = sorted(dict.fromkeys(problems), key=lambda problem: (problem.path, problem.line or 0))
    if any(problem.severity == "error" for problem in found):
        raise SiteRefusedError(found)
    return found
