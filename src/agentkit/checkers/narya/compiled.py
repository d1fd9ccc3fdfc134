"""Compiled files that Narya should not have trusted.

It compares modification times and no content, and it can lose sight of an import's imports.
"""

from collections.abc import Collection, Iterable
from pathlib import Path

from agentkit.checkers.narya.diagnostics import COMPILED, FILE_LOADED, Message
from agentkit.checkers.narya.imports import Closure, imported_files


def compiled_files(messages: Iterable[Message]) -> list[Path]:
    """The sources for which Narya says that it loaded a `.nyo`."""
    loaded = (FILE_LOADED.match(each.text) for each in messages if each.severity == "info")
    return [Path(found["path"]) for found in loaded if found and found["form"] == COMPILED]


def reason_to_distrust(
    closure: Closure, compiled: Collection[Path], fault: str | None, is_remote: bool = False
) -> str | None:
    """Why a run must be repeated from source, if it must. `fault` is Narya's own, if it had one."""
    if fault and any(is_remote or _compiled_form(file).is_file() for file in closure):
        return f"{fault}. Compiled imports can cause that"
    # A remote copy's importers are dated anew with each change, so none is stale there.
    if not is_remote and (stale := stale_sources(closure, compiled)):
        return f"{_compiled_form(stale[0])} was compiled before its source or an import changed"
    return None


def stale_sources(closure: Closure, compiled: Collection[Path]) -> list[Path]:
    """Those of `compiled` whose `.nyo` is older than a change to them or to an import.

    `mv`, `cp -p` and `tar` leave an old modification time, but cannot set the inode's change time.
    """
    if not compiled:
        return []
    changed = {file: file.stat().st_ctime_ns for file in closure if file.is_file()}
    imports = {
        file: {path for _, path in imported_files(file.parent, closure[file] or ())} & {*changed}
        for file in changed
    }
    while later := {
        file: latest
        for file, paths in imports.items()
        if (latest := max((changed[path] for path in paths), default=0)) > changed[file]
    }:
        changed |= later
    return [
        file
        for file in sorted(compiled)
        if file in changed and (form := _compiled_form(file)).is_file()
        if form.stat().st_mtime_ns <= changed[file]
    ]


def _compiled_form(source: Path) -> Path:
    return source.with_suffix(".nyo")
