import os
from pathlib import Path
from typing import Annotated

import typer

from agentkit.cli.command_list import CommandList
from agentkit.cli.output import PROBLEMS_FOUND, JsonFlag, say_json
from agentkit.errors import AgentkitError
from agentkit.install.skill_edits import carry_back, edited_skills, find_edited, push_back
from agentkit.project.checkout import find_checkout
from agentkit.project.project import open_project
from agentkit.skills.checking import CheckedSkill, check_skills
from agentkit.skills.finding import project_skill_folders, skill_folders_at
from agentkit.skills.listing import ListedSkill, list_skills
from agentkit.skills.scaffold import new_skill
from agentkit.terminal import counted, say, short_path
from agentkit.toolchain.detect import gate_setup

app = typer.Typer(
    name="skills",
    cls=CommandList,
    help="List, write and check skills.",
    epilog="Example: agentkit skills list",
)


@app.command("list", epilog="Example: agentkit skills list --json")
def list_(as_json: JsonFlag = False) -> None:
    """List the shipped skills and the project's own. It says where each is installed."""
    project = open_project()
    skills = list_skills(project.root, gate_setup(project).profile.checker)
    if as_json:
        say_json({"skills": skills})
        return
    width = max(len(skill.name) for skill in skills)
    for skill in skills:
        say(f"{skill.name:{width}}  {skill.origin:7}  {_where_installed(skill, project.root)}")


@app.command(epilog="Example: agentkit skills new bumping-the-standard-library")
def new(
    name: Annotated[str, typer.Argument(help="Lowercase words, joined by hyphens.")],
    to: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The folder to hold it; else where all clients look."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Scaffold a skill."""
    skill = new_skill(open_project(), name, _absolute(to) if to else None)
    if as_json:
        say_json(skill)
    else:
        say(short_path(skill.path))
        say("Replace each FILL, then run `agentkit skills check`.")


@app.command(epilog="Example: agentkit skills check .claude/skills")
def check(
    paths: Annotated[
        list[Path] | None, typer.Argument(help="Skills, or folders above them; else the project's.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Lint skills. It checks the specification, names, links, leaks and stale references."""
    searches = [skill_folders_at(_absolute(path)) for path in paths or ()]
    skills = check_skills(*searches or [project_skill_folders(find_checkout().root)])
    if not skills:
        raise AgentkitError("this project has no skills", "Name a path, or run `agentkit init`.")
    failed = sum(skill.failed for skill in skills)
    if as_json:
        say_json({"skills": [_describe(skill) for skill in skills]})
    else:
        for problem in (problem for skill in skills for problem in skill.problems):
            say(str(problem))
        say(f"{counted(len(skills), 'skill')} checked, {failed} refused")
    raise typer.Exit(PROBLEMS_FOUND if failed else 0)


@app.command(epilog="Example: agentkit skills diff")
def diff(
    name: Annotated[str | None, typer.Argument(help="One skill; else all.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Show how edited copies differ from their sources."""
    edited = [each for each in edited_skills(open_project()) if name in (None, each.copy.name)]
    if as_json:
        rows = [{"name": each.copy.name, "path": each.copy, "diff": each.diff()} for each in edited]
        say_json({"skills": rows})
        return
    for skill in edited:
        say(f"{short_path(skill.copy)}\n{skill.diff()}")
    if not edited:
        say(f"No installed {f'`{name}`' if name else 'skill'} has edits.")


@app.command("carry-back", epilog="Example: agentkit skills carry-back naming-lemmas")
def carry_back_(
    name: Annotated[str, typer.Argument(help="The skill, or the path of one copy.")],
    to: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A source's folder, or your clone of one.")
    ] = None,
    push: Annotated[bool, typer.Option("--push", help="Send a branch to its git source.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write an edited copy's changes into its source."""
    if to and push:
        raise AgentkitError("--to and --push contradict each other", "Give one of them.")
    skill = find_edited(open_project(), name)
    branch = push_back(skill) if push else None
    path = None if push else carry_back(skill, to and _absolute(to))
    if as_json:
        say_json({"path": path, "branch": branch})
    elif path:
        say(f"Wrote {short_path(path)}. Once the source has it, run `agentkit update`.")
    else:
        say(f"Pushed the branch {branch}. Once it is merged, run `agentkit update`.")


def _absolute(path: Path) -> Path:
    # Not `resolve`: a skill is named by the link to it, not by the link's target.
    return Path(os.path.normpath(path.absolute()))


def _where_installed(skill: ListedSkill, root: Path) -> str:
    if skill.fault:
        return f"cannot be read: {skill.fault}"
    if skill.folders:
        return ", ".join(str(folder.parent.relative_to(root)) for folder in skill.folders)
    return "not installed" if skill.fits else "not for this project's checker"


def _describe(skill: CheckedSkill) -> dict[str, object]:
    findings = [
        {
            "rule": problem.rule,
            "file": problem.path,
            "line": problem.line,
            "message": problem.message,
            "severity": problem.severity,
        }
        for problem in skill.problems
    ]
    return {"name": skill.folder.name, "path": skill.folder, "findings": findings}
