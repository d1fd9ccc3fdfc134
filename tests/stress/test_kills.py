"""SIGKILL at seeded random points. `make stress` raises the number to 200."""

import re

import pytest

from tests.support.installing import cli, snapshot
from tests.support.killer import Killer
from tests.support.stored import stored
from tests.support.transcripts import CHECK, Session, write_log

pytestmark = pytest.mark.slow


@pytest.fixture
def killer(project):
    return Killer(project)


def test_init(project, killer):
    before = snapshot(project.root)
    for _ in killer.kills(lambda number: ["init", "--yes", "--server", "some-server"]):
        assert "Keep this.\r\n" in project.read("CLAUDE.md")
        assert '"other": {"command": "other"}' in project.read(".mcp.json")
        cli(project, "uninstall", "--yes")
        assert snapshot(project.root) == before


def test_gate(project, killer, tmp_path):
    for _ in killer.kills(lambda number: ["gate"]):
        verdicts = [run["verdict"] for run in stored(project)]
        assert verdicts.count("green") <= (tmp_path / "finished").read_text().count("done")
    assert {run["verdict"] for run in stored(project)} <= {"green", "interrupted"}
    assert project.git("status", "--porcelain") == ""


def test_import(project, killer, tmp_path):
    def more_logs(number):
        for part in range(10):
            session = Session([CHECK] * 30, name=f"session-{number}-{part}")
            write_log(tmp_path / "logs" / f"{session.name}.jsonl", session.claude())
        return ["runs", "import", tmp_path / "logs"]

    for _ in killer.kills(more_logs):
        cli(project, "runs", "import", tmp_path / "logs")
        runs = stored(project)
        assert len(runs) == len(list(tmp_path.glob("logs/*")))
        assert {run["calls"]["check_file"] for run in runs} == {30}


def test_report(project, killer, monkeypatch):
    def a_session_and_its_report(number):
        monkeypatch.setenv("AGENTKIT_SESSION", f"session-{number}")
        cli(project, "gate")
        return ["report", "new", f"round-{number}"]

    for _ in killer.kills(a_session_and_its_report):
        stored(project)
        checked = cli(project, "report", "check", "--json", expect=1).json["reports"]
        findings = [finding for report in checked for finding in report["findings"]]
        errors = {finding["rule"] for finding in findings if finding["severity"] == "error"}
        assert errors == {"fill-left"}


def test_site(project, killer, mkdocs, tmp_path):
    site = tmp_path / "site"

    def a_changed_record(number):
        project.write({"docs/adr/001-first.md": f"# ADR-001: Round {number}\n"})
        return ["site", "build", "--out", site]

    for _ in killer.kills(a_changed_record):
        pages = [page.read_text() for page in site.rglob("*.html")]
        assert pages
        assert all(re.search(r"</html>\s*$", page) for page in pages)
    cli(project, *a_changed_record("last"))
    assert "Round last" in next(site.rglob("001-first.html")).read_text()
    assert project.git("status", "--porcelain") == "M docs/adr/001-first.md"
