"""Reports, runs and ADRs on their way to a repository of their own."""

import pytest

from agentkit.project.project import open_project
from tests.support.installing import cli
from tests.support.record import Record
from tests.support.reports import calls, calls_run, receipt

PUBLIC = "reports:\n  visibility: public\n"


@pytest.fixture
def record(tmp_path):
    return Record.create(tmp_path / "record")


def test_reports_outside_the_reports_folder_are_pointed_out(desk, logged, record):
    desk.write("--to", record.root / "docs/field-reports")
    for command in (("report", "check"), ("site", "build")):
        assert "`reports.folder: docs/field-reports`" in cli(record, *command, expect=1).stderr
    record.report()
    assert "warning [reports-elsewhere]" in cli(record, "report", "check").stderr
    cli(record, "site", "build", "--strict", expect=1)


def test_every_worktree_means_the_same_record(desk, record, tmp_path):
    desk.repo.write({"agentkit.yaml": "reports:\n  folder: ../record/reports\n"})
    desk.repo.commit("Report to the record")
    for place in (tmp_path / "trees/one", desk.repo.root / ".worktrees/two"):
        desk.repo.git("worktree", "add", "--quiet", place)
        assert open_project(place).reports_folder == record.root / "reports"


def test_a_run_is_renewed_once_content_is_wanted(desk):
    desk.repo.write({"agentkit.yaml": PUBLIC})
    log = calls("check_file", arguments='{"filePath": "A.agda"}')
    run = desk.store(calls_run(log, project="lattice-notes"))
    path, copy = desk.write(), f"reports/runs/{run.id}.json"
    desk.repo.write({"agentkit.yaml": f"{PUBLIC}  include_content: true\n"})
    assert f"runs cite --renew {run.id}" in desk.report("refresh", path).stderr
    assert [each.rule for each in Record(desk.repo.root).draft().warnings] == ["content-withheld"]
    assert "A.agda" not in desk.repo.read(copy)
    assert cli(desk.repo, "runs", "cite", "--renew", "--json").json["reports"] == [str(path)]
    assert "A.agda" in desk.repo.read(copy)
    assert desk.rules() == [] == Record(desk.repo.root).draft().warnings


@pytest.fixture
def project(desk):
    desk.repo.git("remote", "add", "origin", "git@github.com:acme/lattices.git")
    desk.repo.write({"agentkit.yaml": PUBLIC})
    return Record(desk.repo.root)


def submit(project, record, *paths):
    done = cli(project, "adr", "submit", *paths, "--to", record.root, "--json").json
    record.git("merge", "--quiet", done["branch"])


def test_an_adr_arrives_with_its_runs_and_its_links_lead_home(desk, project, record):
    run = desk.store(receipt())
    project.adr("001", f"Because of `{run.id}` on [this](../../A.agda#L1); see [b](002-choice.md).")
    project.adr("002")
    submit(project, record)
    assert [
        href
        for _, href in record.draft()["adrs/acme/lattices/docs/adr/001-choice"]
        .one(".ak-prose")
        .links
    ] == [
        f"site:runs/{run.id}",
        "https://github.com/acme/lattices/blob/HEAD/A.agda#L1",
        "site:adrs/acme/lattices/docs/adr/002-choice",
    ]


def test_a_renamed_adr_takes_its_old_copys_place(project, record):
    project.adr("001")
    submit(project, record)
    (project.root / "docs/adr/001-choice.md").rename(project.root / "docs/adr/001-other.md")
    project.commit("Rename")
    alone = cli(project, "adr", "submit", "docs/adr/001-other.md", "--to", record.root, expect=1)
    assert "[bad-adr]" in alone.stdout
    submit(project, record)
    assert record.git("ls-files") == "project-adrs/acme+lattices/docs/adr/001-other.md"


@pytest.mark.parametrize(
    ("text", "settings", "code", "cause"),
    [
        ("FILL", PUBLIC, 1, "fill-left"),
        ("In /home/ada/x.", PUBLIC, 2, "home path"),
        ("Fine.", "reports:\n  visibility: private\n", 2, "private"),
        ("Fine.", "", 2, "reports.visibility: public"),
    ],
)
def test_an_adr_that_must_not_be_published_is_not_committed(
    project, record, text, settings, code, cause
):
    project.adr("001", text)
    project.write({"agentkit.yaml": settings})
    assert cause in cli(project, "adr", "submit", "--to", record.root, expect=code).output
    assert record.git("branch", "--list", "adrs/*") == ""
