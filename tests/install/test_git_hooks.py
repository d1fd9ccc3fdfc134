"""Real commits and merges, through a plain hook and through the real pre-commit."""

import os
import shutil

import pytest

from tests.support.installing import init, script, snapshot, uninstall
from tests.support.programs import require


@pytest.fixture
def log(tmp_path, monkeypatch):
    """Stands in for `agentkit hook commit`, which has its own tests, and exits $GATE."""
    path, stand_in = tmp_path / "log", tmp_path / "bin/agentkit"
    path.touch()
    stand_in.parent.mkdir()
    stand_in.write_text('#!/bin/sh\necho "$*" >>"$LOG"\nexit ${GATE:-0}\n')
    stand_in.chmod(0o755)
    monkeypatch.setenv("PATH", str(stand_in.parent), prepend=os.pathsep)
    monkeypatch.setenv("LOG", str(path))
    return lambda: path.read_text().splitlines()


def commit(repo, expect, **env):
    repo.git("add", "--all")
    return repo.run("git", "commit", "--allow-empty", "-m", "Next", expect=expect, env=env)


def merge(repo, expect, **env):
    side = repo.add_worktree("side")
    side.write({"side.txt": ""})
    side.commit("Side")
    return repo.run("git", "merge", "--no-ff", "--no-edit", "side", expect=expect, env=env)


def test_the_real_gate_blocks_a_commit_even_where_agentkit_is_not_on_path(repo):
    init(repo, "--gate=exit 42")
    path = os.pathsep.join([os.path.dirname(shutil.which("git")), "/usr/bin", "/bin"])  # noqa: PTH120
    assert "42" in commit(repo, 1, PATH=path).stderr


def test_the_hook_keeps_the_exit_code_and_covers_merges(project, log):
    init(project)
    project.run(".git/hooks/pre-commit", expect=42, env={"GATE": "42"})
    commit(project, 0)
    merge(project, 1, GATE="42")
    assert log() == ["hook commit"] * 3


@pytest.mark.parametrize("kind", ["shell", "exec", "python", "link"])
def test_an_existing_hook_runs_first_and_can_block(project, log, kind):
    python = (
        "import os\nprint('mine', file=open(os.environ['LOG'], 'a'))\nexit(int(os.environ['MINE']))"
    )
    text = {
        "shell": '#!/bin/bash -eu\n[[ $0 = */pre-commit ]]\necho mine >>"$LOG"\nexit "$MINE"',
        "exec": '#!/usr/bin/env sh\necho mine >>"$LOG"\nexec test "$MINE" = 0\n',
        "python": f"#!/usr/bin/env python3\n{python}",
        "link": '#!/bin/sh\necho mine >>"$LOG"\nexit "$MINE"\n',
    }[kind]
    script(project, "hook" if kind == "link" else ".git/hooks/pre-commit", text)
    if kind == "link":
        (project.root / ".git/hooks/pre-commit").symlink_to("../../hook")
    before = snapshot(project.root)
    init(project)
    commit(project, 1, MINE="3")
    commit(project, 0, MINE="0")
    assert log() == ["mine", "mine", "hook commit"]
    uninstall(project)
    assert snapshot(project.root) == before


def test_a_hook_that_was_switched_off_stays_off(project, log):
    project.write({".git/hooks/pre-commit": "#!/bin/sh\nexit 1\n"})
    init(project)
    commit(project, 0)
    assert log() == ["hook commit"]


def test_a_tracked_hooks_path_is_respected_and_gets_no_local_path(project, log):
    script(project, "githooks/pre-commit", '#!/bin/sh\necho mine >>"$LOG"\n')
    project.git("config", "core.hooksPath", "githooks")
    init(project)
    commit(project, 0)
    assert log() == ["mine", "hook commit"]
    assert "python" not in project.read("githooks/pre-commit")
    project.git("config", "--unset", "core.hooksPath")  # As in a teammate's clone.
    init(project)
    assert project.git("status", "--porcelain") == ""


def test_a_hooks_folder_that_other_repositories_use_gates_only_this_one(project, repo, log, home):
    for each in (project, repo):
        each.git("config", "core.hooksPath", home / "hooks")
    assert "(outside the repository)" in init(project).stdout
    commit(repo, 0, GATE="1")
    commit(project, 1, GATE="1")


@pytest.mark.parametrize(("scope", "value"), [("--global", "~/hooks"), ("--local", "")])
def test_global_and_disabled_hooks_are_left_alone_and_that_is_said(project, home, scope, value):
    project.git("config", scope, "core.hooksPath", value)
    assert "skipped `core.hooksPath` is" in init(project).stdout
    assert not (home / "hooks").exists()
    assert not list(project.root.rglob("pre-commit"))


def test_hook_none_takes_the_hook_out(project):
    init(project)
    init(project, "--hook=none")
    init(project)
    assert not (project.root / ".git/hooks/pre-commit").exists()


@pytest.mark.slow
@pytest.mark.parametrize("installed", ["before", "after", "never"])
def test_through_the_real_pre_commit(project, log, installed):
    require("pre-commit")
    project.write({".pre-commit-config.yaml": "repos: []\n", "doomed.txt": ""})
    if installed == "before":
        project.run("pre-commit", "install", expect=0)
    assert "pre-commit stashes" in init(project).stdout
    if installed == "after":
        project.run("pre-commit", "install", expect=0)
    project.commit("Install")
    project.git("rm", "--quiet", "doomed.txt")
    assert "exit code: 42" in commit(project, 1, GATE="42").stderr
    project.commit("Delete")
    merge(project, 1, GATE="42")
    assert log() == ["hook commit"] * 2
    uninstall(project)
    assert project.read(".pre-commit-config.yaml") == "repos: []\n"
    hooks = {
        path.name for path in (project.root / ".git/hooks").iterdir() if path.suffix != ".sample"
    }
    assert hooks == (set() if installed == "never" else {"pre-commit"})


def test_an_escape_beyond_unicode_is_named_with_its_line(project):
    project.write({".pre-commit-config.yaml": 'repos: []\nfiles: "\\UFFFFFFFF"\n'})
    assert ".pre-commit-config.yaml:2: holds an invalid" in init(project, expect=2).stderr
