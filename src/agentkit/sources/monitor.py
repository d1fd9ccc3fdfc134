"""Whether any source changed while the command ran."""

import time
from collections.abc import Callable
from pathlib import Path

from agentkit.project.trees import file_id
from agentkit.sources.roles import PathRoles
from agentkit.sources.snapshot import SourceListing
from agentkit.stamps import Stamp, stamp_of

# Looking takes at most this share of the time, however many files there are.
_SHARE_OF_TIME = 0.01
_SHORTEST_PAUSE_SECONDS = 0.04


class Monitor:
    """Looks at the files during the run, since an edit that is undone leaves no trace after it."""

    def __init__(
        self,
        root: Path,
        before: SourceListing,
        is_reading: Callable[[], bool] | None,
        was_read: Callable[[str], bool] = bool,
    ) -> None:
        """`is_reading` says whether the checker is running. Without it, any moment may count.

        An untracked file is left alone until it `was_read`, since comparing it would open it.
        """
        self._untracked, self._was_read = before.untracked, was_read
        self._root = root
        self._is_reading = is_reading
        self._blobs = {
            path: entry.object_id
            for path, entry in before.files.items()
            if entry.mode.startswith("100")
        }
        self._first = {path: self._stamp(path) for path in self._blobs}
        self._verified = dict(self._first)
        self._suspects: dict[str, Stamp | None] = {}
        self._next_look = 0.0
        self.changed: set[str] = set()

    def look(self) -> None:
        if self.changed or (began := time.monotonic()) < self._next_look:
            return
        stamps = {path: self._stamp(path) for path in self._blobs}
        pause = (time.monotonic() - began) / _SHARE_OF_TIME
        moved = {
            path: stamp
            for path, stamp in stamps.items()
            if stamp != self._verified[path]
            and (path not in self._untracked or self._was_read(path))
        }
        if moved and (self._is_reading is None or self._is_reading()):
            self._compare(moved)
        self._next_look = time.monotonic() + max(pause, _SHORTEST_PAUSE_SECONDS)

    def rewritten_since(self, moment_ns: int) -> list[str]:
        stamps = ((path, self._stamp(path)) for path in self._blobs)
        return [
            path
            for path, stamp in stamps
            if stamp and stamp != self._first[path] and stamp[0] > moment_ns
        ]

    def _compare(self, moved: dict[str, Stamp | None]) -> None:
        for path, stamp in moved.items():
            blob = stamp and file_id(self._root, path)
            if blob == self._blobs[path]:
                self._verified[path] = stamp
            elif self._stamp(path) != stamp:
                continue  # It is being written just now.
            elif self._is_reading or (stamp and stamp[1] and self._suspects.get(path) == stamp):
                self.changed.add(path)
                return
            else:
                # A recipe may be halfway through generating the same text again.
                self._suspects[path] = stamp

    def _stamp(self, path: str) -> Stamp | None:
        return stamp_of(f"{self._root}/{path}")


def differences(
    before: SourceListing, after: SourceListing, roles: PathRoles
) -> tuple[list[str], list[str]]:
    """The sources that changed, and the new files that are more likely the command's output."""
    paths = sorted(before.files.keys() | after.files.keys())
    differing = [path for path in paths if before.files.get(path) != after.files.get(path)]
    untracked = after.tree.untracked if after.tree else ()
    new = {
        path
        for path in differing
        if path not in before.files and path in untracked and not roles.is_proof(path)
    }
    return [path for path in differing if path not in new], sorted(new)
