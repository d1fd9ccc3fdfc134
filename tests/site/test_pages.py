import pytest

from agentkit.checkers.diagnostics import Diagnostic
from agentkit.runs.benchmark import Attempt, Retrieval
from agentkit.runs.receipt import Coverage
from agentkit.runs.record import Finding
from agentkit.site.pages import kit
from agentkit.site.pages.widgets import duration
from tests.support.record import CALLS, GATE, PROSE_LINE, benchmark, call, calls_run, receipt

REPORT, REPORT_FILE = "reports/2026-03-01-one", "reports/2026-03-01-one.md"
LOG = calls_run(
    call(outcome="rejected", reason="type_error", seconds=2.0),
    call("type_of", at=5, seconds=0.05),
    call(at=9, seconds=4.0),
)
TOOLS = "check_file 2, type_of 1"


def figure(site, heading, page="index"):
    return next(each for each in site[page].all(".ak-figure") if each.all(f"#{heading}"))


def listed(site, href):
    return [run.words for run in site[href].all(".ak-run")]


def facts(page):
    return {
        term.words: value.words for term, value in zip(page.all("dt"), page.all("dd"), strict=True)
    }


def test_the_overview_counts_calls_and_each_count_leads_to_them(record):
    record.cite(LOG, calls_run(call(seconds=9.0), id="later", session="two"))
    site = record.draft()
    row = figure(site, "calls").row("check_file")
    assert row.cells[2:] == ["3", "2", "1", "0", "0", "0"]
    everything, _, rejected = (href for _, href in row.links)
    assert listed(site, everything) == ["later", CALLS]
    assert site[rejected].links[1:] == [("#1", f"site:runs/{CALLS}#call-1")]
    assert figure(site, "calls").row("All tools").cells[2:5] == ["4", "3", "1"]
    median, worst = figure(site, "latency").row("check_file").links
    assert (median[0], worst) == ("4.0 s", ("9.0 s", "site:runs/later#call-1"))
    [(count, href)] = figure(site, "failures").row("type_error").links
    assert (count, listed(site, href)) == ("1", [CALLS])


def test_sessions_are_counted_with_and_without_the_server(record):
    record.cite(
        LOG,
        calls_run(id="sequel"),
        receipt(),
        calls_run(id="idle", session="two", servers={"agda": ()}),
        receipt(id="early", session="two", minute=1),
        receipt("red", id="late", session="two", minute=2),
        calls_run(id="bare", session="three"),
        receipt(id="true", session="three", acceptance=False),
        calls_run(id="torn", session="four", incomplete=True),
        receipt(id="alone", session="five"),
        receipt(id="outside", session=None),
    )
    site = record.draft()
    rows = figure(site, "sessions").one("tbody").all("tr")
    assert {row.cells[0]: row.cells[2:] for row in rows} == {
        "Called the server": ["1", "1"],
        "Had it, and never called": ["1", "0"],
        "No server in the log": ["1", "0"],
        "Calls not logged": ["2", "1"],
    }
    assert listed(site, rows[1].links[0][1]) == ["late", "early", "idle"]


def test_only_the_acceptance_gate_makes_the_history(record):
    record.cite(receipt("red", id="first", minute=1), receipt(), receipt(id="x", acceptance=False))
    site = record.draft()
    gate = figure(site, "gate")
    assert [href for _, href in gate.one("svg").links] == ["site:runs/first", f"site:runs/{GATE}"]
    assert [text for text, _ in gate.one(".ak-keys").links] == ["1 green", "1 red"]
    assert "Not the acceptance gate" in site["runs/x"].one(".ak-notice").words


def test_scripted_runs_are_labelled_and_never_pooled_with_an_agents(record):
    record.report(runs=[calls_run(call(), id="script", scripted=True)], tools="check_file 1")
    alone = record.draft()
    for name in ("index", REPORT, "runs/script"):
        assert alone[name].one(".ak-notice").words.startswith("Scripted.")
    for name in ("reports/index", "runs/index", "lists/scripted/tools/check_file/all"):
        assert "scripted" in [badge.words for badge in alone[name].all(".ak-badge")]
    record.cite(LOG)
    mixed = record.draft()
    assert figure(mixed, "calls").row("check_file").cells[2] == "2"
    assert figure(mixed, "calls", "scripted").row("check_file").cells[2] == "1"


