"""Readings on disk, one file each, named by all that went into them and never changed.

So builders need not agree on anything, and a file that fails its checksum is simply absent.
"""

import hashlib
import os
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, TypeVar

import zstandard
from msgspec import MsgspecError, Struct, msgpack
from msgspec.structs import replace

from agentkit.checkers.declarations import Module, Opening, Reading, Status, Syntax, Tokens
from agentkit.errors import AgentkitError
from agentkit.index.surface import Surface, surface_of

UNUSED_SECONDS = 30 * 24 * 3600
_Part = TypeVar("_Part")
_HEAD, _MODULE, _SCOPE, _DETAIL = range(4)


class Head(Struct, frozen=True, array_like=True):
    status: Status
    declarations: int
    digest: str
    surface: Surface


class _Scope(NamedTuple):
    openings: tuple[Opening, ...]
    sites: dict[int, str]


class _Detail(NamedTuple):
    text: str
    syntax: dict[str, Syntax]
    pragmas: tuple[Tokens, ...]


class DamagedReading(AgentkitError):
    def __init__(self, path: str) -> None:
        super().__init__(f"{path} was removed or damaged while in use", "Run the command again.")


def pack(reading: Reading) -> tuple[Head, bytes]:
    """In four parts, since most questions need only the first two."""
    scope = msgpack.encode((reading.openings, reading.sites))
    detail = msgpack.encode((reading.text, reading.syntax, reading.pragmas))
    # The words of a problem may name a path.
    digest = hashlib.sha256(msgpack.encode(replace(reading.module, problem=None)) + scope + detail)
    module = reading.module
    head = Head(module.status, len(module.declarations), digest.hexdigest(), surface_of(reading))
    compressor = zstandard.ZstdCompressor(write_checksum=True)
    parts = msgpack.encode(head), msgpack.encode(module), scope, detail
    return head, msgpack.encode([compressor.compress(each) for each in parts])


class Store:
    def __init__(self) -> None:
        self._unsaved: dict[str, bytes] = {}
        self._modules: dict[str, Module] = {}
        self.reading = lru_cache(maxsize=64)(self._reading)

    def save(self, path: str, packed: bytes) -> bool:
        """False on a full disk, when it is only held in memory."""
        # Not `write_atomically`: the checksum makes its `fsync`, once for each module, needless.
        draft = Path(f"{path}.{os.urandom(6).hex()}.tmp")
        try:
            draft.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(packed)
            draft.replace(path)
        except OSError:
            with suppress(OSError):
                draft.unlink()
            self.hold(path, packed)
            return False
        self._modules.pop(path, None)
        return True

    def hold(self, path: str, packed: bytes) -> None:
        self._unsaved[path] = packed
        self._modules.pop(path, None)

    def head(self, path: str) -> Head | None:
        """None unless the whole file is sound."""
        try:
            parts = [zstandard.decompress(each) for each in self._parts(path)]
            return msgpack.decode(parts[_HEAD], type=Head)
        except (OSError, MsgspecError, zstandard.ZstdError):
            return None

    def module(self, path: str) -> Module:
        if (found := self._modules.get(path)) is None:
            found = self._modules[path] = self._part(path, _MODULE, Module)
        return found

    def outline(self, path: str) -> Reading:
        openings, sites = self._part(path, _SCOPE, _Scope)
        return Reading(module=self.module(path), text="", openings=openings, sites=sites)

    def keep_only(self, paths: Collection[str]) -> None:
        """Let go of the modules that a long-lived server has outgrown."""
        self._modules = {path: each for path, each in self._modules.copy().items() if path in paths}

    def _reading(self, path: str) -> Reading:
        text, syntax, pragmas = self._part(path, _DETAIL, _Detail)
        return replace(self.outline(path), text=text, syntax=syntax, pragmas=pragmas)

    def _part(self, path: str, number: int, shape: type[_Part]) -> _Part:
        try:
            return msgpack.decode(zstandard.decompress(self._parts(path)[number]), type=shape)
        except (OSError, MsgspecError, zstandard.ZstdError) as error:
            raise DamagedReading(path) from error

    def _parts(self, path: str) -> tuple[bytes, ...]:
        packed = self._unsaved.get(path) or Path(path).read_bytes()
        return msgpack.decode(packed, type=tuple[bytes, bytes, bytes, bytes])


def stored_versions(folder: str) -> list[str]:
    """The names of the readings of one source text."""
    try:
        return sorted(name for name in os.listdir(folder) if not name.endswith(".tmp"))  # noqa: PTH208
    except OSError:
        return []


def remove_unused(readings: Path, used: Collection[str]) -> None:
    """Old ones only: a recent one may be of a branch that will be checked out again."""
    for path in _older_than(readings, time.time() - UNUSED_SECONDS):
        if str(path) not in used:
            with suppress(OSError):
                path.unlink()
                path.parent.rmdir()


def _older_than(readings: Path, moment: float) -> Iterator[Path]:
    for path in readings.glob("*/*"):
        with suppress(OSError):
            if path.stat().st_mtime < moment:
                yield path
