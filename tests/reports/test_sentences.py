"""What is found in prose. The corpus is model-written and model-labelled."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from agentkit.reports.claims.prose import prose_statements
from agentkit.reports.claims.sentence import Context
from agentkit.reports.claims.tally import tally_statements
from agentkit.reports.claims.vocabulary import AGDA_TOOLS, vocabulary_of
from agentkit.reports.markdown import blocks, parser
from tests.support.programs import samples
from tests.support.reports import calls, calls_run, judged, receipt


def corpus(name):
    lines = (Path(__file__).parent / "corpus" / name).read_text().splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def label(text):
    tool, kind, *bounds = (None if word == "-" else word for word in text.split())
    return tool, kind, float(bounds[0]), bounds[-1] and float(bounds[-1])


def found(markdown, lists_tools=False, tool="check_file"):
    statements = judged(markdown, calls_run(calls(tool)), lists_tools=lists_tools)
    return {(each.tool, each.kind, each.low, each.high) for each, _ in statements}


def session(count, outcome, seconds, verdict):
    log = [call for tool in AGDA_TOOLS for call in calls(tool, count, outcome, seconds)]
    return calls_run(log), receipt(verdict)


CLAIMS = [line.split(" => ") for line in corpus("claims.txt")]
# Between them, these contradict any firm statement that the traps could be taken for.
HOSTILE = [
    session(0, "ok", 1, "red"),
    session(3, "ok", 1, "green"),
    session(3, "rejected", 100, "red"),
]


def is_accused(markdown):
    return any(
        status == "contradicted" for runs in HOSTILE for _, status in judged(markdown, *runs)
    )


@pytest.mark.parametrize(("sentence", "labels"), CLAIMS)
def test_claims_are_found_however_the_sentence_is_cased_and_wrapped(sentence, labels):
    expected = set(map(label, labels.split(";")))
    # The labels leave out successes, shares of a count and the gate's figures.
    assert expected <= (claims := found(sentence))
    assert found(sentence.upper()) == claims
    assert found(re.sub(r" (?=[a-z`])", "\n", sentence)) == claims


@pytest.mark.parametrize("sentence", corpus("traps.txt"))
def test_no_log_contradicts_a_trap(sentence):
    assert not is_accused(sentence)


@pytest.mark.parametrize(
    "sentence",
    [
        "No `get_goal` and no `fill_hole`.",
        "Not once did I call `type_of`.",
        "`check_project` was not run at any point.",
        "The search tools, `search_by_name` and `exports_of`, were not exercised.",
        "After review I re-ran `check_file` twelve times.",
        "We invoked `check_file` on fourteen occasions.",
        "`check_file` was called 3 times and failed on 2 of them.",
        "`fill_hole` ran 3 times (1 accepted, 2 type errors).",
    ],
)
def test_a_plain_falsehood_is_contradicted(sentence):
    assert "contradicted" in {status for _, status in judged(sentence, *HOSTILE[1])}


@pytest.mark.parametrize(
    "sentence",
    [
        "`normalize` choked on a record.",
        "I skipped `get_goal`.",
        "`type_of` came in handy 9 times.",
    ],
)
def test_a_doubtful_reading_is_found_and_left_unverified(sentence):
    assert [status for _, status in judged(sentence, *HOSTILE[1])] == ["unverified"]


def test_a_share_of_the_calls_is_not_all_of_them():
    assert ("check_file", "failures", 6, 6) in found("Half of the 12 `check_file` calls failed.")
    assert ("check_file", "failures", 1, None) in found("Most of the 12 `check_file` calls failed.")


def test_tool_names_come_from_the_runs():
    assert found("`lookup` ran twice.", tool="lookup") == {("lookup", "calls", 2, 2)}
    assert found("`lookup` ran twice.") == set()
    assert found("The lookup ran twice.", tool="lookup") == set()


@pytest.mark.parametrize(("lists_tools", "status"), [(True, "contradicted"), (False, "unverified")])
def test_bare_figures_are_refused_only_in_the_list_of_tools(lists_tools, status):
    judgements = judged("`check_file` 12, `type_of` (4).", *HOSTILE[1], lists_tools=lists_tools)
    assert [each for _, each in judgements] == [status, status]


def test_a_place_holds_just_the_words_of_its_claim():
    text = "After lunch `check_file` ran 12 times, 2 to 3 s each, and the gate passed at last."
    places = [text[each.start : each.end] for each, _ in judged(text, calls_run([]))]
    assert places == ["`check_file` ran 12 times", "2 to 3 s", "gate passed"]


def test_outside_samples():
    lines = (samples() / "report-forms.jsonl").read_text().splitlines()
    for sample in map(json.loads, lines):
        text = next(blocks(parser().parse(sample["text"]))).text
        expected = {
            (each["tool"], each["kind"], each["low"], each["high"]) for each in sample["claims"]
        }
        if sample["where"] == "prose":
            claims = found(sample["text"], text.startswith("Tools used"))
            assert expected <= claims or "by leading code" in text
            assert expected or not is_accused(sample["text"])
        elif text.startswith("Tools called: "):
            tally = tally_statements(text, len("Tools called: "), vocabulary_of([]))
            assert {(each.tool, each.kind, each.low, each.high) for each in tally} == expected


WORDS = sorted(
    {
        word
        for line in (*corpus("traps.txt"), *(each for each, _ in CLAIMS))
        for word in line.split()
    }
)
FIGURES = [
    "0",
    "1",
    "1e999",
    "9" * 400,
    "0.5",
    "half",
    "a",
    "hundred",
    "-",
    "+",
    "s",
    "ms",
    "٣",
    "²",
]


@given(
    st.lists(st.sampled_from(WORDS) | st.sampled_from(FIGURES) | st.text(max_size=4), max_size=25)
)
@example(["+", "0", '"`check_file`'])
def test_any_text_gives_well_formed_statements(parts):
    text, vocabulary = " ".join(parts), vocabulary_of(["check_file"])
    statements = prose_statements(text, Context(vocabulary, lists_tools=True))
    for each in (*statements, *tally_statements(text, 0, vocabulary)):
        assert 0 <= each.start < each.end <= len(text)
        assert 0 <= each.low <= (each.low if each.high is None else each.high) < float("inf")
