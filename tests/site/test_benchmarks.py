"""A benchmark's page, and those of its attempts."""

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from agentkit.project.project import open_project
from agentkit.runs.benchmark import Attempt, Step
from agentkit.runs.redaction import Disclosure
from agentkit.site.building import build_site
from tests.support.browser import visiting
from tests.support.record import Record, benchmark

MARKUP = "<img src=x onerror=console.error(1)> {{x}} a<b"


def attempt(name, status, seconds, **fields):
    solved = status == "solved"
    fields = {"tier": "routine", "stratum": "secret/using"} | fields
    return Attempt(obligation=name, solved=solved, status=status, seconds=seconds, **fields)


STEPS = (
    Step(at=1, seconds=2, action="check_file", outcome="rejected", result=f"secret {MARKUP}"),
    Step(at=4, seconds=1, action="check_file", outcome="ok", detail='{"filePath": "Secret.agda"}'),
)
RUN = replace(
    benchmark(
        "arm-1",
        attempt("secret-slow", "solved", 40, steps=STEPS, patch="-f = {!!}\n+f = secret", turns=3),
        attempt(f"secret {MARKUP}", "solved", 0.5, stratum="secret/wholesale"),
        attempt("secret-twin", "restated", 3, tier="non-obvious", reason="uses Secret.twin"),
        attempt("secret-lost", "anomaly", None, tier="non-obvious", reason="rate limit"),
        control=True,
        scripted=True,
        solver="claude",
        arm="server",
        suite="secret",
    ),
    harness="agentkit",
)


def bodies(record):
    pages = record.draft().draft.pages
    return {name: page.body for name, page in pages.items() if "arm-1" in name}


def test_every_page_of_a_run_carries_its_labels(record):
    record.cite(RUN)
    pages = bodies(record)
    assert len(pages) == 5
    assert all("Control run." in body and "Scripted." in body for body in pages.values())
    assert not any("Withheld" in body for body in pages.values())


def test_a_private_runs_pages_keep_the_replay_and_no_name(record):
    record.cite(RUN.redacted(Disclosure(names=False, content=True)))
    pages = bodies(record)
    assert "secret" not in str(pages).lower()
    assert "Withheld" in pages["attempts/arm-1/1"]
    assert 'id="call-2"' in pages["attempts/arm-1/1"]


@pytest.fixture(scope="module")
def site(tmp_path_factory, mkdocs):
    record = Record(tmp_path_factory.mktemp("record"))
    record.cite(RUN)
    return build_site(open_project(record.root), record.root / "out").as_uri()


def test_a_reader_goes_from_the_plot_to_an_attempts_replay(browser, site):
    with visiting(browser, f"{site}/runs/arm-1.html") as page:
        cells = page.locator("#tiers + div tr", has_text="non-obvious").locator(".ak-right")
        expect(cells).to_have_text(["0", "1", "1", "2"])
        expect(page.locator("#strata + div tbody th")).to_have_count(2)
        quick, slow = (dot.bounding_box() for dot in page.locator(".ak-solves circle").all())
        assert quick["x"] < slow["x"]
        assert quick["y"] > slow["y"]
        page.locator(".ak-solves circle").last.click()
        expect(page.locator("h1")).to_have_text("secret-slow")
        expect(page.locator(".ak-change .ak-good")).to_have_text("+f = secret")
        expect(page.locator(".ak-step")).to_contain_text(MARKUP)
        page.get_by_role("button", name="Next").click()
        expect(page.locator(".ak-step")).to_contain_text("Call 2 of 2 check_file ok")
        page.locator(".ak-aside").get_by_role("link", name=MARKUP).click()
        expect(page.locator("h1")).to_have_text(f"secret {MARKUP}")
