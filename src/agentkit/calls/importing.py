"""`runs import`: from the paths that a user names, or from none, to stored runs."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from agentkit.calls.collecting import ImportResult, Progress, collect
from agentkit.calls.discovery import candidate_logs, logs_in, subagent_logs
from agentkit.calls.formats import FORMATS, UNKNOWN_FORMAT
from agentkit.errors import FileError
from agentkit.runs.benchmark_import import import_benchmark_report, is_benchmark_report
from agentkit.runs.mimer_import import ROWS, SUMMARY
from agentkit.runs.store import Store

_KNOWN = ", ".join(known.name for known in FORMATS)
_NAME_A_LOG = f"Name one of these, plain or compressed: {_KNOWN}; or a benchmark's report.json."
_CHECK_THE_FILE = "Check the file, or import the others without it."


def import_logs(store: Store, paths: Sequence[Path], progress: Progress = iter) -> ImportResult:
    """Import what is new in these files and folders; without any, in the project's transcripts."""
    if not paths:
        logs = list(candidate_logs(store.checkout.worktrees()))
        return collect(store, logs, only_this_project=True, progress=progress)
    named = {path: _files_of(path) for path in paths}
    files = list(dict.fromkeys(file for each in named.values() for file in each))
    result = collect(store, files, progress=progress)
    for path in list(filter(_is_report, result.skipped)):
        _import_report(store, path, result, named_itself=[path] in named.values())
    for path, each in named.items():
        if result.refusal:
            break
        if path.is_dir() and result.logs.isdisjoint(each):
            problem = "holds no log of a format that agentkit reads"
            result.refusal = FileError(path, None, problem, _NAME_A_LOG)
        elif not path.is_dir() and each[0] in result.skipped:
            problem = result.skipped.pop(each[0])
            remedy = _NAME_A_LOG if problem.startswith(UNKNOWN_FORMAT) else _CHECK_THE_FILE
            result.refusal = FileError(path, None, problem, remedy)
    return result


def _files_of(path: Path) -> list[Path]:
    if not path.exists():
        raise FileError(path, None, "there is no such file or folder", "Check the path.")
    real = path.resolve()
    return logs_in(real) if real.is_dir() else [real, *subagent_logs(real)]


def _is_report(path: Path) -> bool:
    with suppress(OSError):
        return path.is_file() and is_benchmark_report(path)
    return False


def _import_report(store: Store, path: Path, result: ImportResult, named_itself: bool) -> None:
    del result.skipped[path]
    try:
        if run := import_benchmark_report(store, path):
            result.runs[run.id] = None
        result.logs.add(path)
        if path.name == SUMMARY:
            result.skipped.pop(path.with_name(ROWS), None)
    except FileError as error:
        if named_itself and not result.refusal:
            result.refusal = error
        else:
            result.skipped[path] = error.problem
