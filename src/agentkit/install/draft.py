"""The file system as it would be after a plan. Nothing here writes."""

import os
import stat
from pathlib import Path

from msgspec import Struct

from agentkit.errors import FileError

MAX_FILE_BYTES = 16 * 1024 * 1024


class Blob(Struct, frozen=True, tag="blob"):
    data: bytes
    mode: int


class Symlink(Struct, frozen=True, tag="symlink"):
    target: str


Node = Blob | Symlink | None
"""What stands at a path, without following a final link."""


class Change(Struct, frozen=True):
    path: Path
    before: Node
    after: Node

    def reversed(self) -> "Change":
        return Change(self.path, self.after, self.before)


class Draft:
    def __init__(self) -> None:
        self._before: dict[Path, Node] = {}
        self._after: dict[Path, Node] = {}

    def __getitem__(self, path: Path) -> Node:
        if path not in self._before:
            self._before[path] = self._after[path] = read_node(path)
        return self._after[path]

    def __setitem__(self, path: Path, node: Node) -> None:
        if self[path] != node:
            self._after[path] = node

    def changes(self) -> list[Change]:
        return [
            Change(path, before, self._after[path])
            for path, before in self._before.items()
            if before != self._after[path]
        ]


def read_node(path: Path) -> Node:
    try:
        status = path.lstat()
        if stat.S_ISLNK(status.st_mode):
            return Symlink(os.readlink(path))  # noqa: PTH115 (Path would normalise the target)
        if not stat.S_ISREG(status.st_mode):
            raise FileError(path, None, "not a regular file", "Move it out of the way.")
        if status.st_size > MAX_FILE_BYTES:
            problem = f"larger than the limit of {MAX_FILE_BYTES:,} bytes"
            raise FileError(path, None, problem, "Shorten or split the file.")
        return Blob(path.read_bytes(), stat.S_IMODE(status.st_mode))
    except FileNotFoundError:
        return None
    except NotADirectoryError:
        blocker = next(parent for parent in path.parents if parent.exists())
        problem = "a file stands where agentkit needs a folder"
        raise FileError(blocker, None, problem, "Move it out of the way.") from None
    except OSError as error:
        problem = f"cannot be read ({error.strerror})"
        raise FileError(path, None, problem, "Check its permissions and links.") from error


def new_mode(executable: bool = False) -> int:
    """The mode that the user's umask gives a new file."""
    mask = os.umask(0o077)
    os.umask(mask)
    return (0o777 if executable else 0o666) & ~mask


def real_path(path: Path, follow: bool = True) -> Path:
    """The path with the links among its folders resolved; and a final link too, if `follow`."""
    if follow:
        return Path(os.path.realpath(path))
    return Path(os.path.realpath(path.parent), path.name)
