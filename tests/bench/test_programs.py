"""Whole runs by other programs, with the real judge: an agent client, and a Dask cluster."""

import json
import shlex
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest

from agentkit.bench import cluster
from agentkit.errors import AgentkitError
from tests.support.headless import claude_call, claude_result, install
from tests.support.installing import cli

pytestmark = pytest.mark.slow


@pytest.fixture
def suite(agda_2_8, library, tmp_path):
    cli(library, "bench", "mine", tmp_path / "suite", "--count=4")
    return tmp_path / "suite"


def ran(library, *arguments):
    return json.loads(cli(library, "bench", "run", *arguments, "--json").stdout)


def test_an_agent_is_judged_by_its_file_and_resumes_after_a_rate_limit(
    library, suite, tmp_path, monkeypatch
):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    monkeypatch.setenv("AGENTKIT_SCRIPTED", "1")
    client, arguments = tmp_path / "bin/claude", (suite, "--solver=claude", "--arm=shell")
    boast = claude_call(1, "Bash", {"command": "agda A.agda"}, "All done")
    limit = claude_result(is_error=True, result="429 rate limit")
    install(client, boast, f"mkdir {tmp_path}/once && {claude_result()} || {limit}")
    assert "$4.00 in all" in cli(library, "bench", "run", *arguments, "--limit=2", expect=2).stderr
    assert not (tmp_path / "once").exists()

    first = ran(library, *arguments, "--limit=2", "--yes")
    assert [each["status"] for each in first["outcomes"]] == ["failed gate: holes", "anomaly"]

    solve = f'for f in $(grep -rl "{{!!}}" src); do cp {suite}/gold/"${{f##*/}}" "$f"; done'
    install(client, solve, boast, claude_result())
    second = ran(library, *arguments, "--limit=2", "--yes", f"--resume={first['id']}")
    assert [each["status"] for each in second["outcomes"]] == ["failed gate: holes", "solved"]
    assert "scripted" in cli(library, "runs", "show", second["id"]).stdout


@pytest.fixture
def dask(suite, tmp_path):
    """The address of a scheduler on loopback, and its two workers."""
    file = tmp_path / "scheduler.json"
    with ExitStack() as stack:

        def start(program, *options):
            local = ("--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0")
            words = ("-m", f"distributed.cli.dask_{program}", f"--scheduler-file={file}", *local)
            process = subprocess.Popen([sys.executable, *words, *options], cwd=tmp_path)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port=0")
        workers = [start("worker", "--nthreads=1", "--no-nanny") for _ in range(2)]
        while not (file.exists() and file.read_text().endswith("}")):
            assert scheduler.poll() is None
            time.sleep(0.1)
        yield json.loads(file.read_text())["address"], workers


def test_a_cluster_finishes_the_run_though_a_worker_is_killed(library, suite, dask, tmp_path):
    address, workers = dask
    victim, log = workers[0], tmp_path / "attempts"
    # The survivor waits, so that the other is sure to be killed in the middle of an attempt.
    script = f"""
        echo "$AGENTKIT_OBLIGATION" >> {log}
        if [ $PPID = {victim.pid} ]; then touch {tmp_path}/killed; kill -9 $PPID; exit; fi
        until [ -e {tmp_path}/killed ]; do sleep 0.1; done
        cp {suite}/gold/"${{1##*/}}" "$1"
    """
    solver = shlex.join(["sh", "-c", script, "sh"])
    run = ran(library, suite, f"--solver={solver}", f"--scheduler={address}")
    assert (run["solved"], run["total"]) == (4, 4)
    assert [each.poll() for each in workers] == [-9, None]
    begun = log.read_text().split()
    assert (len(begun), len(set(begun))) == (5, 4)


def test_a_scheduler_that_does_not_answer_is_an_error(monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(AgentkitError, match="cannot reach the scheduler"):
            list(cluster.on_cluster(f"tcp://127.0.0.1:{deaf.getsockname()[1]}")([]))
