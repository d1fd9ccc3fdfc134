"""Applying a plan all or nothing. A journal lets the next run recover from a kill."""

import os
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from agentkit.errors import FileError, refuse_newer
from agentkit.files import write_atomically
from agentkit.install.draft import Blob, Change, Node, read_node
from agentkit.runs.access import make_folder, make_store

JOURNAL_VERSION = 1
_JOURNAL = "journal"
_DRAFTS = ".agentkit-*.tmp"


class Transaction(Struct, frozen=True, kw_only=True):
    version: int = JOURNAL_VERSION
    changes: tuple[Change, ...]
    new_folders: tuple[Path, ...] = ()
    old_folders: tuple[Path, ...] = ()
    """Removed afterwards, where they are empty."""

    def reversed(self) -> "Transaction":
        changes = tuple(change.reversed() for change in reversed(self.changes))
        return Transaction(changes=changes, old_folders=self.new_folders)


def commit(transaction: Transaction, state: Path) -> None:
    """Apply every change, or leave all as it was. `state` is the folder for the journal."""
    for change in transaction.changes:
        if read_node(change.path) != change.before:
            problem = "changed while agentkit was planning, so nothing was written"
            raise FileError(change.path, None, problem, "Run the command again.")
    try:
        # The journal holds copies of the user's files, which may hold secrets.
        make_store(state.parent)
        make_folder(state)
        journal = msgspec.msgpack.encode(transaction, enc_hook=os.fsencode)
        write_atomically(state / _JOURNAL, journal, 0o600)
        for change in transaction.changes:
            _put(change.path, change.after)
    except BaseException:
        _resume(transaction.reversed())
        _close(state)
        raise
    _remove_empty(transaction.old_folders)
    _close(state)


def interrupted(state: Path) -> bool:
    return (state / _JOURNAL).exists()


def recover(state: Path) -> bool:
    """Finish the run that a kill cut short, and say whether there was one."""
    found = interrupted(state)
    if found:
        _resume(_read_journal(state / _JOURNAL))
    _close(state)
    return found


def _read_journal(path: Path) -> Transaction:
    remedy = "Finish with the agentkit that wrote it, or delete it and check `git status`."
    try:
        transaction = msgspec.msgpack.decode(
            path.read_bytes(), type=Transaction, dec_hook=lambda _, raw: Path(os.fsdecode(raw))
        )
    except msgspec.MsgspecError as error:
        raise FileError(path, None, f"not a journal ({error})", remedy) from error
    refuse_newer(path, transaction.version, JOURNAL_VERSION)
    return transaction


def _resume(transaction: Transaction) -> None:
    for folder in {change.path.parent for change in transaction.changes}:
        _sweep(folder)
    # What was to move onto a file that the user has edited since must stay where it is.
    stranded = {
        change.after
        for change in transaction.changes
        if change.after and read_node(change.path) not in (change.before, change.after)
    }
    for change in transaction.changes:
        # Any other file is done already, or the user has edited it since.
        if read_node(change.path) == change.before and change.before not in stranded:
            _put(change.path, change.after)
    _remove_empty(transaction.old_folders)


def _put(path: Path, node: Node) -> None:
    if node is None:
        path.unlink()
    elif isinstance(node, Blob) and not path.is_symlink():
        write_atomically(path, node.data, node.mode)
    else:
        # A link is made or replaced here, never written through.
        draft = path.with_name(_DRAFTS.replace("*", os.urandom(6).hex()))
        if isinstance(node, Blob):
            write_atomically(draft, node.data, node.mode)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.symlink_to(node.target)
        draft.replace(path)


def _close(state: Path) -> None:
    if state.is_dir():
        _sweep(state)
        if interrupted(state):
            (state / _JOURNAL).unlink()
    _remove_empty((state, state.parent))


def _sweep(folder: Path) -> None:
    for draft in folder.glob(_DRAFTS):
        draft.unlink(missing_ok=True)


def _remove_empty(folders: tuple[Path, ...]) -> None:
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            folder.rmdir()
