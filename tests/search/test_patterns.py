import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agentkit.drivers.errors import Refusal
from agentkit.search.patterns.matching import cost_of
from agentkit.search.patterns.reading import read_pattern


@pytest.mark.parametrize(
    ("pattern", "first"),
    [
        ("_ + _ ≡ _ + _", "+-comm"),
        ("(?a + ?b) + ?c ≡ ?a + (?b + ?c)", "+-assoc"),
        ("(m n : ℕ) → m + n ≡ n + m", "+-comm"),
        ("∀ m n -> suc (m + n) ≡ m + suc n", "+-suc"),
        ("x + zero ≡ x", "+-identityʳ"),
        ("0 + ?a ≡ ?a", "+-identity"),
        ("twice (suc _) ≡ _", "twice-suc"),
        ("_ < 0 → ⊥", "n≮0"),
        ("¬ (_ < 0)", "n≮0"),
        ("_ + (1 + _) ≡ _", "+-suc"),
        ("∃[ m ] _ < m", "unbounded"),
        ("?b ≤ ?c → ?a ≤ ?b → ?a ≤ ?c", "≤-trans"),
        ("_ ≤ _ → _ ≤ _ + _", "widen"),
        ("?f (?f ?x) ≡ _, twice", "twice-suc"),
        ("Commutative _", "+-comm"),
        ('_≤_, _+_, "+k"', "m≤m+n+k"),
        ("Nat → Nat → Set", "_≤_"),
        ("Point ?r → Point ?r", "samePoint"),
    ],
)
def test_a_pattern_finds_its_lemma_first(found, pattern, first):
    assert found(pattern=pattern)[0] == first


def test_a_variable_stands_for_one_term_throughout(found):
    assert set(found(pattern="⊢ ?a + ?b ≡ ?b + ?a")) == {
        "+-comm",
        "twice-comm",
        "swap-ends",
        "turned",
    }
    assert found(pattern="⊢ ?a + ?a ≡ ?a + ?a") == []


def test_a_turnstile_leaves_out_hypotheses(found):
    assert "n≮0" in found(pattern="_ < _")
    assert found(pattern="⊢ _ < _") == []


def test_an_unfolded_law_has_the_relation_that_its_module_was_opened_with(found):
    assert "+-comm" not in found(pattern="_ + _ ≤ _ + _")


@pytest.mark.parametrize(
    ("pattern", "column", "problem"),
    [
        ("_ + (_ ≡ _", 5, "never closed"),
        ("_ + ≡ _", 5, "lacks an operand"),
        ("suc, twise _", 6, "near it: twice"),
        ("x+y ≡ _", 1, "nothing is called"),
        ("suc, ", 5, "missing"),
        ("suc (" * 30 + "_" + ")" * 30, 1, "20 levels deep"),
        ("(" * 490 + "_" + ")" * 490, 1, "20 levels deep"),
        ("_ → " * 9 + "_", 1, "8 hypotheses"),
    ],
)
def test_a_bad_pattern_gets_the_place_and_an_example(found, pattern, column, problem):
    with pytest.raises(Refusal, match=f"column {column}: .*{problem}") as raised:
        found(pattern=pattern)
    assert "`_ + _ ≡ _ + _`" in raised.value.remedy


def test_a_query_has_a_longest_length(found):
    with pytest.raises(Refusal, match="the limit is 1,000"):
        found(words="a" * 1001)


TERMS = st.recursive(
    st.sampled_from(["_", "?a", "?b", "0", "ℕ", "⊥"]),
    lambda terms: st.builds(
        str.format,
        st.sampled_from(["({} + {})", "({} ≡ {})", "({} ≤ {})", "({} → {})", "(suc {})", "(¬ {})"]),
        terms,
        terms,
    ),
    max_leaves=4,
)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(pattern=TERMS)
def test_the_stored_terms_rule_out_no_type_that_matches(catalogue, found, pattern):
    [(tree, _)] = read_pattern(pattern, catalogue.grammar, catalogue.spellings).filters
    own = [row for row in range(catalogue.size) if catalogue.own[row]]
    costs = {row: cost_of(tree, catalogue.shape(row), conclusion_only=False) for row in own}
    matching = [catalogue.names[row].rpartition(".")[2] for row in own if costs[row] is not None]
    assert sorted(found(pattern=pattern)) == sorted(matching)
