"""Whether a report's cited runs are there, and as they were."""

from collections.abc import Iterator

from agentkit.errors import FileError, NewerFormatError
from agentkit.project.checkout import find_checkout
from agentkit.project.trees import git_on_commit
from agentkit.reports.document import Report
from agentkit.reports.evidence import Citation
from agentkit.reports.results import ReportFinding, against_the_log, finding
from agentkit.runs.cited import CitedRuns
from agentkit.runs.kinds import Run
from agentkit.runs.receipt import Receipt

REFRESH = "`agentkit report refresh`"


def cited_runs(report: Report, copies: CitedRuns) -> tuple[list[Run], list[ReportFinding]]:
    """The runs of the Evidence bullet that can be relied on, and what is wrong with the others."""
    runs: list[Run] = []
    findings: list[ReportFinding] = []
    for citation in report.citations:
        found = _open(citation, copies)
        if isinstance(found, ReportFinding):
            findings.append(found)
            continue
        runs.append(found)
        if isinstance(found, Receipt) and citation.verdict not in (None, found.verdict):
            stated, logged = f"{found.id} ({citation.verdict})", f"the verdict {found.verdict}"
            findings.append(
                against_the_log("claim-gate", citation.line, stated, logged, (found.id,))
            )
    return runs, findings


def _open(citation: Citation, copies: CitedRuns) -> Run | ReportFinding:
    run_id, line = citation.run_id, citation.line
    try:
        copy = copies.find(run_id)
    except FileError as error:
        message = f"{copies.describe(run_id)}: {error.problem}. {error.remedy}"
        rule = "run-newer" if isinstance(error, NewerFormatError) else "run-altered"
        return finding(rule, line, message, runs=(run_id,))
    if copy is None:
        message = f"there is no {copies.describe(run_id)}; {REFRESH} copies it there"
        return finding("run-missing", line, message, runs=(run_id,))
    if not citation.matches(copy):
        message = f"{copies.describe(run_id)} does not have the digest that the report gives for it"
        return finding("run-altered", line, f"{message}; restore both from git", runs=(run_id,))
    return copy.run


def untracked_findings(report: Report, copies: CitedRuns) -> Iterator[ReportFinding]:
    """The cited runs that a commit of the report would leave behind."""
    if not report.citations or report.carried is not None or not copies.folder.is_dir():
        return
    checkout = find_checkout(copies.folder)
    if checkout.common_dir is None:
        return
    listed = git_on_commit(checkout)(
        "-C", str(copies.folder.resolve()), "ls-files", "--others", "-z"
    )
    for citation in report.citations:
        if (name := copies.path(citation.run_id).name) in listed.split("\0"):
            message = (
                f"git does not track runs/{name}; commit it too, or no clone can check the report"
            )
            yield finding("run-untracked", citation.line, message, runs=(citation.run_id,))
