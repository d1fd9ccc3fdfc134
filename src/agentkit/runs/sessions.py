"""Agent sessions that the hooks have seen: one small file each, in the store's `sessions/`."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Self

import msgspec
from msgspec import Struct, structs

from agentkit.errors import AgentkitError
from agentkit.files import user_cache, write_atomically
from agentkit.runs.access import write_stored
from agentkit.runs.identity import current_session, now
from agentkit.runs.record import Moment
from agentkit.runs.store import Store

SESSION_FORMAT_VERSION = 1
SESSIONS_FOLDER = "sessions"
KEPT_FOR = timedelta(days=90)
_SHELLS = frozenset({"sh", "bash", "dash", "zsh", "ksh", "fish"})


class Process(Struct, frozen=True):
    pid: int
    created: float
    """Tells this process from a later one with its number."""


class Start(Struct, frozen=True, kw_only=True):
    """A worktree as a session found it."""

    sources: str
    position: str | None = None
    """Its HEAD, and the newest stash."""
    reads: dict[str, bool] = {}
    """Which untracked files were known to count, or not to."""
    departed: tuple[str, ...] = ()
    """The visits of other sessions to it that were over by then."""


class Session(Struct, frozen=True, kw_only=True):
    """One session in one worktree."""

    version: int = SESSION_FORMAT_VERSION
    id: str
    """The client's own, as its transcript has it."""
    worktree: str
    started: Moment
    seen: Moment
    """When the session last started or resumed."""
    transcript: str | None = None
    client: Process | None = None
    sources: str | None = None
    """The sources that the session found. What differs from them is its own work."""
    asked: tuple[str, ...] = ()
    """What the stop hook has already asked for."""
    starts: dict[str, Start] = {}
    """Every worktree, by its root. Only the note of the one in which it started has these."""
    tips: tuple[str, ...] = ()
    """The commits at which the branches stood."""

    def restarted(self) -> Self:
        """Without what it found at its start."""
        return structs.replace(self, sources=None, starts={}, tips=())

    @property
    def visit(self) -> str:
        """Tells a resumed session from its earlier self."""
        return _digest(f"{self.id} {self.seen}")


def new_session(store: Store, session_id: str) -> Session:
    moment = now()
    return Session(id=session_id, worktree=str(store.checkout.root), started=moment, seen=moment)


def save_session(store: Store, session: Session) -> None:
    name = f"{_digest(session.id)}-{_digest(session.worktree)}.json"
    # Not msgspec's encoder, which refuses the surrogates of a path that is not UTF-8.
    data = json.dumps(msgspec.to_builtins(session)).encode()
    write_stored(store.folder(SESSIONS_FOLDER) / name, data)


def notes_of(store: Store, session_id: str) -> list[Session]:
    """One for each worktree in which a hook saw that session."""
    return list(filter(None, map(_read, _files(store, f"{_digest(session_id)}-*.json"))))


def find_session(store: Store, session_id: str) -> Session | None:
    """That session's note for the store's own worktree."""
    here = str(store.checkout.root)
    return next((note for note in notes_of(store, session_id) if note.worktree == here), None)


def sessions_in(store: Store, worktree: Path) -> list[Session]:
    return list(filter(None, map(_read, _files(store, f"*-{_digest(str(worktree))}.json"))))


def departed_sessions(store: Store, worktree: Path) -> tuple[str, ...]:
    """The visits whose client has exited."""
    notes = sessions_in(store, worktree)
    return tuple(note.visit for note in notes if note.client and not _is_alive(note.client))


def remember_repository(store: Store, session_id: str) -> None:
    """Outside the repository, since the session may end outside it too."""
    roots = map(str, (store.checkout.root, store.checkout.worktrees()[0]))
    with suppress(OSError, AgentkitError):
        write_atomically(
            _pointers() / _digest(session_id), json.dumps([*roots]).encode(), mode=0o600
        )


def repository_of(session_id: str) -> Path | None:
    """The worktree in which the session started, or the main one if that has gone."""
    with suppress(OSError, ValueError, TypeError):
        roots = map(Path, json.loads((_pointers() / _digest(session_id)).read_bytes()))
        return next(filter(Path.is_dir, roots), None)
    return None


def forget_old_sessions(store: Store) -> None:
    oldest = (now() - KEPT_FOR).timestamp()
    for path in (*_files(store), *_pointers().glob("*")):
        with suppress(OSError):
            if path.stat().st_mtime < oldest:
                path.unlink()


def enclosing_session(store: Store) -> Session | None:
    """The latest session of the client process that this one descends from."""
    sessions = sorted(filter(None, map(_read, _files(store))), key=lambda each: each.seen)
    by_client = {session.client: session for session in sessions}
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
    # Imported here, since the stop hook runs at every turn and never needs it.
    import psutil

    try:
        process = psutil.Process().parent()
        while process:
            yield Process(process.pid, process.create_time()), process.name()
            process = process.parent()
    except psutil.Error:
        return  # A sandbox may hide them.


def _is_alive(process: Process) -> bool:
    import psutil

    try:
        # Not by its time of creation, which moves when the clock is set.
        return psutil.Process(process.pid).status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _pointers() -> Path:
    return user_cache() / SESSIONS_FOLDER


def _files(store: Store, pattern: str = "*.json") -> list[Path]:
    return [path for folder in store.folders(SESSIONS_FOLDER) for path in folder.glob(pattern)]


def _read(path: Path) -> Session | None:
    """A note is only a memory aid, so one that is damaged or newer counts as absent."""
    try:
        session = msgspec.convert(json.loads(path.read_bytes()), Session)
    except (OSError, ValueError, RecursionError, msgspec.ValidationError):
        return None
    return session if session.version == SESSION_FORMAT_VERSION else None


def _digest(text: str) -> str:
    # An ID comes from outside, so it never becomes part of a path.
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:24]
