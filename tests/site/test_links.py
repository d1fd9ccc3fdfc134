import pytest

from tests.support.record import CALLS, GATE, PROSE_LINE, benchmark, call, calls_run, receipt

REPORT, REPORT_FILE = "reports/2026-03-01-one", "reports/2026-03-01-one.md"
ADR = "site:adrs/004-choice"


def paragraph(record):
    return record.draft()[REPORT].one(".ak-prose").all("p")[0]


def with_sections(record):
    record.adr("004", "### 2. Levels\n\n### 2.1 Lifts\n\n### 9.  Names\n\n## Consequences")


@pytest.mark.parametrize(
    ("written", "shown", "target"),
    [
        ("ADR-004", "ADR-004", ADR),
        ("ADR 0004", "ADR 0004", ADR),
        ("ADR\n004", "ADR 004", ADR),
        ("`ADR-004`", "ADR-004", ADR),
        ("[ADR-004][]", "ADR-004", ADR),
        ("[ADR-004][ADR-004]", "ADR-004", ADR),
        ("[ADR-004](../docs/adr/004-choice.md)", "ADR-004", ADR),
        ("ADR-004 §2", "ADR-004 §2", f"{ADR}#s-2-levels"),
        ("ADR 0004 § 2.1", "ADR 0004 § 2.1", f"{ADR}#s-21-lifts"),
        ("[ADR 0004] § 9", "ADR 0004 § 9", f"{ADR}#s-9--names"),
        ("ADR-004 §Consequences", "ADR-004 §Consequences", f"{ADR}#s-consequences"),
        ("ADR-004 §77", "ADR-004 §77", ADR),
        ("[it](../docs/adr/004-choice.md#9-names)", "it", f"{ADR}#s-9--names"),
        ("[it](/docs/adr/004-choice.md)", "it", ADR),
    ],
)
def test_each_spelling_of_an_adr_becomes_a_link_with_a_backlink(record, written, shown, target):
    with_sections(record)
    record.report(f"As {written} says.")
    site = record.draft()
    prose = site[REPORT].one(".ak-prose").all("p")[0]
    assert prose.words == f"As {shown} says."
    assert {href for _, href in prose.links} == {target}
    assert site[ADR].one("#cited-by").links == [("2026-03-01: A session", f"site:{REPORT}")]


@pytest.mark.parametrize(("file", "backlinks"), [("004-choice.md", 1), ("004-theirs.md", 0)])
def test_a_defined_reference_keeps_its_own_address(record, file, backlinks):
    record.adr("004")
    record.report(f"As [ADR-004][] says.\n\n[ADR-004]: https://example.org/{file}")
    assert paragraph(record).links == [("ADR-004", f"https://example.org/{file}")]
    assert len(record.draft()[ADR].all("#cited-by")) == backlinks


def test_an_autolink_within_a_link_is_part_of_its_text(record):
    record.report("[see <https://a.example>](https://b.example)")
    assert paragraph(record).links == [("see https://a.example", "https://b.example")]


def test_nothing_in_code_becomes_a_link(record):
    record.adr("004")
    record.cite(receipt())
    record.report(f"`show {GATE} ADR-004`\n\n```\n{GATE} ADR-004\n```\n\n    {GATE} ADR-004")
    site = record.draft()
    assert site[REPORT].one(".ak-prose").links == []
    assert site[ADR].all("#cited-by") == site[f"runs/{GATE}"].all("#cited-by") == []


@pytest.mark.parametrize(
    ("written", "runs"),
    [
        (f"See {GATE}.", [GATE]),
        (f"See `{GATE}`.", [GATE]),
        (f"See [it](runs/{GATE}.json).", [GATE]),
        ("See `split-m15` and split-m15, not split-m15-b/ or a/split-m15.", ["split-m15"] * 2),
        ("See run final, or `final`, but not the final word.", ["final"] * 2),
        ("| Run |\n|---|\n| final |", ["final"]),
        ("See `suite-mcp-1` and `-2`, but not `-3`.", ["suite-mcp-1", "suite-mcp-2"]),
        (f"See `{CALLS}#1`.", [f"{CALLS}#call-1"]),
    ],
)
def test_each_spelling_of_a_run_becomes_a_link_with_a_backlink(record, written, runs):
    names = ("split-m15", "final", "suite-mcp-1", "suite-mcp-2")
    record.cite(receipt(), calls_run(call()), *map(benchmark, names))
    record.report(written)
    site = record.draft()
    links = site[REPORT].one(".ak-prose").links
    assert [href for _, href in links] == [f"site:runs/{run}" for run in runs]
    for _, href in links:
        assert site[href].one("#cited-by").links == [("2026-03-01: A session", f"site:{REPORT}")]


def test_a_starred_name_leads_to_the_runs_that_it_covers(record):
    record.cite(*map(benchmark, ("suite-a", "suite-b", "suites", "gate-1")))
    record.report("See `suite-*` and `none-*`, or any `gate-*`.")
    [(text, href)] = paragraph(record).links
    listed = record.draft()[href].all(".ak-run")
    assert (text, [run.words for run in listed]) == ("suite-*", ["suite-b", "suite-a"])


