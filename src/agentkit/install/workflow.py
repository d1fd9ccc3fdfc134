"""The GitHub Actions workflow that `init --ci` writes."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from agentkit.project.project import Project
from agentkit.rendering import render
from agentkit.toolchain.detect import GateSetup

WORKFLOW_TEMPLATE = "workflow.yml.j2"


def render_workflow(project: Project, setup: GateSetup, overrides: Sequence[Path] = ()) -> str:
    commands = [setup.launcher or "", *setup.commands.values()]
    uses_nix = any(re.match(r"\s*nix\b", command) for command in commands)
    return render(
        WORKFLOW_TEMPLATE,
        overrides or project.template_overrides,
        is_record=project.settings.reports.shared,
        gates=[shlex.join(["agentkit", "gate", name]) for name in setup.commands],
        toolchain="nix" if uses_nix else setup.profile.checker,
    )
