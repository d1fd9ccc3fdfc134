"""What lets Narya exit 0 without a proof, found by reading the source."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from agentkit.checkers.checker import Build
from agentkit.checkers.hazards import Hazard, PlacedHazard
from agentkit.checkers.narya.commands import Command, commands_run, split_commands
from agentkit.checkers.narya.imports import import_closure, imported_files
from agentkit.checkers.narya.recursion import unbounded_calls

UNSAFE_FLAGS = frozenset({"-inconsistent-local"})

_RULES = {
    "axiom": ("axiom", "`axiom` assumes what it does not prove."),
    "hole": ("hole", "A hole leaves a proof open."),
    "quit": ("skipped-code", "`quit` leaves the rest of the file unchecked."),
    "recursion": (
        "unbounded-recursion",
        "No argument of this recursive call is seen to get smaller, and Narya does not check that.",
    ),
}


class Gap(NamedTuple):
    """A place where a file proves less than it says."""

    kind: Literal["axiom", "hole", "quit", "recursion"]
    line: int
    name: str | None


def gaps(commands: Sequence[Command]) -> Iterator[Gap]:
    run = commands_run(commands)
    for command in run:
        if command.keyword == "axiom":
            yield Gap("axiom", command.line, command.name)
        if command.clauses:  # A hole in an `echo` is forgotten at once.
            for hole in command.holes:
                yield Gap("hole", command.place_of(hole.start)[0], command.name)
            for call in islice(unbounded_calls(command), 1):
                yield Gap("recursion", command.place_of(call.start)[0], call.text)
    if len(commands) > len(run) + 1:
        yield Gap("quit", commands[len(run)].line, None)


def scan(name: str, text: str) -> Iterator[Hazard]:
    return (Hazard(*_RULES[gap.kind], gap.line) for gap in gaps(split_commands(text)))


def scan_imports(build: Build) -> Iterator[PlacedHazard]:
    """Imports that bring in a gap from a file that the audit does not cover."""
    audited = {(build.root / name).resolve(): name for name in build.files}
    closure = import_closure(audited)
    imports = {
        file: [*imported_files(file.parent, commands or ())] for file, commands in closure.items()
    }
    outside = [file for file in closure if file.resolve() not in audited]
    resting = {file: file for file in outside if any(gaps(closure[file] or ()))}
    while more := {
        file: resting[path]
        for file in outside
        for _, path in imports[file]
        if path in resting and file not in resting
    }:
        resting |= more
    for file, name in audited.items():
        for command, path in imports[file]:
            if path in resting:
                yield PlacedHazard("imported-assumption", _blame(resting[path]), name, command.line)


def _blame(file: Path) -> str:
    return f"This rests on `{file.name}`, which assumes what it does not prove."
