from pathlib import Path
from typing import Annotated

import typer

from agentkit.calls.collecting import collect_recorded
from agentkit.cli.output import JsonFlag, say_json
from agentkit.errors import AgentkitError
from agentkit.project.project import open_project
from agentkit.reports.privacy import disclosure_of, writing_to
from agentkit.reports.renewing import renew_runs
from agentkit.runs.cited import CitedRuns
from agentkit.runs.store import Store
from agentkit.terminal import say, short_path

app = typer.Typer()


@app.command(epilog="Example: agentkit runs cite suite219-mcp-1")
def cite(
    run_ids: Annotated[
        list[str] | None, typer.Argument(metavar="ID...", help="Stored runs.")
    ] = None,
    renew: Annotated[
        bool,
        typer.Option("--renew", help="Copy them again, under today's settings. With no ID, all."),
    ] = False,
    to: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The reports folder, if not the project's.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Copy runs beside the reports, redacted, so that ADRs and pages can link to them."""
    if not (run_ids or renew):
        raise AgentkitError("no run is named", "`agentkit runs list` shows their IDs.")
    project = open_project()
    folder = to.resolve() if to else project.reports_folder
    store, cited, disclosure = (
        Store(project.checkout),
        CitedRuns(folder),
        disclosure_of(writing_to(project, folder)),
    )
    collect_recorded(store)
    if renew:
        copies, reports = renew_runs(store, folder, run_ids or (), disclosure)
    else:
        copies, reports = [cited.cite(store, each, disclosure) for each in run_ids or ()], []
    if as_json:
        listed = [
            {"id": copy.run.id, "path": cited.path(copy.run.id), "digest": copy.digest}
            for copy in copies
        ]
        say_json({"cited": listed, "reports": reports})
    else:
        written = [*(cited.path(copy.run.id) for copy in copies), *reports]
        say("\n".join(map(short_path, written)) or "No cited run was made in this repository.")
