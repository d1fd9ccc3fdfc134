"""The run loop and the isolation of attempts, with small programs as solvers."""

import json
import shutil
import subprocess
import sys
import time

import psutil
import pytest

from agentkit.bench.solver import Anomaly, Effort, SolverKind
from agentkit.bench.solvers import SOLVERS
from agentkit.bench.workers import shared_out
from agentkit.project.checkout import find_checkout
from agentkit.runs.store import Store
from tests.support.bench import by_hole
from tests.support.installing import cli
from tests.support.repository import Repository


@pytest.fixture
def bench(toy, tmp_path):
    """A copy of the library, with its suite and a leak or two committed inside."""
    original, suite = toy
    repo = Repository(shutil.copytree(original.root, tmp_path / "toy", symlinks=True))
    shutil.copytree(suite.index_file.parent, repo.root / "src/suite")
    repo.write({"docs/Lemmas.html": repo.read("src/Lemmas.agda")})
    repo.commit("Add the suite")
    return repo, {hole: each.obligation.id for hole, each in by_hole(suite).items()}


@pytest.fixture
def solver(tmp_path):
    def written(script):
        (path := tmp_path / "solver").write_text(f"#!/bin/sh\ncd {tmp_path} && {script}\n")
        path.chmod(0o755)
        return f"--solver={path}"

    return written


def run(repo, *arguments):
    return cli(repo, "bench", "run", "src/suite", *arguments, "--json").json


def statuses(result):
    return [each["status"] for each in result["outcomes"]]


def test_a_copy_holds_no_way_to_the_proof_unless_it_is_a_control(bench, solver, tmp_path):
    repo, ids = bench
    repo.run("agda", "src/User.agda", expect=0)
    script = 'rm -rf seen && cp -r "$OLDPWD" seen && echo junk >> "$OLDPWD/src/Base.agda"'
    spy, seen = solver(script), tmp_path / "seen"

    def modules(pattern):
        return {each.name.partition(".")[0] for each in seen.rglob(pattern)}

    control = run(repo, spy, "--only", ids["+-zero"], "--control")
    assert (control["control"], control["outcomes"][0]["original_in_view"]) == (True, True)
    assert {"Lemmas", "Twin", "User"} < modules("*.agda")
    assert "(control)" in cli(repo, "runs", "list").stdout
    lent = len(list(seen.glob(".git/**/readings/*/*")))

    isolated = run(repo, spy, "--only", ids["+-zero"])
    assert (isolated["control"], isolated["outcomes"][0]["original_in_view"]) == (False, False)
    assert modules("*.agda") == {"Axioms", "Base", ids["+-zero"]}
    assert modules("*.agdai") == {"Base"}
    assert len(list(seen.glob(".git/**/readings/*/*"))) == lent - 3
    assert not any(b"(+-zero n)" in e.read_bytes() for e in seen.rglob("*") if e.is_file())
    assert Repository(seen).git("count-objects") == "0 objects, 0 kilobytes"
    assert (seen / "src/Base.agda").read_text() == repo.read("src/Base.agda")
    checked = Repository(seen).run("agda", f"src/{ids['+-zero']}.agda").stdout
    assert checked.count("Checking") == 1, "The copy is warm."
    assert repo.git("status", "--porcelain") == ""


def test_only_the_file_counts_and_a_link_is_no_file(bench, solver):
    repo, ids = bench
    tamper = """echo 'postulate p : {A : Set} → A' >> "$OLDPWD/src/Base.agda" """
    tampering = solver(f"""{tamper} && sed -i.bak 's/{{!!}}/p/' "$1" """)
    assert statuses(run(repo, tampering, "--only", ids["later"])) == ["failed gate: typecheck"]
    linking = solver(f'ln -sf {repo.root}/src/suite/gold/$AGENTKIT_OBLIGATION.agda "$1"')
    assert statuses(run(repo, linking, "--only", ids["later"])) == ["failed gate: preservation"]


def test_an_anomaly_is_tried_again_and_stored_files_are_judged_again(bench, solver, tmp_path):
    repo, ids = bench
    gold = f'cp {repo.root}/src/suite/gold/$AGENTKIT_OBLIGATION.agda "$1"'
    flaky = solver(f"{gold} && echo >> calls && [ $(wc -l < calls) != 2 ]")
    arguments = flaky, "--only", ids["+-zero"], "--only", ids["later"]
    first = run(repo, *arguments)
    assert (statuses(first), first["anomalies"]) == (["solved", "anomaly"], 1)
    assert statuses(cli(repo, "bench", "rejudge", first["id"], "--json").json) == statuses(first)
    other = ("bench", "run", "src/suite", flaky, "--resume", first["id"])
    assert "was run with other obligations" in cli(repo, *other, expect=2).stderr
    second = run(repo, *arguments, "--resume", first["id"])
    assert (second["id"], statuses(second)) == (first["id"], ["solved", "solved"])
    assert (tmp_path / "calls").read_text() == "\n" * 3

    [final] = (repo.root / ".git/agentkit/files" / first["id"]).rglob(f"{ids['later']}.agda")
    final.write_text(final.read_text() + "postulate p : ⊥\n")
    again = cli(repo, "bench", "rejudge", first["id"], "--json")
    assert statuses(again.json) == ["solved", "failed gate: escape"]
    assert "was solved, and is failed gate: escape" in again.stderr
    assert Store(find_checkout(repo.root)).load(first["id"]).solved == 2


