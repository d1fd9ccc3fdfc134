"""`verify --run`, and receipts that travel: in a branch's commits, or by `runs push`."""

import json

import pytest

from tests.support.gates import GOOD, agda_project, settings
from tests.support.installing import cli
from tests.support.repository import Repository

pytestmark = pytest.mark.slow


@pytest.fixture
def project(tmp_path):
    """Its gate fails while a source or the file `flaky` says so."""
    command = f"echo >>{tmp_path}/runs; ! grep -qs wrong proof {tmp_path}/flaky"
    return Repository.create(tmp_path / "project", {"proof": "0", **settings(command)})


def clone_of(origin, name):
    origin.git("clone", "--quiet", origin.root, origin.root.with_name(name))
    return Repository(origin.root.with_name(name))


def commit_proofs(repository, *texts):
    for text in texts:
        repository.write({"proof": text})
        repository.commit(f"Prove {text}")


def gated(repository, expect=0):
    return cli(repository, "gate", "--json", expect=expect).json["id"]


def test_run_gates_what_lacks_a_receipt_and_leaves_the_working_tree_alone(project, tmp_path):
    commit_proofs(project, "1")
    gated(project)
    commit_proofs(project, "wrong", "2", "wrong", "2")
    assert (
        "agentkit verify --run HEAD~5..HEAD"
        in cli(project, "verify", "HEAD~5..HEAD", expect=1).stdout
    )
    project.write({"proof": "wrong, and not committed", "notes": ""})
    before = project.git("status", "--porcelain=v2", "--branch"), project.git("diff")

    commits = cli(project, "verify", "--run", "HEAD~5..HEAD", "--json", expect=1).json["commits"]
    assert [each["state"] for each in commits] == ["green", "failed", "green", "failed", "green"]
    assert (tmp_path / "runs").read_text() == "\n" * 3
    assert (project.git("status", "--porcelain=v2", "--branch"), project.git("diff")) == before
    shown = cli(project, "runs", "show", commits[2]["receipt"], "--json").json
    assert (shown["head"], shown["gate"]) == (commits[2]["commit"], "check")


def test_run_uses_each_commits_own_settings(project):
    project.write(settings("exit 7"))
    project.commit("Another gate")
    cli(project, "verify", "--run", "HEAD~1")
    assert "exited 7" in cli(project, "verify", "--run", expect=1).stderr


def test_receipts_and_their_findings_are_read_from_the_commits_under_review(tmp_path, agda):
    author = agda_project(tmp_path, settings("agda Good.agda"))
    author.git("switch", "--quiet", "-c", "topic")
    author.write({"Good.agda": GOOD + "postulate A : Set\n"})
    receipt = gated(author)
    author.commit("Assume")
    cli(author, "runs", "cite", receipt)
    author.commit("Report")
    origin = f"cited in {author.git('rev-parse', 'HEAD')[:12]}"
    author.git("switch", "--quiet", "main")

    reviewer = clone_of(author, "reviewer")
    said = cli(reviewer, "verify", "origin/main..origin/topic").stdout
    assert "2 of 2 commits verified" in said and "could be forged" in said
    assert f"{receipt}  gate check  {origin}" in said
    assert said.count("Good.agda:3: [postulate]") == 1
    assert cli(reviewer, "runs", "show", receipt, "--json").json["origin"] == origin


def test_an_altered_copy_in_a_commit_verifies_nothing(project):
    commit_proofs(project, "wrong")
    receipt = gated(project, expect=1)
    cli(project, "runs", "cite", receipt)
    project.replace(f"reports/runs/{receipt}.json", '"red"', '"green"')
    project.commit("Report")
    result = cli(clone_of(project, "reviewer"), "verify", expect=1)
    assert "does not match its digest" in result.stderr


def test_pushed_receipts_are_redacted_merge_freely_and_are_never_reused(project, tmp_path):
    one, two = clone_of(project, "one"), clone_of(project, "two")
    assert cli(two, "runs", "fetch", "--json").json["total"] == 0
    first = gated(one)
    cli(one, "gate", "--", "true")
    commit_proofs(two, "1")
    second = gated(two)
    assert cli(one, "runs", "push", "--json").json["receipts"] == [first]
    assert cli(two, "runs", "push", "--json").json["total"] == 2
    assert cli(one, "runs", "push", "--json").json["receipts"] == []

    pushed = json.loads(project.git("show", f"refs/agentkit/receipts:{second}.json"))
    assert (pushed["worktree"], pushed["log"]) == (None, None)
    three = clone_of(project, "three")
    cli(three, "verify", expect=1)
    assert cli(three, "runs", "fetch", "--json").json["receipts"] == sorted([first, second])
    assert "fetched from origin" in cli(three, "verify").stdout
    assert "fetched from origin" in cli(three, "runs", "show", second).stdout
    assert not cli(three, "gate", "--staged", "--json").json["reused"]


@pytest.mark.parametrize("rerun", [["gate"], ["verify", "--run"]])
def test_a_fetched_failure_overrules_until_the_gate_runs_again(project, tmp_path, rerun):
    one, two = clone_of(project, "one"), clone_of(project, "two")
    gated(two)
    (tmp_path / "flaky").write_text("wrong")
    gated(one, expect=1)
    (tmp_path / "flaky").unlink()
    cli(one, "runs", "push")
    cli(two, "runs", "fetch")
    cli(two, "verify", expect=1)
    cli(two, *rerun)
    assert "this clone" in cli(two, "verify").stdout


def test_a_private_project_pushes_no_names(project):
    one = clone_of(project, "one")
    one.git("switch", "--quiet", "-c", "secret-branch")
    one.write({"agentkit.yaml": one.read("agentkit.yaml") + "reports:\n  visibility: private\n"})
    receipt = gated(one)
    cli(one, "runs", "push")
    pushed = project.git("show", f"refs/agentkit/receipts:{receipt}.json")
    assert "secret" not in pushed and "flaky" not in pushed


def test_a_missing_or_refusing_remote_is_named(project):
    assert "no remote named `origin`" in cli(project, "runs", "push", expect=2).stderr
    one = clone_of(project, "one")
    gated(one)
    project.git("config", "receive.hideRefs", "refs/agentkit")
    assert "hidden ref" in cli(one, "runs", "push", expect=2).stderr
