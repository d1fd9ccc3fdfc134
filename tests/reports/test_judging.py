"""How each kind of claim is judged."""

import pytest

from agentkit.runs.calls import OtherUse
from benchmarks.figures import claims_of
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
        ("I made three slow `check_file` calls.", UNVERIFIED),
        ("I made three MCP `check_file` calls.", CONTRADICTED),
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
        ("`type_of` never took 90 s.", UNVERIFIED),
        ("`type_of` never took more than 5 s.", CONTRADICTED),
        ("The first call took 10 minutes.", CONTRADICTED),
        ("The first attempt took 10 minutes.", UNVERIFIED),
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
        ("`type_of` took 20 s instead of 2 s.", [SUPPORTED, UNVERIFIED]),
        ("`type_of` took 20 s, of which 8 s was the load.", [SUPPORTED, UNVERIFIED]),
        ("`type_of` showed the module's own cost, 90 s.", [UNVERIFIED]),
        ("`type_of` took 90 s in this session.", [CONTRADICTED]),
        ("`type_of` on the barrel in a session of 90 s.", []),
        ("`check_file` on the new modules, and all five check.", []),
        ("Three 9 s `check_file` calls.", [UNVERIFIED] * 2),
        ("`check_file` (2.4 s red, 14.2 s green).", [SUPPORTED] * 4),
        ("`check_file` (2.4 s green, 14.2 s red).", [SUPPORTED, UNVERIFIED] * 2),
        ("`check_file` on the barrel: green.", [UNVERIFIED]),
        ("`type_of` on the barrel: green.", [SUPPORTED]),
        ("`type_of` on the barrel, after the lint (red).", [UNVERIFIED]),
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
        "The proof took 40 rounds.",
        "The gate agreed. The proof took 40 rounds.",
        "The gate agreed. No candidate was rejected.",
    ],
)
def test_a_figure_of_calls_with_no_tool_beside_it_is_flagged(text):
    assert statuses(text, calls_run(LOG), receipt()) == [UNVERIFIED]


@pytest.mark.parametrize(("label", "expected"), [("What worked", [UNVERIFIED]), ("The task", [])])
def test_a_section_on_the_server_need_not_name_it(label, expected):
    text = f"# A report\n\nIntro.\n\n+  **{label}**.  The barrel came back in 90 s.\n"
    assert [claim.status for claim in claims_of(text, [calls_run(LOG)])] == expected


@pytest.mark.parametrize(("green", "status"), [(8, SUPPORTED), (20, UNVERIFIED)])
def test_a_bare_outcome_is_of_the_calls_just_counted(green, status):
    text = f"The gate ran last. All 12 checks used its interfaces; {green} were green."
    assert statuses(text, calls_run(LOG), receipt()) == [SUPPORTED, status]


def test_a_denial_does_not_hide_a_later_figure():
    assert statuses("`check_file` needed no restart in 40 calls.", calls_run(LOG)) == [UNVERIFIED]
    assert statuses("I did not make 40 calls.", calls_run(LOG)) == []


@pytest.mark.parametrize("seconds", [20, 90])
def test_a_time_that_may_be_another_programs_is_neither_confirmed_nor_refused(seconds):
    sentence = f"`type_of` and a command-line `agda` both took {seconds} s."
    assert statuses(sentence, calls_run(LOG)) == [UNVERIFIED]


@pytest.mark.parametrize(
    ("ends", "status"), [("2.0 to 3.1", SUPPORTED), ("2.4 to 3.1", UNVERIFIED)]
)
def test_calls_just_past_the_end_of_a_range_leave_it_unconfirmed(ends, status):
    assert statuses(f"`check_file` took {ends} s on the lemmas.", calls_run(LOG)) == [status]


def test_a_time_is_not_confirmed_by_one_of_a_crowd():
    crowd = [call for tenths in range(20, 40) for call in calls("check_file", seconds=tenths / 10)]
    sentence = "`check_file` took 3.0 s on the barrel."
    assert statuses(sentence, calls_run(crowd)) == [UNVERIFIED]
    assert statuses(sentence, calls_run(crowd[8:12])) == [SUPPORTED]


@pytest.mark.parametrize(
    ("times", "status"),
    [
        ("30 to 65", SUPPORTED),
        ("15 to 65", UNVERIFIED),
        ("30 to 90", UNVERIFIED),
        ("30, 40 and 65", SUPPORTED),
        ("30, 50 and 65", UNVERIFIED),
    ],
)
def test_each_figure_given_for_several_gates_is_one_of_theirs(times, status):
    receipts = [receipt(minutes_ago=each, seconds=each) for each in (30, 40, 65)]
    assert statuses(f"The gate took {times} s.", *receipts) == [status]


@pytest.mark.parametrize("text", ["I ran the gate. It passed.", "The gate passed locally."])
def test_a_loosely_worded_pass_is_read(text):
    assert statuses(text, receipt()) == [SUPPORTED]
    assert statuses(text, receipt("red")) == [UNVERIFIED]


def test_a_gates_memory_is_read_from_its_unit_alone():
    run = receipt(peak_memory_bytes=3 * 2**30)
    assert statuses("The gate needed 3 GB.", run) == [SUPPORTED]
    assert statuses("The gate needed 9 GB.", run) == [UNVERIFIED]
    assert statuses("The gate peaked at 9 GB.", run) == [CONTRADICTED]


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
