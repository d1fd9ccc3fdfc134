"""How each kind of claim is judged."""

import pytest

from agentkit.runs.calls import OtherUse
from tests.support.reports import calls, calls_run, judged, receipt

SUPPORTED, CONTRADICTED, UNVERIFIED = "supported", "contradicted", "unverified"
LOG = [
    *calls("check_file", 4, seconds=2.0),
    *calls("check_file", 3, seconds=3.1),
    *calls("check_file", seconds=14.2),
    *calls("check_file", 3, "rejected", seconds=2.4),
    *calls("check_file", 1, "refused", seconds=2.0),
    *calls("type_of", 3, seconds=20.0),
]


def statuses(sentence, *runs, **options):
    return [status for _, status in judged(sentence, *runs, **options)]


@pytest.mark.parametrize(
    ("sentence", "status"),
    [
        ("`check_file` 12 times.", SUPPORTED),
        ("`check_file` about ten times.", SUPPORTED),
        ("`check_file` at least 5 times.", SUPPORTED),
        ("`check_file` 5 times.", CONTRADICTED),
        ("`check_file` 5 times on the barrel.", UNVERIFIED),
        ("Five `check_file` calls found the fault.", UNVERIFIED),
        ("`check_file` 13 times.", CONTRADICTED),
        ("`check_file` about 35 times.", CONTRADICTED),
        ("I called `check_file` 40 times on the barrel.", CONTRADICTED),
        ("The proof needed forty `check_file` calls.", CONTRADICTED),
        ("In the end, we made 40 calls to `check_file`.", CONTRADICTED),
        ("I wrote the module and ran `check_file` 40 times.", CONTRADICTED),
        ("`check_file` only twice.", CONTRADICTED),
        ("`check_file` 5 times in all.", CONTRADICTED),
        ("`check_file` only twice on the barrel.", UNVERIFIED),
        ("The second module was easy. I called `check_file` only twice.", UNVERIFIED),
        ("The session made 15 calls in all.", SUPPORTED),
        ("The session made 9 calls in all.", CONTRADICTED),
        ("`get_goal` was never called.", SUPPORTED),
        ("`get_goal` was called twice.", CONTRADICTED),
        ("One `get_goal` showed the hypothesis.", CONTRADICTED),
        ("`type_of` was never called.", CONTRADICTED),
        ("The proofs were known, so `type_of` went unused.", CONTRADICTED),
        ("I did not use `type_of` in this session.", CONTRADICTED),
        ("Only `check_file` was used.", CONTRADICTED),
        ("No MCP tools were called.", CONTRADICTED),
        ("`some_tool` was called twice.", UNVERIFIED),
        ("Four `check_file` calls failed.", SUPPORTED),
        ("Three `check_file` calls were rejected.", SUPPORTED),
        ("Two `check_file` calls failed.", CONTRADICTED),
        ("Two `check_file` calls failed on a missing import.", UNVERIFIED),
        ("Only two `check_file` calls failed.", CONTRADICTED),
        ("Five `check_file` calls failed.", CONTRADICTED),
        ("The first `check_file` call was green.", SUPPORTED),
        ("The first `check_file` call was rejected.", UNVERIFIED),
        ("The last `check_file` call was refused.", SUPPORTED),
        ("The first `type_of` call was rejected.", CONTRADICTED),
        ("No `type_of` call failed.", SUPPORTED),
        ("No `check_file` call failed.", CONTRADICTED),
        ("Every `check_file` call succeeded.", CONTRADICTED),
        ("No `get_goal` call failed.", UNVERIFIED),
        ("`check_file` took 2 to 15 s each.", SUPPORTED),
        ("`check_file` took 2 to 3 s each.", UNVERIFIED),
        ("One `check_file` took 14 s.", SUPPORTED),
        ("One `check_file` took 8 s.", CONTRADICTED),
        ("One `check_file` took 10 minutes.", CONTRADICTED),
        ("A typical `check_file` took 2.4 s.", SUPPORTED),
        ("The slowest `check_file` took 14.2 s.", SUPPORTED),
        ("The slowest `check_file` took 3 s.", CONTRADICTED),
        ("Every `check_file` call took under 4 s.", CONTRADICTED),
        ("Each `check_file` took 45 s.", CONTRADICTED),
        ("`type_of` took 1 min in total.", SUPPORTED),
        ("`type_of` answered in 50 ms.", CONTRADICTED),
    ],
)
def test_against_a_whole_log(sentence, status):
    assert statuses(sentence, calls_run(LOG)) == [status]


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("`type_of` on the barrel (20 s) and on a lemma (45 s).", [SUPPORTED, CONTRADICTED]),
        ("`check_file` took 2.0, 3.1 and 14.2 s.", [SUPPORTED]),
        ("`check_file` took 2.0, 14.2 and 14.2 s.", [CONTRADICTED]),
        ("`check_file`: the median call took 14 s.", [CONTRADICTED]),
        ("`type_of` on the barrel (a first load of 12 s).", [UNVERIFIED]),
        ("`type_of` on the barrel (a first load of 50 s).", [CONTRADICTED]),
        ("`type_of` put one operation at 35 ms before and 3 ms after.", [UNVERIFIED] * 2),
        ("`type_of` on the barrel. It was refused at once.", [UNVERIFIED]),
        ("The two `type_of` calls showed the order.", [CONTRADICTED]),
        ("`check_file` 11 times: on the barrel, then on its users.", [CONTRADICTED]),
    ],
)
def test_an_entry_in_the_list_of_tools(entry, expected):
    assert statuses(entry, calls_run(LOG), lists_tools=True) == expected


