import json
import re

import pytest
import yaml

from agentkit.install import choices
from agentkit.install.workflow import own_source, render_workflow
from agentkit.project.profiles import Profile
from agentkit.project.project import open_project
from agentkit.toolchain.detect import GateSetup
from tests.support.installing import AGDA_PROJECT, init
from tests.support.programs import require
from tests.support.repository import Repository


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
    judging = [each for each in steps if re.match("agentkit (gate|report)", each or "")]
    assert judging == [
        "agentkit gate check",
        "agentkit gate 'odd: name'",
        "agentkit report check",
    ]


def generated(repo, *flags):
    init(repo, "--ci", *flags)
    repo.run(require("actionlint"), expect=0)
    return yaml.safe_load(repo.read(".github/workflows/agentkit.yml"))


def step(workflow, start):
    steps = workflow["jobs"]["evidence"]["steps"]
    return [each for each in steps if each.get("name", each.get("uses", "")).startswith(start)][-1]


def test_a_push_to_a_pull_request_runs_once_on_cached_interfaces(repo):
    repo.write(AGDA_PROJECT)
    repo.git("branch", "--move", "trunk")
    workflow = generated(repo, "--ci-source=git+https://example.org/kit@v1")
    assert workflow[True]["push"] == {"branches": ["main", "master", "trunk"]}  # YAML 1.1's `on`.
    assert "_build/**/*.agdai" in step(workflow, "actions/cache")["with"]["path"]
    source = step(workflow, "Install agentkit")["env"]["AGENTKIT_SOURCE"]
    assert source == "${{ vars.AGENTKIT_SOURCE || 'git+https://example.org/kit@v1' }}"
    assert "Nothing to change" in init(repo).stdout


def test_a_forks_pull_request_installs_the_cached_wheel(repo, home, monkeypatch):
    monkeypatch.setattr(choices, "own_source", lambda: None)
    install = step(generated(repo, "--gate=true"), "Install agentkit")["run"]
    run = ("bash", "-e", "-c", f'pip() {{ echo "$@"; }}\n{install}')
    assert "Set this variable" in repo.run(*run, env={"AGENTKIT_SOURCE": ""}, expect=1).stderr
    Repository(home).write({"agentkit-wheel/kit.whl": ""})
    said = repo.run(*run, env={"AGENTKIT_SOURCE": ""}, expect=0).stdout
    assert said == f"install {home}/agentkit-wheel/kit.whl\n"


@pytest.mark.parametrize(
    "url", ["git@example.org:a/kit.git", "https://me:key@example.org/a/kit.git"]
)
def test_the_source_is_found_from_the_clone_that_was_installed(repo, tmp_path, monkeypatch, url):
    repo.git("clone", "--quiet", ".", tmp_path / "kit")
    origin = json.dumps({"url": (tmp_path / "kit").as_uri(), "dir_info": {}})
    Repository(tmp_path).write({"site/proof_agentkit-1.dist-info/direct_url.json": origin})
    monkeypatch.syspath_prepend(tmp_path / "site")
    assert own_source() is None
    Repository(tmp_path / "kit").git("remote", "set-url", "origin", url)
    assert own_source() == f"git+https://example.org/a/kit.git@{repo.git('rev-parse', 'HEAD')}"


@pytest.mark.slow
def test_the_standard_library_is_registered(repo):
    agda = require("/usr/bin/agda")
    repo.write({"lib.agda-lib": "include: .\ndepend: standard-library\n"})
    repo.write({"Everything.agda": "import Level\n"})
    register = step(generated(repo), "Register")["run"]
    repo.commit("Install")
    repo.run(agda, "Everything.agda", expect=42)
    repo.run("bash", "-e", "-c", register, expect=0)
    # A runner could not write the library's interfaces, so the packaged ones must do.
    assert "Checking Level" not in repo.run(agda, "Everything.agda", expect=0).stdout


def test_the_ledger_gets_its_cache_conventions_and_skill(repo):
    repo.write({"formal-ledger.agda-lib": "include: src\n"})
    nix = step(generated(repo), "cachix/install-nix-action")["with"]["extra_nix_config"]
    assert "extra-substituters = https://cache.iog.io\n" in nix
    assert all(each in repo.read("AGENTS.md") for each in ("CONTRIBUTING", "resolving-agda-inst"))
