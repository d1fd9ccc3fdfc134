"""`init` in a repository that holds other projects' reports."""

import pytest
import yaml

from tests.support.installing import cli, init, snapshot, uninstall
from tests.support.programs import require
from tests.support.record import Record

WORKFLOW = ".github/workflows/agentkit.yml"


@pytest.fixture
def record(tmp_path):
    return Record.create(tmp_path / "record")


def test_a_record_gets_settings_and_a_workflow_and_nothing_for_agents(record):
    assert "--record" in init(record, "--ci", expect=2).stderr
    before = snapshot(record.root)
    init(record, "--record", "--ci")
    written = record.git("ls-files", "--others").split()
    assert written == [WORKFLOW, "agentkit.lock", "agentkit.yaml"]
    workflow = yaml.safe_load(record.read(WORKFLOW))
    commands = [step.get("run", "") for step in workflow["jobs"]["evidence"]["steps"]]
    assert [each.split()[1] for each in commands if each.startswith("agentkit")] == [
        "report",
        "site",
    ]
    assert "vars." not in workflow["jobs"]["deploy"]["if"]
    record.run(require("actionlint"), WORKFLOW, expect=0)
    assert "Nothing to change" in init(record).stdout
    cli(record, "doctor")
    uninstall(record)
    assert snapshot(record.root) == before


def test_reports_and_no_proofs_make_a_record_wherever_the_reports_lie(record):
    record.report()
    (record.root / "docs").mkdir()
    (record.root / "reports").rename(record.root / "docs/field-reports")
    assert "This is a record" in init(record, "--ci").stdout
    settings = yaml.safe_load(record.read("agentkit.yaml"))
    assert settings["reports"] == {"shared": True, "folder": "docs/field-reports"}
    assert "1 report checked" in cli(record, "report", "check").stdout


def test_a_library_with_reports_is_no_record(library):
    Record(library.root).report()
    init(library, "--ci")
    assert "agentkit gate" in library.read(WORKFLOW)
