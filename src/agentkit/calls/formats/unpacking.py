"""A log's bytes as UTF-8, however it was compressed or saved."""

import codecs
import gzip
import io
import zlib
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO

from agentkit.files import text_encoding

# Transcripts shrink to about a tenth. An archive that passes both limits is taken for a bomb.
MAX_EXPANSION = 200
MAX_BYTES_AT_ANY_EXPANSION = 256 * 1024 * 1024

BROKEN_ARCHIVE = (EOFError, zlib.error, gzip.BadGzipFile)
_BUFFER_BYTES = 1 << 16
_GZIP, _ZSTD = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"

_Read = Callable[[int], bytes]


class UnreadableLogError(Exception):
    """Nothing can be read from the file. The message says why."""


def open_unpacked(path: Path, stack: ExitStack) -> io.BufferedReader:
    """Opening and reading may raise one of BROKEN_ARCHIVE, or UnreadableLogError for a bomb."""
    raw: io.RawIOBase = stack.enter_context(io.FileIO(path))
    file: io.BufferedReader = io.BufferedReader(raw, _BUFFER_BYTES)
    if file.peek().startswith(_GZIP):
        file = _buffered(_limited(stack.enter_context(gzip.GzipFile(fileobj=file)).read1, path))
    elif file.peek().startswith(_ZSTD):
        file = _buffered(_limited(_unzstd(file), path))
    if (encoding := text_encoding(file.peek())) != "utf-8":
        text = io.TextIOWrapper(file, encoding, errors="replace")
        file = _buffered(lambda size: text.read(size).encode())
    while file.peek().startswith(codecs.BOM_UTF8):
        file.read(len(codecs.BOM_UTF8))
    return file


def _limited(unpack: _Read, archive: Path) -> _Read:
    left = max(MAX_EXPANSION * archive.stat().st_size, MAX_BYTES_AT_ANY_EXPANSION)

    def read(size: int) -> bytes:
        nonlocal left
        data = unpack(size)
        left -= len(data)
        if left < 0:
            raise UnreadableLogError(
                f"unpacks to over {MAX_EXPANSION} times its size (if you trust it, unpack it first)"
            )
        return data

    return read


def _unzstd(file: BinaryIO) -> _Read:
    import zstandard

    frame = zstandard.ZstdDecompressor().decompressobj()

    # The library's own reader takes a file that was cut short for a whole one.
    def read(_size: int) -> bytes:
        nonlocal frame
        # A kilobyte can unpack to 32 MB, so small bites keep memory bounded.
        while packed := (frame.eof and frame.unused_data) or file.read(1024):
            if frame.eof:
                frame = zstandard.ZstdDecompressor().decompressobj()
            try:
                if data := frame.decompress(packed):
                    return data
            except zstandard.ZstdError as error:
                raise EOFError from error
        if not frame.eof:
            raise EOFError
        return b""

    return read


class _Source(io.RawIOBase):
    """A stream over a function that returns bytes, however many it was asked for."""

    def __init__(self, read: _Read) -> None:
        self._read = read
        self._left = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._left = self._left or memoryview(self._read(len(buffer)))
        size = min(len(buffer), len(self._left))
        buffer[:size], self._left = self._left[:size], self._left[size:]
        return size


def _buffered(read: _Read) -> io.BufferedReader:
    return io.BufferedReader(_Source(read), _BUFFER_BYTES)
