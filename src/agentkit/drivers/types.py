"""The frozen values that go into a driver and come out of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from agentkit.checkers.diagnostics import Diagnostic
from agentkit.process.errors import Limit

Form = Literal["AsIs", "Instantiated", "HeadNormal", "Simplified", "Normalised"]
"""How far definitions are unfolded in a type."""
ProfileMode = Literal["definitions", "modules", "internal"]
TrialStatus = Literal["ok", "undetermined", "type_error", "timeout", "crash"]
ACCEPTED: tuple[TrialStatus, ...] = ("ok", "undetermined")
Fit = Literal["yes", "partial", "undecided", "no"]
"""`partial` has holes of its own. `undecided` leaves metas or constraints, or took too long."""
HintMode = Literal["none", "module", "unqualified"]


class Position(NamedTuple):
    """Both count from 1, and a column is a code point."""

    line: int
    column: int


class Span(NamedTuple):
    start: Position
    end: Position
    """One past the last character."""

    def holds(self, position: Position) -> bool:
        return self.start <= position < self.end


class Place(NamedTuple):
    file: str
    span: Span


@dataclass(frozen=True)
class Hole:
    index: int
    """From 0, in the file's order."""
    span: Span
    goal: str | None = None
    """Its type, where that is known."""


class Meta(NamedTuple):
    """An unsolved metavariable."""

    name: str
    type: str
    span: Span | None


class Address(NamedTuple):
    """Names one hole. What is left out matches any, so `Address()` is a file's only hole."""

    line: int | None = None
    column: int | None = None
    hole_index: int | None = None


@dataclass(frozen=True, kw_only=True)
class Setup:
    """The library and the checker that a file resolved to."""

    file: Path
    worktree: Path
    program: str
    version: str
    launcher: str | None
    host: str | None = None
    """The machine that the checker runs on, if not this one."""
    library_root: Path
    library_file: Path | None = None
    library_name: str | None = None
    includes: tuple[Path, ...] = ()
    dependencies: tuple[str, ...] = ()
    registry_file: Path | None = None
    registry_is_missing: bool = False
    registered: tuple[Path, ...] = ()
    replaced: tuple[Path, ...] = ()
    """Registered libraries of another worktree, for which this worktree's own were used."""
    flags: tuple[str, ...] = ()
    """What the checker is given besides the library's own."""
    flag_sources: tuple[str, ...] = ()
    """A setting, an option of the server, or the ID of the gate's receipt."""


class Overrides(NamedTuple):
    """What a server's command line sets, above the project's settings."""

    program: str | None = None
    timeout: float | None = None
    flags: tuple[str, ...] = ()
    folder: Path = Path()
    """Against which the paths in `flags` resolve, from the worktree's root."""


class Cause(NamedTuple):
    """What lies behind a diagnostic, where the checker does not say."""

    kind: str
    """`instance`, `opaque` or `abstract`."""
    name: str
    message: str
    place: Place | None = None


class CommandLine(NamedTuple):
    arguments: tuple[str, ...]
    folder: Path


class Failure(NamedTuple):
    """Why a run ended without naming a fault in the file."""

    message: str
    limit: Limit | None
    output_tail: str


@dataclass(frozen=True, kw_only=True)
class CheckResult:
    """One run of a fresh checker, which is the only source of a verdict."""

    setup: Setup
    command: CommandLine
    equivalent: str
    """What to type in a shell for the same run."""
    exit_code: int
    elapsed_ms: int
    peak_memory_bytes: int | None = None
    checked_from_source: bool | None = None
    """False where a cached result was still good. None where the checker did not say."""
    failure: Failure | None = None
    diagnostics: tuple[Diagnostic, ...] = ()
    unsolved: Mapping[str, tuple[Place, ...]] = field(default_factory=dict)
    """Every place of a diagnostic that lists many, by its code."""
    holes: tuple[Hole, ...] | None = None
    """None where they are not known."""
    profile: Mapping[str, int] = field(default_factory=dict)
    """Milliseconds by name, if they were asked for."""
    causes: tuple[Cause, ...] = ()
    importers: tuple[str, ...] | None = None
    """The modules that import the file, if the run was to check them too."""
    metas: tuple[Meta, ...] = ()
    """The unsolved ones, where a kept checker has that text loaded."""

    @property
    def passed(self) -> bool:
        return self.exit_code == 0

    @property
    def timed_out(self) -> bool:
        return self.failure is not None and self.failure.limit == "time"


