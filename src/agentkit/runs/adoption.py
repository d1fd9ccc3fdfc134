"""Moving a worktree's fallback store into the common one."""

import errno
import fcntl
import os
import shutil
from contextlib import suppress
from pathlib import Path

from agentkit.files import locked

# The evidence. Whatever else a store holds is a cache, and belongs where it was made.
# Citations go first, so that a run is never in the common store without its mark.
EVIDENCE_FOLDERS = ("cited", "journals", "logs", "runs", "sessions")


def move_store(stray: Path, common: Path) -> None:
    """Move every file that no process holds locked. What cannot be moved stays readable."""
    with suppress(OSError), locked(stray / "lock"):
        for name in EVIDENCE_FOLDERS:
            for path in (stray / name).glob("[!.]*"):
                (common / name).mkdir(mode=0o700, exist_ok=True)
                with suppress(OSError):
                    _move_unless_held(path, common / name / path.name)


def _move_unless_held(source: Path, target: Path) -> None:
    with source.open("rb") as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if (
            source.parent.name == "runs"
            and (source.parents[1] / f"logs/{source.stem}.log").exists()
        ):
            return  # Its log could not be moved, so its gate is still running.
        if target.exists() and target.stat().st_mtime_ns > source.stat().st_mtime_ns:
            source.unlink()
        else:
            _move(source, target)


def _move(source: Path, target: Path) -> None:
    try:
        source.replace(target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        draft = target.with_name(f".agentkit-{os.urandom(6).hex()}.tmp")
        try:
            shutil.copy2(source, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
        source.unlink()
