"""Who may use a store: its owner, and those that git's `core.sharedRepository` lets in.

The store's own folder follows that setting. Whatever is made in it follows the folder above, and
what root makes there is given to that folder's owner.
"""

import os
import re
import stat
from contextlib import suppress
from functools import cache
from pathlib import Path

from agentkit.files import write_atomically
from agentkit.project.git import ask_git
from agentkit.terminal import warn

FILE, READ_ONLY_FILE = 0o666, 0o444
_FOLDER = 0o777 | stat.S_ISGID
_OWNER_ONLY = 0o700
_SHARED = {
    **dict.fromkeys(("group", "true", "yes", "on", "1", ""), 0o660),
    **dict.fromkeys(("all", "world", "everybody", "2"), 0o664),
}


def make_store(store: Path) -> None:
    """One that was made before the repository was shared is opened up."""
    with suppress(FileExistsError):
        store.mkdir(mode=_OWNER_ONLY)
        _give_to_owner(store)
    mode, status = _store_mode(store.parent), store.stat()
    if mode & ~status.st_mode and os.geteuid() in (0, status.st_uid):
        for path in (*store.rglob("*"), store):
            with suppress(OSError):
                if not path.is_symlink():
                    was = stat.S_IMODE(path.stat().st_mode)
                    # Others get no more than the owner has, so a finished log stays read-only.
                    kinds = (was >> 6 & 0o7) * 0o111 | (stat.S_ISGID if path.is_dir() else 0)
                    path.chmod(was | mode & kinds)


def make_folder(folder: Path) -> Path:
    if not folder.is_dir():
        make_folder(folder.parent)
        with suppress(FileExistsError):
            folder.mkdir(mode=_OWNER_ONLY)
            follow_folder(folder, _FOLDER)
    return folder


def account_folder(store: Path, name: str) -> Path:
    """For a cache or scratch space, which no two accounts share."""
    account = os.geteuid()
    return make_folder(store / (name if store.stat().st_uid == account else f"{name}-{account}"))


def write_stored(path: Path, data: bytes) -> None:
    write_atomically(path, data, mode=make_folder(path.parent).stat().st_mode & FILE)
    _give_to_owner(path)


def follow_folder(path: Path, kind: int = FILE) -> None:
    path.chmod(path.parent.stat().st_mode & kind)
    _give_to_owner(path)


def is_readable(folder: Path) -> bool:
    """False for a missing folder; and for another account's, which is named once."""
    if not os.path.isdir(folder):  # noqa: PTH112 (Path raises when a folder above is closed)
        return False
    if not (readable := os.access(folder, os.R_OK | os.X_OK)):
        _name_unreadable(folder)
    return readable


def is_writable(store: Path) -> bool:
    everything = os.R_OK | os.W_OK | os.X_OK
    return os.access(store, everything) and all(
        os.access(folder, everything)
        for folder in store.iterdir()
        if folder.is_dir() and folder.name != "install"
    )


@cache
def _name_unreadable(folder: Path) -> None:
    warn(f"agentkit: {folder} cannot be read, so no run in it counts. Its owner can `chown` it.")


def _store_mode(repository: Path) -> int:
    setting = ask_git(repository, "config", "--get", "core.sharedRepository")
    if setting is None:
        return _OWNER_ONLY
    is_octal = re.fullmatch("0[0-7]{3}", setting)
    files = int(setting, 8) & FILE if is_octal else _SHARED.get(setting.lower(), 0)
    return (
        _OWNER_ONLY | files | (files & READ_ONLY_FILE) >> 2 | (stat.S_ISGID if files & 0o060 else 0)
    )


def _give_to_owner(path: Path) -> None:
    if os.geteuid() == 0:
        above = path.parent.stat()
        with suppress(OSError):  # As on a file system that has no owners.
            os.chown(path, above.st_uid, above.st_gid, follow_symlinks=False)
