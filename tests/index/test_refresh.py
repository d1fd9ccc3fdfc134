"""What a change costs, and what the index survives."""

import errno
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from agentkit.drivers.agda.linker import Linker
from agentkit.drivers.agda.reader import AgdaReader
from agentkit.index.indexer import Indexer
from agentkit.process.task import Task
from agentkit.project.project import open_project
from tests.support.installing import cli
from tests.support.repository import Repository
from tests.support.served import wait_for

MODULES = {
    "Low.agda": "module Low where\ndata T : Set where\n  a b : T\none : T\none = a\n",
    "Mid.agda": "module Mid where\nopen import Low public\ntwo : T\ntwo = one\n",
    "Top.agda": "module Top where\nopen import Mid\nf : T → T\nf c = c\nthree : T\nthree = one\n",
}


@pytest.fixture
def toy(agda_2_8, make_library):
    return make_library(MODULES)


def readings(repo):
    return sorted((repo.root / ".git/agentkit/index").glob("*/readings/*/*"))


def test_only_what_an_edit_can_reach_is_read_again(toy, refresh, asked):
    def after(name, old, new):
        asked.clear()
        toy.replace(name, old, new)
        return refresh(toy)

    refresh(toy)
    index = after("src/Low.agda", "one : T\none = a", "new : T\nnew = b\n\none : T\none = new")
    assert asked == ["Low"]
    assert index.get("Top.three").proof_uses == ("Low.one",)
    asked.clear()
    assert refresh(toy, exact=True).digest == index.digest
    assert asked == ["Mid", "Top"]

    # The same text in `Top` now matches on a constructor, and no longer covers its cases.
    index = after("src/Low.agda", "a b :", "a b c :")
    assert asked == ["Low", "Top"]
    assert (index.get("Top.f").proof_uses, index.entries["Top"].status) == (("Low.T.c",), "open")

    index = after("src/Mid.agda", " public", "")
    assert index.missing == ("Top",)
    assert after("src/Mid.agda", "import Low", "import Low public").complete
    assert asked == []

    (toy.root / "src/Top.agda").unlink()
    assert refresh(toy).get("Top.f") is None


def test_a_module_is_not_taken_for_the_barrel_above_it(agda_2_8, make_library, refresh, asked):
    modules = {
        "P/Core.agda": "module P.Core where\nU : Set₁\nU = Set\n",
        "P/Mid.agda": "module P.Mid where\nopen import P.Core public\n",
        "P.agda": "module P where\nopen import P.Mid public\n",
        "Q.agda": "module Q where\nimport P\n",
        "R.agda": "module R where\nimport P.Mid\n",
    }
    library = make_library(modules)
    refresh(library)
    asked.clear()
    library.replace("src/P/Core.agda", "U = Set", "U = Set → Set")
    assert (refresh(library).complete, asked) == (True, ["P.Core"])


def test_worktrees_and_scratch_checkouts_share_readings(toy, refresh, asked, tmp_path):
    digest = refresh(toy).digest
    asked.clear()
    assert refresh(toy.add_worktree("other")).digest == digest
    toy.git("clone", "--quiet", ".", tmp_path / "scratch")
    scratch = Indexer(open_project(toy.root), root=tmp_path / "scratch").refresh(Task(), exact=True)
    assert (scratch.digest, asked) == (digest, [])


def test_a_dependency_is_indexed_whole_and_once(toy, make_library, refresh, asked, monkeypatch):
    registry = toy.root.with_name("agda-dir")
    registry.mkdir()
    (registry / "libraries").write_text(f"{toy.root}/toy.agda-lib\n")
    monkeypatch.setenv("AGDA_DIR", str(registry))
    client = {"Use.agda": "module Use where\nopen import Low\nu : T\nu = one\n"}
    index = refresh(make_library(client, "first", "depend: toy\n"))
    assert index.get("Top.three")
    assert index.shown_path("Top") == f"{toy.root}/src/Top.agda"
    asked.clear()
    refresh(make_library(client, "second", "depend: toy\n"))
    assert asked == ["Use"]


def test_a_missing_dependency_is_named(agda_2_8, make_library):
    answer = cli(make_library(MODULES, fields="depend: absent\n"), "index", "--json").json
    assert answer["missing"] == ["Low", "Mid", "Top"]
    assert "absent" in answer["skipped"][0]


