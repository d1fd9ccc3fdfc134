"""A cache over the stored runs: which may hold a key, and which logs have been read.

It only says where to look, and is checked against the run files whenever it is opened.
"""

import json
import os
import sqlite3
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from agentkit import __version__
from agentkit.calls.merge.duplicates import is_identified
from agentkit.calls.session_log import NAMELESS
from agentkit.errors import FileError
from agentkit.runs.access import account_folder
from agentkit.runs.calls import CallsRun
from agentkit.runs.store import Store
from agentkit.stamps import stamp_of

# Part of the file's name, so a release with another schema builds its own cache.
LOOKUP_FORMAT_VERSION = 1
_SCHEMA = """
CREATE TABLE IF NOT EXISTS runs (
    id TEXT PRIMARY KEY, number INTEGER, stamp TEXT,
    session TEXT, started REAL, ended REAL, loose INTEGER
);
CREATE INDEX IF NOT EXISTS runs_by_number ON runs (number);
CREATE INDEX IF NOT EXISTS runs_by_session ON runs (session);
CREATE INDEX IF NOT EXISTS runs_by_looseness ON runs (loose);
CREATE TABLE IF NOT EXISTS keys (hash INTEGER, run INTEGER, PRIMARY KEY (hash, run)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS logs (path BLOB PRIMARY KEY, stamp TEXT) WITHOUT ROWID;
"""


def versioned_stamp(path: str | Path) -> str:
    """Changes when the file does, or when a later release might read more in it."""
    return f"{__version__} {stamp_of(path)}"


def lookup_path(store: Store) -> Path:
    return account_folder(store.root, "cache") / f"calls-{LOOKUP_FORMAT_VERSION}.sqlite"


class RunLookup:
    """Use it under the store's lock. Nothing is kept unless `commit` is called."""

    def __init__(self, store: Store, path: Path | None) -> None:
        """Without a path, it is built in memory."""
        self._store = store
        if path:
            path.touch(mode=0o600)
        self._database = sqlite3.connect(path or ":memory:")

    def catch_up(self) -> None:
        """Read every run whose file has changed since this cache last saw it."""
        self._database.executescript(_SCHEMA)
        known = dict(self._database.execute("SELECT id, stamp FROM runs"))
        stamps = {
            entry.name.removesuffix(".json"): versioned_stamp(entry.path)
            for folder in reversed(self._store.folders("runs"))
            for entry in os.scandir(folder)
            if entry.name.startswith("calls-")
        }
        if stale := [run_id for run_id, stamp in known.items() if stamps.get(run_id) != stamp]:
            # A changed or deleted run may have lost calls, so every log must be read again.
            self._database.execute("DELETE FROM logs")
        for run_id in stale:
            self.forget(run_id)
        for run_id, stamp in stamps.items():
            if known.get(run_id) != stamp:
                with suppress(FileError):
                    if isinstance(run := self._store.find(run_id), CallsRun):
                        self.note(run, stamp)

    def note(self, run: CallsRun, stamp: str) -> None:
        uses = (*run.log, *run.others)
        loose = (run.session or "").startswith(NAMELESS) or not all(map(is_identified, run.log))
        span = run.started.timestamp(), (run.ended or run.started).timestamp()
        # The same number each time, so that a growing run's keys are listed once.
        number = zlib.crc32(run.id.encode())
        self._database.execute(
            "INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?)",
            (run.id, number, stamp, run.session, *span, loose),
        )
        keys = [use.key for use in uses] + [alias for use in uses for alias in use.aliases]
        self._database.execute(
            "INSERT OR IGNORE INTO keys SELECT value, ? FROM json_each(?)", (number, _hashes(keys))
        )

    def forget(self, run_id: str) -> None:
        self._database.execute("DELETE FROM runs WHERE id = ?", (run_id,))

    def of_session(self, session: str) -> list[str]:
        return self._ids("session = ?", session)

    def holding(self, keys: Iterable[str]) -> list[str]:
        """Every run that holds one of these keys, and perhaps some more."""
        return self._ids(
            "number IN (SELECT run FROM json_each(?) CROSS JOIN keys ON hash = value)",
            _hashes(keys),
        )

    def during(self, start: float, end: float, only_loose: bool) -> list[str]:
        """The runs of that time. `loose`: the session or a call lacks the client's own ID."""
        return self._ids("loose >= ? AND started <= ? AND ended >= ?", only_loose, end, start)

    def has_read(self, path: Path, stamp: str) -> bool:
        query = "SELECT 1 FROM logs WHERE path = ? AND stamp = ?"
        return self._database.execute(query, (bytes(path), stamp)).fetchone() is not None

    def note_read(self, path: Path, stamp: str) -> None:
        self._database.execute("INSERT OR REPLACE INTO logs VALUES (?, ?)", (bytes(path), stamp))

    def commit(self) -> None:
        self._database.commit()

    def close(self) -> None:
        self._database.close()

    def _ids(self, condition: str, *values: object) -> list[str]:
        rows = self._database.execute(f"SELECT id FROM runs WHERE {condition}", values)
        return [run_id for (run_id,) in rows]


def _hashes(keys: Iterable[str]) -> str:
    return json.dumps(sorted(map(zlib.crc32, map(str.encode, keys))))
