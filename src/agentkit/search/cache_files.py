"""Keeps sheets and tables on disk. A file that cannot be read or written costs only time."""

from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from agentkit.files import write_atomically

_Value = TypeVar("_Value")


def load(path: Path, kind: type[_Value]) -> _Value | None:
    try:
        return msgspec.msgpack.decode(path.read_bytes(), type=kind, dec_hook=_unpack_array)
    except (OSError, ValueError, TypeError):
        return None


def save(path: Path, value: object) -> None:
    with suppress(OSError):
        write_atomically(path, msgspec.msgpack.encode(value, enc_hook=_pack_array))


def keep_newest(folder: Path, pattern: str, count: int) -> None:
    with suppress(OSError):
        for path in sorted(folder.glob(pattern), key=lambda each: -each.stat().st_mtime)[count:]:
            path.unlink()


def _pack_array(array: Any) -> tuple[str, bytes]:
    return array.dtype.str, array.tobytes()


def _unpack_array(_: type, packed: tuple[str, bytes]) -> Any:
    return np.frombuffer(packed[1], packed[0])
