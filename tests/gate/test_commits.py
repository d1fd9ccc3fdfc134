"""Real commits through real hooks."""

import shutil
import subprocess

import pytest

from tests.support.gates import BAD, GOOD, agda_project, script, settings
from tests.support.programs import ROOT
from tests.support.repository import Repository

pytestmark = pytest.mark.usefixtures("agda")

WRONG = {"Good.agda": BAD.replace("Bad", "Good")}
EDITED = {"Good.agda": GOOD + "u = t\n"}
IMPORTING = {"Good.agda": GOOD + "import New\n", "New.agda": "module New where\n"}


def hook(repository):
    for name in ("pre-commit", "pre-merge-commit"):
        script(repository.root / ".git/hooks" / name, "exec agentkit hook commit")
    return repository


@pytest.fixture
def project(tmp_path):
    return hook(agda_project(tmp_path, {"README.md": "Hello\n"}, settings("agda Good.agda")))


def commit(repository, *arguments, passes):
    """Commit, and see that the user's files are left as they were."""

    def files():
        paths = (path for path in repository.root.glob("*.agda"))
        return {path: (path.read_bytes(), path.stat().st_ctime_ns) for path in paths}

    before = files()
    result = repository.run("git", "commit", "-m", "Work", *arguments, expect=0 if passes else 1)
    assert files() == before
    assert passes or "agentkit blocked the commit" in result.output
    return result.output


def test_a_staged_error_is_blocked_with_the_real_code_though_the_file_is_mended(project):
    project.write(WRONG)
    project.git("add", "--all")
    project.write(EDITED)
    output = commit(project, passes=False)
    assert "exit code 42" in output
    assert "\nGood.agda:4: error" in output
    commit(project, "-a", passes=True)
    project.agentkit("verify")


def test_an_unstaged_error_does_not_block(project):
    project.write(EDITED)
    project.git("add", "--all")
    project.write(WRONG)
    commit(project, passes=True)
    assert len(project.git("worktree", "list").splitlines()) == 1
    commit(project, "-a", passes=False)


def test_commit_with_a_path_leaves_out_what_else_is_staged(project):
    project.write(IMPORTING)
    project.git("add", "--all")
    commit(project, "Good.agda", passes=False)
    commit(project, "New.agda", passes=True)


def test_a_deletion_is_gated(project):
    project.git("rm", "--quiet", "Good.agda")
    commit(project, passes=False)


def test_a_first_commit(tmp_path):
    fresh = Repository(tmp_path)
    fresh.git("init", "--quiet")
    hook(fresh).write({**IMPORTING, **settings("agda Good.agda"), ".gitignore": "*.agdai\n"})
    fresh.git("add", "Good.agda")
    commit(fresh, passes=False)
    fresh.git("add", "New.agda")
    commit(fresh, passes=True)


def test_a_gate_that_uses_git_cannot_reach_the_commits_index(project, tmp_path):
    elsewhere = (
        f"mkdir -p {tmp_path}/dep && cd {tmp_path}/dep && git init -q && touch f && git add -A"
    )
    project.write(settings(f"agda Good.agda && {elsewhere}"))
    project.commit("Configure")
    linked = project.add_worktree("linked")
    linked.write(EDITED)
    commit(linked, "-a", passes=True)
    assert linked.git("show", "--format=", "--name-status") == "M\tGood.agda"


def test_a_clean_merge_is_gated(project):
    project.write({"New.agda": IMPORTING["New.agda"]})
    project.commit("Add")
    side = project.add_worktree("side")
    side.write(IMPORTING)
    side.commit("Import")
    project.git("rm", "--quiet", "New.agda")
    project.commit("Remove")
    assert "exit code 42" in project.run("git", "merge", "side", expect=1).output


def test_two_worktrees_commit_partly_staged_work_at_once(project):
    both = [project, project.add_worktree("linked")]
    for each, staged, unstaged in zip(both, (EDITED, WRONG), (WRONG, EDITED), strict=True):
        each.write(staged)
        each.git("add", "--all")
        each.write(unstaged)
    commits = [subprocess.Popen(["git", "commit", "-qm", "Work"], cwd=each.root) for each in both]
    assert [process.wait() for process in commits] == [0, 1]
    assert [each.read("Good.agda") for each in both] == [*WRONG.values(), *EDITED.values()]


def test_a_gated_tree_is_reused_by_name_and_broken_settings_block(project):
    project.write({**EDITED, "README.md": "One\n"})
    run_id = project.agentkit("gate", "--json").json["id"]
    project.write({"README.md": "Two\n"})
    assert f"reused receipt {run_id}" in commit(project, "-a", passes=True)
    project.write({"agentkit.yaml": "gate:\n  comands: {}\n"})
    assert "exit code 125" in commit(project, "-a", passes=False)


def test_the_hook_loads_nothing_heavy_to_reuse_a_receipt(project):
    def loaded():
        project.git("add", "--all")
        printed = project.agentkit("hook", "commit", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
        assert "reused receipt" in printed
        return {line.rpartition("|")[2].strip() for line in printed.splitlines()}

    project.write(settings("agda Good.agda", profile="agda"))
    project.agentkit("gate")
    assert not loaded() & {"yaml", "msgspec"}
    project.write({"README.md": "Another tree, with the same sources\n"})
    assert not loaded() & {"yaml", "msgspec"}
    shutil.rmtree(project.root / ".git/agentkit/shortcuts")
    modules = loaded()
    assert "yaml" in modules
    assert not modules & {"typer", "rich", "jinja2", "git", "psutil", "agentkit.gate.run.worktree"}


def blocks_an_untracked_import_and_a_deletion(project):
    project.write(IMPORTING)
    project.git("add", "Good.agda")
    assert "exit code 42" in commit(project, passes=False)
    project.git("add", "New.agda")
    commit(project, passes=True)
    project.git("rm", "--quiet", "New.agda")
    commit(project, passes=False)


@pytest.mark.parametrize("manager", ["git", "pre-commit"])
def test_as_installed_by_init_after_an_existing_hook(tmp_path, manager):
    project = agda_project(tmp_path, settings("agda Good.agda"))
    folder = ".githooks" if manager == "git" else ".git/hooks"
    script(project.root / folder / "pre-commit", f"touch {tmp_path}/chained")
    if manager == "git":
        project.git("config", "core.hooksPath", folder)
    project.agentkit("init", "--yes", "--hook", manager)
    project.commit("Install")
    blocks_an_untracked_import_and_a_deletion(project)
    assert (tmp_path / "chained").exists()


def test_from_this_repositorys_hook_list(tmp_path):
    hooks = tmp_path / "hooks"
    hooks.mkdir()
    shutil.copy(ROOT / ".pre-commit-hooks.yaml", hooks)
    revision = Repository.create(hooks).git("rev-parse", "HEAD")
    # `system` takes the agentkit under test, where `python` would download its libraries.
    entry = "{id: agentkit-gate, language: system}"
    config = f"repos:\n- {{repo: {hooks}, rev: '{revision}', hooks: [{entry}]}}\n"
    project = agda_project(
        tmp_path, settings("agda Good.agda"), {".pre-commit-config.yaml": config}
    )
    project.run("pre-commit", "install", expect=0)
    blocks_an_untracked_import_and_a_deletion(project)
