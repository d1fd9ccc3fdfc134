"""Files as version 1 stored them. Every later release must open them whole: never edit them.

The runs are the demo's, but for the benchmark, which is made up. `tests/install` has an install.
"""

import json
import shutil
from pathlib import Path

import msgspec
import pytest
import yaml

from agentkit.project.profiles import load_profile
from agentkit.project.settings import load_settings
from tests.support.installing import cli
from tests.support.stored import assert_holds

SAMPLES = Path(__file__).with_name("version-1")


@pytest.fixture
def stored(repo):
    shutil.copytree(SAMPLES / "store", repo.root / ".git/agentkit")
    return repo


def test_settings():
    path = SAMPLES / "agentkit.yaml"
    assert_holds(msgspec.to_builtins(load_settings(path)), yaml.safe_load(path.read_text()))


def test_a_profile():
    profile = load_profile("profile.yaml", SAMPLES)
    assert (profile.checker, profile.launcher) == ("agda", "nix develop --command")
    assert list(profile.commands) == ["check", "check-certificates"]
    assert "docs" in profile.inert


def test_stored_runs(stored):
    runs = {run["id"]: run for run in cli(stored, "runs", "list", "--json").json["runs"]}
    files = [json.loads(path.read_text()) for path in SAMPLES.glob("store/runs/*.json")]
    assert {fields["kind"] for fields in files} == {"gate", "calls", "benchmark"}
    for fields in files:
        assert_holds(runs[fields["id"]], fields)


def test_a_journal_that_was_never_collected(stored):
    runs = cli(stored, "runs", "list", "--json").json["runs"]
    [run] = [run for run in runs if run["session"] == "sample"]
    assert (run["calls"], run["outcomes"]["ok"]) == ({"check_file": 1}, 1)


def test_a_report_and_its_cited_runs(repo):
    shutil.copytree(SAMPLES / "reports", repo.root / "reports")
    [report] = cli(repo, "report", "check", "--strict", "--json").json["reports"]
    claims = {
        (each["tool"], each["kind"], each["low"], each["status"]) for each in report["claims"]
    }
    assert {("check_file", "calls", 2, "supported"), (None, "gate", 1, "supported")} <= claims
