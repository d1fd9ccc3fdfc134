from typing import Annotated

import typer

from agentkit.calls.collecting import collect_recorded
from agentkit.cli.output import JsonFlag, say_json
from agentkit.project.project import open_project
from agentkit.reports.privacy import disclosure_of
from agentkit.runs.cited import CitedRuns
from agentkit.runs.store import Store
from agentkit.terminal import say, short_path

app = typer.Typer()


@app.command(epilog="Example: agentkit runs cite suite219-mcp-1")
def cite(
    run_ids: Annotated[list[str], typer.Argument(metavar="ID...", help="Stored runs.")],
    as_json: JsonFlag = False,
) -> None:
    """Copy runs beside the reports, redacted, so that ADRs and pages can link to them."""
    project = open_project()
    store, cited = Store(project.checkout), CitedRuns(project.reports_folder)
    collect_recorded(store)
    copies = [cited.cite(store, run_id, disclosure_of(project)) for run_id in run_ids]
    if as_json:
        listed = [
            {"id": copy.run.id, "path": cited.path(copy.run.id), "digest": copy.digest}
            for copy in copies
        ]
        say_json({"cited": listed})
    else:
        say("\n".join(short_path(cited.path(run_id)) for run_id in run_ids))
