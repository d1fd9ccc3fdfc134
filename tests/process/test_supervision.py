"""Nothing that the gate, the server or the recorder starts is left behind."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from agentkit.process import budget
from agentkit.process.budget import MEGABYTE, Budget, MemoryPool
from agentkit.process.child import Child, Command
from agentkit.process.errors import LimitReached
from agentkit.process.task import Task
from agentkit.server.dispatch import dispatch
from agentkit.server.service import Service
from tests.support.programs import require
from tests.support.served import is_gone, wait_for

# `timeout` leaves the process group, and `setsid` the session.
ESCAPES = [
    "timeout 600",
    f"{sys.executable} -c 'import os, sys; os.setsid(); os.execvp(\"sh\", sys.argv[1:])'",
]
HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "t", "version": "1"},
}


def write_wrapper(repo, escape):
    """An `agda` whose checks never end, in a child that escapes and notes its ID."""
    require(escape.split()[0])
    script = (
        '#!/bin/sh\ncase "$*" in *version*|*inquiry*) echo Agda version 2.8.0; exit;; esac\n'
        f"{escape} sh -c 'echo $$ >{repo.root}/pid; exec sleep 600'\nexit 1\n"
    )
    settings = "server: {agda: ./wrapper}\ngate: {commands: {check: ./wrapper}}\n"
    repo.write({"wrapper": script, "agentkit.yaml": settings, "M.agda": "module M where\n"})
    (repo.root / "wrapper").chmod(0o755)


def escaped_pid(repo):
    path = repo.root / "pid"
    return int(wait_for(lambda: path.exists() and path.read_text().strip()))


@contextmanager
def ends_within_the_block(pid):
    process = psutil.Process(pid)
    try:
        yield
        wait_for(lambda: is_gone(process), 30)
    finally:
        if not is_gone(process):
            process.kill()


@pytest.mark.parametrize("escape", ESCAPES, ids=["timeout", "setsid"])
def test_a_check_that_times_out_ends_a_child_that_escaped(repo, escape):
    write_wrapper(repo, escape)
    service = Service(repo.root)
    reply = dispatch(service, Task(), "check_file", {"filePath": "M.agda", "timeoutSeconds": 1.5})
    service.close()
    assert json.loads(reply.text)["timedOut"]
    pid = escaped_pid(repo)
    wait_for(lambda: not psutil.pid_exists(pid) or is_gone(psutil.Process(pid)), 10)


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL], ids=["TERM", "KILL"])
@pytest.mark.parametrize("escape", ESCAPES, ids=["timeout", "setsid"])
@pytest.mark.parametrize("command", ["gate", "serve", "record -- ./wrapper"])
def test_a_child_that_escaped_ends_with_agentkit(repo, command, escape, number):
    write_wrapper(repo, escape)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["agentkit", *command.split()], cwd=repo.root, **pipes) as agentkit:
        call = {"name": "check_file", "arguments": {"filePath": "M.agda"}}
        for method, parameters in [("initialize", HELLO), ("tools/call", call)]:
            message = {"jsonrpc": "2.0", "id": method, "method": method, "params": parameters}
            print(json.dumps(message), file=agentkit.stdin, flush=True)
            if (command, method) == ("serve", "initialize"):
                agentkit.stdout.readline()
        with ends_within_the_block(escaped_pid(repo)):
            agentkit.send_signal(number)


def test_a_child_is_asked_to_stop_before_it_is_killed(tmp_path):
    script = "trap 'echo >asked; exit 7' TERM; echo ready; while :; do sleep 0.01; done"
    with Child(Command(["sh", "-c", script], tmp_path, os.environ)) as child:
        assert next(child.lines(Budget(Task(), 60, 1 << 40))) == "ready"
    assert (child.exit.exit_code, child.exit.stopped) == (7, True)
    assert Path(tmp_path, "asked").exists()


def test_checkers_share_one_memory_budget(monkeypatch):
    monkeypatch.setattr(budget, "shared_memory_bytes", lambda: 100 * MEGABYTE)
    pool, each = MemoryPool(), Budget(Task(), 60, 100 * MEGABYTE)
    pool.charge(1, 70 * MEGABYTE, each)
    pool.charge(2, 40 * MEGABYTE, each)
    with pytest.raises(LimitReached, match="100 MB, which 2 checkers share"):
        pool.charge(1, 70 * MEGABYTE, each)
    pool.release(2)
    pool.charge(1, 99 * MEGABYTE, each)
