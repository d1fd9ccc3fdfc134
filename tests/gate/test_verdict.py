"""Every history of receipts, against everything that can call sources green."""

import io
import json
import re
import sys
from datetime import timedelta
from itertools import product
from pathlib import Path

import pytest
from msgspec import structs

from agentkit.cli.main import run
from agentkit.gate.definition import resolve_gate
from agentkit.gate.reuse.cache_write import write_reuse_cache
from agentkit.gate.reuse.lookup import reusable_receipt
from agentkit.gate.run.logs import live_log
from agentkit.gate.verify import verify_commits
from agentkit.project.project import open_project
from agentkit.project.trees import commit_tree
from agentkit.runs.cited import CitedRuns
from agentkit.runs.history import store_in_order
from agentkit.runs.identity import new_run_id, now
from agentkit.runs.store import Store
from agentkit.runs.verdict import CONTRADICTIONS, verdict_for
from agentkit.sources.snapshot import working_snapshot
from tests.support.gates import GOOD, agda_project, gate, is_verified, settings
from tests.support.installing import cli
from tests.support.programs import ROOT
from tests.support.reports import SESSION, SOURCES, Desk, receipt
from tests.support.repository import Repository

OUTSIDE = {"finding_counts": {"outside-tree": 1}}
STRICT = {"verdict": "contradicted", "strict": True}
# Each kind of receipt, and whether it makes the sources green, not green, or leaves them be.
KINDS = {
    "green": (True, {}),
    "red": (False, {"verdict": "red", "exit_code": 1}),
    "red-on-another-toolchain": (False, {"verdict": "red", "toolchain": "another"}),
    "contradicted": (False, {"verdict": "contradicted", "contradicted_by": ("make-failed",)}),
    "outside-tree": (False, OUTSIDE),
    "strict-contradicted": (False, {**STRICT, "contradicted_by": ("make-failed",)}),
    "strict-outside-tree": (False, {**STRICT, **OUTSIDE, "contradicted_by": ("outside-tree",)}),
    "strict-findings": (None, {**STRICT, "contradicted_by": ("postulate",)}),
    "timeout": (None, {"verdict": "timeout"}),
    "interrupted": (None, {"verdict": "interrupted"}),
    "running": (None, {"verdict": "running"}),
    "further-green": (None, {"gate": "docs", "primary": False}),
    "further-red": (None, {"gate": "docs", "primary": False, "verdict": "red"}),
    "unaudited-green": (None, {"acceptance": False}),
}
# How each receipt's time differs from that of the one before, and how many record no order.
ORDERINGS = {
    "in-time": (1, 0),
    "clock-set-back": (-1, 0),
    "first-release": (1, 9),
    "upgraded-and-clock-set-back": (-1, 1),
}
READERS = ("verify", "reuse", "session-start", "stop", "commit", "report")


def is_green(history):
    said = [KINDS[kind][0] for kind in history]
    return [False, *(each for each in said if each is not None)][-1]


def receipts_of(history, ordering, template):
    """Each receipt, and whether it is stored as the first release did."""
    step, unordered = ORDERINGS[ordering]
    for place, kind in enumerate(history):
        started = now() - timedelta(hours=1) + step * timedelta(minutes=place)
        fields = {"id": new_run_id("gate", started), "started": started, "stored_after": None}
        made = structs.replace(template, **fields, **KINDS[kind][1])
        yield made, place < unordered or kind == "running"


@pytest.mark.parametrize("ordering", ORDERINGS)
def test_the_rule_on_every_history_of_three(ordering):
    template = receipt()
    for history in product(KINDS, repeat=3):
        stored = []
        for each, is_unordered in receipts_of(history, ordering, template):
            earlier = None if is_unordered else tuple(one.id for one in stored)
            stored.append(structs.replace(each, stored_after=earlier))
        for given in (stored, stored[::-1]):
            assert bool(verdict_for(given, SOURCES).green) == is_green(history), history


class Readers:
    """Asks each reader about the committed sources, in this process."""

    def __init__(self, repository, monkeypatch, capsys):
        self.repository, self.monkeypatch, self.capsys = repository, monkeypatch, capsys
        monkeypatch.chdir(repository.root)
        monkeypatch.setenv("AGENTKIT_SESSION", SESSION)
        self.project = open_project()
        self.gate, self.snapshot = resolve_gate(self.project), working_snapshot(self.project)

    def hook(self, name, session):
        event = json.dumps({"session_id": session, "source": "startup"}).encode()
        self.monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(event)))
        assert run(["hook", name]) == 0
        return self.capsys.readouterr().out

    def report(self):
        desk = Desk(self.repository, self.capsys)
        path = desk.write(What_worked="The gate passed.")
        [claim] = [each for each in desk.check(path)["claims"] if each["kind"] == "gate"]
        path.unlink()
        return claim["status"] == "supported"

    def commit(self):
        """Whether the hook reuses a receipt. If not it runs the gate, so this is asked last."""
        run(["hook", "commit"])
        return "reused" in self.capsys.readouterr().err

    def answers(self):
        return {
            "verify": bool(verify_commits(self.project, "HEAD")[0].receipt),
            "reuse": bool(reusable_receipt(self.project, self.gate, self.snapshot)),
            "session-start": "is green" in self.hook("session-start", "later"),
            "stop": "Run `agentkit gate`" not in self.hook("stop", "working"),
            "report": self.report(),
            "commit": self.commit(),
        }

    def begin_session(self):
        """A session that found other sources, so that the stop hook has something to ask."""
        self.repository.write({"draft": ""})
        self.hook("session-start", "working")
        (self.repository.root / "draft").unlink()


