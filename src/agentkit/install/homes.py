"""A private install's settings on the move: to a copy of the repository, or to the team."""

from dataclasses import replace
from pathlib import Path

from msgspec import structs

from agentkit.errors import AgentkitError, FileError
from agentkit.install.draft import Draft, read_node
from agentkit.install.leaks import check_shared
from agentkit.install.notes import Note
from agentkit.install.ownership import Ownership
from agentkit.install.pieces import Setting, WholeFile
from agentkit.install.pieces.base import Document
from agentkit.install.private import is_private, private_home
from agentkit.install.reconciling import Want
from agentkit.project.checkout import SETTINGS_FILE
from agentkit.project.profiles import profile_path
from agentkit.project.project import Project
from agentkit.project.settings import load_settings


def with_own_home(project: Project, draft: Draft, notes: list[Note]) -> Project:
    """A copy of a repository gets a copy of its private home."""
    home = private_home(project.checkout)
    if home != project.home and not (home / SETTINGS_FILE).exists():
        for path in sorted(project.home.rglob("*")):
            if path.is_symlink() or path.is_file():
                draft[home / path.relative_to(project.home)] = read_node(path)
        message = "is the home of the repository that this one was copied from, and stays"
        notes.append(Note("advice", project.home, message, f"This one gets a copy of it: {home}"))
    return replace(project, home=home)


def shared_with_team(
    project: Project, draft: Draft, ownership: Ownership, notes: list[Note]
) -> Project:
    """The project with its private settings in the repository."""
    if not is_private(project.checkout):
        raise AgentkitError("there is no private install to share", "Leave out --share.")
    old = Document(project.settings_path, draft)
    text = Document(old.path)
    if any(each.parent in ownership.source_folders.values() for each in project.template_overrides):
        # `init` set it to a personal source, whose path is not for the team.
        project = replace(project, settings=structs.replace(project.settings, templates=None))
        Setting(keys=("templates",)).remove(text)
    shared = replace(project, home=project.root)
    _require_same_paths(project, shared)
    new = shared.settings_path
    as_written = [
        piece.digest for piece in ownership.pieces(old.path) if isinstance(piece, WholeFile)
    ]
    if new.exists():
        theirs = load_settings(new)
        agents = structs.replace(theirs.agents, clients=project.settings.agents.clients)
        if structs.replace(theirs, agents=agents) != project.settings:
            problem = f"differs from your private settings, {old.path}"
            raise FileError(
                new, None, problem, "Merge the two into the private one, and delete this."
            )
    elif WholeFile().find(old) not in as_written:
        # With its comments. It stays the user's file, as it was in the private home.
        check_shared([Want(new, WholeFile(), text.node)], {}, notes)
        draft[new] = text.node
    if project.reports_folder != shared.reports_folder and any(project.reports_folder.glob("*")):
        remedy = f"To share them too, move them to {shared.reports_folder}."
        notes.append(Note("advice", project.reports_folder, "keeps your earlier reports", remedy))
    return shared


def _require_same_paths(private: Project, shared: Project) -> None:
    """Paths in the settings are relative to their file, which is about to move."""
    settings = private.settings
    paths: list[tuple[str, Path, Path]] = []
    if settings.templates:
        paths += [("templates", private.path(settings.templates), shared.path(settings.templates))]
    if name := settings.gate.profile:
        paths += [
            ("gate.profile", profile_path(name, private.home), profile_path(name, shared.home))
        ]
    if settings.reports.folder.startswith(".."):
        paths += [("reports.folder", private.reports_folder, shared.reports_folder)]
    for key, before, after in paths:
        if before.exists() and not after.exists():
            problem = f"`{key}` names {before}, and in the repository it would name {after}"
            raise FileError(private.settings_path, None, problem, "Copy it there, or change it.")
