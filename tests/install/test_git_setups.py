"""Git, hooks and their managers as people have them, with the real programs and the real gate."""

import os
from pathlib import Path

import pytest

from tests.support.installing import cli, init, uninstall
from tests.support.programs import TOOLCHAINS, missing, require
from tests.support.repository import Repository

pytestmark = pytest.mark.slow

GATE = "--gate=test ! -e bad"


def toolchain(name):
    path = TOOLCHAINS / name
    return path if path.exists() else missing(f"{name} needs scripts/install-toolchains")


def commit(repo, name, expect, **options):
    repo.write({name: "text\n"})
    repo.git("add", "--all")
    said = repo.run("git", "commit", "--message", name, expect=expect, **options).output
    repo.git("reset", "--quiet", "--hard")
    return said


def hook_checks(repo):
    checks = cli(repo, "doctor", "--json", expect=None).json["checks"]
    return {each["status"] for each in checks if each["topic"] in ("hook", "drift")}


@pytest.mark.parametrize("husky_first", [True, False])
def test_husky_keeps_the_gate(repo, husky_first):
    husky = (require("node"), toolchain("husky/node_modules/husky/bin.js"))
    repo.write({".husky/pre-commit": "echo mine \\\n  runs\n"})
    repo.commit("Use husky")
    if husky_first:
        repo.run(*husky, expect=0)
    init(repo, GATE)
    repo.run(*husky, expect=0)  # As each `npm install` does.
    assert commit(repo, "good", 0).count("mine runs") == 1
    assert "blocked the commit" in commit(repo, "bad", 1)
    init(repo)
    assert hook_checks(repo) == {"ok"}
    uninstall(repo)
    assert repo.git("diff", "HEAD~", "--", ".husky") == ""


def test_another_manager_is_named(repo):
    repo.write({"lefthook.yml": "pre-commit: {}\n"})
    assert "lefthook replaces git's hooks" in init(repo, GATE).stdout
    repo.write({"lefthook.yml": "pre-commit: {jobs: [{run: agentkit hook commit}]}\n"})
    assert "lefthook" not in init(repo).stdout


def test_debian_12s_pre_commit(repo, monkeypatch, tmp_path):
    repo.write({".pre-commit-config.yaml": "repos: []\n"})
    init(repo, GATE)
    with monkeypatch.context() as old:
        old.setenv("PYTHONPATH", str(toolchain("pre-commit-3.0")))
        assert repo.run("pre-commit", "--version").stdout.startswith("pre-commit 3.0")
        init(repo)
        repo.run("pre-commit", "install", "-t", "pre-commit", "-t", "pre-merge-commit", expect=0)
        commit(repo, "good", 0)
        assert "blocked the commit" in commit(repo, "bad", 1)
        manifest = Path(__file__).parents[2] / ".pre-commit-hooks.yaml"
        repo.run("pre-commit", "validate-manifest", manifest, expect=0)
    assert ".pre-commit-config.yaml" not in init(repo).stdout
    assert "blocked the commit" in commit(repo, "bad", 1)


def test_pre_commit_on_all_files_says_what_it_judged(repo):
    repo.write({".pre-commit-config.yaml": "repos: []\n", "proof": "good\n"})
    init(repo, "--gate=grep good proof")
    repo.commit("Install")
    repo.write({"proof": "broken\n"})
    said = repo.run("pre-commit", "run", "--all-files", expect=0).stdout
    assert "judges the staged tree, without the unstaged changes to 1 file, such as proof" in said


@pytest.mark.parametrize("flags", [[], ["--private"]])
def test_ubuntu_22_04s_git(repo, monkeypatch, flags):
    monkeypatch.setenv("PATH", str(toolchain("git-2.34/bin")), prepend=os.pathsep)
    assert repo.git("--version").startswith("git version 2.34")
    worktree = repo.add_worktree("lemma")
    init(worktree, GATE, *flags)
    commit(worktree, "good", 0)
    assert "blocked the commit, with exit code 1" in commit(worktree, "bad", 1)
    cli(worktree, "verify", "HEAD~..HEAD")
    uninstall(worktree)


def test_git_am_is_gated(repo):
    init(repo, GATE)
    repo.commit("Install")
    side = repo.add_worktree("side")
    for name in ("good", "bad"):
        side.write({name: "text\n"})
        side.commit(name)
    patches = side.git("format-patch", "--stdout", "main")
    assert "blocked the commit" in repo.run("git", "am", stdin=patches, expect=1).output
    assert repo.git("log", "-1", "--format=%s") == "good"


def test_configuration_from_the_environment_is_kept(repo):
    init(repo, "--gate=git status")
    repo.commit("Install")
    foreign = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
    assert "dubious ownership" in cli(repo, "gate", expect=125, env=foreign).stderr
    safe = {"GIT_CONFIG_KEY_0": "safe.directory", "GIT_CONFIG_VALUE_0": "*"}
    cli(repo, "gate", env={**foreign, **safe, "GIT_CONFIG_COUNT": "1"})
    repo.write({"new": ""})
    repo.git("add", "new")
    repo.run("git", "-c", "safe.directory=*", "commit", "-m", "New", env=foreign, expect=0)


def test_nothing_is_copied_into_the_lfs_store(repo):
    require("git-lfs")
    repo.git("lfs", "install", "--skip-repo")
    repo.git("lfs", "track", "*.bin")
    init(repo, "--gate=cat data.bin && touch data.bin")
    repo.commit("Install")
    repo.write({"data.bin": "large"})
    cli(repo, "gate", expect=None)
    cli(repo, "hook", "commit", expect=None)
    assert not [path for path in (repo.root / ".git/lfs").rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    ("file", "text", "warning"),
    [
        (".claude/settings.json", '{"disableAllHooks": true}', "`disableAllHooks` in"),
        (
            ".gemini/settings.json",
            '{"hooksConfig": {"enabled": false}}',
            "`hooksConfig.enabled` in",
        ),
        (".gemini/trustedFolders.json", '{"ROOT": "DO_NOT_TRUST", "/": "TRUST_FOLDER"}', "DO_NOT"),
    ],
)
def test_doctor_warns_of_hooks_that_a_client_will_not_run(repo, home, file, text, warning):
    init(repo, GATE, "--agent=claude", "--agent=gemini")
    assert warning not in cli(repo, "doctor", expect=None).stdout
    Repository(home).write({file: text.replace("ROOT", str(repo.root))})
    assert warning in cli(repo, "doctor", expect=None).stdout
