import pytest
import yaml

from agentkit.install.workflow import render_workflow
from agentkit.project.profiles import Profile
from agentkit.project.project import open_project
from agentkit.toolchain.detect import GateSetup
from tests.support.programs import require


@pytest.mark.parametrize(
    ("checker", "launcher", "installs"),
    [
        ("agda", "nix develop --command", "install-nix-action"),
        ("agda", None, "agda-bin"),
        ("lean", None, "lean-action"),
        ("rocq", None, "install -y coq"),
        (None, None, "Install the gate's toolchain here"),
    ],
)
def test_the_workflow_passes_actionlint(repo, checker, launcher, installs):
    commands = {"check": "make check", "odd: name": "make odd"}
    setup = GateSetup(Profile(name="any", checker=checker), launcher, commands)
    workflow = render_workflow(open_project(repo.root), setup)
    repo.write({".github/workflows/agentkit.yml": workflow})

    repo.run(require("actionlint"), expect=0)
    assert installs in workflow
    steps = [step.get("run") for step in yaml.safe_load(workflow)["jobs"]["evidence"]["steps"]]
    assert steps[-5:-2] == [
        "agentkit gate check",
        "agentkit gate 'odd: name'",
        "agentkit report check",
    ]
