import os
import sys

import pytest
import yaml

from tests.support.programs import ROOT
from tests.support.reports import edit
from tests.support.repository import Repository


@pytest.fixture
def origin(desk, tmp_path):
    desk.repo.git("init", "--quiet", "--bare", tmp_path / "origin.git")
    desk.repo.git("remote", "add", "origin", tmp_path / "origin.git")
    desk.repo.git("push", "--quiet", "origin", "main")
    return Repository(tmp_path / "origin.git")


def merged_elsewhere(origin, report, merge="--no-ff"):
    origin.git("clone", "--quiet", "--branch", "main", ".", "../maintainer")
    maintainer = Repository(origin.root.with_name("maintainer"))
    maintainer.git("merge", merge, "--no-commit", f"origin/report/{report.stem}")
    maintainer.commit("Merge")
    maintainer.git("push", "--quiet")
    return maintainer


def state(repo):
    files = {path: path.read_bytes() for path in repo.root.rglob("*.*") if ".git" not in path.parts}
    return (
        files,
        (repo.root / ".git/index").read_bytes(),
        repo.git("rev-parse", "HEAD", "--symbolic-full-name", "HEAD"),
    )


def test_the_branch_holds_the_report_and_none_of_the_users_work(desk, logged, origin):
    repo = desk.repo
    repo.write({"Unpushed.agda": "1"})
    repo.commit("Work in progress")
    repo.write({"Staged.agda": "2", "A.agda": "edited"})
    repo.git("add", "Staged.agda")
    path = desk.write()
    before = state(repo)
    done = desk.report("submit", path, "--json").json
    assert state(repo) == before
    assert done["branch"] == f"report/{path.stem}"
    changed = repo.git("diff", "--name-only", "origin/main", done["branch"]).split()
    assert changed == [f"reports/{path.name}", f"reports/runs/{logged.id}.json"]
    assert origin.git("branch", "--format=%(refname:short)") == "main"

    assert not desk.report("submit", path, "--push", "--json").json["created"]
    assert origin.git("rev-parse", done["branch"]) == done["commit"]
    edit(path, "About even.", "No better.")
    desk.report("submit", path, "--push")
    assert origin.git("rev-parse", f"{done['branch']}~") == done["commit"]


def test_a_refused_report_is_not_committed(desk, logged):
    path = desk.write(What_worked="`check_file` 99 times.")
    assert "claim-calls" in desk.report("submit", path, expect=1).stdout
    assert desk.repo.git("branch", "--list", "report/*") == ""


def test_what_would_disturb_the_user_is_refused(desk, logged, tmp_path):
    path = desk.write()
    assert "no remote named" in desk.report("submit", path, "--push", expect=2).stderr
    branch = desk.report("submit", path, "--json").json["branch"]
    desk.repo.git("worktree", "add", "--quiet", tmp_path / "review", branch)
    assert "is checked out" in desk.report("submit", path, expect=2).stderr


def test_a_failed_push_keeps_the_commit(desk, logged, tmp_path):
    desk.repo.git("remote", "add", "origin", tmp_path / "gone.git")
    path = desk.write()
    assert "is committed on report/" in desk.report("submit", path, "--push", expect=2).stderr
    assert desk.repo.git("branch", "--list", "report/*")


def test_a_record_elsewhere_with_no_commits_yet(desk, logged, tmp_path):
    desk.repo.git("init", "--quiet", tmp_path / "the récord")
    path = desk.write("--to", tmp_path / "the récord/field reports")
    branch = desk.report("submit", path, "--json").json["branch"]
    record = Repository(tmp_path / "the récord")
    assert record.git("show", f"{branch}:field reports/{path.name}") == path.read_text().strip()
    assert desk.repo.git("branch", "--list", "report/*") == ""


def with_the_hook(repo):
    hooks = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    hook = next(each for each in hooks if each["id"] == "agentkit-report-check")
    # The shipped definition, run on this installation in place of a fresh one.
    config = {"repos": [{"repo": "local", "hooks": [{**hook, "language": "system"}]}]}
    repo.write({".pre-commit-config.yaml": yaml.safe_dump(config)})
    repo.commit("Add the hook")
    repo.run(sys.executable, "-m", "pre_commit", "install", expect=0)
    return repo


