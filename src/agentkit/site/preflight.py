"""Whether the site will still build once a submission is merged."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from agentkit.problems import Problem
from agentkit.project.checkout import SETTINGS_FILE, Checkout
from agentkit.project.git import git
from agentkit.project.project import Project
from agentkit.project.settings import Settings, load_settings
from agentkit.reports.branching import Proposal
from agentkit.site.links import Links
from agentkit.site.problems import SiteRefusedError
from agentkit.site.record import read_record


def refuse_if_it_breaks_the_site(proposal: Proposal, main_line: str | None, tree: str) -> None:
    """It reads the tree itself, since a file that only this machine has is dead for all others.

    A fault that another file has on the main line already is not the submitter's to mend.
    """
    errors = _errors_in(tree, proposal)
    own = {proposal.root / name for name in proposal.files}
    if main_line and any(error.path not in own for error in errors):
        known = _errors_in(main_line, proposal)
        errors = [error for error in errors if error.path in own or error not in known]
    if errors:
        raise SiteRefusedError(errors, _remedy(errors))


def _errors_in(tree: str, proposal: Proposal) -> list[Problem]:
    with tempfile.TemporaryDirectory(prefix="agentkit-") as scratch:
        merged = Path(scratch, "merged").resolve()
        _check_out(proposal.root, tree, merged)
        record = read_record(_project_in(merged, proposal))
        found = [*record.problems, *Links(record).problems]
    return [
        replace(problem, path=proposal.root / os.path.relpath(problem.path, merged))
        for problem in dict.fromkeys(found)
        if problem.severity == "error"
    ]


def _remedy(errors: list[Problem]) -> str:
    remedy = "Nothing was submitted, since the site would not build once this is merged."
    if any(error.rule == "dead-link" for error in errors):
        remedy += " A link must lead to a file that the main branch has: fetch, if it is new there."
    return remedy


def _check_out(root: Path, tree: str, folder: Path) -> None:
    private = {"GIT_INDEX_FILE": str(folder.with_name("index")), "GIT_LFS_SKIP_SMUDGE": "1"}
    folder.mkdir()
    git(root, "read-tree", tree, env=private)
    git(root, "checkout-index", "--all", f"--prefix={folder}/", env=private)


def _project_in(merged: Path, proposal: Proposal) -> Project:
    """The settings that came with the tree, less those that lead to other checkouts."""
    path = merged / SETTINGS_FILE
    settings = load_settings(path) if path.is_file() else Settings()

    def is_inside(setting: str) -> bool:
        place = (merged / setting).resolve()
        return place.is_relative_to(merged) and place.exists()

    reports = settings.reports
    if proposal.reports_folder and not Path(proposal.reports_folder).is_relative_to(reports.folder):
        reports = structs.replace(reports, folder=proposal.reports_folder)
    others = {name: place for name, place in settings.adrs.others.items() if is_inside(place)}
    pages = settings.site.pages and tuple(filter(is_inside, settings.site.pages))
    settings = structs.replace(
        settings,
        reports=reports,
        adrs=structs.replace(settings.adrs, others=others),
        site=structs.replace(settings.site, pages=pages),
    )
    return Project(Checkout(merged, None), merged, settings)