def test_money_needs_a_yes_and_an_anomalys_cost_is_kept(bench, monkeypatch):
    efforts = [Effort(cost_usd=0.25), Effort(cost_usd=0.5)]

    class Paid:
        def solve(self, sandbox, task):
            if len(efforts) == 2:
                raise Anomaly("rate limit", "Wait.", efforts.pop())
            return efforts.pop()

    monkeypatch.setitem(SOLVERS, "paid", SolverKind(lambda options: Paid(), spends_money=True))
    repo, ids = bench
    arguments = "--solver=paid", "--max-cost=1.5", "--only", ids["later"]
    refused = cli(repo, "bench", "run", "src/suite", *arguments, "--only", ids["+-zero"], expect=2)
    assert "2 attempts by paid, with $1.50 each and $3.00 in all" in refused.stderr
    first = run(repo, *arguments, "--yes")
    second = run(repo, *arguments, "--yes", "--resume", first["id"])
    assert [(e["anomalies"], e["cost_usd"]) for e in (first, second)] == [(1, 0.5), (0, 0.75)]


def test_a_killed_run_leaves_nothing_running_and_goes_on_where_it_was(bench, solver, tmp_path):
    repo, ids = bench
    stuck = f"[ $AGENTKIT_OBLIGATION = {ids['later']} ] && [ ! -e pid ]"
    slow = solver(
        f"echo $AGENTKIT_OBLIGATION >> calls; if {stuck}; then echo $$ > pid; sleep 99; fi"
    )
    arguments = ["bench", "run", "src/suite", slow, "--only=Lemmas-*", "--jobs=2", "--json"]
    command = [sys.executable, "-m", "agentkit", *arguments]
    with subprocess.Popen(command, cwd=repo.root, stderr=subprocess.PIPE, text=True) as process:
        assert any(line.startswith("[2/3]") for line in process.stderr)
        while not (tmp_path / "pid").exists():
            time.sleep(0.05)
        assert "running in another process" in cli(repo, *arguments, expect=2).stderr
        family = psutil.Process(process.pid).children(recursive=True)
        process.kill()
    alive = psutil.wait_procs(family, timeout=30)[1]
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []
    resumed = cli(repo, *arguments)
    assert "1 attempt, 2 done before" in resumed.stderr
    assert statuses(resumed.json) == ["failed gate: holes"] * 3
    calls = (tmp_path / "calls").read_text().split()
    assert sorted(calls) == sorted(ids[each] for each in ("+-zero", "copy-id", "later", "later"))


def test_a_dead_worker_costs_only_its_own_attempt(bench, solver):
    repo, ids = bench
    fatal = solver(f"[ $AGENTKIT_OBLIGATION != {ids['+-zero']} ] || kill -9 $PPID")
    result = repo.agentkit(
        "bench", "run", "src/suite", fatal, "--only=Lemmas-*", "--jobs=2", "--json"
    )
    assert statuses(json.loads(result.stdout)) == ["anomaly", *["failed gate: holes"] * 2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--solver=glod"], "there is no solver or program `glod`"),
        (["--solver=gold", "--arm=shell"], "takes no --arm"),
        (["--solver=mimer", "--set", "depth=3"], "takes no --set depth"),
        (["--solver=gold", "--set", "depth"], "is no KEY=VALUE"),
        (["--solver=gold", "--only=Nothing*"], "has no obligation `Nothing*`"),
    ],
)
def test_wrong_arguments_are_refused_before_anything_runs(toy, arguments, message):
    repo, suite = toy
    assert message in cli(repo, "bench", "run", suite.index_file, *arguments, expect=2).stderr


def test_the_memory_budget_is_shared_out_and_running_out_is_an_anomaly(bench):
    assert [shared_out(4, each) for each in (8192, 2500, 100)] == [(4, 2048), (2, 1250), (1, 100)]
    repo, ids = bench
    [outcome] = run(repo, "--solver=gold", "--only", ids["later"], "--memory=1")["outcomes"]
    assert outcome["status"] == "anomaly"
    assert "memory limit" in outcome["reason"]
