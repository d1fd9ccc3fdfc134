"""The built site in headless Chromium, on file:// and on loopback."""

import os
import signal
import socket
import subprocess
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from agentkit.project.project import open_project
from agentkit.site.building import build_site
from tests.support.browser import visiting
from tests.support.installing import cli
from tests.support.record import CALLS, GATE, Record, call, calls_run, receipt

AGDA = "{{x}} {!!} _<_ List<Nat> a<b 𝓞 → ∀ {% raw %} &c"
HOSTILE = "</title><script>console.error(1)</script><img src=x onerror=console.error(2)>"


@pytest.fixture(scope="module")
def site(tmp_path_factory, mkdocs):
    record = Record(tmp_path_factory.mktemp("record"))
    record.write({"agentkit.yaml": f"site:\n  title: '{HOSTILE}'\n"})
    record.adr("001", f"Stay with setoids, because of `{CALLS}#2`.\n\n## __config")
    log = calls_run(
        call("get_goal", seconds=0.1),
        call(outcome="rejected", reason="type_error", at=10, result=HOSTILE),
        call(at=30),
    )
    prose = (
        f"We called `check_file` twice in all. Quaternion {HOSTILE}\n\n`{AGDA}`\n\n```\n{AGDA}\n```"
        f"\n\n-  `{CALLS}#2` showed why ADR-001 matters."
    )
    tools = "check_file 2, get_goal 1"
    record.cite(calls_run(call(HOSTILE), id="odd", session="two"))
    record.report(prose, [log, receipt()], title=f"{HOSTILE} {AGDA}", tools=tools)
    return build_site(open_project(record.root), record.root / "out").as_uri()


def test_a_reader_goes_from_the_overview_to_a_claim_its_call_and_an_adr(browser, site):
    with visiting(browser, f"{site}/index.html") as page:
        page.locator(".ak-entry a").click()
        page.locator("p > a.ak-claim", has_text="twice").click()
        expect(page.locator(":target")).to_contain_text("supported")
        page.locator(":target").get_by_role("link", name="#2").click()
        step = page.locator(".ak-step")
        expect(step).to_contain_text("Call 2 of 3 check_file rejected")
        expect(step).to_be_in_viewport()
        expect(step.locator("pre")).to_have_text(HOSTILE)
        step.locator(".ak-note").get_by_role("link", name="ADR-001").click()
        expect(page.locator("h1")).to_have_text("ADR-001: Choice 001")
        page.locator("#cited-by a").click()
        page.locator("#evidence").get_by_role("link", name=GATE).click()
        expect(page.locator(".ak-tiles")).to_contain_text("0 exit code")


def test_the_replay_steps_by_mouse_by_keyboard_and_by_itself(browser, site):
    with visiting(browser, f"{site}/runs/{CALLS}.html") as page:

        def shows(number):
            expect(page.locator(".ak-step")).to_contain_text(f"Call {number} of 3")
            expect(page.locator("tr[aria-current]")).to_have_id(f"call-{number}")
            expect(page).to_have_url(f"{site}/runs/{CALLS}.html#call-{number}")

        page.get_by_role("button", name="Next").click()
        shows(2)
        for key, number in (("ArrowRight", 3), ("ArrowRight", 3), ("Home", 1), ("End", 3)):
            page.keyboard.press(key)
            shows(number)
        page.keyboard.press("ArrowLeft")
        shows(2)
        page.locator(".ak-lane > span").first.click()
        shows(1)
        page.get_by_role("button", name="Play").click()
        shows(3)
        page.locator("#call-1").get_by_role("link").click()
        shows(1)


def test_without_javascript_the_replay_is_a_table(browser, site):
    with visiting(browser, f"{site}/runs/{CALLS}.html", java_script_enabled=False) as page:
        expect(page.locator(".ak-steps tbody tr")).to_have_count(3)
        expect(page.locator("#call-2 .ak-note")).to_be_visible()
        expect(page.locator(".ak-player")).to_have_count(0)


def test_search_works_from_disk_and_text_stays_text(browser, site):
    title = f"2026-03-01: {HOSTILE} {AGDA}"
    with visiting(browser, f"{site}/index.html") as page:
        page.get_by_role("textbox", name="Search").press_sequentially("quaternion")
        result = page.locator(".md-search-result__link").first
        expect(result).to_contain_text(title)
        result.click()
        expect(page).to_have_title(f"{title} - {HOSTILE}")
        expect(page.locator(".ak h1")).to_have_text(title)
        expect(page.locator(".ak-prose code", has_text="raw")).to_have_text([AGDA, AGDA])
        expect(page.locator(".ak img, .ak script, img[src=x]")).to_have_count(0)


def test_search_works_from_disk_under_zensical_too(browser, record):
    record.adr("001", "Quaternions.")
    cli(record, "site", "build", "--mkdocs", "tree")
    record.run("zensical", "build", "--strict", cwd="tree", expect=0)
    with visiting(browser, (record.root / "tree/site/index.html").as_uri()) as page:
        page.get_by_role("button", name="Search").click()
        page.get_by_role("combobox").fill("quaternions")
        expect(page.get_by_role("option")).to_contain_text("Quaternions")


def test_no_page_is_wider_than_a_phone(browser, site):
    phone = {"viewport": {"width": 360, "height": 740}, "color_scheme": "dark"}
    with visiting(browser, f"{site}/index.html", **phone) as page:
        for name in ("index", "reports/2026-03-01-one", f"runs/{CALLS}", f"runs/{GATE}"):
            page.goto(f"{site}/{name}.html")
            assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_preview_follows_changes_and_outlives_a_bad_one(browser, record, tmp_path):
    (tmp_path / "tmp").mkdir()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    environment = {**os.environ, "TMPDIR": str(tmp_path / "tmp")}
    command = ["agentkit", "site", "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=record.root, env=environment, **pipes) as server:
        try:
            url = server.stdout.readline().split()[-1]
            assert urlsplit(url).hostname == "127.0.0.1"
            with visiting(browser, url) as page:
                record.adr("001", "[a](gone.md)")
                assert any("001-choice.md:9: error [dead-link]" in line for line in server.stderr)
                page.reload()
                expect(page.locator(".ak-lead")).not_to_contain_text("decision")
                record.adr("001")
                expect(page.locator(".ak-lead")).to_contain_text("1 decision")
            connection = HTTPConnection(urlsplit(url).netloc)
            connection.request("GET", "/", headers={"Host": "example.org"})
            assert connection.getresponse().status == 403
        finally:
            server.terminate()
    assert server.returncode == 128 + signal.SIGTERM
    assert list((tmp_path / "tmp").iterdir()) == []


def test_a_port_in_use_is_named(record):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = record.agentkit("site", "serve", "--port", taken.getsockname()[1], expect=2)
    assert "--port" in result.stderr
