"""The local store's note of each report written here. Light enough for the hooks to import."""

import hashlib
import json
import os
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from agentkit.project.checkout import Checkout
from agentkit.runs.access import write_stored
from agentkit.runs.location import existing_stores, writable_store

NOTE_FORMAT_VERSION = 1
_FOLDER = "reported"


class ReportNote(NamedTuple):
    path: Path
    sessions: tuple[str, ...]
    refreshed: datetime


def report_of(checkout: Checkout, session: str) -> Path | None:
    """The newest report that was written for the session, unless it has been deleted since."""
    notes = [note for note in read_notes(checkout).values() if session in note.sessions]
    notes.sort(key=lambda note: note.refreshed, reverse=True)
    return next((note.path for note in notes if note.path.is_file()), None)


def write_note(checkout: Checkout, note: ReportNote) -> None:
    path = note.path.resolve()
    fields = {
        "version": NOTE_FORMAT_VERSION,
        "path": str(path),
        "sessions": note.sessions,
        "refreshed": note.refreshed.isoformat(),
    }
    folder = writable_store(checkout) / _FOLDER
    name = hashlib.sha256(os.fsencode(path)).hexdigest()[:32]
    write_stored(folder / f"{name}.json", json.dumps(fields).encode())


def read_notes(checkout: Checkout) -> dict[Path, ReportNote]:
    """The latest note of each report, by the report's resolved path."""
    notes = sorted(_stored_notes(checkout), key=lambda note: note.refreshed)
    return {note.path: note for note in notes}


def _stored_notes(checkout: Checkout) -> Iterator[ReportNote]:
    for store in existing_stores(checkout):
        for file in (store / _FOLDER).glob("*.json"):
            try:
                fields = json.loads(file.read_bytes())
                refreshed = datetime.fromisoformat(fields["refreshed"]).astimezone()
                note = ReportNote(Path(fields["path"]), tuple(fields["sessions"]), refreshed)
            except (OSError, ValueError, KeyError, TypeError):
                continue  # A note only repeats what its report says, and a refresh rewrites it.
            if fields.get("version") == NOTE_FORMAT_VERSION:
                yield note
