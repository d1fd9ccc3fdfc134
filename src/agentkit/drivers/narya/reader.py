"""Narya behind the `Reader` interface. Narya cannot list what a file declares, so none starts."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from agentkit.checkers.declarations import NOTHING_KNOWN, Known, Reading
from agentkit.checkers.narya.imports import SUFFIX
from agentkit.checkers.narya.namespaces import Exports
from agentkit.checkers.narya.reading import imports_in, module_name, read_module, source_text
from agentkit.drivers.errors import Refusal
from agentkit.drivers.reader import Outcome, SourceFile, SourceLibrary, Survey
from agentkit.process.task import Task
from agentkit.project.git import ask_git

TOOLCHAIN = "Narya's source text"
_IMPORTED = "imported files"


class NaryaReader:
    def __init__(self, root: Path) -> None:
        self._root = root

    def survey(self, task: Task) -> Survey:
        """The project's files, and those that they import from elsewhere."""
        folders = dict(self._folders())
        own = {module_name(file): file for files in folders.values() for file in files}
        if not own:
            cause = f"{self._root} holds no Narya file"
            raise Refusal(cause, "Run this in the library's repository.")
        others, absent, waiting = {}, set(), list(own)
        for module in waiting:
            task.stop_if_cancelled()
            file = module + SUFFIX
            with suppress(OSError):  # The index says so, when it reads the file itself.
                for each in self.imports(file, (self._root / file).read_bytes()):
                    if not (self._root / (each + SUFFIX)).is_file():
                        absent.add(str(self._root / (each + SUFFIX)))
                    elif each not in own and each not in others:
                        others[each] = each + SUFFIX
                        waiting.append(each)
        libraries = (
            SourceLibrary(name=_IMPORTED, root=self._root, is_own=False, files=others),
            SourceLibrary(name="project", root=self._root, is_own=True, files=own),
        )
        watched = (*folders, *sorted(absent))
        return Survey(TOOLCHAIN, tuple(each for each in libraries if each.files), watched)

    def imports(self, file: str, content: bytes) -> tuple[str, ...]:
        return imports_in(module_name(file), source_text(content))

    def compiled_forms(self, source: SourceFile) -> tuple[Path, ...]:
        return (source.path.with_suffix(".nyo"),)

    def read(
        self, wanted: Collection[str], sources: Mapping[str, SourceFile], known: Known, task: Task
    ) -> Iterator[Outcome]:
        exports = Exports(known)
        for source in (each for each in sources.values() if each.module in wanted):
            text = source_text(source.content())
            yield Outcome(read_module(source.module, text, known, exports))

    def read_text(
        self,
        file: Path,
        content: bytes,
        module: str | None = None,
        known: Known = NOTHING_KNOWN,
        problem: str | None = None,
    ) -> Reading:
        name = module or module_name(os.path.relpath(file, self._root))
        return read_module(name, source_text(content), known, Exports(known), problem)

    def _folders(self) -> Iterator[tuple[str, list[str]]]:
        """Each with its Narya files. Not what git ignores, nor hidden folders or repositories."""
        listing = ask_git(self._root, "ls-files", "-zoi", "--exclude-standard", "--directory")
        ignored = {self._root / each for each in (listing or "").split("\0") if each}
        for folder, inner, names in os.walk(self._root):
            paths = [Path(folder, each) for each in sorted(inner) if not each.startswith(".")]
            inner[:] = [e.name for e in paths if e not in ignored and not (e / ".git").exists()]
            paths = [Path(folder, each) for each in sorted(names) if each.endswith(SUFFIX)]
            kept = (each for each in paths if each not in ignored and each.is_file())
            yield folder, [each.relative_to(self._root).as_posix() for each in kept]
