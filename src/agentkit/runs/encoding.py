"""Runs as JSON files."""

import json
from pathlib import Path
from typing import Any

import msgspec

from agentkit.errors import FileError, NewerFormatError, refuse_newer
from agentkit.runs.identity import RUN_ID
from agentkit.runs.kinds import KINDS, Run
from agentkit.runs.record import RUN_FORMAT_VERSION

MAX_RUN_BYTES = 64 * 1024 * 1024
_RESTORE = "Restore the file from git or a backup, or move it away."


def encode_run(run: Run) -> bytes:
    try:
        return msgspec.json.encode(run)
    except UnicodeEncodeError:
        # File names and transcripts can hold lone surrogates, which only `json` writes.
        return json.dumps(msgspec.to_builtins(run)).encode()


def read_fields(path: Path) -> dict[str, Any]:
    """The file's JSON object as stored, once its format version is known to be readable."""
    if path.stat().st_size > MAX_RUN_BYTES:
        raise FileError(path, None, f"larger than the limit of {MAX_RUN_BYTES:,} bytes", _RESTORE)
    try:
        return decode_fields(path, path.read_bytes())
    except PermissionError as error:
        remedy = "It does not count until its owner lets you read it."
        raise FileError(path, None, "cannot be read (Permission denied)", remedy) from error


def decode_fields(path: Path, data: bytes) -> dict[str, Any]:
    """`path` only names the data in errors."""
    try:
        fields = json.loads(data)
    except (ValueError, RecursionError) as error:
        line = getattr(error, "lineno", None)
        raise FileError(path, line, "not valid JSON", _RESTORE) from error
    version = fields.get("version") if isinstance(fields, dict) else None
    if not isinstance(version, int):
        raise FileError(path, None, "not a run: it has no format version", _RESTORE)
    refuse_newer(path, version, RUN_FORMAT_VERSION, name="run format")
    return dict(fields)


def run_from_fields(path: Path, fields: dict[str, Any]) -> Run:
    kind = fields.get("kind")
    if not isinstance(kind, str) or not RUN_ID.fullmatch(kind):
        raise FileError(path, None, "not a run: it has no kind", _RESTORE)
    if kind not in KINDS:
        raise NewerFormatError(
            path, None, f"runs of the kind `{kind}` are newer than this agentkit"
        )
    try:
        run = msgspec.convert(fields, KINDS[kind])
    except (msgspec.ValidationError, UnicodeEncodeError) as error:
        raise FileError(path, None, f"not a valid run: {error}", _RESTORE) from error
    if run.id != path.stem:
        raise FileError(path, None, f"holds the run `{run.id}`", f"Name it {run.id}.json.")
    return run


def read_run(path: Path) -> Run:
    return run_from_fields(path, read_fields(path))
