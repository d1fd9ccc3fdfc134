"""`agentkit record`, as a real process between a client and a server."""

import json
import os
import random
import resource
import signal
import subprocess
import sys
import time

import anyio
import psutil
import pytest
from mcp import Client, StdioServerParameters

from agentkit.calls.collecting import collect_recorded
from agentkit.calls.recorder import journal
from tests.support.programs import ROOT
from tests.support.transcripts import CHECK, Session

MOCK = [sys.executable, ROOT / "tests/support/mock_server.py"]


class Recorder:
    def __init__(self, folder, server=MOCK, env=None, **options):
        self.process = subprocess.Popen(
            ["agentkit", "record", "--", *server],
            cwd=folder,
            env={**os.environ, **(env or {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            **options,
        )
        self._next_id = 0

    def send(self, **message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def ask(self, tool, **parameters):
        self.send(id=self._next_id, method="tools/call", params={"name": tool, **parameters})
        self._next_id += 1

    def call(self, tool, **parameters):
        self.ask(tool, **parameters)
        answer = json.loads(self.process.stdout.readline().decode(errors="replace"))
        return json.loads(answer["result"]["content"][0]["text"])

    def finish(self):
        self.process.communicate(timeout=60)
        return self.process.returncode


@pytest.fixture
def recorder(evidence):
    started = []

    def start(folder=evidence.checkout.root, **options):
        started.append(Recorder(folder, **options))
        return started[-1]

    yield start
    for each in started:
        with each.process:
            each.process.kill()


def endings(evidence):
    return [(call.tool, call.outcome, call.reason) for call in evidence.calls()]


def wait_until_gone(pids):
    def running(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 60
    while any(map(running, pids)):
        assert time.monotonic() < deadline, "a process was left behind"
        time.sleep(0.05)


def test_bytes_pass_unchanged(evidence, recorder):
    data = random.Random(0).randbytes(3_000_000) + b'\r\n{"id": 1}\n\n{"id": [' + b"[" * 70_000
    process = recorder(server=["cat"]).process
    assert process.communicate(data, timeout=60)[0] == data
    assert (process.returncode, evidence.counts()) == (0, {})


@pytest.mark.slow
def test_a_large_reply_with_invalid_utf8_and_a_flood_on_stderr(evidence, recorder, tmp_path):
    with (tmp_path / "stderr").open("wb") as stderr:
        relay = recorder(stderr=stderr)
    assert len(relay.call("large", arguments={"text": "y" * 200_000})["pad"]) == 20_000_002
    assert relay.finish() == 0
    assert (tmp_path / "stderr").read_text() == "noise\n" * 200_000
    assert sum(path.stat().st_size for path in evidence.store.root.glob("journals/*")) < 10_000
    assert endings(evidence) == [("large", "rejected", "checker-error")]


def test_parallel_and_cancelled_calls(evidence, recorder):
    relay = recorder()
    for _ in range(3):
        relay.ask("hold")
    relay.call("quick")
    assert [reason for _, _, reason in endings(evidence)] == ["pending"] * 3 + ["checked"]
    for number, reason in ((0, "Request timed out"), (1, "the user"), (3, "after its answer")):
        relay.send(method="notifications/cancelled", params={"requestId": number, "reason": reason})
    relay.ask("release")
    assert relay.finish() == 0
    assert [ending[1:] for ending in endings(evidence)] == [
        ("failed", "client-timeout"),
        ("unknown", "cancelled"),
        ("rejected", "checker-error"),
        ("ok", "checked"),
        ("ok", "checked"),
    ]


def test_it_exits_as_its_server_did_while_the_client_stays(evidence, recorder):
    relay = recorder()
    pids = relay.call("spawn")
    relay.ask("exit")
    assert relay.process.wait(timeout=60) == 7
    wait_until_gone(pids)
    assert endings(evidence)[1] == ("exit", "failed", "unanswered")


@pytest.mark.parametrize(
    ("number", "code"), [(signal.SIGTERM, 143), (signal.SIGHUP, 129), (signal.SIGKILL, -9)]
)
def test_a_kill_leaves_no_process_and_loses_no_call(evidence, recorder, number, code):
    relay = recorder(server=["sh", "-c", '"$@"; exit', "launcher", *MOCK])
    relay.ask("hold")
    pids = relay.call("spawn")
    helpers = [child.pid for child in psutil.Process(relay.process.pid).children()]
    relay.process.send_signal(number)
    assert relay.process.wait(timeout=60) == code
    wait_until_gone([*pids, *helpers])
    assert endings(evidence) == [("hold", "unknown", "unanswered"), ("spawn", "ok", "answered")]
    assert not evidence.run().incomplete


def test_a_server_that_ignores_everything_is_killed_once_its_client_has_gone(recorder):
    relay = recorder()
    pids = relay.call("dig-in")
    relay.process.stdin.close()
    relay.process.stdout.close()
    assert relay.process.wait(timeout=60) == 137
    wait_until_gone(pids)


@pytest.mark.parametrize("room", [0, 600])
def test_a_full_disk_never_breaks_the_relay(evidence, recorder, room):
    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))

    variables = {"PYTHONDONTWRITEBYTECODE": "1", "CLAUDE_CODE_SESSION_ID": "mine"}
    relay = recorder(preexec_fn=fill, stderr=subprocess.PIPE, env=variables)
    assert [relay.call("quick") for _ in range(10)] == [{"success": True}] * 10
    assert relay.process.communicate(timeout=60)[1].count(b"cannot be written") == 1
    run = evidence.run()
    assert (relay.process.returncode, run.incomplete, bool(run.log)) == (0, True, bool(room))
    assert (run.session, [each.rule for each in run.findings]) == ("mine", ["log-not-written"])


def test_what_a_full_disk_refused_is_written_once_there_is_room(evidence, monkeypatch):
    def full(descriptor, data):
        raise OSError(28, "No space left on device")

    request = b'{"id": 1, "method": "tools/call", "params": {"name": "t"}}\n'
    writer = journal.Journal(evidence.checkout, "agda")
    with monkeypatch.context() as patch:
        patch.setattr(os, "write", full)
        writer.requests.feed(request)
    writer.answers.feed(b'{"id": 1, "result": {}}\n')
    assert endings(evidence) == [("t", "ok", "answered")]


def test_a_message_past_the_limit_marks_the_run(evidence, monkeypatch):
    monkeypatch.setattr(journal, "MAX_MESSAGE_BYTES", 100)
    writer = journal.Journal(evidence.checkout, "agda")
    for chunk in (b"x" * 200, b'x\n{"id": 1, "method": "tools/call", ', b'"params": {}}', b""):
        writer.requests.feed(chunk)
    assert [finding.rule for finding in evidence.run().findings] == ["message-too-large"]
    assert len(evidence.calls()) == 1


def test_a_probe_leaves_no_trace(evidence, recorder):
    relay = recorder(env={"AGENTKIT_NO_LOG": "1"})
    assert (relay.call("quick"), relay.finish()) == ({"success": True}, 0)
    assert not (evidence.checkout.common_dir / "agentkit").exists()


def test_a_server_that_cannot_start(repo):
    result = repo.agentkit("record", "--", "no-such-server", expect=2)
    assert "cannot start `no-such-server`" in result.stderr


def test_one_process_can_serve_several_sessions(evidence, recorder):
    relay = recorder(env={"CLAUDE_CODE_SESSION_ID": "inherited"})
    for session in ("a", "b", "a"):
        relay.call("quick", _meta={"sessionId": session})
    relay.finish()
    assert evidence.by_session() == {"a": 2, "b": 1}


@pytest.mark.slow
def test_eight_recorders_and_imports_at_once_across_worktrees(repo, evidence, recorder, log):
    folders = [repo.root, repo.add_worktree("other").root]
    relays = [
        recorder(folders[number % 2], env={"CLAUDE_CODE_SESSION_ID": f"s{number}"})
        for number in range(8)
    ]
    sessions = [Session([CHECK] * 20, f"s{number}") for number in range(8)]
    logs = [log(session.claude(), f"{session.name}.jsonl") for session in sessions]
    command = ["agentkit", "runs", "import", *logs]
    imports = [
        subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) for folder in folders
    ]
    for step in range(20):
        for relay, session in zip(relays, sessions, strict=True):
            relay.call("check_file", _meta={"claudecode/toolUseId": session.acts[step].key})
            relay.call("unseen")
        collect_recorded(evidence.store)
    assert [each.finish() for each in relays] + [each.wait() for each in imports] == [0] * 10
    assert evidence.counts() == {"check_file": 160, "unseen": 160}
    assert [len(run.log) for run in evidence.runs()] == [40] * 8


@pytest.mark.slow
def test_an_import_killed_at_any_point_loses_and_doubles_nothing(evidence, log):
    sessions = [
        Session([CHECK] * 5, f"s{number:02}", start=1e9 + 60 * number) for number in range(40)
    ]
    for session in sessions:
        evidence.journal(list(session.wire()))
        folder = log(session.gemini(), f"{session.name}.jsonl").parent
    evidence.runs()
    changes = evidence.store.folder("changes")
    for _ in range(4):
        command = ["agentkit", "runs", "import", folder]
        with subprocess.Popen(command, cwd=evidence.checkout.root) as process:
            while process.poll() is None and not any(changes.glob("*.json")):
                time.sleep(0.001)
            process.kill()
        assert evidence.counts() == {"check_file": 200}
    evidence.take(folder)
    assert evidence.by_session() == {session.name: 5 for session in sessions}


SDK_SERVER = """
from mcp.server.mcpserver import MCPServer
server = MCPServer("agda", log_level="ERROR")
server.add_tool(lambda: '{"success": false}', name="check_file")
server.add_tool(lambda: "", name="type_of")
server.run()
"""


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_official_client_and_server_under_each_handshake(evidence, mode):
    arguments = ["record", "--name", "prover", "--", sys.executable, "-c", SDK_SERVER]
    server = StdioServerParameters(command="agentkit", args=arguments, cwd=evidence.checkout.root)

    async def converse():
        async with Client(server, mode=mode) as client:
            await client.list_tools()
            await client.call_tool("check_file", {})
            await client.call_tool("missing", {})
            return client.protocol_version

    assert (anyio.run(converse) >= "2026") == (mode == "auto")
    run = evidence.run()
    assert [call.reason for call in run.log] == ["checker-error", "unknown-tool"]
    assert (run.client, run.servers) == ("mcp", {"prover": ("check_file", "type_of")})