@pytest.mark.parametrize(
    "text",
    [
        "The gate ran from the shell. All 27 checks used its interfaces.",
        "The gate agreed. Each call's cost (200 to 300 s) was small.",
        "Of the nine failed rounds, most were typos.",
    ],
)
def test_a_figure_of_calls_with_no_tool_beside_it_is_flagged(text):
    assert statuses(text, calls_run(LOG), receipt()) == [UNVERIFIED]


def test_the_whole_in_a_share_is_a_count_too():
    sentence = "Three of the twenty `check_file` calls were rejected."
    assert statuses(sentence, calls_run(LOG)) == [SUPPORTED, CONTRADICTED]


def test_all_green_needs_that_many_green_calls():
    assert statuses("`check_file` 12 times, all green.", calls_run(LOG)) == [
        SUPPORTED,
        CONTRADICTED,
    ]
    sentence = "`check_file` 5 times on the barrel, all green."
    assert statuses(sentence, calls_run(LOG)) == [UNVERIFIED, UNVERIFIED]


def test_none_failed_beside_rejections_speaks_of_breakage():
    sentence = "`check_file` 12 times, 4 rejected, none failed."
    assert CONTRADICTED not in statuses(sentence, calls_run(LOG))


def test_nothing_else_makes_a_grand_total():
    sentence = "`check_file` 12 calls, and no other tool."
    assert statuses(sentence, calls_run(LOG)) == [SUPPORTED, CONTRADICTED]


@pytest.mark.parametrize(
    ("sentence", "status"),
    [
        ("`check_file` 12 times.", UNVERIFIED),
        ("`check_file` 40 times.", UNVERIFIED),
        ("`check_file` at least 12 times.", SUPPORTED),
        ("`check_file` only twice.", CONTRADICTED),
        ("`get_goal` was never called.", UNVERIFIED),
        ("No `type_of` call failed.", UNVERIFIED),
        ("Nine `check_file` calls failed.", UNVERIFIED),
        ("One `check_file` took 10 minutes.", UNVERIFIED),
    ],
)
def test_an_incomplete_log_gives_only_lower_bounds(sentence, status):
    assert statuses(sentence, calls_run(LOG, incomplete=True)) == [status]


def test_an_unanswered_call_may_have_been_anything():
    run = calls_run([*calls("check_file"), *calls("check_file", 1, "unknown", None)])
    for sentence in (
        "One `check_file` died.",
        "No `check_file` call failed.",
        "`check_file` took 9 min.",
    ):
        assert statuses(sentence, run) == [UNVERIFIED]


