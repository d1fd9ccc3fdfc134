"""What a project lets its reports and cited runs disclose."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import yaml
from msgspec import structs

from agentkit.files import nearest_folder, read_text
from agentkit.project.checkout import find_checkout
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
    hidden = private_name_pattern(project)
    # Arguments and results are full of names, so a private project discloses neither.
    return Disclosure(not hidden, not hidden and project.settings.reports.include_content, hidden)


def writing_to(project: Project, folder: Path) -> Project:
    """The project, made private if `folder` lies outside it and it never stated its visibility."""
    there = find_checkout(nearest_folder(folder))
    if project.checkout.common_dir:
        is_own = there.common_dir == project.checkout.common_dir
    else:
        is_own = folder.is_relative_to(project.root)
    if is_own or _states_visibility(project):
        return project
    reports = structs.replace(project.settings.reports, visibility="private")
    return replace(project, settings=structs.replace(project.settings, reports=reports))


def as_written(project: Project, report: Report) -> Project:
    """Likewise for a report that exists. One that names its repository stays public."""
    return writing_to(project, report.path.absolute().parent) if is_private(report) else project


def is_private(report: Report) -> bool:
    stated = report.header.get("Repository")
    return stated is not None and stated.value.lower() == PRIVATE_REPOSITORY


def _states_visibility(project: Project) -> bool:
    path = project.settings_path
    settings = yaml.safe_load(read_text(path)) if path.is_file() else None
    return "visibility" in ((settings or {}).get("reports") or {})


def private_name_pattern(project: Project) -> re.Pattern[str] | None:
    """Finds the repository's name in any text. None unless the project is private."""
    if project.settings.reports.visibility == "public":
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
    for run in cited if report.evidence else ():
        # A shared record may also hold reports on public work, whose runs keep their names.
        is_ours = is_private(report) or private_name.search(run.project or "")
        if (is_ours and run.discloses_names()) or private_name.search(run.session or ""):
            message = (
                f"the copy of {run.id} holds private names; "
                f"`agentkit runs cite --renew {run.id}` copies it again without them"
            )
            yield finding("private-name", report.evidence_line, message, runs=(run.id,))
