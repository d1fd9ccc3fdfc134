import json
import re
from datetime import date, timedelta
from pathlib import Path

import pytest

from agentkit.checkers.diagnostics import Diagnostic
from agentkit.project.project import open_project
from agentkit.reports.document import read_report
from agentkit.reports.notes import report_of
from agentkit.runs.benchmark import Attempt, BenchmarkRun
from agentkit.runs.identity import now
from tests.support.record import benchmark
from tests.support.reports import SESSION, calls, calls_run, edit, receipt
from tests.support.repository import Repository

PRIVATE = {"agentkit.yaml": "reports:\n  visibility: private\n  include_content: true\n"}


def cited(path):
    return set(read_report(path).cited)


def test_the_scaffold_has_all_that_the_logs_know(desk, logged):
    gate = desk.store(receipt(sources=desk.sources))
    desk.store(calls_run(calls("get_goal"), session="another"), receipt("red", session="another"))
    name = f"reports/{date.today()}-ring-solver.md"
    assert desk.report("new", "ring-solver").stdout == f"{name}\n"
    report = read_report(Path(name))
    assert report.text.startswith(f"<!-- File: {name} -->\n")
    assert {label: field.value for label, field in report.header.items()} == {
        "Date": str(date.today()),
        "Harness": "Claude Code 2.1.340",
        "Model": "claude-opus-5-5",
        "Effort": "high",
        "Repository": "lattice-notes",
        "Issue or pull request": "FILL: issue N, pull request N, or none",
        "Tools called": "check_file 12, type_of 2",
    }
    assert report.cited == (logged.id, gate.id)
    assert desk.sources.startswith(report.evidence.stamp.sources)
    assert set(desk.rules()) == {"fill-left"}
    assert report_of(open_project().checkout, SESSION) == desk.repo.root / name
    assert report_of(open_project().checkout, "another") is None


def test_a_filled_scaffold_passes_strictly_in_a_fresh_clone(desk, logged, tmp_path, monkeypatch):
    desk.store(receipt(sources=desk.sources))
    desk.write(What_worked="Three `check_file` calls were rejected. The gate passed.")
    desk.repo.commit("Report")
    desk.repo.git("clone", "--quiet", ".", tmp_path / "clone")
    monkeypatch.chdir(tmp_path / "clone")
    (tmp_path / "clone/A.agda").write_text("changed since")
    assert "4 supported, 0 contradicted, 0 unverified" in desk.report("check", "--strict").stdout
    assert not (tmp_path / "clone/.git/agentkit").exists()


def test_a_reused_receipt_is_cited_without_the_rest_of_its_session(desk, logged):
    reused = desk.store(receipt(session="another", sources=desk.sources))
    desk.store(calls_run(calls("get_goal"), session="another"))
    path = desk.write(What_worked="The gate passed.")
    desk.report("refresh", path)
    assert cited(path) == {logged.id, reused.id}
    assert desk.rules() == []


def test_a_receipt_that_a_call_made_is_cited(desk):
    made = desk.store(receipt("red", session=None))
    run = desk.store(calls_run(calls("check_project", 1, "rejected", receipt=made.id)))
    assert cited(desk.write()) == {run.id, made.id}


def test_without_a_session_the_latest_is_taken(desk, logged, monkeypatch):
    monkeypatch.delenv("AGENTKIT_SESSION")
    recently = now() - timedelta(minutes=9)
    recorded = [
        calls_run(calls("type_of"), session=f"recorder-{n}", started=recently) for n in "ab"
    ]
    gate = receipt(session=None)
    desk.store(*recorded, gate, receipt(session=None, minutes_ago=3000))
    result = desk.report("new", "lemma", "--json")
    assert set(result.json["runs"]) == {gate.id, *(run.id for run in recorded)}
    assert "No agent session is known" in result.stderr


def test_no_log_is_not_the_same_as_no_calls(desk):
    assert "No runs were found" in desk.report("new", "unlogged").stderr
    assert "**Tools called**: none recorded." in next(Path("reports").glob("*.md")).read_text()
    desk.store(calls_run([], servers={"agda": ()}))
    path = desk.write(Tools_used="None.")
    assert "**Tools called**: none." in path.read_text()
    assert [claim["status"] for claim in desk.check(path)["claims"]] == ["supported"] * 2


def test_a_scaffold_without_a_log_claims_no_count(desk):
    desk.store(receipt())
    path = desk.write(Tools_used="The shell.")
    assert "**Tools called**: none recorded." in path.read_text()
    assert desk.check(path)["claims"] == []
    desk.report("check", "--strict")


def test_an_incomplete_run_gives_lower_bounds(desk):
    desk.store(calls_run(calls("check_file", 4), incomplete=True))
    assert "check_file at least 4." in desk.write().read_text()
    assert desk.rules() == []


def test_named_runs_replace_the_sessions(desk, logged):
    other = desk.store(calls_run(calls("get_goal"), session="another"))
    assert cited(desk.write("--run", other.id, "--run", other.id)) == {other.id}
    assert "there is no run" in desk.report("new", "x", "--run", "../x", expect=2).stderr


