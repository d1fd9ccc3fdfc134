"""Where skills are: in a project's usual folders, or anywhere beneath a given one."""

from collections.abc import Iterator
from pathlib import Path

from agentkit.errors import FileError
from agentkit.project.clients import CLAUDE, SHARED_SKILLS, agent_folders
from agentkit.skills.catalogue import LITTER, SKILL_FILE, is_skill

SHARED_FOLDER, CLAUDE_FOLDER = SHARED_SKILLS, CLAUDE.skills_folder
USUAL_FOLDERS = ("skills", *(f"{folder}/skills" for folder in agent_folders()))
MAX_SEARCH_DEPTH = 6


def project_skill_folders(root: Path) -> list[Path]:
    return [folder for name in USUAL_FOLDERS for folder in skill_folders_in(root / name)]


def skill_folders_in(place: Path) -> list[Path]:
    return list(_search(place, 0, set())) if place.is_dir() else []


def skill_folders_at(path: Path) -> list[Path]:
    """The skills that a path means: a `SKILL.md`, its folder, or a folder above several."""
    if path.name == SKILL_FILE and is_skill(path.parent):
        return [path.parent]
    found = skill_folders_in(path)
    if not found:
        problem = "holds no skill" if path.exists() else "does not exist"
        raise FileError(path, None, problem, f"Name a {SKILL_FILE}, or a folder above one.")
    return found


def _search(folder: Path, depth: int, visited: set[Path]) -> Iterator[Path]:
    """A folder directly in `skills/` counts even without its file, so that the check names it."""
    if is_skill(folder):
        yield folder
        return
    if depth > MAX_SEARCH_DEPTH or folder.resolve() in visited:
        return
    visited.add(folder.resolve())
    for child in sorted(folder.iterdir()):
        dangling = child.is_symlink() and not child.exists()
        if child.name in LITTER or not (dangling or child.is_dir()):
            continue
        found = [] if dangling else list(_search(child, depth + 1, visited))
        meant_as_skill = folder.name == "skills" and not child.name.startswith(".")
        yield from found or ([child] if meant_as_skill else [])
