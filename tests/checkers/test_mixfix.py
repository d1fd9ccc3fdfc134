import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentkit.checkers.agda.mixfix import (
    Grammar,
    Operator,
    Unreadable,
    parse_pattern,
    parse_type,
    read_syntax,
)
from agentkit.checkers.trees import Tree, with_numbered_variables

GRAMMAR = Grammar(
    [
        Operator.named("_+_", "infixl", 6),
        Operator.named("_-_", "infixl", 6),
        Operator.named("_*_", "infixl", 7),
        Operator.named("-_", "infix", 8),
        Operator.named("_∷_", "infixr", 5),
        Operator.named("_≡_", "infix", 4),
        Operator.named("_×_", "infixr", 2),
        Operator.named("¬_", "infix", 3),
        Operator.named("_⁻¹", "infix", 8),
        Operator.named("if_then_else_", "infix", 0),
        Operator.named("∣_∣"),
        Operator.named("∣_-_∣"),
        read_syntax("syntax Σ-syntax A (λ x → B) = Σ[ x ∈ A ] B", "infix", 2),
    ]
)


def shown(tree):
    words = [tree.head + (f":{tree.binds}" if tree.binds else ""), *map(shown, tree.arguments)]
    return f"({' '.join(words)})" if tree.arguments else words[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a + b * c ≡ d", "(_≡_ (_+_ a (_*_ b c)) d)"),
        ("a - b - c", "(_-_ (_-_ a b) c)"),
        ("a ∷ b ∷ c", "(_∷_ a (_∷_ b c))"),
        ("- a + f b ⁻¹", "(_+_ (-_ a) (_⁻¹ (f b)))"),
        ("¬ a ≡ b × c", "(_×_ (¬_ (_≡_ a b)) c)"),
        ("if a then b else c + d", "(if_then_else_ a b (_+_ c d))"),
        ("f ∣ a ∣ b", "(f (∣_∣ a) b)"),
        ("a ℕ.+ b", "(ℕ._+_ a b)"),
        ("Commutative _+_", "(Commutative _+_)"),
        ("map (_+ n)", "(map (λ:·0 (_+_ ·0 n)))"),
        ("map (n *_)", "(map (λ:·0 (_*_ n ·0)))"),
        ("∀ m {n} -> P", "(→:m _ (→:n _ P))"),
        ("(a b : A) .{{_ : B}} → C → D", "(→:a A (→:b A (→ B (→ C D))))"),
        ("(_∙_ : Op) → (a ∙ b) ≡ c", "(→:_∙_ Op (_≡_ (_∙_ a b) c))"),
        ("(+ : Op) → Monoid + e", "(→:+ Op (Monoid + e))"),
        ("∃ λ x → P x → Q", "(∃ (λ:x (→ (P x) Q)))"),
        ("Σ[ n ∈ ℕ ] n ≡ n × B", "(Σ-syntax ℕ (λ:n (_×_ (_≡_ n n) B)))"),
        ("f {A = B} x", "(f ({}:A B) x)"),
        ("let open M in a ≡ b", "(let:open M (_≡_ a b))"),
        ("(A : Set) (open M A) → B", "(→:A Set B)"),
        ("f \"a ) b\" ≡ ')'", "(_≡_ (f \"a ) b\") ')')"),
        ("f (unclosed", "f (unclosed"),
    ],
)
def test_a_type_is_read_as_agda_reads_it(text, expected):
    assert shown(parse_type(text, GRAMMAR)) == expected


def test_a_pattern_keeps_every_reading():
    assert shown(parse_pattern("∣ _ - _ ∣", GRAMMAR)) == "(| (∣_-_∣ _ _) (∣_∣ (_-_ _ _)))"


@pytest.mark.parametrize(
    ("text", "offset"),
    [("_ + (_ * _", 4), ("_ + _)", 5), ("_ + ≡ _", 4), ("_ +", 2), ("_ →", 3), ("∀ x", 0)],
)
def test_a_pattern_that_does_not_parse_says_where(text, offset):
    with pytest.raises(Unreadable) as raised:
        parse_pattern(text, GRAMMAR)
    assert raised.value.offset == offset


def test_bound_variables_may_be_renamed_but_not_swapped():
    def numbered(text):
        return with_numbered_variables(parse_type(text, GRAMMAR))

    assert numbered("∀ m n → m + n ≡ n") == numbered("∀ x y → (x + y) ≡ y")
    assert numbered("∀ m n → m + n ≡ n") != numbered("∀ m n → m + n ≡ m")


WORDS = '( ) { } ⦃ ⦄ → λ ∀ let in : = _ a + - ∣ _+ *_ if then Σ[ ∈ ] where record , " open'


@given(st.lists(st.sampled_from(WORDS.split()), max_size=14))
def test_any_text_gives_a_tree_or_a_place(words):
    text = " ".join(words)
    assert isinstance(parse_type(text, GRAMMAR), Tree)
    try:
        parse_pattern(text, GRAMMAR)
    except Unreadable as error:
        assert 0 <= error.offset <= len(text)
