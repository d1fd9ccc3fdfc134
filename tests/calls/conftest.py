import subprocess

import pytest

from tests.support.calls import Evidence
from tests.support.transcripts import write_log


@pytest.fixture
def evidence(tmp_path):
    """The store of the `repo` fixture's folder, which most tests need no commit in."""
    root = tmp_path / "repo"
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", root], check=True)
    return Evidence(root)


@pytest.fixture
def log(tmp_path):
    """Writes records to a log, and returns its path."""
    return lambda records, name="log.jsonl": write_log(tmp_path / "logs" / name, records)
