"""A kept copy of one library, in which Agda can read a changed file in place of the user's.

An include overlay would make the module ambiguous, and a lone copy would lose the library's flags.
So a mirror holds the whole library: its sources, its `.agda-lib` and its interfaces. Each file
lies at its own absolute path beneath the mirror's folder, which keeps relative includes working.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Literal, get_args

from agentkit.checkers.agda.coverage import SUFFIXES, source_of
from agentkit.checkers.agda.library import LIBRARY_SUFFIX, library_file_in
from agentkit.drivers.agda.target import Target
from agentkit.drivers.errors import Refusal
from agentkit.files import try_lock
from agentkit.process.task import POLL_SECONDS, Task

# One mirror for each, so that a long trial holds up no question.
Purpose = Literal["questions", "trials", "index"]
INTERFACE_SUFFIX = ".agdai"
_ORIGIN = "origin"


class Mirror:
    def __init__(self, target: Target, purpose: Purpose, slot: int = 0) -> None:
        self._target = target
        self._library = target.library
        digest = hashlib.sha256(os.fsencode(self._library.root)).hexdigest()[:12]
        self._home = target.workspace.scratch("mirrors") / digest
        self._folder = self._home / (f"{purpose}-{slot}" if slot else purpose)
        self._any_mirror = re.compile(rf"{re.escape(str(self._home))}/[^/]+/")
        self._prefixes = [str(self._home / each) for each in get_args(Purpose)]

    @property
    def root(self) -> Path:
        return self.path_of(self._library.root)

    @cached_property
    def source(self) -> Path:
        return self.path_of(self._target.placement.path)

    def path_of(self, original: Path) -> Path:
        return Path(f"{self._folder}{original}")

    def as_original(self, text: str) -> str:
        """Agda's words, with the user's paths for the mirrors'."""
        # An interface's warnings name the mirror that it was made in, which may be another.
        return self._any_mirror.sub("/", text.replace(str(self.source), str(self._target.source)))

    def refuse_bypass(self, error: str) -> None:
        """An error that names the user's own file means that Agda looked past the mirror."""
        source = self._target.placement.path
        stem = str(source.with_name(source.name.partition(".")[0] + "."))
        if stem in error.replace(f"{self._folder}{stem}", ""):
            raise Refusal(
                f"an absolute include path leads Agda to {source}, and past the server's copy",
                "Make the library's own include paths relative, in its .agda-lib and in any "
                "wrapper of Agda. `check_file` works either way.",
            )

    def arguments(self) -> list[str]:
        """The target's flags and libraries, with the mirror's folders for the library's."""
        mirrored = self._target.includes
        flags = self._target.flags.words(
            lambda each: self.path_of(each) if each in mirrored else each
        )
        return flags + self.registry_arguments()

    def registry_arguments(self) -> list[str]:
        own = self._library.file and self._library.file.resolve()
        libraries = self._target.own_libraries()
        return self._target.registry_arguments(
            [self.path_of(each) if each == own else each for each in libraries]
        )

    @contextmanager
    def refreshed(self, task: Task) -> Iterator[None]:
        """Bring the mirror up to date, and keep other calls and other servers out of it."""
        self.root.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):
            (self._home / _ORIGIN).symlink_to(self._library.root)
            _remove_orphans(self._home.parent)
        activity = task.activity
        with self._folder.with_suffix(".lock").open("ab") as lock:
            while not try_lock(lock.fileno()):
                task.activity = "Waiting for another call on this library"
                task.cancelled.wait(POLL_SECONDS)
                task.stop_if_cancelled()
            task.activity = "Copying the library's changes"
            self._unlink_folders_above_source()
            self._copy_sources()
            self._copy_interfaces()
            self._shut_out_enclosing_library()
            task.activity = activity
            yield

    def write_source(self, content: bytes) -> None:
        _write(self.source, content)

    def forget_interfaces(self, of_all_modules: bool) -> None:
        """Make Agda check the file from its source; or else all of the library that it imports."""
        for path in self._files(str(self._folder)):
            is_wanted = of_all_modules or source_of(path) == self._target.placement.path
            if is_wanted and path.endswith(INTERFACE_SUFFIX):
                Path(f"{self._folder}{path}").unlink()

    def _unlink_folders_above_source(self) -> None:
        """A link to the user's folder would let a trial's text through to the user's file."""
        for folder in reversed(self.source.parents):
            if self._folder in folder.parents and folder.is_symlink():
                folder.unlink()

    def _copy_sources(self) -> None:
        originals = {path for path in self._files("") if not path.endswith(INTERFACE_SUFFIX)}
        for path in self._files(str(self._folder)):
            if path not in originals and not path.endswith(INTERFACE_SUFFIX):
                Path(f"{self._folder}{path}").unlink()
        for original in map(Path, originals):
            copy = self.path_of(original)
            if original.is_dir():
                copy.parent.mkdir(parents=True, exist_ok=True)
                _remove(copy)
                copy.symlink_to(original.resolve())
            # By content, as Agda does: times and sizes can stay the same across an edit.
            elif (content := _read(original)) is None:
                copy.unlink(missing_ok=True)
            elif content != _read(copy):
                _write(copy, content)

    def _copy_interfaces(self) -> None:
        """Take the newest of each. Agda tests it against its source, so a wrong one is safe."""
        others = [each for each in self._prefixes if each != str(self._folder)]
        for prefix in ("", *others):
            for path in self._files(prefix):
                if path.endswith(INTERFACE_SUFFIX):
                    _copy_if_newer(Path(prefix + path), Path(f"{self._folder}{path}"))

    def _shut_out_enclosing_library(self) -> None:
        """Mirrors lie beneath the main worktree, whose library Agda would take for a loose file."""
        is_loose = not any(map(library_file_in, self._target.source.parents))
        if is_loose and any(map(library_file_in, self._home.parents)):
            own = self.path_of(self._target.placement.include)
            _write(own / f"mirror{LIBRARY_SUFFIX}", b"include: .\n")

    def _files(self, prefix: str) -> set[str]:
        """What Agda can read in the copy of the library at `prefix`, by the originals' paths."""
        library = self._library
        folders = (*self._target.includes, library.root / "_build")
        followed = {f"{prefix}{each}" for each in self._target.placement.path.parents}
        found = {path for folder in folders for path in _walk(f"{prefix}{folder}", followed)}
        found.update(map(str, Path(f"{prefix}{library.root}").glob(f"*{LIBRARY_SUFFIX}")))
        return {path.removeprefix(prefix) for path in found}


