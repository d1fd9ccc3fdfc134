"""Which gate a request means."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from agentkit.errors import AgentkitError
from agentkit.gate.detection import gate_setup
from agentkit.project.profiles import Profile
from agentkit.project.project import Project


@dataclass(frozen=True)
class Gate:
    name: str | None
    """None for a command given on the spot, which is never the project's own gate."""
    command: str
    launcher: str | None
    profile: Profile


def resolve_gate(project: Project, name: str | None = None, command: Sequence[str] = ()) -> Gate:
    setup = gate_setup(project)
    if command:
        return Gate(None, shlex.join(command), setup.launcher, setup.profile)
    if not setup.commands:
        raise AgentkitError(
            f"no gate was found in {project.root}",
            "Name the acceptance command: agentkit init --gate 'make check'",
        )
    name = name or next(iter(setup.commands))
    if name not in setup.commands:
        raise AgentkitError(
            f"there is no gate named `{name}`", f"This project has: {', '.join(setup.commands)}."
        )
    return Gate(name, setup.commands[name], setup.launcher, setup.profile)