def test_claims_are_marked_in_place_and_lead_to_their_calls(record):
    record.report(
        "We used `check_file` **twice** in all. The gate passed.", [LOG, receipt()], tools=TOOLS
    )
    site = record.draft()
    page = site[REPORT]
    prose = page.one(".ak-prose").all("p")[0]
    assert prose.words == "We used check_file twice in all. The gate passed."
    marked = "".join(each.text for each in prose.all(".ak-claim"))
    assert "twice" in marked and "passed" in marked and "We" not in marked
    calls, gate = (
        page.one("#" + sign.attributes["href"].split("#")[1]) for sign in prose.all(".ak-sign")
    )
    run = f"site:runs/{CALLS}"
    assert [href for _, href in calls.links[1:]] == [run, f"{run}#call-1", f"{run}#call-3"]
    assert gate.links[1:] == [(GATE, f"site:runs/{GATE}")]
    tiles = figure(site, "claims").links
    # The header and the prose both give the count of `check_file`.
    assert [text for text, _ in tiles] == ["3 facts supported", "0 figures unconfirmed"]
    assert len(site[tiles[0][1]].all("q")) == 3


def test_a_report_with_no_runs_is_unverified(record):
    record.report("The gate passed.", tools="check_file about 35")
    site = record.draft()
    assert site[REPORT].one(".ak-notice").words.startswith("Unverified.")
    assert site[REPORT].all(".ak-supported") == []
    tiles = [text for text, _ in figure(site, "claims").links]
    assert tiles == ["0 facts supported", "2 figures unconfirmed"]


def test_every_fault_is_reported_at_once_with_its_file_and_line(record, refusal):
    record.report(runs=[LOG], tools="check_file 5, type_of 1")
    record.report(runs=[receipt(), benchmark("gone")], name="2026-03-02-two")
    record.replace(f"reports/runs/{GATE}.json", "make check", "true")
    (record.root / "reports/runs/gone.json").unlink()
    record.adr("005")
    record.write({"docs/adr/005-other.md": "# ADR-005: Other\n"})
    assert refusal() == [
        ("docs/adr/005-other.md", 1, "bad-adr"),
        (REPORT_FILE, 9, "header-count"),
        ("reports/2026-03-02-two.md", PROSE_LINE + 6, "run-altered"),
        ("reports/2026-03-02-two.md", PROSE_LINE + 6, "run-missing"),
        (f"reports/runs/{GATE}.json", None, "run-altered"),
    ]


def test_reports_are_indexed_by_project_client_and_model(record):
    record.report(harness="Codex CLI 0.170.0, source cli", model="gpt-6.1-sol (OpenAI)")
    harness = "Claude Code 2.1.282; Copilot CLI (version not recorded)"
    record.report(name="2026-03-02-b", harness=harness, model="A (X), then B", repository="o/n")
    site = record.draft()
    pages = ("index", "by/project", "by/client", "by/model")
    assert [[h2.words for h2 in site[f"reports/{page}"].all("h2")] for page in pages] == [
        ["2026-03-02", "2026-03-01"],
        ["acme/proofs", "o/n"],
        ["Claude Code", "Codex CLI", "Copilot CLI"],
        ["A", "B", "gpt-6.1-sol"],
    ]


