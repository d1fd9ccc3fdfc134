"""Every skill that a project has or could have."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from agentkit.skills.catalogue import Skill, read_skill, shipped_skills
from agentkit.skills.finding import project_skill_folders


@dataclass(frozen=True)
class ListedSkill:
    name: str
    description: str
    origin: Literal["shipped", "own"]
    """`own` also when the project's copy of a shipped skill says something else of itself."""
    fits: bool
    """Whether it suits the project's checker."""
    folders: tuple[Path, ...]
    """Its copies in the project."""
    fault: str | None


def list_skills(root: Path, checker: str | None) -> list[ListedSkill]:
    shipped = {skill.name: skill for skill in shipped_skills()}
    copies: dict[str, list[Skill]] = {name: [] for name in shipped}
    for folder in project_skill_folders(root):
        copies.setdefault(folder.name, []).append(read_skill(folder))
    listed = []
    for name, found in sorted(copies.items()):
        skill = found[0] if found else shipped[name]
        ours = name in shipped and skill.description == shipped[name].description
        listed.append(
            ListedSkill(
                name=name,
                description=skill.description,
                origin="shipped" if ours else "own",
                fits=skill.fits(checker),
                folders=tuple(copy.folder for copy in found),
                fault=next((copy.fault.cause for copy in found if copy.fault), None),
            )
        )
    return listed
