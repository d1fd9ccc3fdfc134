import io
import json
import sys

import pytest

from agentkit.cli.main import run
from tests.support.repository import Repository

SETTINGS = "gate:\n  commands:\n    check: grep -q qed proof.txt\n"


class Client:
    """Calls the hooks in this process, as a client would from outside it."""

    def __init__(self, repository, monkeypatch, capsys):
        self.repository, self.monkeypatch, self.capsys = repository, monkeypatch, capsys

    def send(self, hook, data):
        self.monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        assert run(["hook", hook]) == 0
        return json.loads(self.capsys.readouterr().out or "{}")

    def event(self, hook, **fields):
        event = {"session_id": "one", "cwd": str(self.repository.root), **fields}
        return self.send(hook, json.dumps(event).encode())

    def start(self, **fields):
        answer = self.event("session-start", **{"source": "startup", **fields})
        return answer["hookSpecificOutput"]["additionalContext"]

    def stop(self, **fields):
        """The reason for a block, or None."""
        answer = self.event("stop", **fields)
        assert answer == {} or answer.keys() == {"decision", "reason"}, answer
        assert answer.get("decision", "block") == "block"
        return answer.get("reason")


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A repository, committed long ago, whose gate wants `qed` in its proof."""
    with monkeypatch.context() as past:
        past.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
        files = {"agentkit.yaml": SETTINGS, "proof.txt": "qed\n", "sub/notes.txt": ""}
        repository = Repository.create(tmp_path / "a prôject", files)
    monkeypatch.chdir(repository.root)
    return repository


@pytest.fixture
def client(project, monkeypatch, capsys):
    return Client(project, monkeypatch, capsys)