def test_an_open_call_may_have_been_the_one_failure():
    log = [*calls("check_file", 2, "rejected"), *calls("check_file", 1, "unknown")]
    assert statuses("Only one `check_file` call failed.", calls_run(log)) == [UNVERIFIED]


@pytest.mark.parametrize(
    ("witness", "status"), [("transcript", UNVERIFIED), ("recorder", CONTRADICTED)]
)
def test_an_open_call_that_no_server_saw_may_have_been_denied(witness, status):
    waiting = calls("check_file", 1, "unknown", reason="unanswered", seen_by=(witness,))
    run = calls_run([*calls("check_file", 2), *waiting])
    assert statuses("`check_file` was called only twice.", run) == [status]


def test_a_denied_attempt_may_be_counted_as_a_call():
    denied = OtherUse(key="k", tool="type_of", server="agda", stopped="denied")
    run = calls_run(LOG, others=(denied,))
    assert statuses("`type_of` 4 times.", run) == [UNVERIFIED]
    assert statuses("`type_of` 5 times.", run) == [CONTRADICTED]


def test_a_transcripts_clock_may_include_a_wait_for_permission():
    run = calls_run(calls("type_of", seconds=90.0, seen_by=("transcript",)))
    assert statuses("`type_of` answered in 50 ms.", run) == [UNVERIFIED]


def test_a_total_may_keep_to_one_server():
    run = calls_run([*LOG, *calls("get_issue", 4, server="github")])
    assert statuses("The session made 15 calls in all.", run) == [UNVERIFIED]


def test_a_sessions_runs_count_together():
    assert statuses("`check_file` 24 times.", calls_run(LOG), calls_run(LOG)) == [SUPPORTED]


EARLIER = {"minutes_ago": 30, "sources": "0" * 64}


@pytest.mark.parametrize(
    ("receipts", "status"),
    [
        ([], UNVERIFIED),
        ([receipt()], SUPPORTED),
        ([receipt("red", 30), receipt()], SUPPORTED),
        ([receipt(minutes_ago=30), receipt("interrupted")], SUPPORTED),
        ([receipt(minutes_ago=30), receipt("red")], UNVERIFIED),
        ([receipt(**EARLIER)], UNVERIFIED),
        ([receipt("red", **EARLIER)], UNVERIFIED),
        ([receipt(**EARLIER), receipt("red")], CONTRADICTED),
        ([receipt("contradicted")], CONTRADICTED),
        ([receipt("timeout")], UNVERIFIED),
        ([receipt(acceptance=False, command="true")], UNVERIFIED),
        ([receipt(primary=False, gate="docs", command="make docs")], UNVERIFIED),
    ],
)
def test_only_a_green_receipt_of_the_final_sources_supports_a_pass(receipts, status):
    assert statuses("After the repair, the gate passed.", *receipts) == [status]


def test_a_verdict_at_the_end_of_a_list_is_a_claim():
    sentence = "Final gate: `make check` from source, 212 modules, exit 0."
    assert statuses(sentence, receipt("red")) == [CONTRADICTED]


def test_a_further_gate_is_judged_by_its_own_receipts():
    receipts = receipt("red"), receipt(primary=False, gate="docs", command="make docs")
    assert statuses("The docs gate passed, and `make docs` exited 0.", *receipts) == [SUPPORTED] * 2
    assert statuses("`make check` exited 0.", *receipts) == [CONTRADICTED]


def test_a_failure_of_the_gate_is_never_contradicted():
    assert statuses("The gate failed.", receipt("red", **EARLIER), receipt()) == [SUPPORTED]
    assert statuses("The gate failed.", receipt()) == [UNVERIFIED]


def test_check_project_needs_a_green_call_and_a_receipt():
    green, red = (calls_run(calls("check_project", 1, each)) for each in ("ok", "rejected"))
    assert statuses("`check_project` passed.", green, receipt()) == [SUPPORTED]
    assert statuses("`check_project` passed.", green) == [UNVERIFIED]
    assert statuses("`check_project` passed.", red, receipt()) == [CONTRADICTED]
    assert statuses("`check_project` failed.", red) == [SUPPORTED]
