"""The one-file form: a report that carries its cited runs, in a code block at its end."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from agentkit.errors import FileError
from agentkit.files import text_encoding, write_atomically
from agentkit.runs.cited import CitedRun, CitedRuns, decode_cited, encode_cited
from agentkit.runs.encoding import read_fields
from agentkit.runs.kinds import Run

_OPENING = "```json agentkit-runs"
_BLOCK = re.compile(rf"(?msi)^{_OPENING}[ \t]*\r?\n(?P<runs>.*?)^```[ \t]*\r?$\n?")
# A record's own checks may refuse these anywhere in a report. JSON can spell them otherwise.
_REFUSED = re.compile(r"(?<=~)/|\$(?=HOME)|F(?=ILL)")


def split_carried(path: Path, text: str) -> tuple[str, dict[str, Any] | None]:
    """The text with blank lines for the block, and its runs by ID. None if there is no block."""
    if not (block := _BLOCK.search(text)):
        return text, None
    try:
        runs = {fields["id"]: fields for fields in json.loads(block["runs"])}
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        line = text.count("\n", 0, block.start()) + 1
        remedy = "Restore the block from git; or delete it, and refresh with --one-file."
        raise FileError(path, line, "the block of runs is damaged", remedy) from error
    return text[: block.start()] + "\n" * block[0].count("\n") + text[block.end() :], runs


class CarriedRuns(CitedRuns):
    """The runs of one report. They reach its file when `save` is called."""

    def __init__(self, report: Path, carried: dict[str, Any]) -> None:
        super().__init__(report.parent)
        self._report = report
        self._fields = dict(carried)

    def ids(self) -> list[str]:
        return list(self._fields)

    def find(self, run_id: str) -> CitedRun | None:
        if run_id not in self._fields:
            return None
        return decode_cited(self.path(run_id), json.dumps(self._fields[run_id]).encode())

    def describe(self, run_id: str) -> str:
        return f"copy of {run_id} in the report"

    def add(self, redacted: Run) -> CitedRun:
        self._fields[redacted.id] = json.loads(encode_cited(redacted))
        return CitedRun(redacted, self._fields[redacted.id]["digest"])

    def take(self, beside: CitedRuns, run_ids: Iterable[str]) -> None:
        """Carry these copies as they are stored, so that their digests hold."""
        for run_id in filter(beside.find, run_ids):
            self._fields.setdefault(run_id, read_fields(beside.path(run_id)))

    def packed(self) -> bytes:
        """The report's file, with these runs in place of any that it had."""
        data = self._report.read_bytes()
        encoding = text_encoding(data)
        text = data.decode(encoding)
        runs = ",\n".join(json.dumps(each, separators=(",", ":")) for each in self._fields.values())
        runs = _REFUSED.sub(lambda match: f"\\u{ord(match[0]):04x}", runs)
        block = f"\n\n{_OPENING}\n[\n{runs}\n]\n```\n".replace(
            "\n", "\r\n" if "\r\n" in text else "\n"
        )
        return (_BLOCK.sub("", text).rstrip("\r\n") + block).encode(encoding)

    def save(self) -> None:
        write_atomically(self._report, self.packed())
