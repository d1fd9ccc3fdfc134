"""Where a report lies, and what goes with it when it leaves its repository."""

import json
from pathlib import Path

import pytest

from agentkit.cli.main import run
from agentkit.project.project import open_project
from agentkit.site.record import read_record
from tests.support.reports import calls, calls_run, edit, receipt
from tests.support.repository import Repository

PRIVATE = {"agentkit.yaml": "reports:\n  visibility: private\n"}


def everything_in(folder):
    return "".join(path.read_text() for path in Path(folder).rglob("*.*"))


@pytest.fixture
def record(desk, tmp_path):
    desk.repo.git("remote", "add", "origin", "https://example.invalid/someone/secret-proofs.git")
    return Repository.create(tmp_path / "record", {"README.md": "A record.\n"})


@pytest.mark.parametrize("name", ["2026-12-25_v.md", "2026/12/lemma.MD", "lemma.markdown"])
def test_a_report_is_read_by_any_name_at_any_depth(desk, logged, name):
    path = desk.write(Tools_used="`check_file` 35 times.")
    moved = Path("reports", name)
    moved.parent.mkdir(parents=True, exist_ok=True)
    path.rename(moved)
    assert desk.rules() == ["claim-calls"]
    (result,) = read_record(open_project()).reports.values()
    assert result.report.date == ("2026-12-25" if "_" in name else path.name[:10])


def test_any_other_document_is_named(desk, logged):
    desk.write()
    desk.repo.write({"reports/README.md": "", "reports/pages/about.md": "", "reports/a.png": ""})
    desk.report("check", "--strict")
    desk.repo.write({"reports/notes.md": "Notes.", "reports/2026-12-25-b.txt": "Tools called: 3"})
    warnings = desk.report("check").stderr.splitlines()
    assert [line.split(":")[0] for line in warnings] == [
        "reports/2026-12-25-b.txt",
        "reports/notes.md",
    ]
    desk.report("check", "--strict", expect=1)


@pytest.mark.parametrize("stated", [False, True])
def test_a_report_that_leaves_is_private_unless_told_otherwise(desk, record, stated):
    desk.repo.write({"agentkit.yaml": "reports:\n  visibility: public\n"} if stated else {})
    desk.store(calls_run(calls("check_file"), project="someone/secret-proofs"))
    path = desk.write("--to", record.root / "reports")
    desk.store(receipt(project="someone/secret-proofs"))
    desk.report("refresh", path)
    assert ("secret-proofs" in everything_in(path.parent)) == stated
    edit(path, "About even.", "Even, in secret-proofs.")
    assert desk.rules(path) == ([] if stated else ["private-name"])


def test_a_stored_report_that_names_its_repository_still_passes(desk, record, logged):
    desk.repo.write({"agentkit.yaml": "reports:\n  visibility: public\n"})
    path = desk.write("--to", record.root / "reports")
    Path("agentkit.yaml").unlink()
    assert desk.rules(path) == []


@pytest.mark.parametrize("options", [(), ("--one-file",)])
def test_a_session_named_after_a_private_repository(desk, monkeypatch, options):
    session = "lattice_notes-day1"
    monkeypatch.setenv("AGENTKIT_SESSION", session)
    desk.store(calls_run(calls("check_file"), session=session), receipt(session=session))
    path = desk.write(*options)
    edit(path, ", lattice-notes:", ":")
    edit(path, "lattice-notes", "a private repository")
    desk.repo.write(PRIVATE)
    assert set(desk.rules()) == {"private-name"}
    assert run(["runs", "cite", "--renew"]) == 0
    more = desk.store(calls_run(calls("check_file"), session=session))
    desk.report("refresh", path)
    assert more.id in desk.check()["runs"]
    assert desk.rules() == []
    assert "lattice" not in everything_in("reports")
    assert "other session" not in " ".join(path.read_text().split())


def test_one_file_carries_its_evidence(desk, record, monkeypatch):
    desk.store(calls_run(calls("check_file", 2, server="~/a — b")))
    path = desk.write("--one-file", "--to", record.root / "reports")
    gate = desk.store(receipt(sources=desk.sources))
    edit(path, "About even.", f"The gate [passed](runs/{gate.id}.json#verdict).")
    desk.report("refresh", path)
    assert list(path.parent.iterdir()) == [path]
    assert path.read_text().isascii()
    assert "~/" not in path.read_text()
    monkeypatch.chdir(record.root)
    assert desk.rules() == []
    assert gate.id in read_record(open_project()).runs
    done = desk.report("submit", path, "--json").json
    assert (done["branch"], done["files"]) == (
        f"field-report-{path.stem}",
        [f"reports/{path.name}"],
    )
    edit(path, '"outcome":"ok"', '"outcome":"refused"')
    assert "run-altered" in desk.rules()
    edit(path, '"outcome"', "outcome")
    assert "block of runs is damaged" in desk.report("check", expect=2).stderr


def test_a_report_with_runs_beside_it_goes_as_one_file(desk, logged):
    path = desk.write()
    assert "owner/name" in desk.report("submit", path, "--one-file", expect=2).stderr
    edit(path, "**: lattice-notes", "**: someone/lattice-notes")
    done = json.loads(desk.report("submit", path, "--one-file", "--json").stdout)
    assert done["files"] == [f"reports/{path.name}"]
    packed = desk.repo.git("show", f"{done['commit']}:{done['files'][0]}")
    desk.report("refresh", path, "--one-file")
    Path(f"reports/runs/{logged.id}.json").unlink()
    assert desk.rules() == []
    path.write_text(packed)
    assert desk.rules() == []
