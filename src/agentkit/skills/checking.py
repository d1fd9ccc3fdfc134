"""Linting skills: every problem at once, each with its file and line."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from agentkit.errors import FileError
from agentkit.files import read_text
from agentkit.problems import Problem
from agentkit.skills.catalogue import SKILL_FILE, is_skill, skill_files
from agentkit.skills.content import EXEMPTIONS, link_problems, text_problems
from agentkit.skills.finding import USUAL_FOLDERS
from agentkit.skills.frontmatter import parse_frontmatter
from agentkit.skills.problems import skill_problem
from agentkit.skills.specification import frontmatter_problems

MAX_BODY_LINES = 500


@dataclass(frozen=True)
class CheckedSkill:
    folder: Path
    problems: tuple[Problem, ...]

    @property
    def failed(self) -> bool:
        return any(problem.severity == "error" for problem in self.problems)


class _Named(NamedTuple):
    path: Path
    text: str
    search: int
    owner: Path


def check_skills(*searches: Sequence[Path]) -> list[CheckedSkill]:
    """Each argument is what one search found. A skill reached twice by links is checked once."""
    seen: set[tuple[Path, str]] = set()
    by_name: dict[str, list[_Named]] = {}
    checked = []
    for search, folders in enumerate(searches):
        for folder in folders:
            if (identity := (folder.resolve(), folder.name)) in seen:
                continue
            seen.add(identity)
            problems = [*_skill_problems(folder), *_duplicate_name(folder, search, by_name)]
            problems.sort(key=lambda problem: (problem.path, problem.line or 0))
            checked.append(CheckedSkill(folder, tuple(problems)))
    return checked


def _skill_problems(folder: Path) -> Iterator[Problem]:
    main = folder / SKILL_FILE
    if not is_skill(folder):
        message = f"there is no {SKILL_FILE} here, so no client loads it. The name is in capitals."
        yield skill_problem("unreadable", folder, None, message)
        return
    if main.is_symlink():
        message = f"Codex skips a {SKILL_FILE} that is a link. Link the whole folder."
        yield skill_problem("linked-file", main, None, message)
    try:
        paths = {main, *skill_files(folder).values()}
    except FileError as error:
        yield Problem.of(error, "unreadable")
        return
    for path in paths:
        yield from _file_problems(path, is_main=path == main)


def _file_problems(path: Path, is_main: bool) -> Iterator[Problem]:
    try:
        text = read_text(path)
    except FileError as error:
        if path.suffix == ".md":  # Any other file may be an image or data.
            yield Problem.of(error, "unreadable")
        return
    body = text
    if is_main:
        try:
            frontmatter = parse_frontmatter(path, text)
        except FileError as error:
            yield Problem.of(error, "frontmatter")
        else:
            body = frontmatter.body
            yield from frontmatter_problems(path, frontmatter)
        if text.count("\n") > MAX_BODY_LINES:
            message = f"over {MAX_BODY_LINES} lines, all read at each use. Move detail to a file."
            yield skill_problem("long-body", path, MAX_BODY_LINES + 1, message)
    lines = enumerate(text.split("\n"), 1)
    exempt = {number for number, line in lines if any(mark in line for mark in EXEMPTIONS)}
    links = link_problems(path, body) if path.suffix == ".md" else ()
    yield from (each for each in (*text_problems(path, text), *links) if each.line not in exempt)


def _duplicate_name(folder: Path, search: int, by_name: dict[str, list[_Named]]) -> list[Problem]:
    """Equal copies are one skill, and two projects beneath one searched folder never meet."""
    path = folder / SKILL_FILE
    try:
        text = read_text(path)
        name = parse_frontmatter(path, text).text("name") or folder.name
    except FileError:
        return []  # Already reported.
    this, earlier = _Named(path, text, search, _owner(folder)), by_name.setdefault(name, [])
    meeting = (each for each in earlier if each.owner == this.owner or each.search != search)
    rival = next((each.path for each in meeting if each.text != text), None)
    earlier.append(this)
    message = f"{rival} is also named `{name}`, and differs. Rename one, or make them equal."
    return [skill_problem("duplicate-name", path, None, message)] if rival else []


def _owner(folder: Path) -> Path:
    """`project`, for both `project/skills/NAME` and `project/.claude/skills/NAME`."""
    above = next((each.parent for each in folder.parents if each.name == "skills"), folder.parent)
    return above.parent if f"{above.name}/skills" in USUAL_FOLDERS else above
