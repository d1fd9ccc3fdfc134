import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from agentkit.calls.collecting import Harvest
from agentkit.calls.importing import import_logs
from agentkit.cli.commands.runs.display import headline, say_runs_as_json, table
from agentkit.cli.output import JsonFlag, short_path
from agentkit.project.checkout import find_checkout
from agentkit.runs.store import Store
from agentkit.terminal import counted, say, warn

app = typer.Typer()

_RUNS_SHOWN = 10


@app.command("import", epilog="Example: agentkit runs import stream.jsonl ~/old-transcripts")
def import_runs(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(help="Files and folders. Without any, this project's own transcripts."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Import agents' transcripts, call logs and benchmark reports.

    Reads Claude Code, Codex, Gemini CLI, opencode and narya-mcp. A call counts once, however many
    logs show it. Lists the runs that are new or have grown.
    """
    store = Store(find_checkout())
    harvest = import_logs(store, paths or [], _with_progress)
    for path, why in harvest.skipped.items():
        warn(f"agentkit: skipped {short_path(path)}: {why}")
    for damage in harvest.damage:
        warn(
            f"{short_path(Path(damage.file or ''))}:{damage.line}: [{damage.rule}] {damage.message}"
        )
    runs = filter(None, map(store.find, harvest.runs))
    if not as_json and (harvest.logs or not harvest.refusal):
        if 0 < len(harvest.runs) <= _RUNS_SHOWN:
            say(table((run.id, headline(run)) for run in runs))
        say(_summary(harvest))
    if harvest.refusal:
        raise harvest.refusal
    if as_json:
        say_runs_as_json(runs)


def _summary(harvest: Harvest) -> str:
    logs = counted(len(harvest.logs), "log")
    if harvest.runs:
        runs = counted(len(harvest.runs), "run")
        return f"{logs}: {counted(harvest.new_calls, 'new call')}, {runs} new or updated."
    if harvest.logs:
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