@dataclass(frozen=True)
class Edit:
    """A change that has not been made yet."""

    file: Path
    before: bytes
    after: bytes


@dataclass(frozen=True, kw_only=True)
class Trial:
    """The verdict on a file with a term in one of its holes."""

    status: TrialStatus
    setup: Setup
    check: CheckResult | None
    """None where the kept checker found a parse or scope error, and nothing else ran."""
    reasons: tuple[Diagnostic, ...] = ()
    """What the checker holds against the file, besides its holes."""
    hole: Hole | None = None
    edit: Edit | None = None
    load_error: str | None = None
    """Why the term was not tried. There is then no `hole` and no `edit`."""
    holes: tuple[Hole, ...] | None = None
    """Those after an accepted edit; else those of the file as it stands."""
    new_holes: int = 0

    @property
    def accepted(self) -> bool:
        return self.status in ACCEPTED


@dataclass(frozen=True, kw_only=True)
class SessionState:
    """What a kept checker made of a file. It can load one that a fresh checker rejects."""

    setup: Setup
    command: CommandLine
    pid: int
    spawned: bool
    load: Literal["first", "switch", "retry", "changed", "reused"]
    """Why the file was loaded, unless the last load was reused."""
    load_ms: int | None
    module: str
    error: str | None
    cut_at: int | None
    """After an `error`: the first line that is not loaded, if the part above it is."""
    diagnostics: tuple[Diagnostic, ...]
    """All complaints but of holes."""
    holes: tuple[Hole, ...]
    metas: tuple[Meta, ...] = ()


class Remainder(NamedTuple):
    """What is found from a file's first error on, with the failed definitions left open."""

    diagnostics: tuple[Diagnostic, ...] = ()
    goals: tuple[tuple[Span, str | None], ...] = ()
    """Each hole's place and type. The holes of a failed clause are not among them."""


class Binding(NamedTuple):
    name: str
    type: str
    in_scope: bool = True


class Goal(NamedTuple):
    type: str
    context: tuple[Binding, ...]


class ScopeStep(NamedTuple):
    description: str
    place: Place | None


@dataclass(frozen=True)
class Meaning:
    """One thing that a name can stand for."""

    description: str
    qualified: str | None
    """None for a local variable."""
    definition: Place | None
    steps: tuple[ScopeStep, ...]
    """How it came into scope."""

    def is_a(self, *kinds: str) -> bool:
        """Whether its description has one of these, such as `constructor`, before the name."""
        words = self.description.removesuffix(self.qualified or "")
        return any(f" {each} " in f"{words} " for each in kinds)


class Exports(NamedTuple):
    names: tuple[Binding, ...]
    modules: tuple[str, ...]
    telescope: tuple[object, ...] = ()
    """The module's parameters, as the checker lists them."""


class Quotation(NamedTuple):
    lines: tuple[str, ...]
    """The signature and every clause, without the prose or other definitions between them."""
    start_line: int
    end_line: int
    parameters: tuple[str, ...]
    """The header of each enclosing module or type that has parameters, the outermost first."""


@dataclass(frozen=True)
class Attempt:
    """What a kept checker makes of a term at a hole."""

    term: str
    fits: Fit
    error: Diagnostic | None = None
    goals: tuple[str, ...] = ()
    """The types of the term's own holes."""


@dataclass(frozen=True, kw_only=True)
class Split:
    """A step at a hole. The file has been loaded with it."""

    clauses: tuple[str, ...]
    """They take the place of the hole's clause."""
    term: str | None
    """What takes the hole's place, where the left side stays."""
    imports: tuple[str, ...]
    """Lines that the clauses need, and that the edit adds."""
    edit: Edit
    holes: tuple[Hole, ...]
    """The new ones, as they lie after the edit."""


class SearchOptions(NamedTuple):
    hints: tuple[str, ...] = ()
    hint_mode: HintMode = "none"
    seconds: float = 1.0
    skip: int = 0
    """How many solutions to pass over."""


@dataclass(frozen=True)
class Search:
    """The end of the checker's own search. A `found` term fits as `Attempt` has it."""

    outcome: Literal["found", "no-solution", "out-of-scope"]
    options: str
    elapsed_ms: int
    term: str | None = None
    message: str | None = None
    reset_ms: int | None = None
    """The time taken to load the file again, where the search had used up the hole."""
