"""Each tactic, on real Agda. One file holds many holes, since each run has to index and judge."""

from agentkit.prove import search
from agentkit.prove.sketch import Proposal
from agentkit.prove.tactics import Tactic
from tests.prove.conftest import module, prove

LAWS = "open import Base\nopen import Laws\n"
MANY = """\
not-zero : ∀ {n} → suc n ≡ zero → ⊥
not-zero eq = ?

++-assoc : {A : Set} (xs ys zs : List A) → (xs ++ ys) ++ zs ≡ xs ++ (ys ++ zs)
++-assoc = ?

≤-trans : ∀ {l m n} → l ≤ m → m ≤ n → l ≤ n
≤-trans = ?

shuffle : ∀ m n → (m + 0) + suc n ≡ suc (n + m)
shuffle m n = ?

length-filter : {A : Set} (keep : A → Bool) (xs : List A) → length (filter keep xs) ≤ length xs
length-filter keep xs = ?

record Lawful (_∙_ : Nat → Nat → Nat) : Set where
  field
    commutes : ∀ m n → m ∙ n ≡ n ∙ m
    unit     : ∀ m → m ≡ (m ∙ 0) ∙ 0

lawful : Lawful _+_
lawful = ?

inner : ∀ n → suc (n + 0) ≡ suc n
inner n = cong suc ?

carried : (P : Nat → Set) (m n : Nat) → P (n + m) → P (m + n)
carried P m n p = ?
"""


def test_tactics_find_the_proofs_that_a_person_would_write(toy, agda_2_8):
    answer, goals = prove(toy, module(MANY, LAWS), "--apply")

    assert answer["solved"] == 8
    assert answer["judgments"] == 1
    assert goals["not-zero"]["proof"] == "not-zero ()"
    assert goals["++-assoc"]["proof"] == (
        "++-assoc []       ys zs = refl\n++-assoc (x ∷ xs) ys zs = cong (x ∷_) (++-assoc xs ys zs)"
    )
    assert goals["≤-trans"]["proof"] == (
        "≤-trans z≤n       _         = z≤n\n≤-trans (s≤s l≤m) (s≤s m≤n) = s≤s (≤-trans l≤m m≤n)"
    )
    assert "cases" not in goals["shuffle"]["tactics"]
    assert "length-filter keep (x ∷ xs) with keep x\n" in goals["length-filter"]["proof"]
    assert "commutes = +-comm" in goals["lawful"]["proof"]
    assert "construct" in goals["lawful"]["tactics"]
    assert "inner n = cong suc (+-zero n)\n" in toy.read("src/Work.agda")
    assert goals["carried"]["tactics"] == ["rewrite"]
    assert not any(each["meaning_open"] for each in goals.values())
    toy.run("agda", "src/Work.agda", expect=0)


def test_a_setoid_is_rewritten_through_its_own_congruence(toy, agda_2_8):
    text = """\
open import Monoids

module Work (M : Monoid) where

open Monoid M

absorb : ∀ x y z → (x ∙ ε) ∙ (y ∙ (ε ∙ z)) ≈ x ∙ (y ∙ z)
absorb x y z = ?
"""
    _, goals = prove(toy, text)

    assert "∙-cong" in goals["absorb"]["proof"]


def test_a_record_is_built_from_earlier_lemmas_of_its_module_and_a_hypothesis(toy, agda_2_8):
    text = """\
record Order (R : Nat → Nat → Set) : Set where
  field
    loops  : ∀ {x} → R x x
    passes : ∀ {x y z} → R x y → R y z → R x z

data Both (R : Nat → Nat → Set) (x y : Nat) : Set where
  both : R x y → R y x → Both R x y

module _ {R : Nat → Nat → Set} where
  both-passes : (∀ {x y z} → R x y → R y z → R x z) →
                ∀ {x y z} → Both R x y → Both R y z → Both R x z
  both-passes t (both a b) (both c d) = both (t a c) (t d b)

  both-order : Order R → Order (Both R)
  both-order o = ?
"""
    _, goals = prove(toy, module(text))

    assert "passes = both-passes (Order.passes o)" in goals["both-order"]["proof"]


def test_a_lemma_from_the_index_brings_its_import_unless_the_search_is_local(toy, agda_2_8):
    text = module("twice : (f : Nat → Nat) → f 0 + f 1 ≡ f 1 + f 0\ntwice f = ?\n")

    _, goals = prove(toy, text, "--local", expect=1)
    assert goals["twice"]["ledger"]["retrieved"] == 0

    _, goals = prove(toy, text, "--apply")
    assert goals["twice"]["proof"] == "twice f = +-comm (f 0) (f 1)"
    assert "open import Base\nopen import Laws using (+-comm)\n" in toy.read("src/Work.agda")


def test_rewrite_stands_in_for_a_trans_that_is_out_of_scope(toy, agda_2_8):
    imports = "open import Base hiding (trans; cong)\nopen import Laws using (+-zero; +-suc)\n"
    text = module("step : ∀ m n → (m + 0) + suc n ≡ suc (m + n)\nstep m n = ?\n", imports)

    _, goals = prove(toy, text, "--local")

    assert goals["step"]["proof"].startswith("step m n rewrite +-zero m")


