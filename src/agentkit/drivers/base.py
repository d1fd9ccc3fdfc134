"""What every prover's driver offers. Any thread may call one, and none of it needs MCP.

    with Drivers(find_checkout()) as drivers:
        result = drivers.for_file(path).check(path, Task())

Paths are absolute, with links resolved. A `timeout` stands in for the `server.timeout` setting.
Work on `content` happens in a private copy. Each `slot` has its own copies and kept checker,
so calls in different slots run at once. Slot 0 holds the user's questions. A file that no include
path holds is checked against its library, or the worktree's, with its own folder added. What a
prover has no means for raises `Unsupported`.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol

from agentkit.checkers.declarations import Known, Reading
from agentkit.checkers.diagnostics import Diagnostic
from agentkit.checkers.exercises import Exercises
from agentkit.drivers.errors import Unsupported
from agentkit.drivers.reader import Reader
from agentkit.drivers.types import (
    Address,
    Attempt,
    Cause,
    CheckResult,
    Exports,
    Form,
    Goal,
    Hole,
    Meaning,
    Place,
    ProfileMode,
    Quotation,
    Remainder,
    Search,
    SearchOptions,
    SessionState,
    Split,
    Trial,
)
from agentkit.process.task import Task

SECONDS_FOR_A_TERM = 10.0


class Session(Protocol):
    """A kept checker with one file loaded. It gives knowledge, and never a verdict.

    Each question raises `Rejection` where the checker says no. Without a `hole`, it is asked at
    the file's top level. After an error it is asked of the part above, if `state.cut_at` is set.
    No method changes the file or its holes.

    A prover that lacks `resolve`, `exports`, `split`, `refine` or `auto` inherits one that raises
    `Unsupported`.
    """

    @property
    def state(self) -> SessionState: ...

    @property
    def requests(self) -> tuple[str, ...]:
        """The latest lines that this session has sent to the checker, if it keeps them."""
        return ()

    def remainder(self) -> Remainder:
        """What lies from `state.cut_at` on. It costs a load for each error."""
        return Remainder()

    def require_loaded(self) -> None:
        """Raise `Rejection` if the file did not load whole."""

    def goal(self, hole: Hole, form: Form = "Normalised") -> Goal: ...

    def type_of(self, term: str, hole: Hole | None = None, form: Form = "Normalised") -> str: ...

    def normalize(self, term: str, hole: Hole | None = None) -> str: ...

    def resolve(self, name: str, hole: Hole | None = None) -> tuple[Meaning, ...]:
        """Empty for a name that is not in scope."""
        raise Unsupported("say what a name stands for")

    def exports(self, module: str = "") -> Exports:
        """By default, those of the file's own module."""
        raise Unsupported("list a module's exports")

    def quote(self, definition: Place) -> Quotation | None:
        """None where its file cannot be read from here."""
        return None

    def readable(self, text: str, hole: Hole | None = None) -> str:
        """The checker's printed text, without the qualifiers that a reader does not need."""
        return text

    def causes(self, diagnostics: Iterable[Diagnostic]) -> tuple[Cause, ...]:
        return ()

    def try_terms(
        self, hole: Hole, terms: Sequence[str], seconds: float = SECONDS_FOR_A_TERM
    ) -> tuple[Attempt, ...]:
        """One for each term, in order. A term that may be recursive costs a reload."""

    def split(self, hole: Hole, variables: Sequence[str] = ()) -> Split:
        """Cases on the variables. With none, introduce, or refine by what the hole holds."""
        raise Unsupported("split a clause")

    def refine(self, hole: Hole, term: str = "") -> Split:
        """The term, with holes for the arguments that it lacks. With none, a constructor."""
        raise Unsupported("refine a hole")

    def auto(self, hole: Hole, options: SearchOptions) -> Search:
        raise Unsupported("search for a proof")


class Driver(Protocol):
    """One prover, in one worktree. It never writes the user's sources."""

    @property
    def version(self) -> str | None:
        """The checker's, once it has been started."""

    @property
    def exercises(self) -> Exercises: ...

    def check(
        self,
        file: Path,
        task: Task,
        *,
        content: bytes | None = None,
        timeout: float | None = None,
        memory_mb: int | None = None,
        profile: ProfileMode | None = None,
        importers: bool = False,
        slot: int = 0,
    ) -> CheckResult:
        """Judge the file, or `content` in its place; or it and all modules that import it."""

    def try_term(
        self, file: Path, address: Address, term: str, task: Task, *, timeout: float | None = None
    ) -> Trial:
        """Judge the file with the term in one hole."""

    def session(
        self,
        file: Path,
        task: Task,
        *,
        timeout: float | None = None,
        restart: bool = False,
        content: bytes | None = None,
        slot: int = 0,
    ) -> AbstractContextManager[Session]:
        """Sole use of the kept checker, with `content` loaded, or the file as it now stands."""

    def reader(self) -> Reader:
        """For one refresh of the index. Making it starts nothing."""

    def resolve(self, file: Path, known: Known, files: Mapping[str, Path], task: Task) -> Reading:
        """What the names mean in a file that is not indexed. It is quickest just after `check`.

        `known` and `files` are of the modules that it may import.
        """

    def load_imports(self, file: Path, task: Task) -> bool:
        """Compile the file's imports, and keep them for `resolve`. False if that was not done."""

    def has_only_holes(self, file: Path, task: Task) -> bool:
        """Whether `check` would fail for holes alone, if that is quicker to learn. Else False."""

    def close_idle(self) -> None:
        """End the kept processes that nobody has asked for a while."""

    def close(self) -> None:
        """End all of them. Only once no call is running."""
