"""Which files a Narya file imports. A path is relative to the importing file, or to its `chdir`."""

import os
from collections.abc import Container, Iterable, Iterator, Sequence
from pathlib import Path

from agentkit.checkers.narya.commands import Command, commands_run, split_commands

SUFFIX = ".ny"

Closure = dict[Path, list[Command] | None]
"""Files with their commands. None where one cannot be read."""


def read_source(content: bytes) -> str:
    """Line ends and stray bytes are kept, since Narya's offsets count them."""
    return content.decode(errors="surrogateescape")


def imported_files(folder: Path, commands: Sequence[Command]) -> Iterator[tuple[Command, Path]]:
    """Each `import` or `export` of a file, in a file of that folder. The file need not exist."""
    for command in commands_run(commands):
        if (path := command.path) is None:
            continue
        if command.keyword == "chdir":
            folder = folder / path
        else:
            # Narya cancels `..` by its spelling, without following links.
            yield command, Path(os.path.normpath(folder / (path + SUFFIX)))


def import_closure(files: Iterable[Path], known: Container[Path] = ()) -> Closure:
    """Those files and all that they import, less the `known` ones and their imports."""
    closure: Closure = {}
    pending = list(files)
    for file in pending:
        if file in closure or file in known:
            continue
        try:
            closure[file] = commands = split_commands(read_source(file.read_bytes()))
        except (OSError, ValueError):
            closure[file] = None
        else:
            pending += (path for _, path in imported_files(file.parent, commands))
    return closure


def direct_imports(files: Iterable[Path]) -> dict[Path, list[Path]]:
    return {
        file: [path for _, path in imported_files(file.parent, commands or ())]
        for file, commands in import_closure(files).items()
    }
