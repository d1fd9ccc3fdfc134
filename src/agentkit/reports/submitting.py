"""Proposing a report, with its runs, to the repository that holds it."""

import re
from pathlib import Path

from agentkit.errors import FileError
from agentkit.reports.branching import Proposal, Review, Submission, repository_of, submit_files
from agentkit.reports.document import Report
from agentkit.reports.privacy import PRIVATE_REPOSITORY, is_private
from agentkit.runs.cited import CitedRuns

__all__ = ["BRANCH_PREFIX", "Submission", "submit_report"]

BRANCH_PREFIX = "report/"
ONE_FILE_BRANCH_PREFIX = "field-report-"


def submit_report(
    report: Report,
    remote: str = "origin",
    push: bool = False,
    review: Review | None = None,
    one_file: bool = False,
) -> Submission:
    """The report must have passed its check. One that carries its runs always goes as one file."""
    copies = report.copies()
    folder, path = copies.folder.parent.resolve(), report.path.parent.resolve() / report.path.name
    root = repository_of(folder)
    name, prefix = str(path.relative_to(root)), BRANCH_PREFIX
    files: dict[str, bytes | Path] = {name: path}
    if one_file or report.carried is not None:
        _require_one_file_form(report)
        prefix = ONE_FILE_BRANCH_PREFIX
        files[name] = path if report.carried is not None else report.packed_copies().packed()
    else:
        paths = map(CitedRuns(folder).path, report.cited)
        files |= {str(each.relative_to(root)): each for each in paths}
    proposal = Proposal(
        root=root,
        branch=prefix + report.path.stem,
        files=files,
        what=f"the field report {report.path.stem}",
        reports_folder=str(folder.relative_to(root)),
        description=" ".join(report.title.split()),
    )
    return submit_files(proposal, remote, push, review)


def _require_one_file_form(report: Report) -> None:
    """What a record that takes reports one file at a time asks of their name and header."""
    if not re.fullmatch(r"\d{4}-\d\d-\d\d(?:-[a-z0-9]+)+\.md", report.path.name):
        problem = "a one-file report's branch is named after the file"
        raise FileError(report.path, None, problem, "Name it YYYY-MM-DD-slug.md, in lowercase.")
    stated = report.header["Repository"]
    if not is_private(report) and not re.fullmatch(r"`?[\w.-]+/[\w.-]+`?", stated.value):
        raise FileError(
            report.path,
            stated.block.line,
            f'a one-file report gives Repository as owner/name, or as "{PRIVATE_REPOSITORY}"',
            "Add the owner, or set `reports.visibility: private` and write the report again.",
        )