def test_a_benchmark_run_joins_the_sessions(desk, logged):
    desk.store(BenchmarkRun(id="split-m15", started=now(), harness="proof-search"))
    path = desk.write("--run", "split-m15")
    assert cited(path) == {logged.id, "split-m15"}
    Path("reports/runs/split-m15.json").unlink()
    assert "run-missing" in desk.rules()


def test_a_record_in_another_repository(desk, logged, tmp_path, monkeypatch):
    record = Repository.create(tmp_path / "record")
    path = desk.write("--to", record.root / "docs/field-reports")
    assert path.read_text().startswith(f"<!-- File: docs/field-reports/{path.name} -->")
    assert desk.repo.git("status", "--porcelain") == ""
    monkeypatch.chdir(record.root)
    assert desk.rules("docs/field-reports") == []
    before = path.read_bytes()
    assert "nothing can be added" in desk.report("refresh", path).stderr
    assert path.read_bytes() == before


@pytest.mark.parametrize("slug", ["../x", "a b", "A", "a--b", "", "x" * 61, "a\n"])
def test_a_bad_slug_writes_nothing(desk, logged, slug):
    assert "cannot be a slug" in desk.report("new", slug, expect=2).stderr
    assert not Path("reports").exists()


def test_a_report_is_never_overwritten(desk, logged):
    before = (path := desk.write()).read_bytes()
    assert "exists already" in desk.report("new", "lemma", expect=2).stderr
    assert path.read_bytes() == before


def test_outside_a_repository(desk, tmp_path, monkeypatch):
    (tmp_path / "plain földer").mkdir()
    monkeypatch.chdir(tmp_path / "plain földer")
    desk.store(receipt(sources=None))
    desk.write(What_worked="The gate passed.")
    assert desk.check()["claims"][-1]["status"] == "unverified"


def test_what_a_client_calls_itself_stays_text(desk):
    desk.store(calls_run(calls("a`b\n# c"), client="*x*\n# [y](z)", models=("m_1 <b>",)))
    report = read_report(desk.write())
    assert report.header["Harness"].value == "*x* # [y](z)"
    assert desk.rules() == []


def store_content(desk):
    where = {"project": "acme/lattice-notes"}
    said = {"arguments": '{"filePath": "/home/ann/x/Socle.agda"}', "result": "socle-lemma"}
    problem = Diagnostic(file="Socle.agda", line=1, severity="error", code="X", message="socle")
    desk.store(
        calls_run(calls("check_file", **said), **where),
        receipt("red", branch="socle-work", diagnostics=(problem,), **where),
    )


def written():
    return "".join(path.read_text() for path in Path("reports").rglob("*.*"))


def test_cited_runs_hold_content_only_if_the_project_opts_in(desk):
    store_content(desk)
    desk.write()
    assert "socle-lemma" not in written()
    desk.repo.write(
        {"agentkit.yaml": "reports:\n  folder: reports/more\n  include_content: true\n"}
    )
    desk.write()
    assert "socle-lemma" in written()
    assert "/home/ann" not in written()


def test_a_private_project_names_nothing(desk):
    desk.repo.write(PRIVATE)
    desk.repo.git("remote", "add", "origin", "git@example.invalid:acme/secret-theory.git")
    store_content(desk)
    path = desk.write()
    assert not re.search("(?i)socle|lattice|acme|secret", written())
    assert desk.rules() == []
    clean = path.read_text()
    for name in (
        "acme/secret-theory",
        "Secret\nTheory",
        "`lattice_notes`",
        "<!-- secret-theory -->",
    ):
        path.write_text(clean.replace("About even.", f"About even in {name}."))
        result = desk.report("check", "--json", expect=1)
        assert "private-name" in result.stdout
        assert "secret" not in json.dumps(result.json["reports"][0]["findings"]).lower()
    assert "names the repository" in desk.report("new", "secret-theory-1", expect=2).stderr


def test_a_benchmark_cited_in_public_is_refused_in_a_private_report(desk):
    attempt = Attempt(obligation="Socle.lemma", tier="routine", solved=True, status="solved")
    desk.store(benchmark("search-1", attempt), receipt())
    path = desk.write()
    desk.report("refresh", path, "--run", "search-1")
    desk.repo.write(PRIVATE)
    path.write_text(path.read_text().replace("lattice-notes", "a private repository"))
    findings = desk.report("check", "--json", expect=1).json["reports"][0]["findings"]
    assert ("private-name", ["search-1"]) in [(each["rule"], each["runs"]) for each in findings]
    for copy in Path("reports/runs").iterdir():
        copy.unlink()
    desk.report("refresh", path)
    desk.report("check")
    assert "Socle" not in written()


def test_runs_cited_before_a_project_turned_private_are_refused_until_recopied(desk):
    store_content(desk)
    path = desk.write()
    desk.repo.write(PRIVATE)
    edit(path, "lattice-notes", "a private repository")
    edit(path, "lattice-notes", "a private repository")
    assert desk.rules() == ["private-name"] * 2
    for copy in Path("reports/runs").iterdir():
        copy.unlink()
    desk.report("refresh", path)
    assert desk.rules() == []
