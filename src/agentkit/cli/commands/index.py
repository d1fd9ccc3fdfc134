from typing import Annotated

import typer

from agentkit.cli.indexing import shown_task
from agentkit.cli.output import JsonFlag, say_json
from agentkit.index.indexer import Indexer
from agentkit.index.summary import summarise
from agentkit.project.project import open_project
from agentkit.terminal import counted, say

app = typer.Typer()
_PROBLEMS_SHOWN = 10


@app.command(epilog="Example: agentkit index")
def index(
    rebuild: Annotated[
        bool, typer.Option("--rebuild", help="Read every module again, whatever is stored.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Index the library and the libraries that it depends on."""
    indexer = Indexer(open_project())
    with shown_task() as task:
        summary = summarise(indexer.refresh(task, rebuild=rebuild))
    indexer.remove_unused()
    if as_json:
        say_json(summary)
        return
    for each in summary.libraries:
        modules = counted(each.modules, "module")
        say(f"{each.name}: {counted(each.declarations, 'declaration')} in {modules}")
    if summary.missing:
        say(f"Read as text, so their names are not resolved: {len(summary.missing):,}")
    for module in summary.missing[:_PROBLEMS_SHOWN]:
        say(f"  {module}: {summary.problems[module]}")
    if len(summary.missing) > _PROBLEMS_SHOWN:
        say("  `--json` lists the rest.")
    for sentence in summary.skipped:
        say(f"Left out: {sentence}")
    say(f"Digest {summary.digest[:12]}, with {summary.toolchain}.")
