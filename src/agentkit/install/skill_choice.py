"""Which skills an install gets: of the shipped ones and its layers', those that suit it."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from agentkit.checkers.agda.library import LIBRARY_SUFFIX, Library
from agentkit.errors import FileError
from agentkit.install.layers import Layer
from agentkit.install.notes import Note
from agentkit.project.git import ask_git
from agentkit.project.profiles import Profile
from agentkit.project.project import Project
from agentkit.skills.catalogue import Skill, read_skill, shipped_skills
from agentkit.skills.checking import check_skills
from agentkit.skills.finding import project_skill_folders


def layered_skills(project: Project, layers: Sequence[Layer]) -> dict[str, Path | None]:
    """Each name's folder in the highest layer that has it; None if that one cannot be read here."""
    skipped = project.settings.agents.skip_skills
    found: dict[str, Path | None] = {}
    for layer in layers:
        folders = [each for each in layer.skills() if each.name not in skipped]
        _refuse_faults(folders, layer)
        found |= dict.fromkeys(layer.record.skills) | {each.name: each for each in folders}
    return {name: folder for name, folder in found.items() if name not in skipped}


def suitable(
    project: Project, profile: Profile, skills: Sequence[Skill], had: Collection[str]
) -> list[Skill]:
    """Of `skills`, those that it needs or `had`. The profile and the settings add and take away."""
    agents = project.settings.agents
    libraries = _dependencies(project.root)
    chosen = {skill.name: skill for skill in skills if skill.name in had or skill.suits(libraries)}
    known = {skill.name: skill for skill in (*shipped_skills(), *skills)}
    for chooser in (profile, agents):
        chosen |= {name: known[name] for name in chooser.skills if name in known}
        chosen = {name: each for name, each in chosen.items() if name not in chooser.skip_skills}
    return [skill for _, skill in sorted(chosen.items())]


def refuse_unknown(project: Project, profile: Profile, layered: Sequence[str]) -> None:
    known = {*layered, *(skill.name for skill in shipped_skills())}
    agents = project.settings.agents
    for name in (*profile.skills, *agents.skills):
        if name not in known and name not in agents.skip_skills:
            asker = "`agents.skills`" if name in agents.skills else f"the profile `{profile.name}`"
            problem = f"{asker} asks for the skill `{name}`, which no source has"
            raise FileError(project.settings_path, None, problem, "See `agentkit skills list`.")


def overlaps(root: Path, new: Sequence[Skill], installed: Sequence[Skill]) -> Iterator[Note]:
    """The project's own skills that seem to do the job of a `new` one."""
    names = {skill.name for skill in installed}
    own = {each.name: each for each in project_skill_folders(root) if each.name not in names}
    for skill in map(read_skill, own.values() if new else ()):
        nearest = max(installed, key=skill.keywords_shared_with)
        if nearest in new and skill.keywords_shared_with(nearest) > 1:
            message = f"seems to overlap `{nearest.name}`, and agents will be offered both"
            remedy = f"To keep only yours, list `{nearest.name}` in `agents.skip_skills`."
            yield Note("advice", skill.folder, message, remedy)


def _refuse_faults(folders: Sequence[Path], layer: Layer) -> None:
    checked = check_skills(folders)
    errors = [each for skill in checked for each in skill.problems if each.severity == "error"]
    if errors and (folder := layer.folder):
        lines = (
            f"\n  {each.path.relative_to(folder)}:{each.line or 1}: [{each.rule}] {each.message}"
            for each in errors
        )
        raise FileError(
            layer.record.name if layer.record.commit else layer.folder,
            None,
            f"holds a skill that `agentkit skills check` refuses{''.join(lines)}",
            "Mend it there, or list it in `agents.skip_skills`. Nothing was written.",
        )


def _dependencies(root: Path) -> list[str] | None:
    """What the project's Agda libraries depend on. None where no library file says."""
    asked = ("ls-files", "-z", "--cached", "--others", "--exclude-standard", f"*{LIBRARY_SUFFIX}")
    files = [root / name for name in (ask_git(root, *asked) or "").split("\0") if name]
    return [name for file in files for name in Library.read(file).dependencies] if files else None
