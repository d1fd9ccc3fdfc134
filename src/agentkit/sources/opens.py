"""Which of a checkout's files are opened while a command runs. Linux's inotify shows it.

It does not say by whom. A file that an editor or a search opens meanwhile counts as read.
"""

import os
import shlex
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from inotify_simple import INotify, flags

from agentkit.project.checkout import Checkout
from agentkit.project.trees import own_index

_READING = flags.ACCESS | flags.CLOSE_NOWRITE


class OpenedFiles(NamedTuple):
    """Paths from the root."""

    read: frozenset[str]
    read_by_command: frozenset[str]
    """Without those that only the launcher read. `nix develop` copies every tracked file."""
    written: frozenset[str]
    read_index: bool
    """Whether the command asked git for its files, and so can tell tracked from untracked."""


class OpenWatch:
    def __init__(self, inotify: INotify, checkout: Checkout, paths: Iterable[str], cue: str):
        self._inotify, self._cue = inotify, cue
        self._folders = {
            inotify.add_watch(folder, _READING | flags.CLOSE_WRITE): prefix
            for prefix in {"", *(path[: path.rfind("/") + 1] for path in paths)}
            if (folder := checkout.root / prefix).is_dir()
        }
        self._cue_watch = inotify.add_watch(cue, flags.CLOSE_NOWRITE)
        self._index_watch = inotify.add_watch(own_index(checkout).parent, _READING)
        self._by_launcher: set[str] = set()
        self._read: set[str] = set()
        self._written: set[str] = set()
        self._began = self._read_index = self._overflowed = False

    def preamble(self) -> str:
        """Shell for inside the launcher. Its event shows where the command's own begin."""
        return f"{{ true <{shlex.quote(self._cue)}; }} 2>/dev/null; "

    def has_read(self, path: str) -> bool:
        return path in self._read or path in self._by_launcher

    def collect(self) -> None:
        """Call it often, since the kernel's queue is bounded."""
        for watch, mask, _, name in self._inotify.read(timeout=0):
            if mask & flags.Q_OVERFLOW:
                self._overflowed = True
            elif watch == self._cue_watch:
                self._began, self._read_index = True, False
                self._by_launcher |= self._read
                self._read = set()
            elif watch == self._index_watch:
                self._read_index |= name == "index"
            elif name and not mask & flags.ISDIR:
                seen = self._written if mask & flags.CLOSE_WRITE else self._read
                seen.add(self._folders[watch] + name)

    def result(self) -> OpenedFiles | None:
        """None if events were lost, or if the command ran out of sight, as on another machine."""
        self.collect()
        if self._overflowed or not self._began:
            return None
        read, written = frozenset(self._read), frozenset(self._written)
        return OpenedFiles(read | self._by_launcher, read, written, self._read_index)


def can_watch_opens() -> bool:
    return sys.platform == "linux"


@contextmanager
def watching_opens(checkout: Checkout, paths: Iterable[str]) -> Iterator[OpenWatch | None]:
    """Watch the folders that hold those paths. None where that is not possible."""
    with ExitStack() as stack:
        watch = None
        if can_watch_opens() and checkout.common_dir:
            try:
                cue = stack.enter_context(tempfile.NamedTemporaryFile(prefix="agentkit-"))
                inotify = stack.enter_context(INotify())
                watch = OpenWatch(inotify, checkout, paths, os.path.realpath(cue.name))
            except OSError:
                pass  # The user's allowance of watches is used up.
        yield watch
