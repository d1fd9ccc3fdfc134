"""The skills that agentkit ships, and those that a user adds."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from agentkit.errors import FileError
from agentkit.files import read_text
from agentkit.resources import shipped
from agentkit.skills.frontmatter import parse_frontmatter
from agentkit.terminal import warn

SKILL_FILE = "SKILL.md"
MAX_SKILL_FILES = 1000
LITTER = frozenset({".git", ".DS_Store", ".venv", "__pycache__", "_build", "node_modules"})


@dataclass(frozen=True)
class Skill:
    name: str
    """The folder's name, whatever the frontmatter says, so it is safe in a path."""
    description: str
    folder: Path
    checkers: tuple[str, ...] = ()
    """From `metadata.checker`. Empty for a skill that suits any project."""
    fault: FileError | None = None
    """Why its frontmatter could not be read."""
    library: str | None = None
    """From `metadata.library`: an Agda library that a project must depend on to need it."""
    on_request: bool = False
    """From `metadata.install`: only a profile or the settings can choose it."""
    keywords: tuple[str, ...] = ()
    """From `metadata.keywords`: by these, another skill is seen to do the same job."""

    @property
    def trigger(self) -> str:
        """The description from its `Use …` sentence on, which says when the skill applies."""
        cue = re.search(r"(?<=[.!?] )Use ", self.description)
        return self.description[cue.start() :] if cue else self.description

    def fits(self, checker: str | None) -> bool:
        return not self.checkers or checker in self.checkers

    def suits(self, dependencies: Sequence[str] | None) -> bool:
        """`dependencies` are None when unknown, and may end in a version."""
        if self.on_request or self.library is None or dependencies is None:
            return not self.on_request
        return any(re.sub(r"-[\d.]+$", "", name) == self.library for name in dependencies)

    def keywords_shared_with(self, other: "Skill") -> int:
        """How many of the other's keywords, or else of its name's words, begin a word of this."""
        keywords = other.keywords or [word for word in other.name.split("-") if len(word) > 4]
        text = f"{self.name} {self.description}".lower().replace("-", " ")
        return sum(bool(re.search(rf"\b{re.escape(word)}", text)) for word in keywords)

    def files(self) -> dict[str, Path]:
        return skill_files(self.folder)


def skills_for(checker: str | None, extra: Sequence[Path] = ()) -> list[Skill]:
    """The skills to install, by name. One of the user's replaces a shipped one of its name.

    A skill whose frontmatter cannot be read is kept, with a warning that gives file and line.
    """
    own: dict[str, Skill] = {}
    for skill in (read_skill(folder) for place in extra for folder in skill_folders(place)):
        if not own.setdefault(skill.name, skill).folder.samefile(skill.folder):
            problem = f"{own[skill.name].folder} has the same name"
            raise FileError(skill.folder, None, problem, "Rename one of the two skills.")
    for fault in filter(None, (skill.fault for skill in own.values())):
        warn(f"agentkit: some clients will not load this skill: {fault.cause}. {fault.remedy}")
    merged = {skill.name: skill for skill in shipped_skills() if not skill.on_request} | own
    return [skill for _, skill in sorted(merged.items()) if skill.fits(checker)]


def shipped_skills() -> list[Skill]:
    return [read_skill(folder) for folder in skill_folders(shipped("skills"))]


def skill_folders(place: Path) -> list[Path]:
    """`place` if it is a skill, or else the skills directly inside it."""
    if not place.is_dir():
        raise FileError(place, None, "not a folder", "Name a skill's folder, or a folder of them.")
    if is_skill(place):
        return [place]
    return sorted(filter(is_skill, place.iterdir()))


def is_skill(folder: Path) -> bool:
    return os.path.lexists(folder / SKILL_FILE)


def read_skill(folder: Path) -> Skill:
    path = folder / SKILL_FILE
    try:
        frontmatter = parse_frontmatter(path, read_text(path))
    except FileError as fault:
        return Skill(folder.name, "", folder, fault=fault)
    checkers = frontmatter.metadata.get("checker", "").replace(",", " ").lower().split()
    description = " ".join(frontmatter.text("description").split())
    keywords = frontmatter.metadata.get("keywords", "").lower().replace("-", " ").split(",")
    return Skill(
        folder.name,
        description,
        folder,
        tuple(checkers),
        library=frontmatter.metadata.get("library"),
        on_request=frontmatter.metadata.get("install") == "on-request",
        keywords=tuple(filter(None, map(str.strip, keywords))),
    )


def skill_files(folder: Path) -> dict[str, Path]:
    """Every file, by its `/`-separated path in the folder. Links are followed."""
    found: dict[str, Path] = {}
    for path in _walk(folder, ()):
        found[path.relative_to(folder).as_posix()] = path
        if len(found) > MAX_SKILL_FILES:
            problem = f"a skill may hold at most {MAX_SKILL_FILES:,} files"
            raise FileError(folder, None, problem, "Keep data outside the skill's folder.")
    return found


def _walk(folder: Path, ancestors: tuple[Path, ...]) -> Iterator[Path]:
    real = folder.resolve()
    if real in ancestors:
        return
    for path in sorted(folder.iterdir()):
        if path.name in LITTER:
            continue
        if path.is_dir():
            yield from _walk(path, (*ancestors, real))
        elif path.is_file():
            yield path
