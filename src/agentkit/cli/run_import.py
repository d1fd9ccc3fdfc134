"""`runs import`, apart from its options, so that it can start without typer."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from agentkit.calls.collecting import ImportResult
from agentkit.calls.importing import import_logs
from agentkit.cli.run_display import headline, say_runs_as_json, table
from agentkit.project.checkout import find_checkout
from agentkit.runs.store import Store
from agentkit.terminal import counted, say, short_path, warn

_RUNS_SHOWN = 10


def run_import(paths: Sequence[str | Path], as_json: bool = False) -> int:
    store = Store(find_checkout())
    with suppress(OSError):
        store.move_sandbox_runs()
    result = import_logs(store, list(map(Path, paths)), _with_progress)
    if result.skipped or result.damage:
        _warn_of_losses(result)
    runs = filter(None, map(store.find, result.runs))
    if not as_json and (result.logs or not result.refusal):
        if 0 < len(result.runs) <= _RUNS_SHOWN:
            say(table((run.id, headline(run)) for run in runs))
        say(_summary(result))
    if result.refusal:
        raise result.refusal
    if as_json:
        say_runs_as_json(runs)
    return 0


def _warn_of_losses(result: ImportResult) -> None:
    for path, why in result.skipped.items():
        warn(f"agentkit: skipped {short_path(path)}: {why}")
    for damage in result.damage:
        warn(
            f"{short_path(Path(damage.file or ''))}:{damage.line}: [{damage.rule}] {damage.message}"
        )


def _summary(result: ImportResult) -> str:
    logs = counted(len(result.logs), "log")
    if result.runs:
        runs = counted(len(result.runs), "run")
        return f"{logs}: {counted(result.new_calls, 'new call')}, {runs} new or updated."
    if result.logs:
        return f"{logs}: nothing new."
    return "No transcript of this project was found. Name the files or folders that hold some."


def _with_progress(logs: Sequence[Path]) -> Iterable[Path]:
    if not logs or not sys.stderr.isatty():
        return logs
    from rich.console import Console
    from rich.progress import track

    # Refreshing by itself would take a thread, beside which logs are not read in parallel.
    console = Console(stderr=True)
    return track(logs, "Reading logs", console=console, transient=True, auto_refresh=False)
