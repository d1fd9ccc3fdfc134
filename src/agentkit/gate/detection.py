"""Finding a project's acceptance command."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from agentkit.project.profiles import Profile, detect_profile, load_profile
from agentkit.project.project import Project


@dataclass(frozen=True)
class GateSetup:
    profile: Profile
    launcher: str | None
    commands: dict[str, str]
    """By gate name, the acceptance command first. Empty when none was found."""


def gate_setup(project: Project) -> GateSetup:
    """The settings, with what they leave open filled in from the profile and the files."""
    settings = project.settings.gate
    if settings.profile:
        profile = load_profile(settings.profile, project.home)
    else:
        profile = detect_profile(project.root)
    if settings.commands:
        return GateSetup(profile, settings.launcher, settings.commands)
    commands = profile.commands or _find_commands(project.root)
    return GateSetup(profile, settings.launcher or profile.launcher, commands)


def _find_commands(root: Path) -> dict[str, str]:
    makefile = root / "Makefile"
    if makefile.is_file() and re.search(rb"(?m)^check(?: [^:=\n]*)?:(?!=)", makefile.read_bytes()):
        return {"check": "make check"}
    for module in (*root.glob("Everything.*agda*"), *root.glob("src/Everything.*agda*")):
        if module.suffix != ".agdai":
            return {"check": shlex.join(["agda", str(module.relative_to(root))])}
    return {}
