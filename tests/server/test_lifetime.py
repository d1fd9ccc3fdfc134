"""Long calls, cancelled calls, and what is left when the server ends."""

import json
import signal
import subprocess
from itertools import filterfalse

import pytest

from tests.support.served import (
    ORDER,
    RUNAWAY,
    SLOW,
    descendants_with,
    is_gone,
    one_server,
    wait_for,
)


def test_a_long_check_reports_progress_holds_up_no_question_and_can_be_cancelled(server, tree):
    tree.write({"src/Runaway.agda": SLOW})
    path, progress = tree.root / "src/Runaway.agda", []
    pending = server.start("check_file", progress, filePath=path)
    assert server.call("type_of", filePath=tree.root / ORDER, expr="zero")["type"] == "ℕ"
    wait_for(lambda: any(message.startswith(("Checking", "Loading")) for message in progress))
    (agda,) = descendants_with(path)
    pending.cancel()
    wait_for(lambda: is_gone(agda))


@one_server
def test_a_cancelled_question_frees_the_lane(server, tree):
    tree.write({"src/Runaway.agda": RUNAWAY})
    path, progress = tree.root / "src/Runaway.agda", []
    pending = server.start("normalize", progress, filePath=path, expr="spin 60 true")
    wait_for(lambda: "Asking Agda" in progress)
    pending.cancel()
    assert server.call("normalize", filePath=path, expr="spin 1 true")["normalForm"] == "true"


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["end of input", signal.SIGTERM, signal.SIGKILL], ids=str)
def test_nothing_outlives_the_server(library, ending, monkeypatch):
    library.write(
        {
            "src/Runaway.agda": SLOW,
            "agentkit.yaml": "gate:\n  launcher: env\n  commands: {check: sleep 600; true}\n",
        }
    )
    # Without the recorder, which would end the server's process group for it.
    monkeypatch.setenv("AGENTKIT_RECORDED", "1")
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    calls = [
        {"name": "check_file", "arguments": {"filePath": "src/Runaway.agda"}},
        {"name": "type_of", "arguments": {"filePath": "src/Runaway.agda", "expr": "slow"}},
        {"name": "check_project"},
    ]
    requests = [
        ("initialize", {**hello, "clientInfo": {"name": "test", "version": "1"}}),
        *(("tools/call", call) for call in calls),
    ]
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    server = subprocess.Popen(["agentkit", "serve"], cwd=library.root, **options)
    family = []
    with server:
        try:
            for number, (method, parameters) in enumerate(requests):
                message = {"jsonrpc": "2.0", "id": number, "method": method, "params": parameters}
                print(json.dumps(message), file=server.stdin, flush=True)
                if method == "initialize":
                    server.stdout.readline()
            words = (f"chase:2 {library.root}", "--interaction-json", "sleep 600")
            wait_for(lambda: all(descendants_with(word, server.pid) for word in words))
            family = descendants_with("", server.pid)
            if ending == "end of input":
                server.stdin.close()
            else:
                server.send_signal(ending)
            server.wait(30)
            wait_for(lambda: all(map(is_gone, family)), 30)
        finally:
            server.kill()
            for process in filterfalse(is_gone, family):
                process.kill()
    (receipt,) = library.agentkit("runs", "list", "--json").json["runs"]
    assert receipt["verdict"] == "interrupted"
