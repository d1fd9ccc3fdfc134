from pathlib import Path
from typing import Annotated

import typer

from agentkit.cli.output import JsonFlag
from agentkit.cli.run_import import run_import

app = typer.Typer()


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
    run_import(paths or [], as_json)
