"""What looks like a proof to a kept Agda, or to a careless search, and is none."""

from tests.prove.conftest import module, prove

LAWS = "open import Base\nopen import Laws\n"
FALSE = """\
postulate cheat : ∀ n → suc n ≡ n

through : ∀ n → n ≡ suc n
through n = sym (cheat n)

{-# TERMINATING #-}
spin : 1 ≡ 2
spin = spin

assumed : 1 ≡ 2
assumed = ?

circular : ⊥
circular = ?

unproved : ∀ n → n * 2 ≡ 7
unproved n = ?

leaning : 3 * 2 ≡ 7
leaning = ?

unstated : {!!}
unstated = 3
"""


def test_a_false_statement_is_not_proved_by_a_postulate_a_loop_or_another_hole(toy, agda_2_8):
    text = module(FALSE)

    answer, goals = prove(toy, text, "--apply", "--local", expect=1)

    assert {name: each["status"] for name, each in goals.items()} == {
        "assumed": "open",
        "circular": "open",
        "unproved": "open",
        "leaning": "conditional",
        "unstated": "skipped",
    }
    excluded = {e["name"]: e["reason"] for e in goals["assumed"]["ledger"]["excluded"]}
    assert excluded.items() >= dict.fromkeys(("through", "spin"), "assumption").items()
    assert all(each["proof"] is None for each in goals.values())
    assert (answer["judgments"], answer["applied"]) == (0, False)
    assert toy.read("src/Work.agda") == text


def test_exclusion_reaches_twins_and_dependents_and_its_absence_is_a_control(toy, agda_2_8):
    text = module("comm : ∀ x y → x + y ≡ y + x\ncomm = ?\n", LAWS)

    control, goals = prove(toy, text)
    assert control["control"]
    assert goals["comm"]["restates"] in ("+-comm", "swap")

    answer, goals = prove(toy, text, "--exclude", "Laws.+-comm")
    assert not answer["control"]
    excluded = goals["comm"]["ledger"]["excluded"]
    assert {e["name"].removeprefix("Laws."): e["reason"] for e in excluded} == {
        "+-comm": "name",
        "swap": "statement",
        "comm-suc": "dependent",
    }
    assert "cases" in goals["comm"]["tactics"]


def test_a_well_typed_body_is_labelled_and_one_that_breaks_the_file_is_rejected(toy, agda_2_8):
    body = "half : Nat → Nat\nhalf n = ?\n\nbroken : Nat\nbroken = true\n"

    _, goals = prove(toy, module(body), "--apply", expect=1)
    assert goals["half"]["status"] == "rejected"
    assert "Line 9" in goals["half"]["reason"]

    _, goals = prove(toy, module(body.replace("true", "1")), "--apply")
    assert goals["half"]["meaning_open"]
    assert "?" not in toy.read("src/Work.agda")


AWKWARD = """\
variable
  A : Set
  xs : List A

-- Agda splits this as `{A.a}` and prints constructors by a name that is out of scope.
longer : (ys : List A) → length xs ≤ length (xs ++ ys)
longer ys = ?

-- A check at the goal accepts `blind refl`, whose hidden argument stays unsolved.
data Token : Set where
  blind : {n : Nat} → n ≡ n → Token
  plain : Bool → Token

token : Token
token = ?

-- Its two fields cannot be chosen apart.
record Root : Set where
  field
    value  : Bool
    agrees : value ≡ true

root : Root
root = ?

mutual
  left : ∀ n → n ≤ n
  left n = ?

  right : ∀ n → n ≤ n
  right = left
"""


def test_what_agda_prints_or_accepts_too_easily_is_mended(toy, agda_2_8):
    text = module(AWKWARD, "open import Base hiding (s≤s)\n")

    answer, goals = prove(toy, text, "--apply")

    assert answer["solved"] == 4
    assert "{xs = x ∷ xs}" in goals["longer"]["proof"]
    toy.run("agda", "src/Work.agda", expect=0)


def test_a_goal_that_computes_for_ever_ends_at_the_deadline(toy, agda_2_8):
    body = (
        "explode : Nat → Nat\nexplode zero = zero\nexplode (suc n) = explode n + explode n\n\n"
        "endless : explode 60 ≡ 0\nendless = ?\n"
    )

    _, goals = prove(toy, module(body), "--seconds", "1", expect=1)

    assert goals["endless"]["status"] == "open"
    assert goals["endless"]["ledger"]["ending"] == "time"
