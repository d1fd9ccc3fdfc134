from pathlib import Path
from typing import Annotated

import typer

from agentkit.cli.command_list import CommandList
from agentkit.cli.indexing import shown_task
from agentkit.cli.output import JsonFlag, say_json
from agentkit.index.corpus.export import export_corpus, require_free
from agentkit.index.indexer import Indexer
from agentkit.project.project import open_project
from agentkit.terminal import counted, say

EXAMPLE = "Example: agentkit corpus export ../corpus"

app = typer.Typer(
    name="corpus",
    cls=CommandList,
    help="Export the library's declarations as a data set.",
    epilog=EXAMPLE,
)


@app.command(epilog=EXAMPLE)
def export(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A new folder, or that of an earlier export.")
    ],
    as_json: JsonFlag = False,
) -> None:
    """Write a corpus in agda-strux's layout, with its provenance, coverage and card."""
    project = open_project()
    require_free(folder)
    with shown_task() as task:
        index = Indexer(project).refresh(task, exact=True)
        provenance, coverage = export_corpus(index, project.checkout, folder, task)
    corpus, failures = provenance["corpus"], coverage["failures"]
    if as_json:
        figures = {"rows": corpus["rows"], "digest": corpus["sha256"]}
        say_json({"folder": folder, **figures, "missing": [each["module"] for each in failures]})
        return
    modules = counted(coverage["summary"]["succeeded"], "module")
    say(f"Wrote {counted(corpus['rows'], 'row')} of {modules} to {folder}.")
    say(f"SHA-256 {corpus['sha256']}")
    for each in failures:
        say(f"No rows for {each['module']}: {each['reason']}")
    if provenance["source"]["workingTreeDirty"]:
        say("The tree has uncommitted changes, so nobody else can rebuild this corpus.")
