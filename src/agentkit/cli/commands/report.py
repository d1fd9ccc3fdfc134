"""Each command imports its own machinery, so that a check in a commit hook starts quickly."""

import os
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from agentkit.cli.command_list import CommandList
from agentkit.cli.output import PROBLEMS_FOUND, JsonFlag, say_json
from agentkit.cli.submission import Outcome, PushFlag, RemoteOption, reviewed
from agentkit.project.project import Project, open_project
from agentkit.reports.annotations import annotation
from agentkit.reports.checking import check_reports
from agentkit.reports.discovery import reports_among, unread_files
from agentkit.reports.results import CheckedReport
from agentkit.reports.strays import stray_reports
from agentkit.terminal import counted, say, short_path, warn

if TYPE_CHECKING:
    from agentkit.reports.generated import Written

app = typer.Typer(
    name="report",
    cls=CommandList,
    help="Write field reports, and check them against the runs.",
    epilog="Example: agentkit report check",
)

ReportPath = Annotated[Path, typer.Argument(metavar="PATH", help="The report.")]
StrictFlag = Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")]

OneFileFlag = Annotated[
    bool, typer.Option("--one-file", help="Carry the cited runs inside the report's own file.")
]


def _runs_option(help: str) -> Any:
    return typer.Option("--run", metavar="ID", help=f"{help} May be repeated.")


@app.command(epilog="Example: agentkit report new ring-solver")
def new(
    slug: Annotated[str, typer.Argument(help="Lowercase letters, digits and hyphens.")],
    runs: Annotated[list[str] | None, _runs_option("Cite this run, not the session's.")] = None,
    to: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write into this folder, such as another repository's."),
    ] = None,
    as_json: JsonFlag = False,
    one_file: OneFileFlag = False,
) -> None:
    """Scaffold a report from this session's calls and receipts."""
    from agentkit.reports.scaffold import new_report

    _show_written(new_report(open_project(), slug, runs or (), to, one_file), as_json)


@app.command(epilog="Example: agentkit report refresh reports/2026-12-25-ring-solver.md")
def refresh(
    path: ReportPath,
    runs: Annotated[list[str] | None, _runs_option("Cite this run as well.")] = None,
    as_json: JsonFlag = False,
    one_file: OneFileFlag = False,
) -> None:
    """Bring the header and the Evidence bullet up to date. Your own text stays as it is."""
    from agentkit.reports.refreshing import refresh_report

    _show_written(refresh_report(open_project(), path.absolute(), runs or (), one_file), as_json)


@app.command(epilog="Example: agentkit report facts reports/2026-12-25-ring-solver.md")
def facts(
    path: Annotated[
        Path | None, typer.Argument(metavar="[PATH]", help="The report. By default, the latest.")
    ] = None,
    runs: Annotated[list[str] | None, _runs_option("List this run's facts instead.")] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Add each call's outcome and time, and counts of zero.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Print what a report's runs show, as links that bind a figure to its fact."""
    from agentkit.cli.report_facts import runs_to_list, show_facts

    show_facts(runs_to_list(open_project(), path, runs or ()), everything, as_json)


@app.command(epilog="Example: agentkit report check reports/2026-12-25-ring-solver.md")
def check(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", help="Reports, or folders of them. By default, all."),
    ] = None,
    runs: Annotated[list[str] | None, _runs_option("Check against this run instead.")] = None,
    strict: StrictFlag = False,
    tracked: Annotated[
        bool, typer.Option("--tracked", help="Refuse a cited run that git does not track.")
    ] = False,
    github: Annotated[
        bool | None,
        typer.Option(
            "--github/--no-github", help="Print GitHub annotations. On in GitHub Actions."
        ),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Check reports against the runs that they cite."""
    project = open_project()
    folder = project.reports_folder
    named = paths or ([folder] if folder.exists() else [])
    reports = reports_among(named)
    results = check_reports(project, reports, runs or (), tracked=tracked)
    strays = [] if paths else stray_reports(project)
    pages = [*map(project.path, project.settings.site.pages or ()), *reports]
    strays += [each for path in named if path.is_dir() for each in unread_files(path, pages)]
    for stray in strays:
        warn(str(stray))
    if as_json:
        described = [_described(result, strict) for result in results]
        say_json({"reports": described, **({"not_read": strays} if strays else {})})
    else:
        if os.environ.get("GITHUB_ACTIONS") == "true" if github is None else github:
            _annotate(project, results, strict)
        _show_checked(results, strict)
    overlooked = any(strict or stray.severity == "error" for stray in strays)
    passed = all(result.passes(strict) for result in results) and not overlooked
    raise typer.Exit(0 if passed else PROBLEMS_FOUND)


@app.command(epilog="Example: agentkit report submit reports/2026-12-25-ring-solver.md --push")
def submit(
    path: ReportPath,
    push: PushFlag = False,
    remote: RemoteOption = "origin",
    strict: StrictFlag = False,
    as_json: JsonFlag = False,
    one_file: OneFileFlag = False,
) -> None:
    """Check a report, then commit it with its runs on a branch of their own."""
    from agentkit.reports.submitting import submit_report

    (result,) = check_reports(open_project(), [path.absolute()])
    if not as_json:
        _show_checked([result], strict)
    outcome = Outcome()
    if result.passes(strict):
        outcome = reviewed(partial(submit_report, result.report, remote, push, one_file=one_file))
    if as_json:
        say_json({**outcome.described(), "reports": [_described(result, strict)]})
    else:
        outcome.show(remote)
    raise typer.Exit(0 if outcome.done else PROBLEMS_FOUND)


def _show_written(written: "Written", as_json: bool) -> None:
    for remark in written.remarks:
        warn(f"agentkit: {remark}")
    if as_json:
        say_json({"path": written.path, "runs": written.run_ids})
    else:
        say(short_path(written.path))


def _described(result: CheckedReport, strict: bool) -> dict[str, Any]:
    return {
        "path": result.report.path,
        "passed": result.passes(strict),
        "runs": [run.id for run in result.runs],
        "claims": [
            {name: value for name, value in vars(claim).items() if name not in ("place", "calls")}
            for claim in result.claims
        ],
        "findings": result.findings,
    }


def _annotate(project: Project, results: Sequence[CheckedReport], strict: bool) -> None:
    for result in results:
        for finding in result.findings:
            say(annotation(result.report.path, finding, project.root, strict))


def _show_checked(results: Sequence[CheckedReport], strict: bool) -> None:
    lines = [
        str(finding.in_file(result.report.path))
        for result in results
        for finding in result.findings
    ]
    refused = sum(not result.passes(strict) for result in results)
    statuses = Counter(claim.status for result in results for claim in result.claims)
    claims = ", ".join(
        f"{statuses[each]} {each}" for each in ("supported", "contradicted", "unverified")
    )
    say(
        "\n".join(
            [
                *lines,
                f"{counted(len(results), 'report')} checked, {refused} refused. Claims: {claims}.",
            ]
        )
    )
