import json
from math import comb

import pytest

from agentkit.bench.paired import Pairs
from agentkit.project.checkout import find_checkout
from agentkit.runs.benchmark import Attempt, BenchmarkRun
from agentkit.runs.identity import now
from agentkit.runs.store import Store
from tests.support.installing import cli
from tests.support.record import GATE, receipt

STATUS = {"+": "solved", "-": "exhausted", "r": "restated", "?": "anomaly"}


def stored(repo, run_id, results, digests=None, **fields):
    attempts = tuple(
        Attempt(
            obligation=f"lemma-{number}",
            tier="routine",
            solved=mark == "+",
            status=STATUS[mark],
            digest=digests and digests[number],
        )
        for number, mark in enumerate(results)
    )
    run = BenchmarkRun(id=run_id, started=now(), harness="agentkit", attempts=attempts, **fields)
    Store(find_checkout(repo.root)).save(run)


def compared(repo, *options):
    return json.loads(cli(repo, "bench", "compare", "a", "b", "--json", *options).stdout)


def outcomes(size, first, second):
    """Each table of pairs with its chance, where one side alone solves at those rates."""
    for ours in range(size + 1):
        for theirs in range(size - ours + 1):
            ways = comb(size, ours) * comb(size - ours, theirs)
            chance = first**ours * second**theirs * (1 - first - second) ** (size - ours - theirs)
            if ways * chance > 1e-9:
                yield Pairs(size, ours, theirs), ways * chance


@pytest.mark.parametrize(
    ("first", "second", "p"),
    [(0, 0, 1), (0, 5, 2 / 32), (6, 0, 2 / 64), (1, 7, 18 / 256), (4, 4, 1), (0, 2000, 0)],
)
def test_the_test_is_exact(first, second, p):
    assert Pairs(2000, first, second).p_value() == pytest.approx(p)


@pytest.mark.parametrize(("first", "second"), [(0, 0.1), (0.05, 0.2), (0.2, 0.4), (0.1, 0.1)])
@pytest.mark.parametrize("size", [12, 55])
def test_the_interval_holds_the_truth_as_often_as_it_says(size, first, second):
    held = 0
    for pairs, chance in outcomes(size, first, second):
        low, high = pairs.interval()
        held += chance * (low <= second - first <= high)
    assert held > 0.935


@pytest.mark.parametrize(("first", "second"), [(0, 10), (5, 20), (20, 40), (0, 50)])
def test_a_suite_of_the_size_asked_for_shows_the_difference(first, second):
    size = Pairs(100, first, second).size_to_show((second - first) / 100)
    tables = outcomes(size, first / 100, second / 100)
    assert 0.79 < sum(chance for pairs, chance in tables if pairs.p_value() < 0.05) < 0.92


def test_a_small_suite_is_called_too_small(repo):
    stored(repo, "a", "++r-------")
    stored(repo, "b", "+-++++----")
    result = compared(repo)
    assert (result["first"]["alone"], result["second"]["solved"]) == (["lemma-1"], 5)
    assert (result["difference"], result["p_value"], result["too_small"]) == (0.3, 0.375, True)
    text = cli(repo, "bench", "compare", "a", "b").stdout
    assert f"too small to tell. It takes about {result['needed']} pairs" in text


def test_a_real_difference_names_the_better_run_and_its_labels(repo):
    stored(repo, "a", "+" * 8, control=True, corpus_digest="one")
    stored(repo, "b", "-" * 8, scripted=True, corpus_digest="two")
    text = cli(repo, "bench", "compare", "a", "b").stdout
    for phrase in ("a solves more", "a is a control", "b is scripted", "different libraries"):
        assert phrase in text


def test_runs_that_agree_are_not_called_equal_unless_the_suite_is_large_enough(repo):
    stored(repo, "a", "+-" * 50)
    stored(repo, "b", "+-" * 50)
    result = compared(repo)
    assert result["too_small"]
    assert result["interval"][0] < 0 < result["interval"][1]
    assert not compared(repo, "--difference=20")["too_small"]


def test_what_makes_no_pair_is_left_out_and_named(repo):
    stored(repo, "a", "+?+++", digests="abcde")
    stored(repo, "b", "-+?-", digests="abcX")
    result = compared(repo)
    assert result["pairs"] == 1
    assert result["left_out"] == {
        "not measured": ["lemma-1", "lemma-2"],
        "changed between the runs": ["lemma-3"],
        "in one run only": ["lemma-4"],
    }


def test_runs_that_cannot_be_compared_are_refused(repo):
    stored(repo, "a", "+")
    stored(repo, "b", "?")
    Store(find_checkout(repo.root)).save(receipt())
    for other, cause in (("b", "no obligation in common"), (GATE, "no benchmark"), ("c", "no run")):
        assert cause in cli(repo, "bench", "compare", "a", other, expect=2).stderr