def test_damage_and_a_full_disk_cost_only_time(toy, refresh, monkeypatch):
    digest = refresh(toy).digest
    first, second, third = readings(toy)
    first.write_bytes(first.read_bytes()[:-9])
    second.write_bytes(second.read_bytes()[:-9] + b"\0" * 9)
    third.unlink()
    write = Path.write_bytes

    def full(path, data):
        if "readings" in path.parts:
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, data)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", full)
        index = refresh(toy)
        assert (index.digest, index.get("Mid.two").type) == (digest, "T")
    assert refresh(toy).digest == digest
    assert len(readings(toy)) == 3


def test_a_killed_builder_and_two_at_once(toy):
    def start():
        return subprocess.Popen(["agentkit", "index"], cwd=toy.root, stdout=subprocess.PIPE)

    with start() as victim:
        while not readings(toy) and victim.poll() is None:
            time.sleep(0.005)
        victim.kill()
    with start() as first, start() as second:
        outputs = first.communicate()[0], second.communicate()[0]
    assert (first.returncode, second.returncode, outputs[0]) == (0, 0, outputs[1])
    assert cli(toy, "index", "--json").json["missing"] == []


def test_a_server_answers_from_text_while_agda_works(toy, monkeypatch):
    may_go_on, read = threading.Event(), AgdaReader.read
    monkeypatch.setattr(AgdaReader, "read", lambda *given: may_go_on.wait(60) and read(*given))
    indexer = Indexer(open_project(toy.root))
    early = indexer.current(Task())
    assert (early.complete, early.get("Top.three").type) == (False, "T")
    toy.replace("src/Top.agda", "three : T\nthree", "four : T\nfour")
    may_go_on.set()
    late = indexer.current(Task(), wait=120)
    assert (late.complete, late.get("Top.four").proof_uses) == (True, ("Low.one",))
    assert indexer.current(Task()) is late
    indexer.close()


@pytest.fixture
def held(toy, monkeypatch):
    """An indexer whose build stands still before Agda reads, until the event is set."""
    may_go_on, read = threading.Event(), AgdaReader.read

    def once_allowed(reader, wanted, sources, known, task):
        while not may_go_on.wait(0.01):
            task.stop_if_cancelled()
        return read(reader, wanted, sources, known, task)

    monkeypatch.setattr(AgdaReader, "read", once_allowed)
    indexer = Indexer(open_project(toy.root))
    yield indexer, may_go_on
    indexer.close()


def test_a_file_that_is_newer_than_the_running_build_is_taken_in(toy, held):
    indexer, may_go_on = held
    indexer.current(Task())
    toy.write({"src/New.agda": "module New where\n", "Stray.agda": ""})
    new, stray = toy.root / "src/New.agda", toy.root / "Stray.agda"
    assert indexer.current(Task()).module_at(new) is None
    assert indexer.current(Task(), file=new).module_at(new) == "New"
    assert indexer.current(Task(), file=stray).module_at(stray) is None
    may_go_on.set()
    assert indexer.current(Task(), wait=120).complete


def test_a_wait_for_the_index_says_how_much_is_left(held):
    (indexer, may_go_on), task = held, Task()
    left = len(indexer.current(Task()).pending)
    with ThreadPoolExecutor(1) as pool:
        whole = pool.submit(indexer.refresh, task)
        wait_for(lambda: task.activity.startswith("Waiting"))
        activity = task.activity
        may_go_on.set()
    assert activity == f"Waiting for the index: {left} modules to go"
    assert whole.result().complete


def test_the_copy_is_not_blamed_for_agdas_time(toy, monkeypatch):
    task, seen, import_all = Task(), [], Linker.import_all
    monkeypatch.setattr(
        Linker, "import_all", lambda *given: seen.append(task.activity) or import_all(*given)
    )
    Indexer(open_project(toy.root)).refresh(task)
    assert seen[-1].startswith("Loading ")


def test_a_file_can_be_kept_from_agda(toy, refresh, asked):
    toy.write({"agentkit.yaml": "index:\n  as_text: [src/Top.agda]\n"})
    assert (refresh(toy).missing, asked) == (("Top",), ["Low", "Mid"])


def test_loose_files_need_no_library_file_and_no_repository(agda_2_8, tmp_path, refresh):
    folder = Repository(tmp_path / "a folder")
    folder.write({"A/B.agda": "module A.B where\nU : Set₁\nU = Set\n"})
    index = refresh(folder)
    assert (index.complete, index.shown_path("A.B")) == (True, "A/B.agda")
