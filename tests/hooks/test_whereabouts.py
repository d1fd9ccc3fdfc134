"""The stop hook asks wherever a session worked, by no clock, and for no other session's work."""

import json
import subprocess
import sys
from datetime import timedelta

import pytest

from agentkit.runs.identity import now
from tests.support.installing import cli
from tests.support.repository import Repository

pytestmark = pytest.mark.slow

GATE = "Run `agentkit gate`"
BROKEN = {"proof.txt": "admit\n"}


@pytest.fixture
def other(project):
    return project.add_worktree("other")


def transcript(tmp_path, *records, name="one.jsonl"):
    Repository(tmp_path).write({name: "".join(json.dumps(each) + "\n" for each in records)})
    return str(tmp_path / "one.jsonl")


def claude(name, **arguments):
    return {"message": {"content": [{"type": "tool_use", "name": name, "input": arguments}]}}


@pytest.mark.parametrize("ending", ["there", "home", "outside", "deleted", "another-repository"])
def test_wherever_the_session_ends(client, project, other, tmp_path, ending):
    client.start()
    other.write(BROKEN)
    folders = {"there": other.root, "home": project.root, "outside": tmp_path}
    if ending == "another-repository":
        Repository.create(tmp_path / ending)
    reason = client.stop(cwd=str(folders.get(ending, tmp_path / ending)))
    assert GATE in reason
    assert (f"In {other.root}:" in reason) == (ending != "there")


CALLS = {
    "edit": lambda root: claude("Edit", file_path=f"{root}/proof.txt"),
    "relative": lambda root: claude("Bash", command="cd ../other && sed -i s/qed// proof.txt"),
    "codex": lambda root: {
        "payload": {"name": "apply_patch", "input": f"*** Update File: {root}/proof.txt\n"}
    },
    "gemini": lambda root: {
        "toolCalls": [{"name": "run_shell_command", "args": {"command": f"make -C '{root}'"}}]
    },
}


@pytest.mark.parametrize("call", CALLS)
def test_a_transcript_tells_its_worktree_from_a_persons(client, project, other, tmp_path, call):
    persons = project.add_worktree("other-2")
    client.start()
    other.write(BROKEN)
    persons.write(BROKEN)
    listing = {"message": {"content": [{"type": "tool_result", "content": str(persons.root)}]}}
    reason = client.stop(transcript_path=transcript(tmp_path, listing, CALLS[call](other.root)))
    assert f"In {other.root}:" in reason and str(persons.root) not in reason


@pytest.mark.parametrize("spelling", ['"$HOME/my tree"', r"~/my\ tree", "{home}/link/src"])
def test_however_the_worktree_is_spelt(client, project, home, tmp_path, spelling):
    project.git("worktree", "add", "--quiet", "--detach", home / "my tree")
    (home / "link").symlink_to("my tree")
    client.start()
    Repository(home / "my tree").write(BROKEN)
    call = claude("Bash", command=f"cd {spelling.format(home=home)}; ./edit")
    assert f"In {home}/my tree:" in client.stop(transcript_path=transcript(tmp_path, call))


def test_a_subagent_in_a_worktree_that_is_newer_than_the_session(client, project, tmp_path):
    client.start()
    newer = project.add_worktree("newer")
    newer.write(BROKEN)
    path = transcript(tmp_path, CALLS["edit"](newer.root), name="one/subagents/agent-a.jsonl")
    assert f"In {newer.root}:" in client.stop(transcript_path=path)


def test_another_sessions_worktree_is_its_own_until_this_one_edits_it(client, other, tmp_path):
    client.start()
    client.start(session_id="two", cwd=str(other.root))
    other.write(BROKEN)
    reading = claude("Read", file_path=f"{other.root}/proof.txt")
    assert client.stop() is None
    assert client.stop(cwd=str(other.root), transcript_path=transcript(tmp_path, reading)) is None
    assert GATE in client.stop(session_id="two", cwd=str(other.root))
    assert GATE in client.stop(transcript_path=transcript(tmp_path, CALLS["edit"](other.root)))


def test_a_session_that_had_ended_owns_no_worktree(client, other):
    event = json.dumps({"session_id": "two", "cwd": str(other.root)})
    hook = ["agentkit", "hook", "session-start"]
    ended = f"import subprocess; subprocess.run({hook}, input={event!r}, text=True)"
    subprocess.run([sys.executable, "-c", ended], check=True, capture_output=True)
    client.start()
    other.write(BROKEN)
    assert GATE in client.stop()


def test_a_commit_made_after_the_clock_was_set_back(client, project, monkeypatch):
    client.start()
    monkeypatch.setenv("GIT_COMMITTER_DATE", (now() - timedelta(hours=1)).isoformat())
    project.write(BROKEN)
    project.commit("Work")
    assert GATE in client.stop()


def test_a_red_run_after_the_clock_was_set_back(client, project, monkeypatch, tmp_path):
    client.start()
    project.replace("agentkit.yaml", "grep", f"mkdir {tmp_path}/once && grep")
    cli(project, "gate")
    monkeypatch.setattr("agentkit.gate.run.worktree.now", lambda: now() - timedelta(hours=1))
    cli(project, "gate", expect=1)
    assert "ended as `red`" in client.stop()


@pytest.mark.parametrize("step", ["pull", "stash"])
def test_pulling_and_stashing_are_no_work(client, project, tmp_path, step):
    project.git("clone", "--quiet", ".", tmp_path / "origin")
    origin = Repository(tmp_path / "origin")
    project.write(BROKEN if step == "stash" else {})
    client.start()
    origin.write(BROKEN)
    origin.commit("Another's work")
    project.git(*(("pull", "--quiet", origin.root, "main") if step == "pull" else ("stash",)))
    assert client.stop() is None


def test_a_gate_that_shows_a_file_to_be_unread_is_no_work(client, project):
    project.write({"notes.txt": ""})
    client.start()
    cli(project, "gate")
    assert client.stop() is None
