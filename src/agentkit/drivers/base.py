"""What every prover's driver offers. Any thread may call one, and none of it needs MCP.

    with Drivers(find_checkout()) as drivers:
        result = drivers.for_file(path).check(path, Task())

Paths are absolute, with links resolved. A `timeout` stands in for the `server.timeout` setting.
"""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol

from agentkit.drivers.reader import Reader
from agentkit.drivers.types import (
    Address,
    CheckResult,
    Exports,
    Form,
    Goal,
    Hole,
    Meaning,
    Place,
    ProfileMode,
    SessionState,
    Trial,
)
from agentkit.process.task import Task


class Session(Protocol):
    """A kept checker with one file loaded. It gives knowledge, and never a verdict.

    Each question raises `Rejection` where the checker says no. Without a `hole`, it is asked at
    the file's top level.
    """

    @property
    def state(self) -> SessionState: ...

    def require_loaded(self) -> None:
        """Raise `Rejection` if the file did not load."""

    def goal(self, hole: Hole, form: Form = "Normalised") -> Goal: ...

    def type_of(self, term: str, hole: Hole | None = None, form: Form = "Normalised") -> str: ...

    def normalize(self, term: str, hole: Hole | None = None) -> str: ...

    def resolve(self, name: str, hole: Hole | None = None) -> tuple[Meaning, ...]:
        """Empty for a name that is not in scope."""

    def exports(self, module: str = "") -> Exports:
        """By default, those of the file's own module."""

    def quote(self, definition: Place) -> tuple[str, ...] | None:
        """The definition's lines of source. None where its file cannot be read from here."""


class Driver(Protocol):
    """One prover, in one worktree. It never writes the user's sources."""

    @property
    def version(self) -> str | None:
        """The checker's, once it has been started."""

    def check(
        self,
        file: Path,
        task: Task,
        *,
        content: bytes | None = None,
        timeout: float | None = None,
        memory_mb: int | None = None,
        profile: ProfileMode | None = None,
    ) -> CheckResult:
        """Judge the file, or `content` in its place."""

    def try_term(
        self, file: Path, address: Address, term: str, task: Task, *, timeout: float | None = None
    ) -> Trial:
        """Judge the file with the term in one hole."""

    def session(
        self, file: Path, task: Task, *, timeout: float | None = None, restart: bool = False
    ) -> AbstractContextManager[Session]:
        """Sole use of the kept checker, with the file loaded as it now stands on disk."""

    def reader(self) -> Reader:
        """For one refresh of the index. Making it starts nothing."""

    def close_idle(self) -> None:
        """End the kept processes that nobody has asked for a while."""

    def close(self) -> None:
        """End all of them. Only once no call is running."""
