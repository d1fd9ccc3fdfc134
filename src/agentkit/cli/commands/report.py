from pathlib import Path
from typing import Annotated

import typer

from agentkit.cli.output import PROBLEMS_FOUND, JsonFlag, say_json, short_path
from agentkit.project.project import open_project
from agentkit.reports.checking import check_reports
from agentkit.reports.document import report_paths
from agentkit.reports.scaffold import new_report
from agentkit.terminal import counted, say

app = typer.Typer(name="report", help="Field reports.", epilog="Example: agentkit report check")


@app.command(epilog="Example: agentkit report new ring-solver")
def new(slug: str, as_json: JsonFlag = False) -> None:
    """Scaffold a report from this session's calls and receipts."""
    path = new_report(open_project(), slug)
    if as_json:
        say_json({"path": path})
    else:
        say(short_path(path))


@app.command(epilog="Example: agentkit report check reports/2026-12-25-ring-solver.md")
def check(
    paths: Annotated[list[Path] | None, typer.Argument(help="Reports; else all.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Check reports against the runs that they cite."""
    project = open_project()
    results = check_reports(project, paths or report_paths(project.reports_folder))
    failed = [result for result in results if result.errors]
    if as_json:
        reports = [
            {"path": result.report.path, "claims": result.claims, "findings": result.findings}
            for result in results
        ]
        say_json({"reports": reports})
    else:
        for result in results:
            for finding in result.findings:
                place = f"{short_path(result.report.path)}:{finding.line}"
                say(f"{place}: {finding.severity} [{finding.rule}] {finding.message}")
        say(f"{counted(len(results), 'report')} checked, {len(failed)} refused")
    raise typer.Exit(PROBLEMS_FOUND if failed else 0)
