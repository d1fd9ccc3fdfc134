"""Proposing a report, with its runs, to the repository that holds it."""

from agentkit.reports.branching import Proposal, Review, Submission, repository_of, submit_files
from agentkit.reports.document import Report
from agentkit.runs.cited import CitedRuns

__all__ = ["BRANCH_PREFIX", "Submission", "submit_report"]

BRANCH_PREFIX = "report/"


def submit_report(
    report: Report, remote: str = "origin", push: bool = False, review: Review | None = None
) -> Submission:
    """The report must have passed its check."""
    folder = report.path.parent.resolve()
    root = repository_of(folder)
    paths = [folder / report.path.name, *map(CitedRuns(folder).path, report.cited)]
    proposal = Proposal(
        root=root,
        branch=BRANCH_PREFIX + report.path.stem,
        files={str(path.relative_to(root)): path for path in paths},
        what=f"the field report {report.path.stem}",
        reports_folder=str(folder.relative_to(root)),
        description=" ".join(report.title.split()),
    )
    return submit_files(proposal, remote, push, review)
