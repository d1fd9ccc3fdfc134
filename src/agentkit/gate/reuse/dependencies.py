"""What a run read beyond its sources, as it was then. A receipt is reused only while it still is.

A library has a thousand files, so the list lies beside the receipts, which share it by its digest.
"""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from agentkit.gate.reuse.inputs import Inputs, digest_of
from agentkit.runs.access import write_stored
from agentkit.runs.store import Store
from agentkit.runs.variables import variable_digests
from agentkit.stamps import Stamp, stamp_of

DEPENDENCIES_FOLDER = "dependencies"
NOTHING = "nothing"
"""Names the empty list, which needs no file."""
MAX_HASHED_BYTES = 1 << 23

_BUILD_PRODUCTS = (".agdai", "_build", "MAlonzo", ".vok", ".vos", ".glob", ".log", "~", "#")


class FileState(NamedTuple):
    stamp: Stamp | None
    contents: str | None
    """A digest, which decides where the stamp has moved. None for a path that does not exist."""


CHANGING = FileState((0, 0, 0), "changed during the run")


class Dependencies(Struct, frozen=True):
    files: dict[str, FileState]
    """Folders too. A relative path starts at the root of whichever worktree asks."""
    variables: dict[str, str | None]

    def first_change(self, root: Path) -> str | None:
        for name, digest in variable_digests(self.variables).items():
            if digest != self.variables[name]:
                return f"the variable {name}"
        for name, then in self.files.items():
            is_touched = stamp_of(_path(root, name)) != then.stamp
            if is_touched and state_of(root, name).contents != then.contents:
                return name
        return None

    def inputs(self, root: Path) -> list[Inputs]:
        paths = [_path(root, name) for name in self.files]
        return [Inputs("files", paths), Inputs("variables", list(self.variables))]


def state_of(root: Path, name: str) -> FileState:
    path = Path(root, name)
    if (stamp := stamp_of(path)) is None:
        return FileState(None, None)
    with suppress(OSError):
        if path.is_dir():
            names = (each.name for each in path.iterdir() if each.name[0] != ".")
            listing = sorted(each for each in names if not each.endswith(_BUILD_PRODUCTS))
            return FileState(stamp, digest_of([str(path.resolve()), listing])[:20])
        if path.is_file() and stamp[1] <= MAX_HASHED_BYTES:
            return FileState(stamp, hashlib.sha256(path.read_bytes()).hexdigest()[:20])
    return FileState(stamp, str(stamp))


def save_dependencies(store: Store, dependencies: Dependencies) -> str:
    if not (dependencies.files or dependencies.variables):
        return NOTHING
    # Not msgspec's encoder, which refuses the surrogates of a path that is not UTF-8.
    data = json.dumps(msgspec.to_builtins(dependencies)).encode()
    digest = hashlib.sha256(data).hexdigest()[:32]
    write_stored(store.folder(DEPENDENCIES_FOLDER) / f"{digest}.json", data)
    return digest


def load_dependencies(store: Store, digest: str) -> Dependencies | None:
    if digest == NOTHING:
        return Dependencies({}, {})
    for folder in store.folders(DEPENDENCIES_FOLDER):
        with suppress(OSError, ValueError):
            fields = json.loads((folder / f"{digest}.json").read_bytes())
            return msgspec.convert(fields, Dependencies)
    return None


def _path(root: Path, name: str) -> str:
    return os.path.join(root, name)  # noqa: PTH118 (there are thousands, and Path is slower)
