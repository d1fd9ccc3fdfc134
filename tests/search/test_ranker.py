import numpy as np
import pytest

from agentkit.bench.bootstrap import mean_interval
from agentkit.index.index import Index
from agentkit.search.catalogue import Catalogue
from agentkit.search.ranker import Ranker, expanded
from agentkit.search.scope import scope_at
from agentkit.search.sheets import SheetMaker
from agentkit.search.tables import join_sheets
from agentkit.search.weights import SHIPPED, fit_weights, read_weights
from tests.search.conftest import catalogue_of
from tests.support.installing import cli


def premises(catalogue, name, excluded=()):
    lemma = catalogue.index.get(name)
    scope = scope_at(catalogue, lemma.module, lemma.line).without(catalogue, excluded)
    rows = Ranker(catalogue).premises(catalogue.statement(catalogue.row_of[lemma.name]), scope, 100)
    return [catalogue.short_names[row] for row in rows]


def test_a_proofs_premises_rank_high_and_nothing_later_is_offered(catalogue):
    ranked = premises(catalogue, "Arith.Addition.+-comm")
    assert {"+-suc", "+-identityʳ"} <= set(ranked[:3])
    assert not {"+-comm", "+-assoc", "m≤m+n", "sym", "cong"} & set(ranked)


def test_an_excluded_lemma_is_neither_offered_nor_consulted(catalogue):
    lemma = catalogue.index.get("Later.m≤m+n+k")
    scope, statement = (
        scope_at(catalogue, "Later", lemma.line),
        catalogue.statement(catalogue.row_of[lemma.name]),
    )
    row, only_user = catalogue.row_of["Arith.Order.≤-trans"], "Arith.Order.Between.widen"
    ranker = Ranker(catalogue)
    assert ranker.features(statement, scope)[2, row] > 0
    assert ranker.features(statement, scope.without(catalogue, [only_user]))[2, row] == 0
    assert "widen" in set(premises(catalogue, lemma.name)) - set(
        premises(catalogue, lemma.name, [only_user])
    )


def test_it_ranks_another_provers_index(catalogue):
    agda = catalogue.index
    module, reading = (lambda e: agda.module(e.name)), (lambda e: agda.reading(e.name))
    index = Index(agda.root, "rocq", "Other 1", agda.entries.values(), module, reading)
    sheets = {name: SheetMaker(index).make(name) for name in sorted(index.entries)}
    other = Catalogue(index, join_sheets("", sheets))
    assert other.statement(other.row_of["Arith.Addition.+-comm"]).structure == ()
    assert {"+-suc", "+-identityʳ"} <= set(premises(other, "Arith.Addition.+-comm")[:3])


def test_fitting_finds_the_feature_that_matters():
    random = np.random.default_rng(0)
    features = [random.random((5, 30)) for _ in range(100)]
    examples = [(expanded(each), each[3] == each[3].max()) for each in features]
    weights = fit_weights(examples).vector()
    assert sum(right[np.argmax(weights @ each)] for each, right in examples) > 80


def test_the_bootstrap_resamples_whole_groups():
    values = np.repeat([0.0, 1.0], 50)
    apart = mean_interval(values, [str(n) for n in range(100)], seed=0)
    together = mean_interval(values, ["a"] * 50 + ["b"] * 50, seed=0)
    assert (apart.mean, together.low, together.high) == (0.5, 0, 1)
    assert 0.35 < apart.low < 0.45


def test_the_instrument_measures_and_refits(own_arith):
    answer = cli(own_arith, "bench", "retrieval", "--json", "--fit", "ours.json").json
    recalls = {each["name"]: each["recall"]["mean"] for each in answer["methods"]}
    assert answer["queries"] == 9
    assert recalls["ranker"] == 1 > recalls["the declarations above"] > 0
    assert answer["plain_words"]["queries"] == 2

    own_arith.write({"agentkit.yaml": "search:\n  weights: ours.json\n"})
    assert catalogue_of(own_arith).weights == read_weights(own_arith.root / "ours.json") != SHIPPED
    own_arith.write({"ours.json": '{"wording": 1}'})
    assert "holds no ranking weights" in cli(own_arith, "search", "suc", expect=2).stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--library", "absent"], "There are: agda-builtins, arith"),
        (["--skip", "Arit"], "no module `Arit`"),
        (["--library", "agda-builtins"], "nothing to measure"),
    ],
)
def test_the_instrument_refuses_what_it_cannot_measure(arith, arguments, cause):
    assert cause in cli(arith, "bench", "retrieval", *arguments, expect=2).stderr
