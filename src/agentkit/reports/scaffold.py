"""A new field report, with all that the logs know already filled in."""

import re
from collections.abc import Sequence
from datetime import date
from pathlib import Path

from agentkit.errors import AgentkitError
from agentkit.files import nearest_folder, write_atomically
from agentkit.project.checkout import find_checkout
from agentkit.project.project import Project
from agentkit.rendering import render
from agentkit.reports.evidence import Stamp, write_evidence
from agentkit.reports.facts.links import scaffold_links
from agentkit.reports.gathering import identify_a_session, select_named, select_present
from agentkit.reports.generated import Written, as_text, bullet, calls_among, header_values
from agentkit.reports.notes import ReportNote, write_note
from agentkit.reports.one_file import CarriedRuns
from agentkit.reports.privacy import (
    PRIVATE_REPOSITORY,
    disclosure_of,
    private_name_pattern,
    writing_to,
)
from agentkit.reports.review_note import with_review_note
from agentkit.runs.cited import CitedRuns, as_copied
from agentkit.runs.identity import now
from agentkit.runs.store import Store
from agentkit.sources.snapshot import working_snapshot

MAX_SLUG_LENGTH = 60


def new_report(
    project: Project,
    slug: str,
    run_ids: Sequence[str] = (),
    folder: Path | None = None,
    one_file: bool = False,
) -> Written:
    """Write the scaffold into `folder`, by default the project's own, with its runs beside it."""
    folder = folder.resolve() if folder else project.reports_folder
    stated, project = project, writing_to(project, folder)
    path = _free_path(project, slug, folder)
    store, disclosure = Store(project.checkout), disclosure_of(project)
    snapshot = working_snapshot(project)
    stamp = Stamp(snapshot.sources if snapshot else None, now())
    if identify_a_session(store, run_ids):
        selection = select_named(store, run_ids)
    else:
        selection = select_present(store, stamp.sources)
        selection.run_ids += dict.fromkeys(run_ids)
    if not selection.run_ids:
        selection.remarks.append(
            "No runs were found, so the report's claims will be unverified. "
            "`agentkit runs list` shows what is stored, and --run names one."
        )
    if project is not stated:
        selection.remarks.append(
            "The report leaves this repository, so it is written as private. "
            "To name the repository, set `reports.visibility: public`."
        )
    cited = CarriedRuns(path, {}) if one_file else CitedRuns(folder)
    copies = [cited.cite(store, run_id, disclosure) for run_id in selection.run_ids]
    text = render(
        "report.md.j2",
        project.template_overrides,
        file=_name_in_record(project, path),
        date=path.name[: len("YYYY-MM-DD")],
        private=not disclosure.names,
        repository=as_text(project.checkout.name()) if disclosure.names else PRIVATE_REPOSITORY,
        header=header_values(calls_among(copies)),
        evidence=write_evidence(copies, as_copied(store, copies, selection.sessions), stamp),
        links=scaffold_links([copy.run for copy in copies]),
        bullet=bullet,
    )
    text = with_review_note(text, [copy.run for copy in copies], "\n")
    write_atomically(path, text.encode(errors="replace"))
    if isinstance(cited, CarriedRuns):
        cited.save()
    write_note(project.checkout, ReportNote(path, tuple(selection.sessions), stamp.refreshed))
    return Written(path, tuple(selection.run_ids), tuple(selection.remarks))


def _free_path(project: Project, slug: str, folder: Path) -> Path:
    if len(slug) > MAX_SLUG_LENGTH or not re.fullmatch(r"[a-z0-9]+(?:-[a-z0-9]+)*", slug):
        raise AgentkitError(
            f"`{slug}` cannot be a slug",
            f"Use up to {MAX_SLUG_LENGTH} lowercase letters, digits and single hyphens.",
        )
    if (private_name := private_name_pattern(project)) and private_name.search(slug):
        raise AgentkitError(
            f"the slug `{slug}` names the repository, which is private",
            "Choose one that describes the work.",
        )
    if folder.exists() and not folder.is_dir():
        raise AgentkitError(f"{folder} is not a folder", "Name the folder that holds the reports.")
    path = folder / f"{date.today()}-{slug}.md"
    if path.exists() or path.is_symlink():
        raise AgentkitError(
            f"{path} exists already",
            "Bring it up to date with `agentkit report refresh`, or choose another slug.",
        )
    return path


def _name_in_record(project: Project, path: Path) -> str:
    """The path from the root of the repository that holds the report."""
    record = find_checkout(nearest_folder(path.parent))
    name = str(path.relative_to(record.root if record.common_dir else path.parent))
    private_name = private_name_pattern(project)
    # Two hyphens would end the comment that holds it.
    return path.name if "--" in name or (private_name and private_name.search(name)) else name
