"""A log of JSON records, plain or compressed, in which a damaged record costs only itself."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec import structs

from agentkit.calls.findings import DAMAGED_RECORD, TORN_LINE
from agentkit.calls.formats.unpacking import BROKEN_ARCHIVE, UnreadableLogError, open_unpacked
from agentkit.calls.lenient_json import JSON_ERRORS, has_too_many_values, parse
from agentkit.runs.record import Finding

MAX_RECORD_BYTES = 128 * 1024 * 1024
MAX_FINDINGS_PER_LOG = 20
# Even compressed, a record takes more bytes than this. A file with more lines is refused.
MIN_BYTES_PER_LINE = 4
MAX_LINES_AT_ANY_SIZE = 100_000
_SALVAGE_ATTEMPTS = 64
_SALVAGE_BYTES = 32 * 1024 * 1024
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
        most = max(self.path.stat().st_size // MIN_BYTES_PER_LINE, MAX_LINES_AT_ANY_SIZE)
        with ExitStack() as stack:
            try:
                file = open_unpacked(self.path, stack)
                if preamble := _PREAMBLE.match(file.peek()):
                    file.read(preamble.end())
                is_document = _DOCUMENT_START.match(file.peek())
                read = file.read if is_document else file.readline
                while line := read(MAX_RECORD_BYTES):
                    number += 1
                    if number > most:
                        raise UnreadableLogError("has far more lines than a log of its size can")
                    if len(line) < MAX_RECORD_BYTES and not has_too_many_values(line):
                        yield number, line
                        continue
                    self.note(DAMAGED_RECORD, number)
                    while len(line) == MAX_RECORD_BYTES and not line.endswith(b"\n"):
                        line = read(MAX_RECORD_BYTES)
            except BROKEN_ARCHIVE:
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
        attempts = min(_SALVAGE_ATTEMPTS, _SALVAGE_BYTES // len(line))
        starts = islice(_OBJECT_START.finditer(line, 1), attempts)
        return next(filter(None, (parse(line[start.start() :]) for start in starts)), None)

    def note(self, finding: Finding, number: int) -> None:
        if len(self._findings) < MAX_FINDINGS_PER_LOG:
            place = structs.replace(finding, file=self.name, line=number)
            self._findings.setdefault(number, place)

    @property
    def name(self) -> str:
        """The path as text that can be stored."""
        return bytes(self.path).decode(errors="replace")