@pytest.mark.slow
def test_the_hook_under_the_real_pre_commit(desk, logged):
    repo = with_the_hook(desk.repo)

    def commit(*paths, expect):
        repo.git("add", *map(os.fspath, paths))
        return repo.run("git", "commit", "--message", "Report", expect=expect).output

    path = desk.write(What_worked="`check_file` 99 times.")
    refusal = commit(path, expect=1)
    assert "claim-calls" in refusal
    assert "run-untracked" in refusal
    edit(path, "99 times", "12 times")
    commit("reports", expect=0)
    edit(path.parent / f"runs/{logged.id}.json", "rejected", "ok")
    assert "run-altered" in commit("reports", expect=1)


@pytest.mark.parametrize("merge", ["--no-ff", "--squash"])
def test_the_pull_after_the_merge_is_clean_and_loses_no_edit(desk, logged, origin, merge):
    repo, path = desk.repo, desk.write()
    assert desk.report("submit", path, "--push", "--json").json["staged"]
    maintainer = merged_elsewhere(origin, path, merge)
    edit(path, "About even.", "An afterthought.")
    repo.git("pull", "origin", "main")
    edit(path, "An afterthought.", "About even.")
    assert repo.git("status", "--porcelain") == ""
    assert repo.git("rev-parse", "HEAD") == maintainer.git("rev-parse", "HEAD")


@pytest.mark.parametrize("rebase", ["true", "false"])
def test_the_advised_pull_is_clean_beside_commits_of_ones_own(desk, logged, origin, rebase):
    repo, path = desk.repo, desk.write()
    repo.git("config", "pull.rebase", rebase)
    repo.write({"Own.agda": ""})
    repo.git("add", "Own.agda")
    repo.git("commit", "--quiet", "--message", "Work")
    advice = desk.report("submit", path, "--push").stdout.rpartition(": ")[2].split()
    merged_elsewhere(origin, path)
    repo.run(*advice, "origin", "main", expect=0)
    assert repo.git("status", "--porcelain") == repo.git("stash", "list") == ""
    assert repo.git("diff", "--name-only", "origin/main") == "Own.agda"


@pytest.mark.parametrize("link", ["gone.md", "../Untracked.agda", "#nowhere"])
def test_a_link_that_would_stop_the_site_is_refused(desk, logged, link):
    desk.repo.write({"Untracked.agda": ""})
    path = desk.write(What_worked=f"See [the module](../A.agda) and [this]({link}).")
    [problem] = desk.report("submit", path, "--json", expect=1).json["problems"]
    assert (problem["path"], problem["rule"]) == (str(path), "dead-link")
    assert desk.repo.git("branch", "--list", "report/*") == ""


def test_anothers_fault_does_not_stop_a_submission_unless_it_causes_it(desk, logged):
    path = desk.write(What_worked='<a id="here"></a>The loop.')
    desk.repo.write({"docs/adr/001-a.md": f"# A\n\n[a](gone.md) [b](/reports/{path.name}#here)\n"})
    desk.repo.commit("Merge both")
    edit(path, "About even.", "No better.")
    desk.report("submit", path)
    edit(path, '<a id="here"></a>', "")
    assert "001-a.md:3: error [dead-link]" in desk.report("submit", path, expect=1).stdout


@pytest.mark.slow
def test_the_hook_judges_the_commit_that_is_being_made(desk, logged):
    repo = with_the_hook(desk.repo)
    path = desk.write()
    repo.git("add", "reports")
    alone = repo.run("git", "commit", "--message", "Alone", path, expect=1)
    assert "run-untracked" in alone.output
    repo.git("commit", "--message", "With its runs")
    for flags, rule in ((["--cached"], "run-untracked"), ([], "run-missing")):
        repo.git("rm", "-r", *flags, "reports/runs")
        assert rule in repo.run("git", "commit", "--message", "Delete", expect=1).output
        repo.git("reset", "--hard")
    repo.git("rm", "-r", "reports")
    repo.git("commit", "--message", "Delete both")
