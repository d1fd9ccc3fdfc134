"""What a project lets its reports and cited runs disclose."""

import re
from collections.abc import Iterator, Sequence

from agentkit.project.git import ask_git
from agentkit.project.project import Project
from agentkit.reports.document import Report
from agentkit.reports.results import ReportFinding, finding
from agentkit.runs.kinds import Run
from agentkit.runs.redaction import Disclosure, find_leaks

PRIVATE_REPOSITORY = "a private repository"

# A folder of one of these names gives nothing away, and every report would use the word.
_ORDINARY_NAMES = frozenset(
    {"agda", "checkout", "code", "lean", "lib", "library", "main", "master", "private", "project"}
    | {"proofs", "repo", "report", "reports", "repository", "src", "trunk", "work", "worktree"}
)
_LEAKS = {
    "home-path": "a path in a home folder; write it relative to the repository",
    "credential": "this looks like a credential; take it out, and revoke it if it is real",
}


def disclosure_of(project: Project) -> Disclosure:
    settings = project.settings.reports
    public = settings.visibility == "public"
    # Arguments and results are full of names, so a private project discloses neither.
    return Disclosure(names=public, content=public and settings.include_content)


def private_name_pattern(project: Project) -> re.Pattern[str] | None:
    """Finds the repository's name in any text. None unless the project is private."""
    if disclosure_of(project).names:
        return None
    checkout = project.checkout
    remotes = ask_git(checkout.root, "config", "--get-regexp", r"^remote\..*\.url$") or ""
    urls = (line.rstrip("/").removesuffix(".git") for line in remotes.splitlines())
    names = {
        checkout.name(),
        checkout.worktrees()[0].name,
        *(re.split("[/:]", url)[-1] for url in urls),
    }
    # Hyphens, underscores, spaces and a line's end all spell the same name.
    spellings = (
        r"[\s_-]+".join(map(re.escape, re.split("[ _-]+", name)))
        for name in sorted(names)
        if name.strip(" _-.") and name.lower() not in _ORDINARY_NAMES
    )
    return re.compile(rf"(?<![^\W_])(?:{'|'.join(spellings) or '(?!)'})(?![^\W_])", re.IGNORECASE)


def privacy_findings(
    report: Report, cited: Sequence[Run], private_name: re.Pattern[str] | None
) -> Iterator[ReportFinding]:
    """No message repeats what it found, since CI logs are often public."""
    for leak in find_leaks(report.text):
        yield finding(leak.kind, leak.line, _LEAKS[leak.kind])
    if private_name is None:
        return
    if private_name.search(report.path.stem):
        yield finding("private-name", 1, "the file's name names the private repository")
    lines = {
        report.text.count("\n", 0, each.start()) + 1 for each in private_name.finditer(report.text)
    }
    for line in sorted(lines):
        yield finding(
            "private-name", line, 'this names the repository; write "a private repository"'
        )
    # A shared record may also hold reports on public work, whose runs keep their names.
    stated = report.header.get("Repository")
    is_on_private_work = stated is not None and stated.value.lower() == PRIVATE_REPOSITORY
    for run in (run for run in cited if run.discloses_names()):
        if report.evidence and (is_on_private_work or private_name.search(run.project or "")):
            message = (
                f"the copy of {run.id} holds private names, as it was cited before the project "
                "was private; delete the copy, and run `agentkit report refresh` on the report"
            )
            yield finding("private-name", report.evidence.block.line, message, runs=(run.id,))
