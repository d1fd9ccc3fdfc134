"""Changing several runs as one step, as when a call moves from one to another."""

import os
from pathlib import Path

import msgspec
from msgspec import Struct

from agentkit.errors import FileError, refuse_newer
from agentkit.runs.access import write_stored
from agentkit.runs.calls import CallsRun
from agentkit.runs.identity import GENERATED_RUN_ID
from agentkit.runs.store import Store

CHANGE_FORMAT_VERSION = 1
CHANGES_FOLDER = "changes"


class Change(Struct, frozen=True, kw_only=True):
    version: int = CHANGE_FORMAT_VERSION
    saved: tuple[CallsRun, ...]
    """A run that gains calls comes before one that gives them up."""
    removed: tuple[str, ...]


def run_path(store: Store, run_id: str) -> Path:
    """Where the run is, if this process can change it."""
    return store.root / "runs" / f"{run_id}.json"


def apply_change(store: Store, change: Change) -> None:
    """Call it under the store's lock. If it is cut short, `finish_changes` does the rest."""
    if len(change.saved) + len(change.removed) <= 1:
        _carry_out(store, change)
        return
    intent = store.folder(CHANGES_FOLDER) / f"{os.urandom(8).hex()}.json"
    write_stored(intent, msgspec.json.encode(change))
    _carry_out(store, change)
    intent.unlink()


def finish_changes(store: Store) -> None:
    for intent in (store.root / CHANGES_FOLDER).glob("*.json"):
        try:
            change = msgspec.json.decode(intent.read_bytes(), type=Change)
        except ValueError as error:
            raise FileError(intent, None, f"cannot be read: {error}", "Remove it.") from error
        refuse_newer(intent, change.version, CHANGE_FORMAT_VERSION)
        _carry_out(store, change)
        intent.unlink()


def _carry_out(store: Store, change: Change) -> None:
    for run in change.saved:
        if not store.is_cited(run.id):
            store.save(run)
        elif store.find(run.id) != run:
            return  # A report froze it before it got the calls, so their old runs keep them.
    for run_id in filter(GENERATED_RUN_ID.fullmatch, change.removed):
        if not store.is_cited(run_id):
            run_path(store, run_id).unlink(missing_ok=True)
