"""Moving a worktree's fallback store into the common one."""

import errno
import shutil
from contextlib import suppress
from pathlib import Path

from msgspec import structs

from agentkit.errors import FileError
from agentkit.files import draft_beside, try_lock
from agentkit.runs.access import make_folder, write_stored
from agentkit.runs.encoding import encode_run, read_run
from agentkit.runs.location import FILES_FOLDER
from agentkit.runs.receipt import Receipt

# The evidence. Whatever else a store holds can be made again, and belongs where it was made.
# Citations go first, so that a run is never in the common store without its mark.
EVIDENCE_FOLDERS = (
    *("cited", "changes", "dependencies", "journals", "logs", "reported", "runs", "sessions"),
    "untracked",
)


def move_store(fallback: Path, common: Path) -> None:
    """Move every file that no process holds locked. What cannot be moved stays readable."""
    for path in filter(Path.is_file, (fallback / FILES_FOLDER).rglob("*")):
        with suppress(OSError, FileError):
            target = common / path.relative_to(fallback)
            make_folder(target.parent)
            _move_unless_held(path, target)
    for name in EVIDENCE_FOLDERS:
        for path in (fallback / name).glob("[!.]*"):
            with suppress(OSError, FileError):
                make_folder(common / name)
                move = _move_run if name == "runs" else _move_unless_held
                move(path, common / name / path.name)
    shutil.rmtree(fallback / "cache", ignore_errors=True)


def _move_run(source: Path, target: Path) -> None:
    log = Path("logs", f"{source.stem}.log")
    if (source.parents[1] / log).exists():
        return  # Its log could not be moved, so its gate is still running.
    if isinstance(run := read_run(source), Receipt) and run.log:
        moved = structs.replace(run, log=str(target.parents[1] / log))
        write_stored(target, encode_run(moved))
        source.unlink()
    else:
        _move_unless_held(source, target)


def _move_unless_held(source: Path, target: Path) -> None:
    with source.open("rb") as file:
        if not try_lock(file.fileno()):
            return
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
        draft = draft_beside(target)
        try:
            shutil.copy2(source, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
        source.unlink()
