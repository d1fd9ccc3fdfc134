"""A new skill, started from the template."""

import os
from dataclasses import dataclass
from pathlib import Path

from agentkit.errors import AgentkitError, FileError
from agentkit.files import write_atomically
from agentkit.project.project import Project
from agentkit.rendering import render
from agentkit.skills.catalogue import SKILL_FILE
from agentkit.skills.finding import CLAUDE_FOLDER, SHARED_FOLDER
from agentkit.skills.specification import NAME_RULE, is_valid_name


@dataclass(frozen=True)
class NewSkill:
    path: Path
    link: Path | None
    """The link through which Claude Code finds it."""


def new_skill(project: Project, name: str, parent: Path | None = None) -> NewSkill:
    """In `parent`; or else once for all clients, so that there is one copy to edit."""
    if not is_valid_name(name):
        raise AgentkitError(f"`{name}` cannot be a skill's name", NAME_RULE)
    folder, link = (parent / name, None) if parent else _default_places(project, name)
    for place in filter(None, (folder, link)):
        if os.path.lexists(place):
            raise FileError(place, None, "already exists", "Edit it, or choose another name.")
    title = name.replace("-", " ").capitalize()
    text = render("skill.md.j2", project.template_overrides, name=name, title=title)
    if link:
        link.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(folder / SKILL_FILE, text.encode())
    if link:
        link.symlink_to(os.path.relpath(folder.resolve(), link.parent.resolve()))
    return NewSkill(folder / SKILL_FILE, link)


def _default_places(project: Project, name: str) -> tuple[Path, Path | None]:
    remedy = "Name the folder with --to, such as `skills/` in your configuration repository."
    if project.home != project.root:
        raise AgentkitError("the install is private, and `git status` would show a skill", remedy)
    shared, claude = project.root / SHARED_FOLDER, project.root / CLAUDE_FOLDER
    for place in (shared, claude):
        if not place.resolve().is_relative_to(project.root):
            raise FileError(place, None, f"leads out of the project, to {place.resolve()}", remedy)
    return shared / name, None if shared.resolve() == claude.resolve() else claude / name
