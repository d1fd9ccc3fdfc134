"""A log of JSON records, plain or compressed, in which a damaged record costs only itself."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from msgspec import structs

from agentkit.calls.findings import DAMAGED_RECORD, TORN_LINE
from agentkit.calls.lenient_json import JSON_ERRORS, parse
from agentkit.runs.record import Finding

MAX_RECORD_BYTES = 128 * 1024 * 1024
MAX_FINDINGS_PER_LOG = 20
_BUFFER_BYTES = 1 << 16
_SALVAGE_ATTEMPTS = 64
_GZIP, _ZSTD = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"
_OBJECT_START = re.compile(rb'\{"')
# What `opencode export` says on stderr, which a redirection may put first.
_PREAMBLE = re.compile(rb"Exporting session: \w*\s*")
_DOCUMENT_START = re.compile(rb"\s*\{\s*\n")


class LogFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._findings: dict[int, Finding] = {}

    @property
    def findings(self) -> list[Finding]:
        return list(self._findings.values())

    def lines(self) -> Iterator[tuple[int, bytes]]:
        """Each line with its number. A JSON document laid out over many lines comes as one."""
        number = 0
        with ExitStack() as stack:
            try:
                file = _open(self.path, stack)
                is_document = _DOCUMENT_START.match(file.peek())
                read = file.read if is_document else file.readline
                while line := read(MAX_RECORD_BYTES):
                    number += 1
                    if len(line) < MAX_RECORD_BYTES:
                        yield number, line
                        continue
                    self.note(DAMAGED_RECORD, number)
                    while len(line) == MAX_RECORD_BYTES and not line.endswith(b"\n"):
                        line = read(MAX_RECORD_BYTES)
            except (EOFError, zlib.error, gzip.BadGzipFile):
                self.note(TORN_LINE, number + 1)

    def read_records(self, take: Callable[[dict[str, Any]], None]) -> None:
        """Give each record to `take`, which raises ValueError for one of the wrong shape."""
        for number, line in self.lines():
            record = parse(line)
            try:
                if record := record if isinstance(record, dict) else self.salvage(number, line):
                    take(record)
            except JSON_ERRORS:
                self.note(DAMAGED_RECORD, number)

    def salvage(self, number: int, line: bytes) -> dict[str, Any] | None:
        """Report a line that is no record. After a crash, the next record may be joined to it."""
        if not line.strip():
            return None
        self.note(DAMAGED_RECORD if line.endswith(b"\n") else TORN_LINE, number)
        starts = islice(_OBJECT_START.finditer(line, 1), _SALVAGE_ATTEMPTS)
        return next(filter(None, (parse(line[start.start() :]) for start in starts)), None)

    def note(self, finding: Finding, number: int) -> None:
        if len(self._findings) < MAX_FINDINGS_PER_LOG:
            place = structs.replace(finding, file=self.name, line=number)
            self._findings.setdefault(number, place)

    @property
    def name(self) -> str:
        """The path as text that can be stored."""
        return bytes(self.path).decode(errors="replace")


def _open(path: Path, stack: ExitStack) -> io.BufferedReader:
    raw: io.RawIOBase = stack.enter_context(io.FileIO(path))
    file: io.BufferedReader = io.BufferedReader(raw, _BUFFER_BYTES)
    if file.peek().startswith(_GZIP):
        file = _buffered(stack.enter_context(gzip.GzipFile(fileobj=file)).read1)
    elif file.peek().startswith(_ZSTD):
        file = _buffered(_unzstd(file))
    if file.peek().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = io.TextIOWrapper(file, "utf-16", errors="replace")
        file = _buffered(lambda size: text.read(size).encode())
    while file.peek().startswith(codecs.BOM_UTF8):
        file.read(len(codecs.BOM_UTF8))
    if preamble := _PREAMBLE.match(file.peek()):
        file.read(preamble.end())
    return file


def _unzstd(file: BinaryIO) -> Callable[[int], bytes]:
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

    def __init__(self, read: Callable[[int], bytes]) -> None:
        self._read = read
        self._left = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._left = self._left or memoryview(self._read(len(buffer)))
        size = min(len(buffer), len(self._left))
        buffer[:size], self._left = self._left[:size], self._left[size:]
        return size


def _buffered(read: Callable[[int], bytes]) -> io.BufferedReader:
    return io.BufferedReader(_Source(read), _BUFFER_BYTES)
