import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import pytest

from agentkit.project.checkout import find_checkout
from agentkit.runs.identity import now
from agentkit.runs.sessions import find_session, session_id
from agentkit.runs.store import Store
from tests.support.installing import cli

pytestmark = pytest.mark.slow

GATE, REPORT = "Run `agentkit gate`", "`agentkit report new SLUG`"
EDIT = {"proof.txt": "lemma, qed\n"}
IN_SESSION = {"AGENTKIT_SESSION": "one"}


def gate(project, expect=0):
    return cli(project, "gate", "--json", expect=expect, env=IN_SESSION).json["id"]


def add_settings(project, text):
    project.write({"agentkit.yaml": project.read("agentkit.yaml") + text})


def test_the_start_gives_the_state_of_the_gate(client, project):
    assert "not known whether they check" in client.start()
    green = gate(project)
    assert f"green for these sources: receipt {green}" in client.start()
    project.write({"proof.txt": "admit\n"})
    assert "not known whether they check" in client.start()
    red = gate(project, expect=1)
    assert f"ended as `red`. `agentkit runs show {red}`" in client.start()


def test_a_change_blocks_once_and_never_runs_the_gate(client, project):
    client.start()
    assert client.stop() is None
    project.write(EDIT)
    reason = client.stop()
    assert GATE in reason and REPORT in reason
    assert client.stop(stop_hook_active=True) is None
    project.write({"proof.txt": "more, qed\n"})
    client.start(source="compact")
    assert client.stop() is None
    assert Store(find_checkout()).ids() == []


@pytest.mark.parametrize("command", ["rm proof.txt", "touch new.txt", "git mv proof.txt p.txt"])
@pytest.mark.parametrize("committed", [False, True])
def test_every_kind_of_change_counts(client, project, command, committed):
    client.start(cwd=str(project.root / "sub"))
    project.run("sh", "-c", command, expect=0)
    if committed:
        project.commit("Work")
    assert GATE in client.stop()


def test_the_gate_and_the_report_are_asked_for_apart(client, project):
    client.start()
    project.write(EDIT)
    gate(project)
    reason = client.stop()
    assert REPORT in reason and GATE not in reason
    project.write({"proof.txt": "admit\n"})
    red = gate(project, expect=1)
    reason = client.stop()
    assert GATE in reason and red in reason and REPORT not in reason
    assert client.stop() is None


def test_a_later_failure_overrules_a_green_receipt(client, project, tmp_path):
    project.replace("agentkit.yaml", "grep", f"mkdir {tmp_path}/once && grep")
    gate(project)
    gate(project, expect=1)
    assert "ended as `red`" in client.start()


def test_a_command_that_is_not_the_gate_does_not_count(client, project):
    client.start()
    project.write(EDIT)
    cli(project, "gate", "--", "true")
    assert GATE in client.stop()


@pytest.mark.parametrize("filled", [False, True])
def test_a_report_counts_once_it_is_written(client, project, filled):
    client.start()
    project.write(EDIT)
    gate(project)
    path = Path(cli(project, "report", "new", "work", "--json", env=IN_SESSION).json["path"])
    if filled:
        path.write_text(path.read_text().replace("FILL", "Written") + "\nIt had a `FILL`.\n")
        assert client.stop() is None
    else:
        assert f"{path} is unfinished" in client.stop()


def test_each_session_is_asked_for_itself(client, project):
    client.start(session_id="one")
    client.start(session_id="../../two\ud83d")
    project.write(EDIT)
    client.start(session_id="three")
    assert client.stop(session_id="one")
    assert client.stop(session_id="../../two\ud83d")
    assert client.stop(session_id="three") is None


@pytest.mark.parametrize(("source", "blocks"), [("resume", False), ("compact", True)])
def test_edits_before_a_resume_are_not_the_sessions(client, project, source, blocks):
    client.start()
    project.write(EDIT)
    client.start(source=source)
    assert bool(client.stop()) == blocks


def test_work_committed_before_a_compaction_is_still_the_sessions(client, project, monkeypatch):
    client.start()
    project.write(EDIT)
    project.commit("Work")
    monkeypatch.setattr("agentkit.hooks.session_start.now", lambda: now() + timedelta(hours=1))
    client.start(source="compact")
    assert GATE in client.stop()


def test_without_a_start_only_later_edits_block(client, project):
    project.write(EDIT)
    assert client.stop() is None
    project.write({"proof.txt": "later, qed\n"})
    assert GATE in client.stop()


