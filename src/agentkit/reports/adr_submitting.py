"""Proposing a project's ADRs, with the runs that they cite, to a record repository."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from agentkit.errors import AgentkitError, FileError
from agentkit.files import nearest_folder, read_text
from agentkit.project.project import Project, open_project
from agentkit.reports.adrs import SUBMITTED_FOLDER, Adr, adr_folders, read_adrs
from agentkit.reports.branching import Proposal, Review, Submission, repository_of, submit_files
from agentkit.reports.privacy import disclosure_of, writing_to
from agentkit.runs.cited import CitedRuns
from agentkit.runs.identity import RUN_ID
from agentkit.runs.redaction import Disclosure, find_leaks
from agentkit.runs.store import Store

BRANCH_PREFIX = "adrs/"


def submit_adrs(
    project: Project,
    paths: Sequence[Path],
    to: Path | None,
    remote: str,
    push: bool,
    review: Review | None = None,
) -> Submission:
    """Without `paths`, all of the project's. The record's working tree gets no copy."""
    record = _record_of(project, to)
    disclosure = disclosure_of(writing_to(project, record.root))
    if not disclosure.names:
        raise AgentkitError(
            "this project counts as private, and a record files ADRs under their project's name",
            "If it is public, say so in agentkit.yaml: `reports.visibility: public`.",
        )
    name = project.checkout.name().replace("/", "+")
    adrs = _chosen(project, paths)
    files = {f"{SUBMITTED_FOLDER}/{name}/{_name_in(project, adr)}": _text(adr) for adr in adrs}
    files.update(_cited_runs(project, record, adrs, disclosure))
    several = len(adrs) > 1
    proposal = Proposal(
        root=record.root,
        # A branch that was merged and kept must not become the base of the next submission.
        branch=f"{BRANCH_PREFIX}{name}/{(project.checkout.head() or 'new')[:12]}",
        files=files,
        what=f"{'decisions' if several else adrs[0].label} of {project.checkout.name()}",
        replaces=None if paths else f"{SUBMITTED_FOLDER}/{name}",
        description="\n".join(f"{adr.label}: {' '.join(adr.title.split())}" for adr in adrs),
    )
    return submit_files(proposal, remote, push, review)


def _record_of(project: Project, to: Path | None) -> Project:
    folder = to.resolve() if to else project.reports_folder
    if to and not folder.is_dir():
        raise AgentkitError(f"{to} is not a folder", "Name a clone of the record with --to.")
    root = repository_of(nearest_folder(folder))
    record = open_project(root)
    if record.checkout.common_dir == project.checkout.common_dir:
        raise AgentkitError(
            "the ADRs are in this repository already", "Name a clone of the record with --to."
        )
    if not record.reports_folder.is_relative_to(root):
        raise AgentkitError(f"{root} keeps its reports elsewhere", "Name that place with --to.")
    return record


def _chosen(project: Project, paths: Sequence[Path]) -> list[Adr]:
    folder = adr_folders(project)[0]
    adrs = {adr.path.resolve(): adr for adr in read_adrs(folder)}
    if strange := [path for path in paths if path.resolve() not in adrs]:
        raise AgentkitError(
            f"{strange[0]} is no ADR of this project", f"They are in {folder.path}."
        )
    if not adrs:
        raise AgentkitError(f"{folder.path} holds no ADR", "Start one with `agentkit adr new`.")
    return [adrs[path.resolve()] for path in paths] or list(adrs.values())


def _name_in(project: Project, adr: Adr) -> str:
    """Its path in the project, so that its relative links keep their meaning."""
    homes = (home for home in (project.root, project.home) if adr.path.is_relative_to(home))
    return adr.path.relative_to(next(homes, adr.path.parent)).as_posix()


def _text(adr: Adr) -> bytes:
    text = read_text(adr.path)
    if leaks := find_leaks(text):
        problem = f"a {leaks[0].kind.replace('-', ' ')} would be published"
        raise FileError(adr.path, leaks[0].line, problem, "Take it out.")
    return text.encode()


def _cited_runs(
    project: Project, record: Project, adrs: list[Adr], disclosure: Disclosure
) -> Iterator[tuple[str, bytes]]:
    """Each as the record or the project has cited it already, or else from the store."""
    store, theirs = Store(project.checkout), CitedRuns(record.reports_folder)
    words = {word for adr in adrs for word in re.findall(r"[\w.-]*\w", read_text(adr.path))}
    with tempfile.TemporaryDirectory(prefix="agentkit-") as scratch:
        places = [theirs, CitedRuns(project.reports_folder), CitedRuns(Path(scratch))]
        for run_id in sorted(filter(RUN_ID.fullmatch, words)):
            cited = next((place for place in places if place.find(run_id)), places[-1])
            if cited.find(run_id) or (store.find(run_id) and cited.cite(store, run_id, disclosure)):
                name = theirs.path(run_id).relative_to(record.root).as_posix()
                yield name, cited.path(run_id).read_bytes()
