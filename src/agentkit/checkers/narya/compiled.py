"""Compiled files that Narya would trust wrongly. It compares modification times, and no content."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from agentkit.checkers.narya.commands import Command
from agentkit.checkers.narya.imports import imported_files


def stale_sources(closure: Mapping[Path, Sequence[Command] | None]) -> Iterator[Path]:
    """Those whose `.nyo` looks current, though they or an import were replaced after it was made.

    `mv`, `cp -p` and `tar` leave an old modification time, but cannot set the inode's change time.
    """
    states = {file: file.stat() for file, commands in closure.items() if commands is not None}
    imports = {
        file: {path for _, path in imported_files(file.parent, closure[file] or ())} & states.keys()
        for file in states
    }
    changed = {file: state.st_ctime_ns for file, state in states.items()}
    while later := {
        file: latest
        for file, paths in imports.items()
        if (latest := max((changed[path] for path in paths), default=0)) > changed[file]
    }:
        changed |= later
    for file, state in states.items():
        compiled = file.with_suffix(".nyo")
        if compiled.is_file() and state.st_mtime_ns <= compiled.stat().st_mtime_ns < changed[file]:
            yield file