def test_undone_edits_and_inert_files_do_not_block(client, project):
    client.start()
    project.write(EDIT)
    project.write({"proof.txt": "qed\n", "reports/notes.md": "Notes"})
    assert client.stop() is None


def test_going_back_to_older_work_does_not_block(client, project, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2021-01-01T00:00:00Z")
    project.write(EDIT)
    project.commit("Older than the session")
    client.start()
    project.git("checkout", "--quiet", "HEAD~")
    assert client.stop() is None


def test_a_session_is_followed_into_a_worktree_that_it_made(client, project):
    older = project.add_worktree("older")
    older.write(EDIT)
    client.start()
    newer = project.add_worktree("newer")
    newer.write(EDIT)
    assert client.stop(cwd=str(older.root)) is None
    assert GATE in client.stop(cwd=str(newer.root))
    project.write(EDIT)
    assert client.stop() is None


def test_a_running_gate_never_blocks_nor_uses_up_the_request(client, project, tmp_path):
    fifo = tmp_path / "fifo"
    os.mkfifo(fifo)
    project.replace("agentkit.yaml", "grep", f"cat {fifo}; ! grep")
    client.start()
    project.write(EDIT)
    with subprocess.Popen(["agentkit", "gate"], stdout=subprocess.DEVNULL), fifo.open("w"):
        assert client.stop() is None
        assert "`agentkit runs wait gate-" in client.start(session_id="two")
        project.write({"proof.txt": "edited meanwhile, qed\n"})
        assert client.stop() is None
    assert GATE in client.stop()


@pytest.mark.parametrize(
    ("setting", "asked"),
    [("enabled", []), ("ask_for_gate", [REPORT]), ("ask_for_report", [GATE])],
)
def test_settings_turn_requests_off(client, project, setting, asked):
    add_settings(project, f"hooks:\n  {setting}: no\n")
    assert bool(client.event("session-start")) == bool(asked)
    project.write(EDIT)
    reason = client.stop() or ""
    assert [request for request in (GATE, REPORT) if request in reason] == asked


def test_hooks_that_fire_together_block_once(client, project):
    client.start()
    project.write(EDIT)
    event = json.dumps({"session_id": "one"})
    with ThreadPoolExecutor() as pool:
        stops = pool.map(lambda _: project.agentkit("hook", "stop", stdin=event), range(3))
    assert [stop.json["decision"] for stop in stops if stop.stdout] == ["block"]


def test_a_command_finds_the_session_of_the_client_above_it(project):
    """Two clients that export no session variable, in one worktree."""
    ask = (
        "from agentkit.project.checkout import find_checkout;"
        "from agentkit.runs.store import Store;"
        "from agentkit.runs.sessions import session_id; print(session_id(Store(find_checkout())))"
    )
    client = (
        "import subprocess as s, sys;"
        "s.run('agentkit hook session-start; :', shell=True, input=sys.argv[1], text=True);"
        f"print(flush=True); input(); s.run([sys.executable, '-c', {ask!r}])"
    )
    clients = []
    for name in ("one", "two"):
        command = [sys.executable, "-c", client, json.dumps({"session_id": name})]
        pipe = subprocess.PIPE
        clients.append(subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True))
        assert "SessionStart" in clients[-1].stdout.readline()
    assert session_id(Store(find_checkout())) is None
    assert [each.communicate("\n")[0].strip() for each in clients] == ["one", "two"]


def test_old_notes_are_forgotten(client):
    client.start(session_id="old")
    store = Store(find_checkout())
    [note] = store.folder("sessions").iterdir()
    client.start(session_id="recent")
    os.utime(note, (0, 0))
    client.start()
    assert find_session(store, "old") is None
    assert find_session(store, "recent")


def test_hooks_rescue_runs_that_a_sandbox_left_in_the_worktree(client, project):
    run_id = gate(project)
    stray = project.root / ".agentkit/runs"
    stray.mkdir(parents=True)
    stored = project.root / f".git/agentkit/runs/{run_id}.json"
    stored.rename(stray / stored.name)
    client.event("stop")
    assert stored.exists()
    assert not any(stray.iterdir())


@pytest.mark.parametrize("hook", ["session-start", "stop"])
def test_hooks_load_no_heavy_library(project, hook):
    event = json.dumps({"session_id": "one"})
    result = project.agentkit("hook", hook, stdin=event, env={"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "agentkit.gate.reuse.lookup" in loaded
    assert not loaded & {"typer", "jinja2", "markdown_it", "mcp", "rich", "git", "tomlkit"}
