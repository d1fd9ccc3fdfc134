"""Which reading each module of one worktree has, and the stamps that show this still holds."""

import os
from contextlib import suppress
from pathlib import Path

import zstandard
from msgspec import MsgspecError, Struct, msgpack

from agentkit.files import write_atomically
from agentkit.index.index import Entry
from agentkit.stamps import Stamp, stamp_of


class Record(Struct, frozen=True, array_like=True, gc=False):
    entry: Entry
    source_digest: str
    key: str
    """Of its source and of all that it imports."""
    reading: str
    """A path."""
    is_exact: bool
    """Whether the reading was made with exactly these imports."""


class Manifest(Struct, frozen=True, kw_only=True):
    release: str
    root: str
    checker: str
    toolchain: str
    variables: dict[str, str | None]
    stamps: dict[str, Stamp | None]
    records: tuple[Record, ...]
    skipped: tuple[str, ...]

    def holds(self, exact: bool) -> bool:
        return (
            (not exact or all(each.is_exact for each in self.records))
            and all(os.environ.get(name) == value for name, value in self.variables.items())
            and all(stamp_of(path) == stamp for path, stamp in self.stamps.items())
        )


def load_manifest(path: Path) -> Manifest | None:
    try:
        return msgpack.decode(zstandard.decompress(path.read_bytes()), type=Manifest)
    except (OSError, MsgspecError, zstandard.ZstdError):
        return None


def save_manifest(path: Path, manifest: Manifest) -> None:
    compressor = zstandard.ZstdCompressor(write_checksum=True)
    with suppress(OSError):  # On a full disk, the next refresh finds the readings again.
        write_atomically(path, compressor.compress(msgpack.encode(manifest)))
