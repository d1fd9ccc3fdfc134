import shutil
from pathlib import Path

import pytest

from tests.support.installing import cli
from tests.support.repository import Repository

LIBRARY = Path(__file__).parent / "library"
# Far more than any search here takes, so that a busy machine changes no result.
PATIENT = ("--seconds", "600")


@pytest.fixture
def toy(home, tmp_path, tmp_path_factory, monkeypatch):
    """A small library without holes. Each Agda's builtins are indexed once for the session."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "index-cache"))
    return Repository.create(shutil.copytree(LIBRARY, tmp_path / "toy"))


def module(body, imports="open import Base\n"):
    return f"module Work where\n\n{imports}\n{body}"


def prove(repo, text, *options, expect=0, file="src/Work.agda"):
    """The answer, and its goals by name."""
    repo.write({file: text})
    result = cli(repo, "prove", file, "--json", *PATIENT, *options, expect=None)
    goals = {each["name"]: each for each in result.json["goals"]}
    assert result.returncode == expect, [
        (e["status"], e["reason"], e["partial"]) for e in goals.values()
    ]
    return result.json, goals
