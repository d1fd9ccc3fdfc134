"""A private install's settings, when the repository is copied or the install is shared."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.installing import ALL_CLIENTS, cli, init, snapshot, uninstall
from tests.support.repository import Repository

pytestmark = pytest.mark.slow


def install_privately(project, *flags):
    return Path(init(project, "--private", "--json", *flags).json["private_home"])


@pytest.mark.parametrize("by_first_release", [False, True])
@pytest.mark.parametrize("reinstalls", [False, True])
def test_a_copy_owns_nothing_of_the_originals(project, tmp_path, reinstalls, by_first_release):
    worktree = project.add_worktree("lemma")
    home = install_privately(project, "--gate=make all")
    if by_first_release:
        record = json.loads(project.read(".git/agentkit/install/owned"))
        del record["repository"]
        project.write({".git/agentkit/install/owned": json.dumps(record)})
    before = snapshot(project.root, worktree.root, home)
    project.run("cp", "-a", ".", tmp_path / "copy", expect=0)
    copy = Repository(tmp_path / "copy")
    if reinstalls:
        own = install_privately(copy, "--hook=none")
        assert own != home and "make all" in (own / "agentkit.yaml").read_text()
        assert "Nothing to change" in init(copy).stdout
    uninstall(copy)
    assert snapshot(project.root, worktree.root, home) == before
    assert copy.git("status", "--porcelain", "--ignored") == ""


def test_missing_private_settings_are_an_error(project):
    shutil.rmtree(install_privately(project, "--gate=false"))
    assert "private install are missing" in cli(project, "gate", expect=125).stderr
    init(project, expect=2)
    assert (install_privately(project) / "agentkit.yaml").exists()


@pytest.mark.parametrize("comment", ["", "# Why we chose this.\n"])
def test_a_private_install_becomes_the_teams(project, tmp_path, comment):
    project.write({"AGENTS.md": "Ours\n"})
    project.commit("Instruct")
    worktree = project.add_worktree("lemma")
    before = snapshot(project.root, worktree.root)
    settings = install_privately(project, "--gate=make all", *ALL_CLIENTS) / "agentkit.yaml"
    settings.write_text(text := settings.read_text() + comment)
    init(project, "--share")
    assert project.read("agentkit.yaml") == text
    assert worktree.git("status", "--porcelain", "--ignored") == ""
    assert "!!" not in project.git("status", "--porcelain", "--ignored")
    assert "Nothing to change" in init(project).stdout

    shutil.copytree(project.root, tmp_path / "clone", True, shutil.ignore_patterns(".git"))
    clone = Repository.create(tmp_path / "clone")
    init(clone)
    assert clone.git("status", "--porcelain") == ""
    uninstall(clone)
    assert not (clone.root / ".mcp.json").exists() and not (clone.root / ".claude").exists()
    uninstall(project)
    (project.root / "agentkit.yaml").unlink(missing_ok=not comment)
    assert snapshot(project.root, worktree.root) == before


def test_a_home_path_is_not_shared(project, home):
    install_privately(project, f"--gate={home}/bin/check")
    assert "path in a home folder" in init(project, "--share", expect=2).stderr
    assert project.git("status", "--porcelain") == ""


def test_misnamed_settings_are_not_passed_over(project):
    project.write({"agentkit.yml": "gate:\n  commands:\n    check: 'false'\n"})
    assert "Rename it to agentkit.yaml" in cli(project, "gate", expect=125).stderr
    project.write({"agentkit.yaml": ""})
    assert "agentkit.yml is not read" in cli(project, "gate").stderr
