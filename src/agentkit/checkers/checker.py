"""What a gate needs to know about a proof checker."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from agentkit.checkers.diagnostics import Diagnostic
from agentkit.checkers.hazards import Hazard, PlacedHazard

if TYPE_CHECKING:
    from agentkit.checkers.language import Indexed, Language


class Invocation(NamedTuple):
    """One start of the checker, as its wrapper recorded it."""

    folder: Path
    program: str
    arguments: tuple[str, ...]
    exit_code: int | None
    output: Path
    """Whatever the checker's `watch` script kept of it. The file may not exist."""


class Evidence(NamedTuple):
    checked: frozenset[Path] | None
    """The source files that were checked, the project's or not. None when unknown."""
    stale: tuple[Path, ...] = ()
    """Sources whose compiled form the build took for current, although it is not."""


class Libraries(NamedTuple):
    """The files outside the project that a check reads, as far as they can be listed."""

    files: Sequence[str] = ()
    consulted: Sequence[str] = ()
    """The other files and folders that decided which these are."""
    variables: Sequence[str] = ()
    """The environment variables that did."""
    loaded: Sequence[Path] = ()
    """Source files that were loaded, beyond those that `Evidence` counts as checked."""
    stale: Sequence[Path] = ()
    """Sources that import what only an earlier build provides."""


class Observation(NamedTuple):
    """What was seen of a run, from which the rest of what it read can be found."""

    root: Path
    invocations: Sequence[Invocation]
    """Those that succeeded."""
    checked: frozenset[Path]
    answer: str
    """What the checker printed for its `inquiry`."""


class Build(NamedTuple):
    """A run that passed."""

    root: Path
    invocations: Sequence[Invocation]
    """Those that succeeded."""
    files: Sequence[str]
    """The project's source files that were checked, less those that are out of the audit."""
    loaded: Sequence[str] = ()
    """The paths of the source files that were loaded, and are not the project's."""


class Question(NamedTuple):
    """A command for the gate to run, inside its launcher."""

    folder: Path
    words: Sequence[str]
    file: tuple[str, str]
    """The name and text of a temporary file. Among the words, that name becomes its path."""


Ask = Callable[[Question], str]
"""Returns the output, and raises if the command fails."""


class ServerCheck(NamedTuple):
    """The call with which `doctor` sees that the built-in server can run a checker."""

    tool: str
    passed_key: str
    version_keys: tuple[str, ...]
    """The way to the checker's version in the answer."""
    files: Mapping[str, str] = {}
    """Texts to write to a temporary folder, by name."""
    file_arguments: Mapping[str, str] = {}
    """For each argument, the name of the file whose path it is given."""


@dataclass(frozen=True, kw_only=True)
class Checker:
    programs: tuple[str, ...]
    suffixes: tuple[str, ...]
    """Of its source files."""
    project_files: tuple[str, ...]
    """Name endings of the other files that it reads. `scan` is given these too."""
    variables: tuple[str, ...]
    """Environment variables that can change its verdict."""
    watch: str
    """The wrapper's last part, in `sh`. See `gate.run.wrapper` for what it may use."""
    version: re.Pattern[str]
    """Finds the number in the output of `version_option`."""
    version_option: str = "--version"
    cues: tuple[bytes, ...]
    """Every diagnostic or line of progress holds one. Long output without any is not parsed."""
    progress: re.Pattern[str]
    """Matches a line that names the module being checked."""
    announces_modules: bool = True
    """Whether it prints those lines unasked. If not, their absence does not mean an idle run."""
    unsafe_flags: frozenset[str]
    """Whole arguments that are unsafe. Where more than that must be read, `scan_build` does."""
    failures: dict[str, re.Pattern[str]]
    """By the receipt's `cause`: words in the output of a failure that is no wrong proof."""
    parse_diagnostics: Callable[[Iterable[str]], Iterator[Diagnostic]]
    evidence: Callable[[Sequence[Invocation], Path, Sequence[str]], Evidence]
    """From the successful invocations, the root, and the project's source files."""
    scan: Callable[[str, str], Iterator[Hazard]]
    """From a file's name and text."""
    scan_build: Callable[[Build], Iterable[PlacedHazard]] = lambda build: ()
    """What no one file shows, such as the options of the command or of the build."""
    list_axioms: Callable[[Build, Ask], Sequence[PlacedHazard] | None] | None = None
    """Asks the checker what the build assumes. It returns None if it has nothing to ask about."""
    libraries: Callable[[Path], Libraries] = lambda root: Libraries()
    """From the root alone, for a checker that has no `libraries_read`."""
    libraries_read: Callable[[Observation], Libraries] | None = None
    files_named: Callable[[Path], Mapping[str, Sequence[str]]] | None = None
    """From what `watch` kept: each path in it, with the sources that it may stand for."""
    reads_build: bool = True
    """Whether `evidence` needs the build's products, which a remote run leaves where it ran."""
    imports: Callable[[Iterable[Path]], Mapping[Path, Iterable[Path]]] | None = None
    """Each file's direct imports, for a checker that overlooks a change two imports away."""
    inquiry: str = ""
    """Arguments, in `sh`, with which the wrapper asks it once how it is set up."""
    commands: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For reading an agent's shell commands: programs, with the subcommands that check proofs.

    With no subcommands, any call checks. That is assumed of `programs` that are not listed.
    """
    launchers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Programs that run a command in its environment, with the words that the command follows."""
    make_target: str | None = None
    """A regex that finds it in the name of a make target. When unset, its name as a whole."""
    setup_variables: tuple[str, ...] = ()
    """Environment variables that locate its installation, which an MCP server must inherit."""
    language: Callable[["Indexed"], "Language"] | None = None
    """For one that has a driver. Let it import its code when called: hooks never need that."""
    server_check: ServerCheck | None = None
    """For one that has a driver."""