@pytest.mark.parametrize(
    ("repository", "written", "target"),
    [
        ("acme/proofs", "ADR-002", "adrs/002-choice"),
        ("acme/air", "ADR 0002", "adrs/acme/air/0002-choice"),
        ("acme/air", "ADR 2", "adrs/acme/air/0002-choice"),
        ("acme/ledger", "ADR 0002", "adrs/acme/ledger/0002-choice"),
        ("acme/air", "ADR-002", "adrs/002-choice"),
        ("acme/air", "ledger's ADR 0002", "adrs/acme/ledger/0002-choice"),
        ("acme/proofs", "ADR 0002 of acme/air", "adrs/acme/air/0002-choice"),
        ("fork/air", "ADR 0002", "adrs/acme/air/0002-choice"),
        ("acme/proofs", "ADR 0002", None),
        ("acme/stranger", "ADR-002", None),
        ("a private repository", "ADR-002", None),
        ("acme/proofs", "ADR-003", None),
    ],
)
def test_colliding_numbers_are_told_apart_or_left_alone(record, repository, written, target):
    record.git("remote", "add", "origin", "https://example.org/acme/proofs.git")
    record.write(
        {"agentkit.yaml": "adrs:\n  others:\n    acme/air: air\n    acme/ledger: ledger\n"}
    )
    record.adr("002")
    record.adr("0002", folder="air")
    record.adr("0002", folder="ledger")
    record.report(f"As {written} says.", repository=repository)
    assert [href for _, href in paragraph(record).links] == ([f"site:{target}"] if target else [])
    warnings = [(each.line, each.rule) for each in record.draft().warnings]
    assert warnings == ([] if target else [(PROSE_LINE, "unknown-adr")])


@pytest.mark.parametrize(
    "link", ["[a](gone.md)", "[a](#nowhere)", "[a](../docs/adr/004-choice.md#no)", f"`{CALLS}#2`"]
)
def test_a_dead_link_stops_the_build_at_its_line(record, refusal, link):
    record.adr("004")
    record.cite(calls_run(call()))
    record.report(f"First line,\nthen {link}.")
    assert refusal() == [(REPORT_FILE, PROSE_LINE + 1, "dead-link")]


@pytest.mark.parametrize(
    ("origin", "settings", "base"),
    [
        ("git@github.com:acme/proofs.git", "", "https://github.com/acme/proofs/blob/HEAD"),
        ("https://me:pw@github.com/acme/proofs", "", "https://github.com/acme/proofs/blob/HEAD"),
        ("../bare", "site:\n  source_url: https://example.org/x/\n", "https://example.org/x"),
        ("../bare", "", None),
    ],
)
def test_a_file_of_the_repository_is_no_dead_link(record, origin, settings, base):
    record.git("remote", "add", "origin", origin)
    record.write({"src/A b.agda": "", "agentkit.yaml": settings})
    record.report("See [the module](../src/A%20b.agda#L3).")
    prose = paragraph(record)
    assert prose.words == "See the module."
    assert prose.links == ([("the module", f"{base}/src/A%20b.agda#L3")] if base else [])


def test_a_run_that_an_adr_cites_has_to_be_in_the_record(record, refusal):
    record.adr("001", f"Because of `{GATE}`.")
    assert refusal() == [("docs/adr/001-choice.md", 9, "run-missing")]
    record.cite(receipt())
    site = record.draft()
    assert site["adrs/001-choice"].one("#evidence").links == [(GATE, f"site:runs/{GATE}")]
    assert site[f"runs/{GATE}"].one("#cited-by").links[0][1] == "site:adrs/001-choice"


def test_an_uncited_run_in_a_reports_prose_is_only_a_warning(record):
    record.report(f"Unlike `{GATE}`.")
    [warning] = record.draft().warnings
    assert (warning.line, warning.rule) == (PROSE_LINE, "run-missing")
    assert f"agentkit runs cite {GATE}" in warning.message


def test_the_users_pages_have_the_same_links(record):
    record.adr("004")
    record.cite(receipt())
    record.write(
        {
            "agentkit.yaml": "site:\n  pages: [docs, NOTES.md]\n",
            "NOTES.md": "---\ntitle: hidden\n---\nSee [why](docs/a/why.md#the-cause).\n",
            "docs/a/why.md": f"# Why\n\n## The cause\n\nADR-004 and {GATE}.\n",
        }
    )
    site = record.draft()
    assert site["pages/index"].links == [("Why", "site:pages/a/why"), ("NOTES", "site:pages/NOTES")]
    assert site["pages/NOTES"].one(".ak-prose").links == [("why", "site:pages/a/why#s-the-cause")]
    assert "hidden" not in site["pages/NOTES"].text
    targets = [href for _, href in site["pages/a/why"].one(".ak-prose").links]
    assert targets == [ADR, f"site:runs/{GATE}"]
