"""Where the agent clients keep their transcripts, and which of those are this project's."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from agentkit.calls.formats import LINES_TO_RECOGNISE, gemini
from agentkit.calls.formats.log_file import LogFile
from agentkit.calls.formats.unpacking import UnreadableLogError
from agentkit.calls.lenient_json import parse
from agentkit.project.clients import CLAUDE, CODEX, GEMINI

_LOG_NAME = re.compile(r"\.(?:jsonl|ndjson|json)(?:\.gz|\.zst)?$")
# What the clients keep beside their transcripts.
_SIDE_FILE = re.compile(r"\.meta\.json$|^(?:journal\.jsonl|sessions-index\.json)$")
_SIDE_FOLDERS = frozenset({"tool-results", "tool-outputs", "node_modules", ".git"})
_CLAUDE_SLUG_LENGTH = 200


def logs_in(folder: Path) -> list[Path]:
    """The files at any depth that may be logs. A session's subagents come straight after it."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in _SIDE_FOLDERS]
        found += [f"{parent}/{name}" for name in names if _is_log_name(name)]
    return [Path(path) for path in sorted(found)]


def subagent_logs(transcript: Path) -> list[Path]:
    """Those that Claude Code keeps beside a session's transcript."""
    return logs_in(transcript.with_name(transcript.name.partition(".")[0] or "_") / "subagents")


def candidate_logs(worktrees: Sequence[Path]) -> Iterator[Path]:
    """Transcripts that may be this project's. `started_in` tells for sure."""
    slugs = tuple(_slug(str(root)[:_CLAUDE_SLUG_LENGTH]) for root in worktrees)
    for folder in _folders(_claude_home() / "projects"):
        if _slug(folder.name).startswith(slugs):
            yield from logs_in(folder)
    yield from _codex_rollouts()
    for folder in _folders(_gemini_home() / "tmp"):
        yield from logs_in(folder / "chats")


def session_logs(session: str) -> Iterator[Path]:
    """Transcripts that may be that session's or its subagents', wherever it was started."""
    if not re.fullmatch(r"\w[\w-]{7,99}", session):
        return
    for folder in _folders(_claude_home() / "projects"):
        if (transcript := folder / f"{session}.jsonl").is_file():
            yield transcript
            yield from subagent_logs(transcript)
    yield from _codex_session(session)
    for chats in (folder / "chats" for folder in _folders(_gemini_home() / "tmp")):
        yield from sorted(chats.glob(f"session-*-{session[:8]}.json*"))
        yield from logs_in(chats / session)


def started_in(path: Path, worktrees: Sequence[Path]) -> bool:
    """Whether the transcript's session began in one of these folders, or beneath it."""
    # Older releases of Gemini CLI name the folder only by its digest.
    digests = {hashlib.sha256(bytes(root)).hexdigest() for root in worktrees}
    if path.parent.name == "chats" and path.parents[1].name in digests:
        return True
    # A subagent goes with its session, wherever it was sent to work.
    sessions = (
        each.parent.with_suffix(".jsonl") for each in path.parents if each.name == "subagents"
    )
    path = next(filter(Path.is_file, sessions), path)
    folder = gemini.project_folder(path) or _first_value(path, "cwd")
    return folder is not None and lies_in(folder, worktrees)


def lies_in(folder: str, worktrees: Sequence[Path]) -> bool:
    if folder in map(str, worktrees):
        return True
    with suppress(ValueError):
        real = Path(os.path.realpath(folder))
        return Path(folder).is_absolute() and any(map(real.is_relative_to, worktrees))
    return False


def _codex_rollouts() -> list[Path]:
    home = _home("CODEX_HOME", CODEX.folder)
    return [*logs_in(home / "archived_sessions"), *logs_in(home / "sessions")]


def _codex_session(session: str) -> Iterator[Path]:
    rollouts = _codex_rollouts()
    own = [path for path in rollouts if session in path.name]
    yield from own
    # A name starts with its time, and a subagent is younger than its session.
    for path in rollouts:
        if own and path.name > own[0].name and _first_value(path, "session_id") == session:
            yield path


def _first_value(path: Path, key: str) -> str | None:
    with suppress(OSError, MemoryError, UnreadableLogError):
        for _, line in islice(LogFile(path).lines(), LINES_TO_RECOGNISE):
            if isinstance(record := parse(line), dict):
                fields = record["payload"] if isinstance(record.get("payload"), dict) else record
                if isinstance(value := fields.get(key), str):
                    return value
    return None


def _is_log_name(name: str) -> bool:
    return bool(_LOG_NAME.search(name)) and not _SIDE_FILE.search(name)


def _slug(path: str) -> str:
    # Claude Code puts a dash for each other character. Runs of dashes are collapsed here, so that
    # it does not matter how many it puts for a character outside ASCII.
    return re.sub(r"[^A-Za-z0-9]+", "-", path).rstrip("-")


def _claude_home() -> Path:
    return _home("CLAUDE_CONFIG_DIR", CLAUDE.folder)


def _gemini_home() -> Path:
    return _home("GEMINI_CLI_HOME", "") / GEMINI.folder


def _home(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default).absolute()


def _folders(parent: Path) -> Iterable[Path]:
    with suppress(OSError):
        return sorted(parent.iterdir())
    return ()
