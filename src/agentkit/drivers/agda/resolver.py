"""A kept Agda that reads one unindexed file after another, and keeps their imports loaded.

A file that batch Agda has just passed is not checked again: its interface holds the links.
"""

import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Self

from agentkit.checkers.agda.library import LIBRARY_SUFFIX
from agentkit.checkers.agda.reading.lexer import imports_in, options_in, source_text
from agentkit.checkers.agda.reading.reader import read_module
from agentkit.checkers.declarations import Known, Reading
from agentkit.drivers.agda.highlighting import links_in
from agentkit.drivers.agda.linker import ONLY_HOLES, Linker
from agentkit.drivers.agda.target import Target
from agentkit.process.budget import MEGABYTE, MEMORY, Budget
from agentkit.process.errors import ToolFailure

# Agda never lets go of a module, so past this it is started anew.
_MOST_BYTES = 2048 * MEGABYTE


class Resolver:
    """For one library, and one thread at a time."""

    def __init__(self, target: Target, budget: Budget) -> None:
        library = target.library
        self._folder = Path(tempfile.mkdtemp(dir=target.workspace.scratch("index-roots")))
        flags = target.flags.with_library(library).including(self._folder)
        if library.file:  # Or Agda would take a library above, or the user's defaults.
            (self._folder / f"root{LIBRARY_SUFFIX}").write_bytes(b"include: .\n")
        arguments = [*flags.words(), *target.registry_arguments(target.own_libraries())]
        self._linker = Linker(target.executable, arguments, self._folder, budget)

    @contextmanager
    def working(self, budget: Budget) -> Iterator[Self]:
        self._linker.budget = budget
        yield self
        allowed = MEMORY.capacity_bytes or budget.memory_bytes
        if self._linker.peak_memory_bytes > min(_MOST_BYTES, allowed // 2):
            self._linker.close()

    def read(self, target: Target, known: Known, files: Mapping[str, Path]) -> Reading:
        linker, text = self._linker, source_text(target.source.read_bytes())
        inherited = target.library.field("flags")
        error = linker.import_all([target.module], _options(target, text)).error
        modules = {**files, target.module: target.source}
        module_at = cache(lambda path: _module_at(Path(path), modules))
        links = {} if error else links_in(linker.highlighting(target.source), module_at)
        if not links:
            why = " ".join((error or "it has changed").split())
            cause = f"Agda gave no links for {target.module}: {why}"
            raise ToolFailure("crash", cause, "Mend the file, and ask again.")
        name = target.source.name
        return read_module(
            target.module, name, text, known, status="checked", inherited=inherited, links=links
        )

    def load_imports(self, target: Target) -> bool:
        text = source_text(target.source.read_bytes())
        imports = imports_in(target.source.name, text)
        return not self._linker.import_all(imports, _options(target, text)).error

    def has_only_holes(self, target: Target) -> bool:
        if "--allow-unsolved" in target.source.read_text("utf-8", "replace") + target.options_text:
            return False  # Batch Agda passes such a file, and a load does not show that.
        return self._linker.load(target.source).complaint == ONLY_HOLES

    def close(self) -> None:
        self._linker.close()
        shutil.rmtree(self._folder, ignore_errors=True)


def _options(target: Target, text: str) -> list[str]:
    return [*target.library.field("flags"), *options_in(text)]


def _module_at(path: Path, files: Mapping[str, Path]) -> str:
    """The registry may lead Agda to another copy of a library, so the path's end decides."""
    parts = (*path.parent.parts, path.name.partition(".")[0])
    endings = (".".join(parts[start:]) for start in range(1, len(parts)))
    named = [each for each in endings if each in files]
    same = (each for each in named if os.path.realpath(files[each]) == os.path.realpath(path))
    return next(same, named[0] if named else f"({parts[-1]})")
