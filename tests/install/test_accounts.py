"""One repository, used by several accounts. Only root can act as them."""

import json
import os
import shutil
import stat
import tempfile
import traceback
from pathlib import Path

import pytest

from tests.support.installing import AGDA_PROJECT, cli
from tests.support.repository import Repository
from tests.support.transcripts import EVERY_COUNT, Session, write_log

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.geteuid(), reason="needs root")]

ANN, BOB, TEAM = 61001, 61002, 61000


@pytest.fixture
def repo(monkeypatch, tmp_path):
    """Ann's, outside pytest's own folder, which no other account may enter."""
    # Another account may be unable to read the modules that these commands import late.
    rehearsal = Repository.create(tmp_path / "rehearsal", AGDA_PROJECT)
    for command in (["gate"], ["hook", "commit"], ["runs", "list"], ["verify", "HEAD"]):
        cli(rehearsal, *command)
    cli(rehearsal, "runs", "import", write_log(tmp_path / "log.jsonl", Session().claude()))
    folder = Path(tempfile.mkdtemp())
    folder.chmod(0o1777)
    repo = Repository.create(folder / "library", AGDA_PROJECT)
    repo.run("chown", "-R", f"{ANN}:{TEAM}", ".", expect=0)
    repo.run("chmod", "-R", "g+w", ".", expect=0)
    settings = {"COUNT": "1", "KEY_0": "safe.directory", "VALUE_0": "*"}
    for name, value in settings.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    yield repo
    shutil.rmtree(folder)


def as_account(account, repo, *arguments, expect=0):
    """What the command printed."""
    reader, writer = os.pipe()
    if not (child := os.fork()):
        try:
            os.setgroups([TEAM])
            os.setgid(account)
            os.setuid(account)
            home = tempfile.tempdir = tempfile.mkdtemp(dir=repo.root.parent)
            said = cli(repo, *arguments, expect=expect, env={"HOME": home, "TMPDIR": home}).output
            os.write(writer, said.encode())
            os._exit(0)
        finally:
            os.write(writer, traceback.format_exc().encode())
            os._exit(1)
    os.close(writer)
    with os.fdopen(reader) as pipe:
        said = pipe.read()
    assert os.waitpid(child, 0)[1] == 0, said
    return said


def test_a_gate_as_root_leaves_the_store_to_its_owner(repo):
    cli(repo, "gate")
    as_account(ANN, repo, "verify", "HEAD")
    as_account(ANN, repo, "hook", "commit")
    assert not (repo.root / ".agentkit").exists()
    assert stat.S_IMODE((repo.root / ".git/agentkit").stat().st_mode) == 0o700


@pytest.mark.parametrize("closed", ["runs/*.json", "runs", "../agentkit"])
def test_an_unreadable_receipt_is_named_and_does_not_count(repo, closed):
    as_account(ANN, repo, "gate")
    [path] = (repo.root / ".git/agentkit").glob(closed)
    os.chown(path, 0, 0)
    said = as_account(ANN, repo, "verify", "HEAD", expect=1)
    assert f"{path.resolve()}" in said and "cannot be read" in said
    as_account(ANN, repo, "hook", "commit")


@pytest.mark.parametrize("closed", ["runs/*.json", "runs", "../agentkit"])
def test_calls_in_an_unreadable_run_are_not_imported_again(repo, closed):
    log = write_log(repo.root.parent / "log.jsonl", Session().claude())
    as_account(ANN, repo, "runs", "import", log)
    [path] = (repo.root / ".git/agentkit").glob(closed)
    os.chown(path, 0, 0)
    said = as_account(ANN, repo, "runs", "import", log, expect=None)
    os.chown(path, ANN, TEAM)
    as_account(ANN, repo, "runs", "import", log)
    runs = json.loads(as_account(ANN, repo, "runs", "list", "--json"))["runs"]
    assert [run["calls"] for run in runs] == [EVERY_COUNT]
    assert f"{path.resolve()}: cannot be read, so no log was imported" in said


@pytest.mark.parametrize("shared_first", [True, False])
def test_a_shared_repository_has_a_shared_store(repo, shared_first):
    if not shared_first:
        as_account(ANN, repo, "gate")
    repo.git("init", "--shared=group")
    repo.run("chown", "-R", f"{ANN}:{TEAM}", ".", expect=0)
    as_account(ANN, repo, "gate")
    as_account(BOB, repo, "verify", "HEAD")
    as_account(BOB, repo, "hook", "commit")
    assert "cannot be read" not in as_account(ANN, repo, "runs", "list")
    assert not (repo.root / ".agentkit").exists()
