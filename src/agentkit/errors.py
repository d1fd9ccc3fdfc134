"""Expected failures. Each has a cause and a remedy, which `cli.main` prints."""

import os
from typing import Literal

Severity = Literal["error", "warning"]


class AgentkitError(Exception):
    """Bad usage or input: something that the user can mend."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause)
        self.cause = cause
        self.remedy = remedy


class FileError(AgentkitError):
    """A fault in a file, at a line where one is known."""

    def __init__(
        self, path: str | os.PathLike[str], line: int | None, problem: str, remedy: str
    ) -> None:
        place = f"{path}:{line}" if line else os.fspath(path)
        super().__init__(f"{place}: {problem}", remedy)
        self.path = path
        self.line = line
        self.problem = problem


class NewerFormatError(FileError):
    """A later release wrote the file. It is not damaged, so no remedy may say to replace it."""

    def __init__(self, path: str | os.PathLike[str], line: int | None, problem: str) -> None:
        super().__init__(path, line, problem, "Upgrade agentkit.")


def refuse_newer(
    path: str | os.PathLike[str],
    version: int,
    newest: int,
    *,
    line: int | None = None,
    name: str = "format",
) -> None:
    """Raise if the file's format `version` is above the `newest` that this release reads."""
    if version > newest:
        problem = f"{name} version {version} is newer than this agentkit reads ({newest})"
        raise NewerFormatError(path, line, problem)
