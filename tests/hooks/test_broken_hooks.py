"""A broken hook exits 0, blocks nothing, and tells the user why."""

import io
import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentkit.cli.main import run
from agentkit.errors import AgentkitError
from agentkit.hooks.event import MAX_EVENT_BYTES, read_event

each_hook = pytest.mark.parametrize("hook", ["session-start", "stop"])


def skipped_for(answer):
    assert answer.keys() == {"systemMessage"}
    return answer["systemMessage"]


@each_hook
@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not JSON"),
        (b"\xff", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b"[]", "no `session_id`"),
        (b'{"session_id": 7}', "no `session_id`"),
        (b'{"session_id": "one", "cwd": "/no/such/folder"}', "/no/such/folder"),
        (b'{"session_id": "one", "cwd": "\\u0000"}', "null"),
        (b" " * (MAX_EVENT_BYTES + 1), "over the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input(client, hook, data, cause):
    assert cause in skipped_for(client.send(hook, data))


@each_hook
def test_bad_settings(client, project, hook):
    project.write({"agentkit.yaml": "hooks:\n  enabeld: false\n"})
    message = skipped_for(client.event(hook))
    assert "agentkit.yaml:2" in message and "Did you mean `enabled`?" in message


@each_hook
def test_a_bug(client, monkeypatch, hook):
    monkeypatch.setattr("agentkit.project.project.open_project", lambda folder: 1 / 0)
    assert "ZeroDivisionError" in skipped_for(client.event(hook))


def test_a_request_that_cannot_be_remembered_is_not_made(client, project, monkeypatch):
    def full_disk(*arguments, **options):
        raise OSError(28, "No space left on device")

    client.start()
    project.write({"proof.txt": "changed"})
    monkeypatch.setattr("agentkit.runs.sessions.write_stored", full_disk)
    assert "No space left" in skipped_for(client.event("stop"))


@pytest.mark.parametrize("damage", [b"", b"[]", b'{"version": 2}'])
def test_a_damaged_note_counts_as_absent(client, project, damage):
    client.start()
    project.write({"proof.txt": "changed"})
    [note] = (project.root / ".git/agentkit/sessions").iterdir()
    note.write_bytes(damage)
    assert client.stop() is None


def test_outside_a_repository_nothing_blocks(client, project):
    shutil.rmtree(project.root / ".git")
    assert "not known" in client.start()
    project.write({"proof.txt": "changed"})
    assert client.stop() is None


def test_before_the_first_commit_the_hooks_work(client, project):
    project.git("update-ref", "-d", "HEAD")
    client.start()
    project.write({"proof.txt": "changed"})
    assert "agentkit gate" in client.stop()


def test_an_unknown_hook_does_not_exit_with_the_code_that_blocks(capsys):
    assert run(["hook", "teatime"]) == 1
    assert "no hook `teatime`" in capsys.readouterr().err


_VALUES = st.recursive(st.none() | st.integers() | st.text(), st.lists, max_leaves=3)
_KEYS = st.sampled_from(["session_id", "cwd", "source", "transcript_path", "other"])


@given(st.binary() | st.dictionaries(_KEYS, _VALUES).map(lambda each: json.dumps(each).encode()))
def test_any_input_is_an_event_or_a_clear_error(data):
    try:
        event = read_event(io.BytesIO(data))
    except AgentkitError:
        return
    assert event.session == json.loads(data)["session_id"]
