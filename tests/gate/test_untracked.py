"""An untracked file costs nothing if the gate does not read it, and counts if it does."""

import os
from pathlib import Path

import pytest

from agentkit.gate.reuse.lookup import gate_state
from agentkit.gate.summary import summarise
from agentkit.project.project import open_project
from agentkit.sources.snapshot import MAX_HASHED_BYTES, working_snapshot
from tests.support.gates import (
    BAD,
    GOOD,
    agda_project,
    gate,
    is_cached,
    is_verified,
    makefile,
    refusal,
    settings,
)
from tests.support.repository import Repository

EDITORS_FILES = [".#proof", "#proof#", "proof~", ".proof.swp", "4913"]


def configured(repo, command, files=None):
    repo.write({"proof": "qed\n", **settings(command, profile="command"), **(files or {})})
    repo.commit("Configure")
    return repo


def state(repository):
    return gate_state(open_project(repository.root)).verdict.state


@pytest.fixture
def blind(monkeypatch):
    for module in ("gate.run.staged", "sources.opens"):
        monkeypatch.setattr(f"agentkit.{module}.can_watch_opens", lambda: False)


def test_an_unread_file_may_be_edited_left_out_or_committed(repo):
    configured(repo, "grep -q qed proof").write({"notes.txt": "one"})
    assert gate(repo).untracked == ()
    assert is_cached(repo) and is_verified(repo)
    repo.write({"notes.txt": "two"})
    assert state(repo) == "green"
    repo.write({"notes.txt": "one"})
    repo.commit("Add the notes")
    assert refusal(repo) is None and is_verified(repo)


def test_a_file_that_no_run_has_seen_counts(repo):
    gate(configured(repo, "cat *"))
    repo.write({"new": ""})
    assert state(repo) == "unknown"


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("new/data", "cat */*"),
        ("data~", "cat dat*"),
        ("data", "test -e data"),
        ("data", "make check"),
    ],
)
def test_a_file_that_is_read_or_named_counts(repo, name, command):
    configured(repo, command, {"Makefile": "check: data\n\ttrue\n"}).write({name: "one"})
    assert gate(repo).untracked == (name,)
    assert state(repo) == "green" and refusal(repo) and not is_verified(repo)
    repo.write({name: "two"})
    assert state(repo) == "unknown"
    repo.write({name: "one"})
    repo.commit("Add it")
    assert refusal(repo) is None and is_verified(repo)


def test_a_later_failure_overrules_whatever_lies_untracked(repo, tmp_path):
    gate(configured(repo, f"test ! -e {tmp_path}/fail"))
    repo.write({"notes.txt": "", "../fail": ""})
    assert gate(repo).verdict == "red"
    assert not is_verified(repo)


def test_a_run_that_fails_early_does_not_show_a_file_to_be_unread(repo):
    gate(configured(repo, "grep -q qed proof && ! grep -s admit *.proof"))
    repo.write({"proof": "", "new.proof": "admit"})
    gate(repo)
    assert state(repo) == "failed"
    repo.write({"proof": "qed\n"})
    assert state(repo) == "unknown"


def test_a_recipe_that_asks_git_for_its_files_does_not_cover_the_others(repo):
    configured(repo, "git ls-files '*.proof' | xargs -r grep -q qed").write({"a.proof": "admit"})
    assert gate(repo).verdict == "green"
    repo.commit("Add it")
    assert refusal(repo) and not is_verified(repo)


@pytest.mark.parametrize("is_read", [False, True])
def test_a_large_file_is_hashed_only_if_it_is_read(repo, tmp_path, is_read):
    repo.git("config", "filter.note.clean", f"touch {tmp_path}/hashed; cat")
    command = "cat *.bin >/dev/null" if is_read else "true"
    configured(repo, command, {".gitattributes": "*.bin filter=note\n"})
    repo.write({"large.bin": bytes(MAX_HASHED_BYTES + 1)})
    working_snapshot(open_project(repo.root))
    assert not (tmp_path / "hashed").exists()
    gate(repo)
    assert (state(repo), (tmp_path / "hashed").exists()) == ("green", is_read)
    assert is_verified(repo) != is_read
    repo.commit("Add it")
    assert is_verified(repo) == is_read


