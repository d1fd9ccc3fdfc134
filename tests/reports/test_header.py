import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from agentkit.reports.claims.facts import Facts
from agentkit.reports.claims.reading import read_claims
from agentkit.reports.document import read_report
from agentkit.reports.generated import bullet, header_values
from agentkit.reports.identity import identity_status
from tests.support.reports import calls, calls_run

RUN = calls_run([*calls("check_file", 12), *calls("type_of", 2)])


@pytest.fixture(scope="module")
def header_of(tmp_path_factory):
    path = tmp_path_factory.mktemp("header") / "report.md"

    def read(label, value):
        path.write_text(bullet(f"+  **{label}**: ", f"{value}."))
        return read_report(path)

    return read


def contradicted(report, *runs):
    claims, _ = read_claims(report, Facts(runs, lambda: None))
    assert claims
    return [claim.tool for claim in claims if claim.status == "contradicted"]


@pytest.mark.parametrize(
    "value",
    [
        "check_file 12, type_of 2",
        "type_of 2 and check_file 12",
        "CHECK_FILE 12, Type_Of 2",
        "`check_file` twelve times; `type_of` twice",
        "check_file: 12, type_of: 2",
        "check_file (12), type_of (2 calls)",
        "check_file ×12, type_of x2",
        "12 check_file, 2 calls to type_of",
        "mcp__agda__check_file 12, mcp__agda__type_of 2",
        "check_file about 10, type_of at least 1",
        "check_file 10 to 15, type_of",
        "check_file 12 (9 green, 3 red), type_of 2",
        "check_file 11 (plus 1 probe), type_of 2",
        "check_file 12, type_of 2, get_goal 0; 14 calls in all, over 2 days",
        "check_file 12, type_of 2 (no get_goal)",
        "check_file 12, type_of 2, but no get_goal",
        "check_file 12, type_of 2; get_goal and fill_hole were not used",
        "check_file 12, type_of 2; normalize 7, sent by a script",
        "check_file 12, type_of 2, rejected 3",
        "check_file 12 (9 green plus 3 red), type_of 2",
        "check_file 9 (and 3 more after the rebase), type_of 2",
        "check_file 11, plus 1 probe; type_of, twice",
        "check_file 8 in the first sitting and 4 in the second, type_of 2",
        "check_file 12, 9 on one file and 3 on another; type_of 2",
        "check_file 10 (not counting 2 cancelled calls), type_of 2",
        "check_file 12 (not counting 2 cancelled calls), type_of 2",
        "12× check_file, 2× type_of (14 calls)",
        "14 calls: check_file = 12 / type_of = 2",
        "check_file approx. 11 + type_of 2, for a total of 14",
        "check_file 12 in total: 9 on one file and 3 on another; type_of 2",
        "check_file perhaps 11, type_of 2",
        "14 calls",
        "not recorded",
    ],
)
def test_a_true_header_is_not_contradicted(header_of, value):
    assert contradicted(header_of("Tools called", value), RUN) == []


@pytest.mark.parametrize(
    ("value", "tools"),
    [
        ("check_file 11, type_of 2", ["check_file"]),
        ("check_file 13, type_of 2", ["check_file"]),
        ("check_file about 6, type_of 2", ["check_file"]),
        ("check_file 12 (plus 1 probe), type_of 2", ["check_file"]),
        ("check_file 12", ["type_of"]),
        ("check_file 12, type_of 2, lean_goal 1", ["lean_goal"]),
        ("check_file 12, type_of 2, get_goal", ["get_goal"]),
        ("check_file 12, type_of 2; 15 calls in all", [None]),
        ("check_file 12, type_of 2 (15 calls in all)", [None]),
        ("check_file and type_of, twice each", ["check_file"]),
        ("none", [None]),
        ("none recorded", [None]),
        ("several", ["check_file", "type_of"]),
    ],
)
def test_header_counts_are_totals(header_of, value, tools):
    assert contradicted(header_of("Tools called", value), RUN) == tools


def test_a_header_may_leave_out_another_server(header_of):
    other = calls_run(calls("get_issue", server="github"))
    assert contradicted(header_of("Tools called", "check_file 12, type_of 2"), RUN, other) == []


NAMES = st.from_regex(r"[a-z]{1,6}([_.-][a-z0-9]{1,4}){0,2}", fullmatch=True) | st.text(
    min_size=1, max_size=8
)


@given(st.dictionaries(NAMES, st.integers(1, 30), min_size=1, max_size=8), st.booleans())
@example({"search": 1, "Search": 2, "\x1e": 1, "\x1f": 1}, False)
def test_a_generated_tally_is_supported(header_of, counts, incomplete):
    log = [call for tool, count in counts.items() for call in calls(tool, count)]
    run = calls_run(log, incomplete=incomplete)
    report = header_of("Tools called", header_values([run])["Tools called"])
    claims, _ = read_claims(report, Facts([run], lambda: None))
    assert {claim.status for claim in claims} == {"supported"}
    assert sum(claim.low for claim in claims) == len(log)


@pytest.mark.parametrize(
    ("label", "stated", "status"),
    [
        ("Harness", "Claude Code 2.1.340", "supported"),
        ("Harness", "Claude Code (version not recorded)", "supported"),
        ("Harness", "claude code 2.1 (Agda 2.8.0)", "supported"),
        ("Harness", "Claude Code 2.1.282", "contradicted"),
        ("Harness", "Codex CLI 0.170.0", "contradicted"),
        ("Harness", "my own wrapper", "unverified"),
        ("Harness", "not recorded", None),
        ("Model", "Claude Opus 5.5 (Anthropic)", "supported"),
        ("Model", "Opus 5", "supported"),
        ("Model", "Claude Opus 5.5, then Claude Fable 5.2 (Anthropic)", "unverified"),
        ("Model", "Claude Opus 4.1", "contradicted"),
        ("Model", "Claude Sonnet 5.5", "contradicted"),
        ("Model", "gpt-6.1-sol (OpenAI)", "contradicted"),
        ("Model", "the default one", "unverified"),
        ("Effort", "High", "supported"),
        ("Effort", "high (medium at first)", "unverified"),
        ("Effort", "xhigh", "contradicted"),
        ("Effort", "extra high", "contradicted"),
        ("Effort", "not set", "unverified"),
    ],
)
def test_client_model_and_effort(label, stated, status):
    models = ("claude-opus-5-5-20261001[1m]", "claude-haiku-5")
    run = calls_run(
        [], client="Claude Code", client_version="2.1.340", models=models, efforts=("high",)
    )
    assert identity_status(label, stated, [run]) == status
    assert identity_status(label, stated, [calls_run([])]) in ("unverified", None)
