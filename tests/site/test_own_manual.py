"""agentkit's own manual, as a browser shows it."""

from tests.support.programs import ROOT
from tests.support.repository import Repository

CUT_OFF_TABLES = """[...document.querySelectorAll('article table')]
    .filter(table => table.offsetWidth > table.closest('article').clientWidth + 1)
    .map(table => table.rows[0].innerText)"""


def test_it_builds_strictly_with_its_record_and_fits_a_laptop(tmp_path, browser):
    project = Repository(ROOT)
    environment = {"NO_MKDOCS_2_WARNING": "1"}
    project.run("mkdocs", "build", "--strict", "--site-dir", tmp_path, env=environment, expect=0)
    reports = {path.stem for path in ROOT.glob("reports/2*.md")}
    assert reports
    assert {path.name for path in tmp_path.glob("record/reports/2*")} == reports
    project.agentkit("report", "check", "--strict")

    page = browser.new_page(viewport={"width": 1280, "height": 800})
    for name in ("reference/settings", "reference/install", "reference/commands", "benchmarks"):
        page.goto((tmp_path / f"{name}.html").as_uri())
        assert page.locator("article table").count()
        assert page.evaluate(CUT_OFF_TABLES) == [], name
