"""Each view of the site in a browser, as a new reader meets it."""

import json

import pytest
from playwright.sync_api import expect

from agentkit.checkers.diagnostics import Diagnostic
from agentkit.project.project import open_project
from agentkit.runs.benchmark import Attempt
from agentkit.runs.record import Finding
from agentkit.site.building import build_site
from tests.support.browser import visiting
from tests.support.record import CALLS, GATE, Record, benchmark, call, calls_run, receipt

PHONE = {"viewport": {"width": 390, "height": 780}}
REPORT = "reports/2026-03-01-one"
PROJECT = "acme/proofs"
ERROR = "zero != suc n of type Nat\nwhen checking that refl has type n ≡ zero"
FILE = "src/Setoid/Varieties/SoundAndComplete/FreeAlgebras/Universal.lagda.md"


@pytest.fixture(scope="module")
def site(tmp_path_factory, mkdocs):
    record = Record(tmp_path_factory.mktemp("record"))
    record.write({"agentkit.yaml": "site:\n  source_url: https://example.org/record\n"})
    record.adr("001", "About `Overture.Basic`.")
    record.adr("002", status="Accepted. Supersedes ADR-001.")
    answer = json.dumps({"success": False, "diagnostics": [{"line": 7, "message": ERROR}]})
    log = [
        call(outcome="refused", seconds=0.001, arguments='{"file": "A.agda"}'),
        call(at=0.01, seconds=9.0, outcome="rejected", result=answer),
        call("type_of", at=10, result=json.dumps({"type": "Set\n" * 400})[:1000] + "…"),
        *(call(at=12 + second) for second in range(12)),
    ]
    postulate = Finding(rule="postulate", message="funext is assumed", file=FILE, line=1234)
    green = receipt(project=PROJECT, head="c" * 40, findings=(postulate,), seconds=65.0)
    record.report(
        "We called `check_file` 14 times in all. The gate passed.",
        [calls_run(*log, project=PROJECT), green],
        tools="check_file 14, type_of 1",
    )
    # With no runs, none of its counts can be confirmed.
    counts = "\n\n".join(f"We called `check_file` {count} times." for count in range(2, 192))
    record.report(counts, name="2026-01-03-two", title="Chapter 03 of 01", tools="none")
    error = Diagnostic(severity="error", file=FILE, line=1234, message=ERROR)
    withheld = Diagnostic(severity="error", file=FILE, line=1234, message="")
    other = {"session": None, "project": "acme/ledger", "seconds": 30.0}
    record.cite(
        receipt("red", id="red-1", cause="proof", diagnostics=(error,), **other),
        receipt("red", id="red-2", cause="proof", diagnostics=(withheld,), **other),
        receipt(
            "contradicted", id="masked", exit_code=0, contradicted_by=("checker-failed",), **other
        ),
        receipt("timeout", id="late", exit_code=None, **other),
        calls_run(call(), id="torn", session="two", incomplete=True, project=PROJECT),
        benchmark(
            "hay-final", Attempt(obligation="a", tier="routine", solved=False, status="restated")
        ),
    )
    return build_site(open_project(record.root), record.root / "out").as_uri()


@pytest.fixture(scope="module")
def tab(browser, site):
    with visiting(browser, f"{site}/index.html", **PHONE) as page:
        yield page


@pytest.fixture
def visit(tab, site):
    def opened(name, anchor=""):
        tab.goto("about:blank")
        tab.goto(f"{site}/{name}.html{anchor}")
        assert tab.evaluate("document.documentElement.scrollWidth") == 390
        return tab

    return opened


def is_one_line(element):
    return element.evaluate(
        """(node) => {
            const range = document.createRange();
            range.selectNodeContents(node);
            return new Set([...range.getClientRects()].map((box) => box.top)).size === 1;
        }"""
    )


@pytest.mark.parametrize(
    ("name", "opening"),
    [
        ("runs/red-1", "Failed: the checker rejected the sources."),
        ("runs/masked", "No pass. The command exited 0, but the audit contradicts it"),
        ("runs/late", "The gate passed its time limit"),
        ("runs/torn", "each count is only a lower bound"),
        ("runs/hay-final", "Solver"),
        ("adrs/001-choice", "Status"),
        (REPORT, "postulate funext is assumed"),
    ],
)
def test_a_page_opens_with_what_matters_most(visit, name, opening):
    first = visit(name).locator(".ak-main > *").first
    expect(first).to_contain_text(opening)
    expect(first).to_be_in_viewport()


def test_a_superseded_adr_leads_to_its_successor(visit):
    page = visit("adrs/001-choice")
    page.locator(".ak-notice", has_text="Superseded").get_by_role("link").click()
    expect(page.locator(".ak-standing")).to_contain_text("Supersedes ADR-001")


def test_a_red_gate_leads_with_its_error_or_says_how_to_include_it(visit):
    page = visit("runs/red-1")
    expect(page.locator(".ak-said pre")).to_have_text(ERROR)
    expect(page.locator(".ak-said pre")).to_be_in_viewport()
    assert is_one_line(page.locator(".ak-whole"))
    expect(page.locator(".ak-withheld")).to_have_count(0)
    expect(page.locator("#rerun")).to_contain_text("clone acme/ledger")
    for name in ("runs/red-2", "runs/torn"):
        expect(visit(name).locator(".ak-withheld")).to_contain_text("reports.include_content")


