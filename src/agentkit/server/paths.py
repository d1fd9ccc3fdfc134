"""A path from a request, resolved or refused by name."""

import os
from pathlib import Path
from typing import NamedTuple

from agentkit.checkers.registry import CHECKERS
from agentkit.drivers.errors import Refusal
from agentkit.project.worktrees import Worktrees

MAX_SOURCE_BYTES = 32 * 1024 * 1024


class RequestedPath(NamedTuple):
    parameter: str
    text: str
    base: Path
    """The folder against which a relative path resolves."""

    def locate(self, worktrees: Worktrees) -> tuple[Path, Path]:
        """The real path, which exists, and the worktree that holds it."""
        if "\0" in self.text:
            raise self.refusal(self.base, "missing", "holds a NUL character", "Remove it.")
        path = Path(os.path.realpath(self.base / self.text))
        if (owner := worktrees.owner(path)) is None:
            served = ", ".join(map(str, worktrees.roots()))
            remedy = f"Name a path in one of: {served}. Another project needs its own server."
            raise self.refusal(path, "outsideProject", "is outside this project", remedy)
        if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a name too long)
            remedy = f"Give an absolute path, or one relative to {self.base}."
            raise self.refusal(path, "missing", "does not exist", remedy)
        return path, owner

    def locate_source(self, worktrees: Worktrees, checker: str = "agda") -> tuple[Path, Path]:
        suffixes, title = CHECKERS[checker].suffixes, checker.title()
        path, owner = self.locate(worktrees)
        remedy = f"Name a file that ends in one of {', '.join(suffixes)}."
        if path.is_dir():
            raise self.refusal(path, "notAFile", "is a folder", remedy)
        if not path.is_file():
            raise self.refusal(path, "notRegularFile", "is not a regular file", remedy)
        if not path.name.endswith(suffixes):
            raise self.refusal(path, f"not{title}", f"is no {title} file", remedy)
        if not os.access(path, os.R_OK):
            raise self.refusal(path, "unreadable", "cannot be read", "Check its permissions.")
        if path.stat().st_size > MAX_SOURCE_BYTES:
            fault = f"is larger than the limit of {MAX_SOURCE_BYTES:,} bytes"
            raise self.refusal(path, "tooLarge", fault, "Split the module.")
        return path, owner

    def refusal(self, path: Path, problem: str, fault: str, remedy: str) -> Refusal:
        return Refusal(
            f"`{self.parameter}` {fault}: {path}",
            remedy,
            pathError={
                "parameter": self.parameter,
                "requestedPath": self.text,
                "resolvedPath": path,
                "relative": not Path(self.text).is_absolute(),
                "serverCwd": self.base,
                "problem": problem,
            },
        )
