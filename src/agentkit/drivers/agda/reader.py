"""Agda behind the `Reader` interface."""

import os
import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, closing
from pathlib import Path

from agentkit.checkers.agda.library import LIBRARY_SUFFIX, Library, find_library
from agentkit.checkers.agda.reading.lexer import imports_in, source_text
from agentkit.checkers.agda.reading.reader import read_module
from agentkit.checkers.declarations import NOTHING_KNOWN, Known, Reading
from agentkit.drivers.agda.declarations import LibraryReading
from agentkit.drivers.agda.linker import Linker
from agentkit.drivers.agda.mirror import INTERFACE_SUFFIX, Mirror
from agentkit.drivers.agda.survey import Surveyor
from agentkit.drivers.agda.target import Target
from agentkit.drivers.reader import Outcome, SourceFile, Survey
from agentkit.process.task import Task

PRIMITIVES = "Agda.Primitive"


class AgdaReader:
    def __init__(self, root: Path, target: Callable[[Path, Task], Target]) -> None:
        self._root = root
        self._target = target
        self._surveyor: Surveyor | None = None

    def survey(self, task: Task) -> Survey:
        self._surveyor = Surveyor(self._root, self._target, task)
        return self._surveyor.survey()

    def imports(self, file: str, content: bytes) -> tuple[str, ...]:
        named = imports_in(file, source_text(content))
        return (
            named if file == "Agda/Primitive.agda" else tuple(dict.fromkeys((PRIMITIVES, *named)))
        )

    def compiled_forms(self, source: SourceFile) -> tuple[Path, ...]:
        assert self._surveyor
        root = self._surveyor.origins[source.library].root
        beside = source.path.with_name(source.path.name.partition(".")[0] + INTERFACE_SUFFIX)
        version = self._surveyor.target.executable.version
        return root / "_build" / version / "agda" / os.path.relpath(beside, root), beside

    def read_text(
        self,
        file: Path,
        content: bytes,
        module: str | None = None,
        known: Known = NOTHING_KNOWN,
        problem: str | None = None,
    ) -> Reading:
        name = (
            module
            or find_library(file, self._root).module_name(file)
            or file.name.partition(".")[0]
        )
        text = source_text(content)
        return read_module(name, file.name, text, known, problem=problem)

    def read(
        self, wanted: Collection[str], sources: Mapping[str, SourceFile], known: Known, task: Task
    ) -> Iterator[Outcome]:
        """The project's own modules are read in a mirror, so that its folders stay as they are."""
        assert self._surveyor
        first = sources[next(iter(wanted))]
        library, target = self._surveyor.origins[first.library], self._surveyor.target
        mirror = None
        with ExitStack() as stack:
            if first.library.is_own:
                target = self._target(library.root / "Any.agda", task)
                mirror = Mirror(target, "index")
                stack.enter_context(mirror.refreshed(task))

            def path_for_agda(source: SourceFile) -> Path:
                is_mirrored = source.library is first.library
                return mirror.path_of(source.path) if mirror and is_mirrored else source.path

            for each in sources.values() if mirror else ():
                if each.library is first.library:
                    each.content(path_for_agda(each))
            scratch = target.workspace.scratch("index-roots")
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=scratch)))
            self._write_root_library(folder, library, mirror)
            registry = target.registry_arguments(target.own_libraries())
            linker = Linker(
                target.executable,
                mirror.registry_arguments() if mirror else registry,
                folder,
                target.workspace.budget(task),
            )
            stack.enter_context(closing(linker))
            yield from LibraryReading(
                linker,
                sources,
                known,
                path_for_agda=path_for_agda,
                is_compiled=lambda each: any(map(Path.exists, self.compiled_forms(each))),
            ).outcomes(wanted)

    def _write_root_library(self, folder: Path, library: Library, mirror: Mirror | None) -> None:
        """It sees the library's modules and lacks its flags, which not every import may share."""
        assert self._surveyor
        includes = [os.path.normpath(mirror.path_of(e) if mirror else e) for e in library.includes]
        escaped = [each.replace("\\", "\\\\").replace(" ", "\\ ") for each in includes]
        lines = [f"include: . {' '.join(escaped)}"]
        if dependencies := self._surveyor.dependency_names(library):
            lines.append(f"depend: {' '.join(dependencies)}")
        (folder / f"root{LIBRARY_SUFFIX}").write_bytes(os.fsencode("\n".join(lines) + "\n"))