def test_content_is_laid_out_and_a_cut_is_marked(visit):
    step = visit(f"runs/{CALLS}", "#call-2").locator(".ak-step")
    expect(step.locator("dt")).to_have_text(["success", "diagnostics", "line", "message"])
    assert step.locator("pre").inner_text() == ERROR
    step.page.keyboard.press("ArrowRight")
    assert step.locator("pre").inner_text().startswith("Set\nSet\n")
    expect(step.locator(".ak-cut")).to_be_visible()


def test_the_front_page_explains_itself_and_keeps_projects_apart(visit):
    page = visit("index")
    expect(page.locator(".ak-terms dt")).to_have_text(["Field report", "Run", "Gate", "Server"])
    expect(page.get_by_role("link", name="the repository")).to_have_attribute(
        "href", "https://example.org/record"
    )
    expect(page.locator("a.ak-tile")).to_have_text(["3 facts supported", "191 figures unconfirmed"])
    expect(page.locator(".ak-history-of h3")).to_have_text([PROJECT, "acme/ledger"])


def test_a_long_list_of_claims_gives_its_total_and_its_page(visit):
    page = visit("index")
    page.get_by_role("link", name="191 figures").click()
    expect(page.locator(".ak-total")).to_have_text("191 figures in all. Page 1 of 2.")
    expect(page.locator(".ak-total")).to_be_in_viewport()
    page.locator(".ak-tabs").first.get_by_role("link", name="2").click()
    expect(page.locator(".ak-ledger .ak-badge")).to_have_text(["unconfirmed"] * 91)
    assert is_one_line(page.locator(".ak-number").last)


def test_on_a_phone_a_list_shows_the_column_that_was_counted(visit):
    page = visit("index")
    page.locator("tr", has_text="check_file").first.get_by_role("link").first.click()
    expect(page.locator("td", has_text="14 calls")).to_be_in_viewport(ratio=1)


def test_and_two_more_leads_to_those_calls(visit):
    page = visit(REPORT)
    page.get_by_role("link", name="and 2 more").first.click()
    expect(page.get_by_role("status")).to_contain_text("Only the 14 calls")
    expect(page.locator(".ak-steps tbody tr:visible")).to_have_count(14)
    for _ in range(2):
        page.get_by_role("button", name="Next").click()
    expect(page.locator(".ak-step")).to_contain_text("Call 4 of 15")
    page.get_by_role("link", name="Show all").click()
    expect(page.locator(".ak-steps tbody tr:visible")).to_have_count(15)


def test_the_replay_hides_no_call_and_stays_in_view(visit):
    page = visit(f"runs/{CALLS}", "#call-15")
    refused, retry = (page.locator(".ak-lane > span").nth(n).bounding_box() for n in (0, 1))
    assert refused["y"] + refused["height"] <= retry["y"]
    top = page.locator(".ak-player").bounding_box()["y"]
    page.get_by_role("link", name="Call 15 of 15").click()
    assert page.locator(".ak-player").bounding_box()["y"] == top
    notice = visit(f"runs/{CALLS}", "#call-99").get_by_role("status")
    expect(notice).to_contain_text("no call 99")
    expect(notice).to_be_in_viewport()


def test_search_finds_a_run_a_day_and_part_of_a_name(browser, site):
    with visiting(browser, f"{site}/index.html") as page:
        box = page.get_by_role("textbox", name="Search")
        hits = page.locator(".md-search-result__item > a h1")
        for query, titles in [
            (GATE, [GATE, "2026-03-01: A session"]),
            ("gate-20260301-091000-ffffff", []),
            ("2026-03-01", ["2026-03-01: A session"]),
            ("Basic", ["ADR-001: Choice 001"]),
            ("hay-final", ["hay-final"]),
        ]:
            box.fill(query)
            box.press("End")
            if not titles:
                expect(page.locator(".md-search-result__meta")).to_contain_text("No matching")
            expect(hits).to_have_text(titles)


@pytest.mark.parametrize("width", [390, 1000])
def test_focus_is_always_seen_and_the_menu_opens_by_keyboard(browser, site, width):
    options = {"viewport": {"width": width, "height": 780}, "reduced_motion": "reduce"}
    with visiting(browser, f"{site}/adrs/index.html", **options) as page:
        focused = page.locator(":focus")
        last = page.locator(".ak a").last
        for _ in range(25):
            page.keyboard.press("Tab")
            # The theme's switch is a hidden radio button, whose label shows the focus.
            is_switch = focused.get_attribute("type") == "radio"
            expect(page.locator(":focus + label") if is_switch else focused).to_be_in_viewport()
            if last.evaluate("(link) => link === document.activeElement"):
                break
        expect(last).to_be_focused()
        menu = page.get_by_role("button", name="Menu")
        menu.press("Enter")
        expect(focused).to_have_text("Decisions")
        expect(focused).to_be_in_viewport()
        page.keyboard.press("Escape")
        expect(menu).to_be_focused()
        expect(menu).to_have_attribute("aria-expanded", "false")
