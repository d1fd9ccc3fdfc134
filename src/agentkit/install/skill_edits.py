"""An installed skill that was edited in the project: its diff, and carrying it back."""

import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from agentkit.errors import AgentkitError, FileError
from agentkit.files import write_atomically
from agentkit.install.clients import CLIENTS
from agentkit.install.diffs import unified_diff
from agentkit.install.draft import Draft, new_mode, read_node, real_path
from agentkit.install.layers import Layer, open_layers
from agentkit.install.ownership import Ownership, load_ownership
from agentkit.install.pieces.base import digest_of
from agentkit.install.private import is_private
from agentkit.install.remote import Remote
from agentkit.project.git import git
from agentkit.project.project import Project
from agentkit.skills.catalogue import SKILL_FILE, shipped_skills, skill_files
from agentkit.skills.checking import check_skills


@dataclass(frozen=True)
class EditedSkill:
    copy: Path
    layer: Layer | None
    """None for a shipped skill."""
    original: Path | None
    """Its folder in the source; None where this machine cannot read that."""
    edits: dict[str, str | None]
    """The files that differ from what was installed, with their digests then. None if new."""

    def diff(self) -> str:
        if self.original is None:
            return f"Its source cannot be read here. Edited: {', '.join(self.edits)}\n"
        return "".join(
            unified_diff(
                f"{self.copy.name}/{name}",
                read_node(real_path(self.original / name)),
                read_node(real_path(self.copy / name)),
            )
            for name in self.edits
        )

    def contents(self) -> dict[str, str | None]:
        return {name: _digest(self.copy / name) for name in self.edits}


def edited_skills(project: Project) -> Iterator[EditedSkill]:
    ownership = load_ownership(project.checkout, Draft(), is_private(project.checkout))
    origins: dict[str, tuple[Layer | None, Path | None]]
    origins = {skill.name: (None, skill.folder) for skill in shipped_skills()}
    for layer in open_layers(project, ownership, False, []):
        origins |= dict.fromkeys(layer.record.skills, (layer, None))
        origins |= {folder.name: (layer, folder) for folder in layer.skills()}
    places = {real_path(project.root / CLIENTS[name].skills_folder) for name in ownership.clients}
    for name, (source, original) in sorted(origins.items()):
        for copy in sorted(place / name for place in places):
            edits = _edits(copy, ownership)
            if original:  # What has been carried back is no edit any more.
                edits = {
                    file: was
                    for file, was in edits.items()
                    if _digest(copy / file) != _digest(original / file)
                }
            if edits:
                yield EditedSkill(copy, source, original, edits)


def find_edited(project: Project, name: str) -> EditedSkill:
    """`name` is a skill's, or the path of one copy."""
    found = [
        each
        for each in edited_skills(project)
        if name == each.copy.name or ("/" in name and real_path(Path(name)) == each.copy)
    ]
    if not found:
        raise AgentkitError(f"no installed `{name}` has edits", "See `agentkit skills diff`.")
    if any(each.contents() != found[0].contents() for each in found):
        copies = " and ".join(str(each.copy) for each in found)
        raise AgentkitError(f"{copies} have different edits", "Name one of them by its path.")
    for problem in check_skills([found[0].copy])[0].problems:
        if problem.severity == "error":
            raise AgentkitError(str(problem), "Mend it first, or `init` would refuse the source.")
    return found[0]


def carry_back(skill: EditedSkill, source: Path | None) -> Path:
    """Write the edits into the folder `source`, or else the skill's own. Returns their place."""
    layer, source = skill.layer, source or _source_folder(skill)
    if not source.is_dir():
        raise FileError(source, None, "not a folder", "Name the folder that holds `skills/`.")
    target = source / "skills" / skill.copy.name
    if layer and layer.folder and skill.original:
        target = source / skill.original.relative_to(layer.folder)
    _apply(skill, target)
    return target


def push_back(skill: EditedSkill) -> str:
    """Commit the edits on a new branch of the skill's git source. Returns the branch."""
    remote = skill.layer and Remote.parse(skill.layer.record.name)
    if not remote:
        raise AgentkitError(f"`{skill.copy.name}` comes from no git URL", "Leave out --push.")
    branch = f"skill/{skill.copy.name}-{digest_of(skill.contents())[:6]}"
    with remote.clone(None) as clone:
        folder = carry_back(skill, clone)
        git(folder, "add", "--all", "--force", ".")
        for key in ("user.name", "user.email"):  # The project's own identity, if it has one.
            if value := git(skill.copy, "config", "--default=", "--get", key):
                git(clone, "config", key, value)
        git(clone, "commit", "--quiet", "--message", f"Edit the skill {skill.copy.name}")
        git(clone, "push", "--quiet", "origin", f"HEAD:refs/heads/{branch}")
    return branch


def _source_folder(skill: EditedSkill) -> Path:
    layer, name = skill.layer, f"`{skill.copy.name}`"
    if layer and layer.record.commit:
        remedy = "Name your clone of it with --to, or send a branch there with --push."
        raise AgentkitError(f"{name} comes from {layer.record.name}", remedy)
    if layer and layer.folder:
        return layer.folder
    raise AgentkitError(
        f"{name} comes from a folder that is not here" if layer else f"{name} is shipped",
        "Name a source's folder with --to, then install from it: agentkit init --from DIR",
    )


def _apply(skill: EditedSkill, target: Path) -> None:
    if not target.exists():
        shutil.copytree(skill.copy, target)
        return
    for name, was in skill.edits.items():
        if _digest(target / name) not in (was, _digest(skill.copy / name)):
            raise FileError(
                target / name,
                None,
                "has changed since it was installed, so nothing was written",
                f"Merge {skill.copy / name} into it by hand.",
            )
    for name in skill.edits:
        if (edited := skill.copy / name).exists():
            write_atomically(
                target / name, edited.read_bytes(), new_mode(os.access(edited, os.X_OK))
            )
        else:
            (target / name).unlink(missing_ok=True)


def _edits(copy: Path, ownership: Ownership) -> dict[str, str | None]:
    installed = {
        path.relative_to(copy).as_posix(): owned.pieces[0].digest
        for path, owned in ownership.files.items()
        if path.is_relative_to(copy)
    }
    if not installed or not (copy / SKILL_FILE).exists():
        return {}
    names = sorted({*installed, *skill_files(copy)})
    return {
        name: installed.get(name) for name in names if _digest(copy / name) != installed.get(name)
    }


def _digest(path: Path) -> str | None:
    return digest_of(path.read_bytes()) if path.is_file() else None
