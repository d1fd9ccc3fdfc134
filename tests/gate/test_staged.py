"""Which tree `--staged` judges, where, and when it need not run at all."""

import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from agentkit.errors import AgentkitError
from agentkit.gate.control import Control
from agentkit.gate.reuse.lookup import gate_state
from agentkit.gate.verify import verify_commits
from agentkit.project.project import open_project
from agentkit.sources.scratch_checkout import remove_scratch_checkouts
from tests.support.gates import (
    BAD,
    GOOD,
    agda_project,
    eventually,
    gate,
    is_cached,
    outcome,
    script,
    settings,
)
from tests.support.repository import Repository

pytestmark = pytest.mark.usefixtures("agda")

IMPORTING = {"Good.agda": GOOD + "import New\n", "New.agda": "module New where\n"}


@pytest.fixture
def project(tmp_path):
    return agda_project(tmp_path, settings("agda Good.agda", profile="agda"))


def log_of(receipt):
    return Path(receipt.log).read_text()


def is_reused(repository, **request):
    """The reuse cache may miss a reuse, but never finds one that the full decision denies."""
    was_cached = is_cached(repository)
    reused = outcome(repository, staged=True, **request).reused
    assert reused or request or not was_cached
    return reused


@pytest.mark.parametrize("how", ["untracked", "intent-to-add", "rm-cached", "ignored", "excluded"])
def test_an_import_that_the_commit_lacks(project, how):
    project.write(IMPORTING)
    project.git("add", "Good.agda")
    if how == "intent-to-add":
        project.git("add", "-N", "New.agda")
    elif how == "rm-cached":
        project.commit("Add")
        project.git("rm", "--cached", "New.agda")
    elif how != "untracked":
        project.write({".gitignore" if how == "ignored" else ".git/info/exclude": "_build\nNew.*"})
        project.git("add", "--update")
    assert gate(project).verdict == "green"
    assert not is_cached(project)
    receipt = gate(project, staged=True)
    assert (receipt.exit_code, receipt.tree) == (42, project.git("write-tree"))


def test_the_scratch_checkout_is_warm_and_exact_and_can_be_removed(project, home):
    command = 'test "$(git rev-parse --show-toplevel)" = "$(pwd -P)" && agda Good.agda && ls'
    project.write({**IMPORTING, **settings(f"{command} && touch litter"), "old": ""})
    project.commit("Import")
    project.run("agda", "Good.agda", expect=0)
    project.write({"Scratch.agda": BAD})
    first = log_of(gate(project, staged=True))
    assert "Checking" not in first
    assert "Scratch.agda" not in first
    project.git("mv", "old", "new")
    project.write({"Good.agda": IMPORTING["Good.agda"] + "u = t\n"})
    project.git("add", "Good.agda")
    second = log_of(gate(project, staged=True))
    assert ("Checking Good" in second, "Checking New" in second) == (True, False)
    assert {"new", "old", "litter"} & set(second.split()) == {"new"}
    remove_scratch_checkouts(open_project(project.root).checkout)
    assert not list(home.glob(".cache/agentkit/checkouts/*"))


def test_a_damaged_scratch_checkout_mends_itself(project, home):
    project.write({"Scratch.agda": BAD})
    gate(project, staged=True)
    [kept] = home.glob(".cache/agentkit/checkouts/*/tree/lib")
    Repository(kept).write({"Good.agda": BAD, ".git/index.lock": "", ".git/HEAD": ""})
    assert gate(project, staged=True, fresh=True).verdict == "green"


def test_gates_take_turns_in_the_scratch_checkout(repo, tmp_path):
    waiting = f"until [ -e {tmp_path}/go ]; do sleep 0.05; done"
    repo.write(settings(f"mkdir {tmp_path}/in && {waiting} && rmdir {tmp_path}/in"))
    giving_up, started = Control(), threading.Event()
    giving_up.on_start = lambda receipt: giving_up.cancel.set()
    with ThreadPoolExecutor() as pool:
        try:
            first = pool.submit(gate, repo, staged=True)
            eventually((tmp_path / "in").exists)
            second = pool.submit(gate, repo, Control(on_start=lambda _: started.set()), staged=True)
            started.wait(60)
            cancelled = gate(repo, giving_up, staged=True)
        finally:
            (tmp_path / "go").touch()
    assert (cancelled.verdict, cancelled.exit_code) == ("interrupted", None)
    assert [first.result().verdict, second.result().verdict] == ["green", "green"]