def test_induction_works_on_every_agda_and_an_old_one_says_what_it_lacks(toy, every_agda):
    text = module("++-[] : {A : Set} (xs : List A) → xs ++ [] ≡ xs\n++-[] = ?\n")

    answer, goals = prove(toy, text, "--local")

    assert (
        goals["++-[]"]["proof"] == "++-[] []       = refl\n++-[] (x ∷ xs) = cong (x ∷_) (++-[] xs)"
    )
    rules = [each["rule"] for each in answer["findings"]]
    assert rules == ["old-checker"] * answer["toolchain"].startswith("Agda 2.6")


# What the tactic needs of the standard library's module, which would take minutes to index.
RING_SOLVER = """\
module Data.Nat.Tactic.RingSolver where
open import Base
open import Laws
solve-∀ = +-comm
"""
DECISIONS = """\
data Dec (A : Set) : Set where
  yes : A → Dec A
  no  : (A → ⊥) → Dec A

convert : {A B : Set} → (A → B) → (B → A) → Dec A → Dec B
convert to from d = ?

polynomial : (m n : ℕ) → m + n ≡ n + m
polynomial = ?

double : ℕ → ℕ
double n = n + n

module _ (P : ℕ → Set) (even : ∀ n → P (double n)) where
  folded : ∀ n → P (double (suc n))
  folded n = ?

module _ (P : Bool → Set) (Q : Set) (finish : (∀ b → P b) → Q) (t : P true) (f : P false) where
  refined : Q
  refined = ?
"""


def test_decisions_polynomials_folded_types_and_refinement(toy, agda_2_8):
    toy.write({"src/Data/Nat/Tactic/RingSolver.agda": RING_SOLVER})
    # A file needs no header.
    text = f"open import Base renaming (Nat to ℕ)\n\n{DECISIONS}"

    _, goals = prove(toy, text)

    assert "convert to from (no ¬p) = no (λ x → ¬p (from x))" in goals["convert"]["proof"]
    assert goals["polynomial"]["proof"] == "polynomial = solve-∀"
    assert goals["polynomial"]["imports"] == [
        "open import Data.Nat.Tactic.RingSolver using (solve-∀)"
    ]
    assert goals["folded"]["proof"] == "folded n = even (suc n)"
    assert goals["refined"]["tactics"][0] == "refine"


UNUSUAL = """\
{-# OPTIONS --guardedness #-}
open import Base
open import Laws

record Stream : Set where
  coinductive
  field
    head : Nat
    tail : Stream
open Stream

record Alike (a b : Stream) : Set where
  coinductive
  field
    heads : head a ≡ head b
    tails : Alike (tail a) (tail b)
open Alike

alike : ∀ a → Alike a a
alike a = ?

unlike : ∀ a b → Alike a b
unlike a b = ?

eliminate : (P : Nat → Set) → P 0 → (∀ {n} → P n → P (suc n)) → ∀ n → P n
eliminate P base step n = ?
"""


def test_coinduction_and_an_eliminator(toy, agda_2_8):
    _, goals = prove(toy, UNUSUAL, "--local", "--probes=150", expect=1)

    assert goals["alike"]["proof"] == "alike a = λ { .heads → refl ; .tails → alike (tail a) }"
    assert goals["unlike"]["status"] == "open"
    assert goals["eliminate"]["proof"].endswith("(suc n) = step (eliminate P base step n)")


FOLDED = """\
record Σ (A : Set) (B : A → Set) : Set where
  constructor _,_
  field
    fst : A
    snd : B fst

Onto : (Nat → Nat) → Set
Onto f = ∀ y → Σ Nat (λ x → f x ≡ y)

shifted : (Nat → Nat) → Nat → Nat
shifted f x = f (suc x)

double : Nat → Nat
double x = x + x

module _ (shift : ∀ f → Onto f → Onto (shifted f)) where
  twice : Onto double → Onto (shifted (shifted double))
  twice onto = ?
"""


def test_a_lemma_about_an_abbreviation_meets_the_statement_as_written(toy, agda_2_8):
    _, goals = prove(toy, module(FOLDED), "--local")

    assert goals["twice"]["tactics"] == ["stated"]


def test_a_lemma_about_one_data_type_is_not_tried_on_another(toy, agda_2_8):
    text = """\
module _ (R : {A : Set} → A → Set) (on-numbers : (n : Nat) → R n)
         (on-booleans : (b : Bool) → R b) where
  chosen : (n : Nat) → R n
  chosen n = ?
"""
    _, goals = prove(toy, module(text), "--local")

    assert goals["chosen"]["proof"] == "chosen n = on-numbers n"
    assert "rejected" not in {each["outcome"] for each in goals["chosen"]["ledger"]["events"]}


def test_a_round_goes_on_after_a_load_rejects_its_proof(toy, agda_2_8, monkeypatch):
    def circular(situation):
        if situation.goal.parent is None:
            yield Proposal([situation.goal.slot.holding("right-unit n")], is_checked=True)

    monkeypatch.setattr(search, "TACTICS", (Tactic("circular", circular, (0,)), *search.TACTICS))

    _, goals = prove(toy, module("right-unit : ∀ n → n + 0 ≡ n\nright-unit n = ?\n"), "--local")

    events = [(each["tactic"], each["outcome"]) for each in goals["right-unit"]["ledger"]["events"]]
    assert ("circular", "rejected") in events
    assert "cases" in goals["right-unit"]["tactics"]
