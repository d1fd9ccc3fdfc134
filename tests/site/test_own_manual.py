"""agentkit's own manual, as a browser shows it."""

import pytest

from tests.support.programs import ROOT
from tests.support.repository import Repository

CUT_OFF_TABLES = """[...document.querySelectorAll('article table')]
    .filter(table => table.offsetWidth > table.closest('article').clientWidth + 1)
    .map(table => table.rows[0].innerText)"""


@pytest.fixture
def manual(tmp_path):
    build = ("mkdocs", "build", "--strict", "--site-dir", tmp_path)
    Repository(ROOT).run(*build, env={"NO_MKDOCS_2_WARNING": "1"}, expect=0)
    return tmp_path


@pytest.mark.slow
def test_it_builds_strictly_with_this_projects_record(manual):
    reports = {path.stem for path in ROOT.glob("reports/2*.md")}
    assert reports
    assert {path.name for path in manual.glob("record/reports/2*")} == reports
    Repository(ROOT).agentkit("report", "check", "--strict")


def test_its_tables_fit_a_laptop(browser, manual):
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    for name in ("reference/settings", "reference/install", "reference/commands", "benchmarks"):
        page.goto((manual / f"{name}.html").as_uri())
        assert page.locator("article table").count()
        assert page.evaluate(CUT_OFF_TABLES) == [], name
