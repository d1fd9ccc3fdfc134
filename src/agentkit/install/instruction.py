"""The standing instruction: what every agent session in the project reads first."""

import re
from collections.abc import Sequence
from pathlib import Path

from agentkit.checkers.registry import has_driver
from agentkit.errors import AgentkitError
from agentkit.project.project import Project
from agentkit.rendering import render
from agentkit.skills.catalogue import Skill
from agentkit.toolchain.detect import GateSetup

TEMPLATE = "instruction.md.j2"


def render_instruction(
    project: Project,
    setup: GateSetup,
    skills: Sequence[Skill],
    server: str | None,
    overrides: Sequence[Path] = (),
) -> str:
    """The text inside the installer's block. `server` is the MCP server's registered name.

    It may enter a tracked file, so it names no path of this machine.
    """
    command, *_ = [*setup.commands.values(), None]
    return render(
        TEMPLATE,
        overrides,
        checker=setup.profile.checker,
        has_index=has_driver(setup.profile.checker),
        command=_code_span(command) if command else None,
        other_gates=list(setup.commands)[1:],
        reports=_reports_in_tree(project),
        server=server,
        skills=skills,
    )


def with_additions(text: str, additions: Sequence[str]) -> str:
    """The additions are plain Markdown, in which nothing is expanded."""
    if any(re.search(r"<!-- agentkit:(begin|end)", addition) for addition in additions):
        raise AgentkitError(
            "an addition to the instruction holds one of agentkit's markers",
            "Take the `<!-- agentkit:… -->` lines out of it.",
        )
    return text + "".join(f"\n{each.strip()}\n" for each in additions if each.strip())


def _reports_in_tree(project: Project) -> str | None:
    if not project.reports_folder.is_relative_to(project.root):
        return None
    return project.reports_folder.relative_to(project.root).as_posix()


def _code_span(command: str) -> str | None:
    """A command that one code span cannot hold is left out: the gate prints it anyway."""
    command = command.strip()
    return None if "`" in command or "\n" in command else f"`{command}`"