@pytest.fixture
def switch(tmp_path):
    """While this file exists, the gate fails."""
    return tmp_path / "fail"


@pytest.fixture
def project(repo, switch, monkeypatch):
    # A commit that is older than the session would be none of the session's work.
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2090-01-01T00:00:00Z")
    repo.write(settings(f"test ! -e {switch}", profile="command"))
    repo.commit("Configure")
    return repo


def histories(ordering):
    """Each kind alone and on either side of a green one. Order matters only between judgements."""
    if ordering != "in-time":
        return [each for kind in ("red", "outside-tree") for each in _around_green(kind)]
    pairs = [each for kind in KINDS for each in _around_green(kind)]
    return [(), *product(KINDS), *pairs, ("green", "red", "timeout"), ("green", "red", "running")]


def _around_green(kind):
    return [("green", kind), (kind, "green")]


@pytest.mark.slow
@pytest.mark.parametrize("ordering", ORDERINGS)
def test_all_readers_agree(project, ordering, monkeypatch, capsys, tmp_path):
    readers = Readers(project, monkeypatch, capsys)
    log = tmp_path / "running.log"
    template = structs.replace(gate(project), log=str(log))
    tree = commit_tree(project.root, "HEAD")
    with live_log(log):
        for history in histories(ordering):
            project.run("rm", "-rf", ".git/agentkit", "reports", expect=0)
            store, cited = Store(readers.project.checkout), CitedRuns(project.root / "reports")
            readers.begin_session()
            for each, is_unordered in receipts_of(history, ordering, template):
                store.save(each) if is_unordered else store_in_order(store, cited, each)
                if each.verdict == "green":
                    write_reuse_cache(readers.project, tree)
            expected = dict.fromkeys(READERS, is_green(history))
            # The stop hook asks for no second gate while one runs.
            expected["stop"] |= "running" in history
            assert readers.answers() == expected, history


@pytest.mark.slow
def test_a_real_red_run_after_a_green_one(project, switch, monkeypatch, capsys):
    readers = Readers(project, monkeypatch, capsys)
    readers.begin_session()
    gate(project)
    switch.touch()
    monkeypatch.setattr("agentkit.gate.run.worktree.now", lambda: now() - timedelta(days=400))
    # In another session, which a report would not cite but for its verdict.
    with monkeypatch.context() as other:
        other.setenv("AGENTKIT_SESSION", "another")
        assert gate(project).verdict == "red"
    cli(project, "verify", expect=1)
    assert readers.answers() == dict.fromkeys(READERS, False)


def test_a_real_green_run_that_imported_an_ignored_module(tmp_path, agda, monkeypatch, capsys):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2090-01-01T00:00:00Z")
    files = {"Good.agda": GOOD + "import New\n", "New.agda": "module New where\n"}
    ignoring = {".gitignore": "_build\nNew.*\n"}
    project = agda_project(tmp_path, files, ignoring, settings("agda Good.agda", profile="agda"))
    readers = Readers(project, monkeypatch, capsys)
    readers.begin_session()
    made = gate(project)
    assert (made.verdict, made.passed) == ("green", False)
    assert readers.answers() == dict.fromkeys(READERS, False)


def cite(repository, *receipts):
    for each in receipts:
        cli(repository, "runs", "cite", each.id)
    repository.commit("Cite")


@pytest.mark.slow
def test_order_travels_with_cited_receipts(project, switch, tmp_path, monkeypatch):
    cite(project, gate(project))
    project.git("clone", "--quiet", ".", tmp_path / "clone")
    clone = Repository(tmp_path / "clone")
    assert is_verified(clone)
    switch.touch()
    cite(clone, gate(clone))
    assert not is_verified(clone)
    # A later green run that never saw the red one does not overrule it.
    switch.unlink()
    gate(project)
    project.git("pull", "--quiet", clone.root, "main")
    assert not is_verified(project)
    monkeypatch.setattr("agentkit.gate.run.worktree.now", lambda: now() - timedelta(days=400))
    cite(project, gate(project))
    clone.git("pull", "--quiet", project.root, "main")
    assert is_verified(project) and is_verified(clone)


def test_order_holds_between_a_sandboxs_store_and_the_common_one(project, switch, monkeypatch):
    switch.touch()
    gate(project)
    switch.unlink()
    with monkeypatch.context() as sandbox:
        sandbox.setattr("agentkit.runs.location.is_writable", lambda path: ".git" not in path.parts)
        sandbox.setattr("agentkit.gate.run.worktree.now", lambda: now() - timedelta(days=1))
        assert Path(gate(project).log).is_relative_to(project.root / ".agentkit")
    assert is_verified(project)
    cli(project, "runs", "list")
    assert not list(project.root.glob(".agentkit/runs/*"))
    assert is_verified(project)


def test_the_first_release_can_overrule_a_newer_green_receipt():
    green, red = receipt(stored_after=()), receipt("red", minutes_ago=60)
    assert verdict_for([green, red], SOURCES).receipt == red


def test_every_contradiction_is_known_to_the_verdict():
    files = ("audit/contradictions.py", "run/staged.py")
    text = "".join((ROOT / "src/agentkit/gate" / name).read_text() for name in files)
    assert set(re.findall(r'rule="([a-z-]+)"', text)) == CONTRADICTIONS