def test_a_gate_run_shows_what_ran_and_how_it_ended(record):
    run = receipt(
        "contradicted",
        exit_code=0,
        tree="c" * 40,
        checker="agda",
        checker_version="2.8.0",
        seconds=107.0,
        peak_memory_bytes=3 * 2**30,
        coverage=Coverage(checked=2, total=3, missing=("src/B.agda",)),
        findings=(Finding(rule="unchecked", message="B was left out", file="src/B.agda"),),
        diagnostics=(Diagnostic(severity="error", file="A.agda", line=4, message="x != <y>"),),
    )
    record.cite(run, receipt("interrupted", id="cut", exit_code=None))
    site = record.draft()
    page = site[f"runs/{GATE}"]
    tiles = ["contradicted verdict", "0 exit code", "1 min 47 s time", "3.00 GiB peak memory"]
    assert [tile.words for tile in page.all(".ak-tile")] == tiles
    expected = {"Command": "make check", "Toolchain": "agda 2.8.0", "Tree": "c" * 40}
    expected |= {"Coverage": "2 of 3 files checked", "Not checked": "src/B.agda"}
    assert expected.items() <= facts(page).items()
    assert "B was left out" in page.words and "A.agda:4" in page.words
    assert page.one("pre").text == "x != <y>"
    assert site["runs/cut"].all(".ak-tile")[1].words == "unknown exit code"
    assert facts(site["runs/cut"])["Coverage"] == "unknown"


def test_a_reports_note_appears_at_its_call(record):
    record.adr("001")
    notes = f"-  `{CALLS}#3` settled it,\n   as ADR-001 hoped.\n\n   More.\n-  Unlike `{CALLS}#2`."
    record.report(notes, [LOG], tools=TOOLS)
    page = record.draft()[f"runs/{CALLS}"]
    note = page.one("#call-3").one(".ak-note")
    assert [each.words for each in note.all("p")] == [
        f"{CALLS}#3 settled it, as ADR-001 hoped.",
        "More.",
    ]
    assert [href for _, href in note.links[1:]] == ["site:adrs/001-choice", f"site:{REPORT}"]
    assert page.all(".ak-note") == [note]
    assert page.one("#call-2").cells[:5] == ["#2", "type_of", "ok", "5.0 s", "50 ms"]


def test_a_benchmark_shows_tiers_and_its_retrieval_ledger(record):
    ledger = Retrieval(queries=2, hits=40, excluded=1, excluded_names=("+-comm",))
    solved = Attempt(obligation="a", tier="routine", solved=True, status="solved", retrieval=ledger)
    unsolved = Attempt(obligation="b", tier="routine", solved=False, status="exhausted")
    record.cite(benchmark("hay-1", solved, unsolved, control=True))
    site = record.draft()
    page = site["runs/hay-1"]
    assert page.row("routine").cells[2:] == ["1", "2"]
    assert page.one(".ak-notice").words.startswith("Control run.")
    assert page.all("table")[-1].row("a").cells[1:6] == ["2", "–", "40", "–", "1"]
    assert page.one(".ak-names").words == "Excluded: +-comm"
    assert site["runs/index"].row("hay-1").cells[2] == "1 of 2 solved control"


def test_adrs_of_three_styles_show_status_date_and_succession(record):
    record.write(
        {
            "docs/adr/0001-a.md": "# ADR 0001 — First\n\n- Status: accepted\n- Date: 2026-01-01\n",
            "docs/adr/0002-b.md": "<!-- File -->\n\n# ADR 0002: Second\n\n+  **Status**: Draft.\n"
            "+  **Date**: 2026-01-02.\n+  **Supersedes**: ADR 0001.\n",
        }
    )
    record.adr("003", status="Superseded by ADR-002 — 2026-01-03.")
    site = record.draft()
    standing = site["adrs/0002-b"].one(".ak-standing")
    assert standing.words == "Draft 2026-01-02 · Supersedes ADR-0001, ADR-003"
    for name in ("0001-a", "003-choice"):
        assert site[f"adrs/{name}"].one(".ak-notice").links == [("ADR-0002", "site:adrs/0002-b")]
    assert [x.words for x in site["adrs/index"].all(".ak-badge")] == [
        "Accepted",
        "Draft",
        "Superseded",
    ]