def test_staging_during_the_run(project):
    adding = f"git -C {project.root} add Bad.agda"
    project.write(settings(f"agda Good.agda && {adding}"))
    project.commit("Configure")
    project.write({"Bad.agda": BAD})
    assert gate(project, staged=True).contradicted_by == ("index-changed",)


def test_unstaged_settings_cannot_soften_the_gate(project):
    project.write({"Good.agda": BAD})
    project.git("add", "--all")
    project.write(settings("true"))
    assert gate(project, staged=True).exit_code == 42


def test_filters_and_submodules_are_checked_out_as_staged(repo, tmp_path):
    inner = Repository.create(tmp_path / "inner", {"value": "committed\n"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", inner.root, "sub")
    repo.git("config", "filter.shout.smudge", "tr a-z A-Z")
    repo.git("config", "filter.shout.clean", "tr A-Z a-z")
    repo.write({".gitattributes": "loud filter=shout\n", "loud": "HEY\n"})
    repo.write(settings("cat sub/value loud"))
    repo.commit("Add")
    repo.write({"sub/value": "edited\n"})
    assert log_of(gate(repo)) == "edited\nHEY\n"
    receipt = gate(repo, staged=True)
    assert (receipt.verdict, log_of(receipt)) == ("green", "committed\nHEY\n")


def test_a_conflict_or_no_repository_is_refused(repo, tmp_path):
    entries = "".join(f"100644 {'1' * 40} {stage}\tfile\n" for stage in (2, 3))
    repo.run("git", "update-index", "--index-info", stdin=entries, expect=0)
    with pytest.raises(AgentkitError, match="unmerged"):
        gate(repo, staged=True, command=["true"])
    with pytest.raises(AgentkitError, match="not in a git repository"):
        gate(Repository(tmp_path), staged=True, command=["true"])


def test_nothing_is_written_to_a_git_folder_that_cannot_take_the_store(project, monkeypatch):
    # A file in the store's place refuses even root, whom permissions would let through.
    project.write({".git/agentkit": "", "Good.agda": GOOD + "u = t\n"})
    project.git("add", "--all")
    project.write({"Scratch.agda": BAD})
    monkeypatch.setenv("XDG_CACHE_HOME", str(project.root / "Good.agda"))
    monkeypatch.setattr("tempfile.tempdir", str(project.root.parent))

    def contents():
        files = (path for path in (project.root / ".git").rglob("*") if path.is_file())
        return {path: path.read_bytes() for path in files}

    before = contents()
    receipt = gate(project, staged=True)
    assert (receipt.verdict, receipt.coverage.checked) == ("green", 1)
    assert receipt.log.startswith(f"{project.root}/.agentkit/")
    assert is_reused(project)
    assert contents() == before


def test_reuse_needs_a_green_acceptance_run_and_fresh_refuses_it(project):
    gate(project, audit=False)
    gate(project, command=["agda", "Good.agda"])
    first = outcome(project, staged=True)
    assert not first.reused
    project.write({"README.md": "Prose", "reports/2026-01-01-a.md": "Report"})
    project.git("add", "--all")
    assert outcome(project, staged=True) == (first.receipt, True)
    assert is_reused(project.add_worktree("sibling"))
    assert not is_reused(project, fresh=True)
    assert not outcome(project).reused


def test_a_later_red_on_the_same_sources_ends_reuse(repo, tmp_path):
    repo.write(settings(f"test ! -e {tmp_path}/fail", profile="command"))
    repo.commit("Configure")
    gate(repo)
    assert is_cached(repo)
    (tmp_path / "fail").touch()
    red = gate(repo)
    assert gate_state(open_project(repo.root)).verdict == ("failed", red, None)
    assert not is_reused(repo)


def test_a_launcher_that_rewrites_agdas_folder_does_not_end_reuse(project, tmp_path, monkeypatch):
    monkeypatch.setenv("AGDA_DIR", str(project.root / ".agda"))
    launcher = script(tmp_path / "enter", ': >"$AGDA_DIR/libraries"; exec "$@"')
    project.write({".gitignore": "_build\n.agda\n", ".agda/libraries": ""})
    project.write(settings("agda Good.agda", launcher=str(launcher)))
    project.commit("Configure")
    gate(project)
    assert is_reused(project)


@pytest.mark.parametrize("staged", [False, True])
def test_the_reuse_cache_outlasts_prose_and_nothing_else(repo, staged):
    files = {"check.sh": "true", "docs/real.sh": "true", "reports/README.md": ""}
    repo.write(files | settings("true", profile="command", inert=["docs", "*.yaml"]))
    (repo.root / "linked.sh").symlink_to("docs/real.sh")
    repo.commit("Configure")
    gate(repo, staged=staged)
    repo.write({"docs/guide.md": "Prose", "reports/0001-a.md": "Report"})
    repo.git("add", "--all")
    assert is_cached(repo) and is_reused(repo)
    for name in ("check.sh", "docs/real.sh", "agentkit.yaml", "new.sh"):
        # Staged alone, so that no working file gives the change away.
        blob = repo.run("git", "hash-object", "-w", "--stdin", stdin="version: 1\n", expect=0)
        repo.git("update-index", "--add", "--cacheinfo", f"100644,{blob.stdout.strip()},{name}")
        assert not is_cached(repo), name
        repo.git("reset", "--quiet")
        assert is_cached(repo)


def test_a_failure_hidden_from_a_strict_run_ends_reuse(tmp_path):
    command = f"agda Good.agda; test ! -e {tmp_path}/fail || agda Absent.agda; true"
    project = agda_project(tmp_path, settings(command, profile="agda"))
    assert gate(project).verdict == "green"
    (tmp_path / "fail").touch()
    assert gate(project, strict=True).contradicted_by == ("checker-failed",)
    assert not is_reused(project)


def test_a_damaged_reuse_cache_is_passed_over(project):
    gate(project)
    [note] = project.root.glob(".git/agentkit/shortcuts/*")
    for text in ("{", "[]", '{"for": 1}'):
        note.write_text(text)
        assert not is_cached(project)


def test_strict_reuses_no_receipt_with_findings(project):
    project.write({"Bad.agda": BAD})
    project.commit("Add an orphan")
    gate(project)
    assert gate(project, staged=True, strict=True).verdict == "contradicted"
    assert is_reused(project)


@pytest.mark.parametrize(
    "change",
    ["checker", "lock", "variable", "library", "module", "register", "moved", "rival", "settings"],
)
def test_another_toolchain_or_configuration_is_not_reused(
    tmp_path, monkeypatch, home, agda, change
):
    entered = tmp_path / "entered"
    launcher = script(tmp_path / "enter", f'touch {entered}; exec "$@"')
    # The machine's Agda may be a script that would choose a register of its own.
    start = f'AGDA_DIR="$HOME/.agda" exec {agda} "$@"'
    wrapper = script(tmp_path / "bin/agda", start)
    monkeypatch.setenv("PATH", str(wrapper.parent), prepend=os.pathsep)
    Repository(tmp_path).write(
        {"dep/dep.agda-lib": "name: dep-1.0\ninclude: .\n", "dep/D.agda": ""}
    )
    Repository(tmp_path).write({"other/other.agda-lib": "name: other\ninclude: .\n"})
    monkeypatch.setenv("DEP", f"{tmp_path}/dep")
    register = f"${{DEP}}/dep.agda-lib\n{tmp_path}/other/other.agda-lib\n"
    Repository(home).write({".agda/libraries": register})
    files = {
        "lib.agda-lib": "name: lib\ninclude: .\ndepend: dep\n",
        ".gitignore": "_build\nflake.lock\nagentkit.yaml\n",
    }
    project = agda_project(
        tmp_path, files, settings("agda Good.agda", launcher=str(launcher), profile="agda")
    )
    assert gate(project).verdict == "green"
    entered.unlink()
    assert is_cached(project)
    assert is_reused(project)
    assert not entered.exists()
    {
        "checker": lambda: script(wrapper, f"{start} # newer"),
        "lock": lambda: project.write({"flake.lock": "{}"}),
        "variable": lambda: monkeypatch.setenv("AGDA_OPTS", "--safe"),
        "library": lambda: (tmp_path / "dep/D.agda").write_text("-- edited"),
        "module": lambda: (tmp_path / "dep/Good.agda").write_text(GOOD),
        "register": lambda: (home / ".agda/libraries-2.8.0").write_text(""),
        "moved": lambda: monkeypatch.setenv("DEP", f"{tmp_path}/elsewhere"),
        "rival": lambda: (tmp_path / "other/other.agda-lib").write_text("name: dep-2.0\n"),
        "settings": lambda: project.write(settings("agda  Good.agda", launcher=str(launcher))),
    }[change]()
    assert not is_reused(project)


def test_a_new_worktree_is_warmed_by_copy_and_agda_still_judges(tmp_path, each_agda):
    project = agda_project(tmp_path, IMPORTING, settings("agda Good.agda"))
    gate(project)
    sibling = project.add_worktree("sibling")
    assert log_of(gate(sibling)) == ""
    assert all(path.stat().st_nlink == 1 for path in sibling.root.rglob("*.agdai"))
    broken = project.add_worktree("broken")
    broken.write({"New.agda": BAD.replace("Bad", "New")})
    assert gate(broken).exit_code == 42


def test_warnings_replayed_from_a_siblings_cache_name_this_checkout(tmp_path, each_agda):
    warned = {"Good.agda": GOOD + '{-# WARNING_ON_USAGE t "old" #-}\nu = t\n'}
    project = agda_project(tmp_path, warned, settings("agda Good.agda"))
    gate(project)
    receipt = gate(project.add_worktree("sibling"))
    assert (receipt.verdict, [each.file for each in receipt.diagnostics]) == (
        "green",
        ["Good.agda"],
    )


def test_no_old_interface_hides_a_fault(tmp_path, each_agda):
    project = agda_project(tmp_path, IMPORTING, settings("agda Good.agda"))
    gate(project)
    next(project.root.rglob("New.agdai")).write_bytes(b"corrupt")
    assert gate(project).coverage.checked == 2
    before = (project.root / "New.agda").stat()
    project.replace("New.agda", "where", "wheer")
    os.utime(project.root / "New.agda", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert gate(project).exit_code == 42
    (project.root / "New.agda").unlink()
    assert gate(project).exit_code == 42


def test_a_cache_that_the_user_deleted_stays_deleted(project):
    gate(project)
    sibling = project.add_worktree("sibling")
    gate(sibling)
    shutil.rmtree(sibling.root / "_build")
    assert "Checking Good" in log_of(gate(sibling))
    project.git("worktree", "remove", "--force", sibling.root)
    project.git("worktree", "add", "--quiet", sibling.root, "sibling")
    assert log_of(gate(sibling)) == ""


def test_verify_names_what_a_rebase_or_no_verify_left(project):
    gate(project)
    project.git("tag", "start")
    project.write({"README.md": "Prose"})
    project.commit("Prose")
    project.write({"Good.agda": GOOD + "u = t\n"})
    project.commit("Unchecked")
    gate(project, command=["true"])
    result = project.agentkit("verify", "start..HEAD", "--json", expect=1).json
    assert [(each["subject"], bool(each["receipt"])) for each in result["commits"]] == [
        ("Prose", True),
        ("Unchecked", False),
    ]
    assert result["missing"] == [project.git("rev-parse", "HEAD")]
    gate(project)
    opened = open_project(project.root)
    assert [bool(each.receipt) for each in verify_commits(opened, "HEAD")] == [True]
    assert [each.receipt for each in verify_commits(opened, "HEAD", "other")] == [None]
    base = project.add_worktree("base")
    base.git("reset", "--hard", "start")
    base.write({"Other.agda": "module Other where\n"})
    base.commit("Other")
    project.git("rebase", "base")
    assert [each.receipt for each in verify_commits(opened, "base..HEAD")] == [None, None]


@pytest.mark.parametrize("revision", ["absent", "--all", "", "HEAD:Good.agda", "HEAD..absent"])
def test_verify_refuses_what_is_no_commit(project, revision):
    with pytest.raises(AgentkitError, match="names no commit"):
        verify_commits(open_project(project.root), revision)
