"""The GitHub Actions workflow that `init --ci` writes."""

import re
import shlex

from agentkit.project.project import Project
from agentkit.rendering import render
from agentkit.toolchain.detect import GateSetup

WORKFLOW_TEMPLATE = "workflow.yml.j2"


def render_workflow(project: Project, setup: GateSetup) -> str:
    commands = [setup.launcher or "", *setup.commands.values()]
    uses_nix = any(re.match(r"\s*nix\b", command) for command in commands)
    return render(
        WORKFLOW_TEMPLATE,
        project.template_overrides,
        gates=[shlex.join(["agentkit", "gate", name]) for name in setup.commands],
        toolchain="nix" if uses_nix else setup.profile.checker,
    )