def test_the_instruction_and_the_skills_in_force_show_once_each(record):
    block = "<!-- agentkit:begin 1 -->\nRun the gate.\n<!-- agentkit:end -->\n"
    skill = "---\nname: ring\ndescription: Rule: use it\n---\n# Rings\n\nSee [more](gone.md).\n"
    record.write({"AGENTS.md": f"Mine.\n{block}Also mine.", "CLAUDE.md": block, "GEMINI.md": "x"})
    record.write({f"{folder}/skills/ring/SKILL.md": skill for folder in (".claude", ".agents")})
    site = record.draft()
    assert [text for text, _ in site["agents/index"].links] == ["The standing instruction", "Rings"]
    assert site["agents/instruction"].one(".ak-prose").words == "Run the gate."
    assert site["agents/skills/ring"].one(".ak-lead").words == "Rule: use it"
    record.write({"agentkit.yaml": "site:\n  instructions: false\n"})
    assert "agents/index" not in record.draft().names


def test_a_long_list_goes_on_further_pages(record, monkeypatch):
    monkeypatch.setattr(kit, "ROWS_PER_PAGE", 2)
    record.cite(*(receipt(id=f"r{minute}", minute=minute) for minute in range(5)))
    site = record.draft()
    pages = site["runs/index"].all(".ak-tabs")[-1].links
    assert [listed(site, href) for _, href in pages] == [["r4", "r3"], ["r2", "r1"], ["r0"]]


def test_a_template_of_the_users_replaces_the_shipped_one(record):
    record.write({"agentkit.yaml": "templates: own\n", "own/site/overview.html.j2": "Mine"})
    assert record.draft()["index"].words == "Mine"


@pytest.mark.parametrize(
    ("seconds", "shown"),
    [(0, "0 ms"), (0.0012, "1.2 ms"), (0.9996, "1.0 s"), (59.96, "1 min 0 s"), (3725, "1 h 2 min")],
)
def test_durations_round_into_the_next_unit(seconds, shown):
    assert duration(seconds) == shown


def test_a_report_names_its_author_through_a_move_and_later_edits(record):
    record.report(runs=[receipt()])
    (record.root / "reports").rename(record.root / "old")
    record.git("add", "--all")
    record.git("commit", "--quiet", "--message", "Add", "--author", "Ådå <a@example.org>")
    (record.root / "old").rename(record.root / "reports")
    record.commit("Move")
    record.replace(REPORT_FILE, "Alike.", "The same.")
    record.commit("Edit")
    assert record.draft()[REPORT].one(".ak-origin").words == "By Ådå, on acme/proofs"
    record.git("clone", "--quiet", "--depth=1", record.root.as_uri(), "../shallow")
    shallow = type(record)(record.root.with_name("shallow"))
    assert shallow.draft()[REPORT].one(".ak-origin").words == "On acme/proofs"


@pytest.mark.parametrize(
    ("repository", "origin", "settings", "base"),
    [
        ("acme/proofs", "../bare", "", "https://github.com/acme/proofs"),
        ("acme/proofs", "git@example.org:acme/record.git", "", None),
        (
            "acme/proofs",
            "../bare",
            "site: {projects: {acme/proofs: 'https://x.org/p/'}}",
            "https://x.org/p",
        ),
        ("a private repository", "../bare", "", None),
    ],
)
def test_a_public_projects_commits_and_issues_are_links(record, repository, origin, settings, base):
    record.git("remote", "add", "origin", origin)
    record.write({"agentkit.yaml": settings})
    prose = "On abc1234, not def5678, for #12, unlike Agda's issue 7000 and call #12."
    record.report(prose, [receipt(head="abc1234" + "0" * 33)], repository=repository)
    record.replace(REPORT_FILE, "request**: none", "request**: issues 12 and 13, pull request 14")
    page = record.draft()[REPORT]
    outward = [(text, href) for text, href in page.links if href.startswith("http")]
    commit = f"{base}/commit/abc1234{'0' * 33}"
    expected = [
        *((repository, base), ("abc123400000", commit), ("issues 12", f"{base}/issues/12")),
        *(("13", f"{base}/issues/13"), ("pull request 14", f"{base}/pull/14")),
        *(("abc1234", commit), ("#12", f"{base}/issues/12")),
    ]
    assert outward == (expected if base else [])
