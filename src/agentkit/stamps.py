"""Noticing that files have changed, at the cost of one `stat` each."""

import os
from collections.abc import Iterable
from pathlib import Path

Stamp = tuple[int, int, int]


class Stamps:
    """Some paths as they stood when this was made. A path need not exist."""

    def __init__(self, paths: Iterable[str | Path] = ()) -> None:
        self._stamps = {str(path): stamp_of(path) for path in paths}

    @property
    def paths(self) -> Iterable[str]:
        return self._stamps.keys()

    def changed(self) -> bool:
        return any(stamp_of(path) != stamp for path, stamp in self._stamps.items())

    def any_since(self, moment_ns: int) -> bool:
        """Whether a path had been changed after `moment_ns`, by the time that it was stamped."""
        return any(stamp and stamp[0] > moment_ns for stamp in self._stamps.values())


def stamp_of(path: str | Path) -> Stamp | None:
    """What changes whenever the file does. None for a path that cannot be seen."""
    try:
        status = os.stat(path)  # noqa: PTH116 (a question stamps hundreds, and Path is slower)
    except OSError:
        return None
    # The inode's change time moves even where an edit restores the modification time.
    return status.st_ctime_ns, status.st_size, status.st_ino


class ContentStamps(Stamps):
    """A small file that is written again with the same bytes has not changed."""

    _LARGEST = 1 << 20

    def __init__(self, paths: Iterable[str | Path] = ()) -> None:
        super().__init__(paths)
        self._contents = {path: self._content(path) for path in self._stamps}

    def changed(self) -> bool:
        for path, content in self._contents.items():
            if (stamp := stamp_of(path)) != self._stamps[path]:
                if content is None or content != self._content(path):
                    return True
                self._stamps[path] = stamp
        return False

    def _content(self, path: str) -> tuple[bytes, str] | None:
        """With where a link leads, since a wrapper may find its program beside itself."""
        try:
            file = Path(path).resolve()
            is_small = file.is_file() and file.stat().st_size <= self._LARGEST
            return (file.read_bytes(), str(file)) if is_small else None
        except (OSError, RuntimeError):
            return None
