import pytest

from tests.support.reports import SESSION, Desk, calls, calls_run
from tests.support.repository import Repository


@pytest.fixture
def desk(tmp_path, home, monkeypatch, capsys):
    repo = Repository.create(tmp_path / "lattice-notes", {"A.agda": "module A where\n"})
    monkeypatch.chdir(repo.root)
    monkeypatch.setenv("AGENTKIT_SESSION", SESSION)
    return Desk(repo, capsys)


@pytest.fixture
def logged(desk):
    """The session's stored run: check_file 12, of which 3 were rejected, and type_of 2."""
    log = [*calls("check_file", 9), *calls("check_file", 3, "rejected"), *calls("type_of", 2)]
    return desk.store(
        calls_run(
            log,
            client="Claude Code",
            client_version="2.1.340",
            models=("claude-opus-5-5",),
            efforts=("high",),
        )
    )
