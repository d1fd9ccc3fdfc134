"""Finding the run that a user names, wherever a copy of it may be."""

from agentkit.cli.run_display import current_store
from agentkit.project.project import open_project
from agentkit.runs.cited import CitedRuns
from agentkit.runs.committed import WORKING_REPORTS, find_committed
from agentkit.runs.kinds import Run
from agentkit.runs.sharing import find_fetched


def find_run(run_id: str) -> tuple[Run, str | None]:
    """This clone's run; or else a redacted copy, and where that was found."""
    store = current_store()
    if run := store.find(run_id):
        return run, None
    project = open_project()
    if copy := CitedRuns(project.reports_folder).find(run_id):
        return copy.run, WORKING_REPORTS
    found = find_fetched(project.checkout, run_id) or find_committed(project.root, run_id)
    return (found.run, found.origin) if found else (store.load(run_id), None)
