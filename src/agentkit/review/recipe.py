"""What a gate runs, as far as the files of one side show it, and what changed in that."""

import re
from collections.abc import Callable, Collection, Iterator
from difflib import SequenceMatcher
from pathlib import PurePosixPath
from typing import NamedTuple

import msgspec

from agentkit.checkers.registry import CHECKERS
from agentkit.gate.run.make import make_call
from agentkit.index.index import Index
from agentkit.project.checkout import SETTINGS_FILE
from agentkit.project.project import Project
from agentkit.review.makefile import lines_behind
from agentkit.runs.review import Change
from agentkit.sources.globs import Globs
from agentkit.toolchain.detect import MAKEFILES, GateSetup

_WORD = re.compile(r"[^\s(){}$,:;|&<>=\"'`]+")
_LINES_SHOWN = 20
# The settings that decide how long a gate takes, and not what it accepts.
_INDIFFERENT = ("timeout", "caches", "jobs")
_OF_A_PROFILE = ("checker", "inert", "outputs", "exclude", "expected_failures")


class Recipe(NamedTuple):
    parts: dict[str, list[str]]
    """The lines that count, by file."""
    covered: frozenset[str]
    """The project's modules that it checks. All of them, where it names none."""


def read_recipe(
    project: Project,
    setup: GateSetup,
    index: Index,
    files: Collection[str],
    read: Callable[[str], str],
) -> Recipe:
    suffixes = CHECKERS[index.checker].suffixes
    commands = list(setup.commands.values())
    parts: dict[str, list[str]] = {}
    waiting, locks = list(commands), Globs(setup.profile.locks)
    if any("nix" in _WORD.findall(each) for each in (*commands, setup.launcher or "")):
        waiting += [name for name in files if name.endswith(".nix")]
    waiting += [name for name in files if name in locks]
    for line in waiting:
        found = {name: read(name).splitlines() for name in _named(line, files, suffixes)}
        if call := make_call(line.lstrip("@-+").replace("$(MAKE)", "make"), {}):
            for name in _makefiles(line, files):
                found[name] = [*parts.get(name, ()), *lines_behind(call.goals, read(name))]
        for name, lines in found.items():
            parts[name] = list(dict.fromkeys(lines)) if name in parts else lines
            waiting += [each for each in dict.fromkeys(lines) if each not in waiting]
    covered = _covered(index, {word for line in waiting for word in _WORD.findall(line)}, suffixes)
    return Recipe({SETTINGS_FILE: list(_settings(project, setup)), **parts}, covered)


def recipe_changes(before: Recipe, after: Recipe, head: Index) -> Iterator[Change]:
    for name in dict.fromkeys([*before.parts, *after.parts]):
        old, new = before.parts.get(name, []), after.parts.get(name, [])
        edits = [
            each for each in SequenceMatcher(None, old, new).get_opcodes() if each[0] != "equal"
        ]
        if edits:
            yield Change(
                name=name,
                kind="gate",
                file=name,
                before=_excerpt([line for _, a, b, _, _ in edits for line in old[a:b]]),
                after=_excerpt([line for _, _, _, a, b in edits for line in new[a:b]]),
            )
    for module in sorted(no_longer_covered(before, after, head)):
        file, because = head.shown_path(module), ("the gate no longer checks it",)
        yield Change(name=module, kind="gate", file=file, line=1, because=because)


def no_longer_covered(before: Recipe, after: Recipe, head: Index) -> frozenset[str]:
    return (before.covered - after.covered).intersection(head.entries)


def _settings(project: Project, setup: GateSetup) -> Iterator[str]:
    values = msgspec.to_builtins(project.settings.gate)
    values |= {"commands": setup.commands, "covers": setup.covers, "profile": setup.profile.name}
    values |= {f"profile.{name}": getattr(setup.profile, name) for name in _OF_A_PROFILE}
    values = {f"gate.{name}": value for name, value in values.items() if name not in _INDIFFERENT}
    values["index.as_text"] = project.settings.index.as_text
    values["review.accepted_assumptions"] = sorted(project.settings.review.accepted_assumptions)
    for name, value in values.items():
        yield f"{name}: {msgspec.json.encode(value).decode()}"


def _named(line: str, files: Collection[str], suffixes: tuple[str, ...]) -> Iterator[str]:
    """Scripts and the like. A proof file is no part of the recipe, nor is prose."""
    for word in _WORD.findall(line):
        name = word.removeprefix("./").lstrip("/@")
        if name in files and not name.endswith((*suffixes, ".md")) and name not in MAKEFILES:
            yield name


def _makefiles(line: str, files: Collection[str]) -> list[str]:
    folder = found[1] if (found := re.search(r"(?:-C|cd)\s+(\S+)", line)) else ""
    names = (str(PurePosixPath(folder, each)) for each in MAKEFILES)
    return [name for name in names if name in files][:1]


def _covered(index: Index, words: set[str], suffixes: tuple[str, ...]) -> frozenset[str]:
    own = {name: f"/{each.file}" for name, each in index.entries.items() if each.library.is_own}
    roots: set[str] = set()
    for word in (each for each in words if each.endswith(suffixes)):
        ending = f"/{word.removeprefix('./').lstrip('/')}"
        if not (named := {name for name, file in own.items() if file.endswith(ending)}):
            return frozenset(own)  # A pattern, or a file that the recipe writes.
        roots |= named
    return frozenset(roots.union(*map(index.imported_by, roots)).intersection(own) or own)


def _excerpt(lines: list[str]) -> str:
    more = [f"and {len(lines) - _LINES_SHOWN:,} more lines"] if len(lines) > _LINES_SHOWN else []
    return "\n".join([*lines[:_LINES_SHOWN], *more])
