import fcntl
import json
import stat

import pytest
from msgspec import structs

from agentkit.errors import AgentkitError, FileError
from agentkit.project.checkout import find_checkout
from agentkit.runs import location
from agentkit.runs.calls import Call, CallsRun
from agentkit.runs.cited import AlteredRunError, CitedRuns
from agentkit.runs.identity import new_run_id, now
from agentkit.runs.record import Record
from agentkit.runs.redaction import Disclosure
from agentkit.runs.store import Store


def a_run(*tools):
    log = tuple(Call(key=str(n), tool=tool, outcome="ok") for n, tool in enumerate(tools))
    return CallsRun(id=new_run_id("calls", now()), started=now(), log=log)


def store_of(repository):
    return Store(find_checkout(repository.root))


def sandboxed_store(repository):
    """A store that writes where it would if `.git` were read-only, which for root it never is."""
    store = store_of(repository)
    store.root = location.writable_store(store.checkout._replace(common_dir=None))
    return store


def test_worktrees_share_a_store_that_only_its_owner_reads(repo):
    run = a_run("check_file")
    store_of(repo.add_worktree("other")).save(run)
    assert store_of(repo).load(run.id) == run
    assert repo.git("status", "--porcelain") == ""
    assert stat.S_IMODE(store_of(repo).root.stat().st_mode) == 0o700


def test_reading_leaves_no_trace(repo):
    assert list(store_of(repo).runs(Record)) == []
    assert not (repo.root / ".git/agentkit").exists()


def test_a_sandboxed_run_outlives_its_worktree(repo):
    other, run = repo.add_worktree("other"), a_run("check_file")
    sandboxed_store(other).save(run)
    assert other.git("status", "--porcelain") == ""
    assert store_of(repo).load(run.id) == run
    repo.agentkit("runs", "list")
    repo.git("worktree", "remove", other.root)
    assert store_of(repo).load(run.id) == run


def test_a_run_extended_in_a_sandbox_is_read_and_adopted_as_extended(repo):
    short = a_run("check_file")
    longer = structs.replace(a_run("check_file", "type_of"), id=short.id)
    store_of(repo).save(short)
    sandboxed_store(repo).save(longer)
    assert store_of(repo).load(short.id) == longer
    store_of(repo).move_sandbox_runs()
    assert list(store_of(repo).runs(CallsRun)) == [longer]
    assert not any((repo.root / ".agentkit/runs").iterdir())


def test_the_files_beside_a_sandboxs_run_are_adopted(repo):
    sandboxed_store(repo).folder("files/run/attempt").joinpath("Final.agda").write_text("kept")
    store_of(repo).move_sandbox_runs()
    assert repo.read(".git/agentkit/files/run/attempt/Final.agda") == "kept"


def test_a_file_in_use_is_not_adopted(repo):
    journal = sandboxed_store(repo).folder("journals") / "live.jsonl"
    with journal.open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        store_of(repo).move_sandbox_runs()
        assert journal.exists()
    store_of(repo).move_sandbox_runs()
    assert (repo.root / ".git/agentkit/journals/live.jsonl").exists()


def test_a_damaged_run_costs_only_itself(repo, capsys):
    store, good, bad = store_of(repo), a_run("a"), a_run("b")
    store.save(good)
    (store.folder("runs") / f"{bad.id}.json").write_text('{"version": 1, "ki')
    assert list(store.runs(CallsRun)) == [good]
    assert bad.id in capsys.readouterr().err


def test_a_newer_format_is_refused_by_name(repo):
    store = store_of(repo)
    (store.folder("runs") / "later.json").write_text('{"version": 2, "kind": "other"}')
    with pytest.raises(FileError, match="run format version 2 is newer"):
        store.load("later")


@pytest.mark.parametrize("run_id", ["../config", "/etc/passwd", ".hidden", "", "a\nb"])
def test_an_id_never_leaves_its_folder(repo, run_id):
    store = store_of(repo)
    with pytest.raises(AgentkitError, match="cannot be a run ID"):
        store.save(structs.replace(a_run(), id=run_id))
    assert store.find(run_id) is None


def test_a_lone_surrogate_is_kept(repo):
    store, run = store_of(repo), a_run("half \ud83d")
    store.save(run)
    CitedRuns(repo.root).cite(store, run.id, Disclosure())
    assert store.load(run.id) == run
    assert len(CitedRuns(repo.root).find(run.id).run.log) == 1


def test_a_cited_copy_survives_reformatting_but_not_an_edit(repo):
    store, run = store_of(repo), a_run("check_file")
    store.save(run)
    digest = CitedRuns(repo.root).cite(store, run.id, Disclosure()).digest
    assert store.is_cited(run.id)
    path = CitedRuns(repo.root).path(run.id)

    reformatted = json.dumps(json.loads(path.read_text()), indent=4, sort_keys=True)
    path.write_bytes(reformatted.replace("\n", "\r\n").encode("utf-8-sig"))
    assert CitedRuns(repo.root).find(run.id).digest == digest

    path.write_text(reformatted.replace('"ok"', '"failed"'))
    with pytest.raises(AlteredRunError):
        CitedRuns(repo.root).find(run.id)
