"""The report hook, for pre-commit, which makes the tracked files those of the commit."""

from collections.abc import Sequence
from pathlib import Path

from agentkit.project.project import open_project
from agentkit.project.trees import git_on_commit
from agentkit.reports.checking import check_reports
from agentkit.reports.discovery import reports_among
from agentkit.terminal import say


def check_committed_reports(names: Sequence[str]) -> int:
    """`names` are the commit's reports and runs. pre-commit never names what a commit deletes."""
    project = open_project()
    git = git_on_commit(project.checkout)
    asked = ("diff", "--cached", "--name-only", "--no-renames", "--diff-filter=D", "-z")
    deleted = git(*asked, "--", ":(glob)**/runs/*.json").split("\0")[:-1]
    committed = {project.root / name for name in git("ls-files", "-z").split("\0")}
    found = reports_among([project.root / name for name in (*names, *deleted)])
    reports: list[Path] = [path for path in found if path in committed]
    results = check_reports(project, reports, tracked=True)
    for result in results:
        for finding in result.findings:
            say(str(finding.in_file(result.report.path)))
    return 0 if all(result.passes(strict=False) for result in results) else 1
