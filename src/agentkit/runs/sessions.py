"""Agent sessions that the hooks have seen: one small file each, in the store's `sessions/`."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

import msgspec
import psutil
from msgspec import Struct

from agentkit.files import write_atomically
from agentkit.runs.identity import current_session
from agentkit.runs.record import Moment
from agentkit.runs.store import Store

SESSION_FORMAT_VERSION = 1
SESSIONS_FOLDER = "sessions"
_SHELLS = frozenset({"sh", "bash", "dash", "zsh", "ksh", "fish"})


class Process(Struct, frozen=True):
    pid: int
    created: float
    """Tells this process from a later one with its number."""


class Session(Struct, frozen=True, kw_only=True):
    """One session in one worktree."""

    version: int = SESSION_FORMAT_VERSION
    id: str
    """The client's own, as its transcript has it."""
    worktree: str
    started: Moment
    seen: Moment
    """When a hook last saw the session start or resume."""
    transcript: str | None = None
    client: Process | None = None
    sources: str | None = None
    """The sources that the session found. What differs from them is its own work."""
    asked: tuple[str, ...] = ()
    """What the stop hook has already asked for."""


def save_session(store: Store, session: Session) -> None:
    path = store.folder(SESSIONS_FOLDER) / _file_name(session.id, session.worktree)
    write_atomically(path, msgspec.json.encode(session), mode=0o600)


def find_session(store: Store, session_id: str) -> Session | None:
    """That session's note for the store's own worktree."""
    name = _file_name(session_id, str(store.checkout.root))
    return next(filter(None, (_read(each / name) for each in store.folders(SESSIONS_FOLDER))), None)


def enclosing_session(store: Store) -> Session | None:
    """The latest session of the client process that this one descends from."""
    by_client = {
        session.client: session for session in sorted(_sessions(store), key=lambda each: each.seen)
    }
    if not by_client:
        return None
    return next(filter(None, (by_client.get(each) for each, _ in _ancestors())), None)


def session_id(store: Store) -> str | None:
    """The session that this command runs in, also under a client that exports no variable."""
    if exported := current_session():
        return exported
    session = enclosing_session(store)
    return session.id if session else None


def hook_caller() -> Process | None:
    """The client that started this hook: the nearest ancestor that is no shell."""
    return next((process for process, name in _ancestors() if name not in _SHELLS), None)


def _ancestors() -> Iterator[tuple[Process, str]]:
    try:
        process = psutil.Process().parent()
        while process:
            yield Process(process.pid, process.create_time()), process.name()
            process = process.parent()
    except psutil.Error:
        return  # A sandbox may hide them.


def _sessions(store: Store) -> Iterator[Session]:
    paths = (path for folder in store.folders(SESSIONS_FOLDER) for path in folder.glob("*.json"))
    return filter(None, map(_read, paths))


def _read(path: Path) -> Session | None:
    """A note is only a memory aid, so one that is damaged or newer counts as absent."""
    try:
        session = msgspec.json.decode(path.read_bytes(), type=Session)
    except (OSError, ValueError):
        return None
    return session if session.version == SESSION_FORMAT_VERSION else None


def _file_name(session_id: str, worktree: str) -> str:
    # The ID comes from outside, so it never becomes part of a path.
    key = f"{session_id}\0{worktree}".encode(errors="surrogatepass")
    return f"{hashlib.sha256(key).hexdigest()[:32]}.json"
