"""Install, then uninstall, is the identity; and the run after a kill or a fault recovers."""

import errno
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from agentkit.install import transaction
from tests.support import configurations as files
from tests.support.installing import (
    AGDA_PROJECT,
    ALL_CLIENTS,
    SKILL,
    cli,
    init,
    script,
    snapshot,
    uninstall,
    user_skill,
)
from tests.support.repository import Repository

_JSON = files.json_files(files.CLIENT_SETTINGS)
FILES = st.fixed_dictionaries(
    {},
    optional={
        "CLAUDE.md": files.MARKDOWN,
        "AGENTS.md": files.MARKDOWN,
        "GEMINI.md": files.MARKDOWN,
        ".mcp.json": _JSON,
        ".claude/settings.json": _JSON,
        ".claude/settings.local.json": _JSON,
        ".gemini/settings.json": _JSON,
        ".codex/hooks.json": _JSON,
        ".codex/config.toml": files.saved(files.SERVERS.flatmap(files.toml)),
        "opencode.jsonc": files.json_files(files.OPENCODE_SETTINGS),
        ".pre-commit-config.yaml": files.PRE_COMMIT_CONFIGS,
        "agentkit.yaml": files.SETTINGS_FILES,
        ".gitignore": st.sampled_from([".claude/\n", ".mcp.json\n", "!*.md\n"]),
        f".claude/skills/{SKILL}/SKILL.md": st.just(user_skill(SKILL)),
        ".agents/skills/mine/SKILL.md": st.just(user_skill("mine")),
        ".git/hooks/pre-commit": st.sampled_from(["#!/bin/sh\nexit 0", "#!/usr/bin/perl\n", ""]),
    },
)
LINKS = st.fixed_dictionaries(
    {},
    optional={
        "CLAUDE.md": st.just("AGENTS.md"),
        ".claude": st.just("../outside"),
        ".agents/skills": st.just("../.claude/skills"),
        ".git/hooks/pre-merge-commit": st.just("../../Makefile"),
    },
)
FLAGS = st.lists(
    st.sampled_from([*ALL_CLIENTS, "--gate=make all", "--launcher=env", "--server=my-mcp"]),
    unique=True,
)
MODES = st.sampled_from([[], ["--private"], ["--ci"], ["--hook=git"], ["--hook=pre-commit"]])
# Each example is a whole repository, so there are fewer, and a failure is not shrunk.
FEWER = settings(max_examples=settings().max_examples // 2, phases=[Phase.generate])


def generate(folder, contents, links, mode, committed):
    (folder / "outside").mkdir(parents=True)
    repo = Repository.create(folder / "a répo", AGDA_PROJECT)
    repo.write(contents)
    for name in contents:
        (repo.root / name).chmod(mode)
    for name, target in links.items():
        if not os.path.lexists(link := repo.root / name):
            link.parent.mkdir(exist_ok=True)
            link.symlink_to(target)
    if committed:
        repo.commit("Configure")
    return repo


@pytest.mark.slow
@FEWER
@given(FILES, LINKS, st.sampled_from([0o600, 0o664, 0o755]), st.booleans(), FLAGS, MODES)
def test_install_then_uninstall_is_the_identity(
    tmp_path_factory, home, contents, links, mode, committed, flags, kind
):
    folder = tmp_path_factory.mktemp("generated")
    repo = generate(folder, contents, links, mode, committed)
    before, status = snapshot(folder, home), repo.git("status", "--porcelain")
    init(repo, *flags, *kind)
    installed = snapshot(folder, home)
    assert installed != before
    assert all(installed[path][0] == before[path][0] for path in before if "hooks/" not in path)
    if kind == ["--private"]:
        assert {*repo.git("status", "--porcelain").splitlines()} <= {*status.splitlines()}
    init(repo)
    assert snapshot(folder, home) == installed
    uninstall(repo)
    assert snapshot(folder, home) == before
    shutil.rmtree(folder)


# `make stress` takes every step. An odd stride still meets both ways of recovering.
STRIDE = 1 if "STRESS_KILLS" in os.environ else 3

# Each forked child is killed at its next step, counting the calls that change the file system.
KILLER = """
import os, signal, sys
from agentkit.cli.commands import init, uninstall
from agentkit.cli.main import run

for line in sys.stdin:
    steps, *arguments = line.split()
    if not os.fork():
        left = int(steps)
        def step(event, _):
            global left
            if event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.symlink"):
                left -= 1
                if left < 0:
                    os.kill(os.getpid(), signal.SIGKILL)
        sys.addaudithook(step)
        sys.stdout = open(os.devnull, "w")
        os._exit(run(arguments))
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""


@pytest.fixture
def lived_in(repo):
    """No Agda, so few skills: these tests take the steps in turn."""
    repo.write({"AGENTS.md": "Mine\n", ".claude/settings.json": '{"a": 1}'})
    repo.commit("Configure")
    script(repo, ".git/hooks/pre-commit", "#!/usr/bin/perl\n")
    return repo


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "flags"), [("init", []), ("init", ["--private"]), ("uninstall", [])]
)
def test_the_next_run_recovers_from_a_kill_at_any_step(lived_in, home, command, flags):
    flags = ["--agent=claude", "--gate=true", *flags]
    before = snapshot(lived_in.root, home)
    init(lived_in, *flags)
    installed = snapshot(lived_in.root, home)
    uninstall(lived_in)
    killed = f"init --yes {' '.join(flags)}" if command == "init" else "uninstall --yes"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", KILLER], cwd=lived_in.root, **pipes) as killer:
        for steps in range(0, 1000, STRIDE):
            if command == "uninstall":
                init(lived_in, *flags)
            print(steps, killed, file=killer.stdin, flush=True)
            code = int(killer.stdout.readline())
            assert "Mine" in lived_in.read("AGENTS.md")
            if steps % 2:
                init(lived_in, *flags)
                assert snapshot(lived_in.root, home) == installed, steps
            uninstall(lived_in)
            assert snapshot(lived_in.root, home) == before, steps
            if code != -signal.SIGKILL:
                break
    assert (code, steps > 10) == (0, True)


@pytest.mark.slow
def test_a_full_disk_at_any_write_changes_nothing(lived_in, monkeypatch):
    before, replace = snapshot(lived_in.root), Path.replace
    for failing in range(1000):
        writes = iter(range(1000))

        def replace_or_fail(path, target, writes=writes, failing=failing):
            if next(writes) == failing:
                raise OSError(errno.ENOSPC, "No space left on device", str(target))
            return replace(path, target)

        monkeypatch.setattr(Path, "replace", replace_or_fail)
        result = init(lived_in, "--agent=claude", "--gate=true", expect=None)
        if result.returncode == 0:
            break
        assert "No space left" in result.stderr
        assert snapshot(lived_in.root) == before
    assert failing > 5


def test_an_interrupted_run_is_named_by_those_that_write_nothing(project):
    project.write({".git/agentkit/install/journal": "damaged"})
    assert "interrupted" in cli(project, "init", "--dry-run", expect=2).stderr
    assert "interrupted" in cli(project, "doctor", expect=1).stdout
    assert "not a journal" in init(project, expect=2).stderr


def test_recovery_keeps_a_hook_that_it_cannot_put_back(project, monkeypatch):
    hook, original = ".git/hooks/pre-commit", "#!/usr/bin/env python3\nprint('mine')\n"
    script(project, hook, original)
    init(project)
    with monkeypatch.context() as killed:
        # As after a kill: the journal is written, and no file has changed yet.
        killed.setattr(transaction, "_put", lambda path, node: None)
        killed.setattr(transaction, "_close", lambda state: None)
        uninstall(project)
    project.write({hook: project.read(hook) + "# An edit.\n"})

    uninstall(project)
    assert project.read(hook).endswith("# An edit.\n")
    assert project.read(f"{hook}.before-agentkit") == original