def _walk(folder: str, followed: set[str]) -> Iterator[str]:
    """Sources, interfaces, library files, and links to neither a file nor a followed folder."""
    try:
        entries = list(os.scandir(folder))
    except OSError:
        return
    for entry in entries:
        if entry.name.startswith("."):
            continue
        if entry.is_dir(follow_symlinks=entry.path in followed):
            yield from _walk(entry.path, followed)
        elif entry.is_file():
            if entry.name.endswith((*SUFFIXES, LIBRARY_SUFFIX, INTERFACE_SUFFIX)):
                yield entry.path
        elif entry.is_symlink():
            yield entry.path


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except OSError:
        return None


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def _remove(path: Path) -> None:
    if path.is_symlink():
        path.unlink()
    else:
        shutil.rmtree(path, ignore_errors=True)


def _copy_if_newer(original: Path, copy: Path) -> None:
    with suppress(FileNotFoundError):  # Another Agda may be replacing the original.
        status = original.stat()
        if not copy.exists() or copy.stat().st_mtime_ns < status.st_mtime_ns:
            _write(copy, original.read_bytes())
            os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))


def _remove_orphans(mirrors: Path) -> None:
    """Worktrees come and go, and each mirror is as large as a `_build`."""
    for home in mirrors.iterdir():
        if (home / _ORIGIN).is_symlink() and not (home / _ORIGIN).exists():
            shutil.rmtree(home, ignore_errors=True)