@pytest.mark.parametrize("sight", ["watched", "blind"])
def test_editors_files_come_and_go_during_a_run(repo, request, sight):
    if sight == "blind":
        request.getfixturevalue("blind")
    edits = "for f in .#* \\#* *~ .*.swp; do echo more >>$f; done; rm 49*; ln -s nobody .#A.agda"
    configured(repo, edits).write(dict.fromkeys(EDITORS_FILES, ""))
    receipt = gate(repo, strict=True)
    assert (receipt.verdict, receipt.findings) == ("green", ())
    assert is_verified(repo)


def test_an_editors_file_in_a_submodule(repo, tmp_path):
    inner = Repository.create(tmp_path / "inner", {"proof": ""})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", inner.root, "sub")
    assert gate(configured(repo, "touch sub/.proof.swp")).verdict == "green"
    assert is_verified(repo) and state(repo) == "green"
    repo.write({"sub/new": ""})
    assert state(repo) == "unknown"


def test_where_opens_cannot_be_seen_every_other_file_counts(repo, blind):
    configured(repo, "true").write({"notes.txt": ""})
    assert gate(repo).untracked == ("notes.txt",)
    assert not is_verified(repo)
    assert gate(repo, staged=True).checkout


def test_a_command_that_runs_out_of_sight_counts_every_file(repo, tmp_path):
    # As on another machine, the file that marks the command's start is not there.
    repo.write(settings("true", launcher="""sh -c 'exec sh -c "${3#*; }"' far"""))
    repo.commit("Configure")
    repo.write({"notes.txt": ""})
    assert gate(repo).untracked == ("notes.txt",)


@pytest.mark.slow
def test_the_gates_own_output_in_a_file(repo):
    configured(repo, "echo checking; sleep 0.2; cat proof")
    repo.run("sh", "-c", "agentkit gate --verbose >out.txt 2>&1", expect=0)
    assert state(repo) == "green" and is_verified(repo)


def test_a_commit_is_judged_in_place_beside_an_unread_file(repo):
    configured(repo, "cat proof").write({"notes.txt": ""})
    receipt = gate(repo, staged=True)
    assert (receipt.verdict, receipt.checkout) == ("green", None)
    assert "no reuse: this gate has not run on these sources" in summarise(receipt)


def test_a_commit_is_judged_again_elsewhere_if_the_run_read_one(repo):
    configured(repo, "cat *.data").write({"new.data": "Not staged"})
    receipt = gate(repo, staged=True)
    assert (receipt.verdict, "Not staged" in Path(receipt.log).read_text()) == ("red", False)
    said = "ran in another checkout, since the gate reads new.data, which is not staged"
    assert f"{said}: {receipt.checkout}" in summarise(receipt)
    assert not is_verified(repo)


def test_the_other_checkout_has_the_neighbours_and_the_tags(repo, tmp_path):
    Repository(tmp_path).write({"dep/file": ""})
    configured(repo, "cat ../dep/file && git describe").git("tag", "-a", "-m", "One", "v1")
    repo.write({"proof": "Not staged"})
    receipt = gate(repo, staged=True)
    assert (receipt.verdict, receipt.why_elsewhere) == ("green", "proof is not as it is staged")
    assert Path(receipt.log).read_text().startswith("v1")


def test_a_draft_module_is_reported_and_costs_no_reuse(tmp_path, agda):
    project = agda_project(tmp_path, settings("agda Good.agda", profile="agda"))
    project.write({"Bad.agda": BAD})
    for _ in range(2):
        assert gate(project).coverage.missing == ("Bad.agda",)
    assert is_cached(project) and is_verified(project)
    staged = gate(project, staged=True, strict=True)
    assert (staged.verdict, staged.checkout) == ("green", None)


def test_a_module_that_an_idle_part_of_the_build_imports_counts(tmp_path, agda):
    rule = "check: Good.log\nGood.log: Good.agda\n\tagda Good.agda >$@"
    files = {"Good.agda": GOOD + "import New\n", "Other.agda": "module Other where\n"}
    project = agda_project(tmp_path, files, makefile("agda Other.agda", heading=rule))
    project.write({"New.agda": "module New where\n"})
    os.utime(project.root / "Good.agda", (0, 0))
    project.run("make", "check", expect=0)
    assert gate(project).untracked == ("New.agda",)
