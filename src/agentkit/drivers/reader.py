"""The part of a driver that the index is built with."""

import hashlib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from agentkit.checkers.declarations import NOTHING_KNOWN, Known, Reading
from agentkit.process.task import Task


@dataclass(frozen=True, kw_only=True, eq=False)
class SourceLibrary:
    name: str
    root: Path
    """The worktree, for one of the project's own."""
    is_own: bool
    is_builtin: bool = False
    options: tuple[str, ...] = ()
    files: Mapping[str, str]
    """By module, relative to `root`."""


class Survey(NamedTuple):
    toolchain: str
    libraries: tuple[SourceLibrary, ...]
    """Each after those that it depends on."""
    watched: tuple[str, ...]
    """The files and folders, sources apart, whose change would change this survey."""
    variables: tuple[str, ...] = ()
    """The environment variables of which the same holds."""
    skipped: tuple[str, ...] = ()
    """A sentence for each library or file that is left out."""


class SourceFile(NamedTuple):
    module: str
    library: SourceLibrary
    file: str
    digest: str
    """SHA-256 of its bytes."""
    imports: tuple[str, ...]

    @property
    def path(self) -> Path:
        return self.library.root / self.file

    def content(self, copy: Path | None = None) -> bytes:
        """The very bytes that were surveyed, since offsets hold for no others."""
        try:
            content = (copy or self.path).read_bytes()
        except FileNotFoundError:
            raise SourcesChanged from None
        if hashlib.sha256(content).hexdigest() != self.digest:
            raise SourcesChanged
        return content


class Outcome(NamedTuple):
    reading: Reading
    lasts: bool = True
    """False where the machine was at fault and not the file, so that it is tried again."""


class SourcesChanged(Exception):
    """A file was edited after the survey. Survey again."""


class Reader(Protocol):
    def survey(self, task: Task) -> Survey: ...

    def imports(self, file: str, content: bytes) -> tuple[str, ...]:
        """From the text alone, and quickly."""

    def compiled_forms(self, source: SourceFile) -> tuple[Path, ...]:
        """Where the prover keeps the result of checking it. They need not exist."""

    def read(
        self, wanted: Collection[str], sources: Mapping[str, SourceFile], known: Known, task: Task
    ) -> Iterator[Outcome]:
        """One outcome for each wanted module, after those of its imports. All are of one library.

        `sources` has every module after its imports. A reading is `known` once it was yielded.
        """

    def read_text(
        self,
        file: Path,
        content: bytes,
        module: str | None = None,
        known: Known = NOTHING_KNOWN,
        problem: str | None = None,
    ) -> Reading:
        """Without starting the prover."""
