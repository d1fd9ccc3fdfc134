import json

import pytest

from agentkit.bench.suite import INDEX_FILE, read_suite
from agentkit.errors import AgentkitError
from tests.support.bench import BASE, by_hole, mined, toy_library
from tests.support.installing import cli
from tests.support.programs import ROOT

SHIPPED = ROOT / "examples/peano-suite"
MIXED = """\
Prose that gives the proof away.

```agda
open import Base
module Mixed (k : Nat) where

data Vec (A : Set) : Nat → Set where
  [] : Vec A 0
  _∷_ : ∀ {n} → A → Vec A n → Vec A (suc n)
record Σ (A : Set) (B : A → Set) : Set where
  constructor _,_
  field
    fst : A
    snd : B fst

one : Vec Nat 1
one = k ∷ []
shift : Nat → Nat
shift n = n + k
Claim : Set
Claim = k ≡ k

+-zero : ∀ n → n + 0 ≡ n
+-zero zero = refl
-- The step.
+-zero (suc n) = cong suc (+-zero n)
again : ∀ {m} → m + zero ≡ m
again {m} = +-zero m
synonym : {x y z : Nat} → x ≡ y → y ≡ z → x ≡ z
synonym = trans
exists : Σ Nat λ n → n ≡ k + 0
exists = k , step where
  step : k ≡ k + 0
  step rewrite +-zero k = refl
twice : ∀ n → (n + 0) + 0 ≡ n
twice n = trans (+-zero (n + 0)) (+-zero n)

blank : _ ≡ k
blank = refl {x = k}
computed : suc k ≡ 1 + k
computed = refl
wrapped : suc (suc k) ≡ 2 + k
wrapped = cong suc computed
about : wrapped ≡ refl
about = refl
ping : ∀ n → n * 0 ≡ 0
pong : ∀ n → 0 + n * 0 ≡ 0
ping zero = refl
ping (suc n) = pong n
pong n = ping n

_⊕_ : Nat → Nat → Nat
m ⊕ n = m
early : k ⊕ 1 ⊕ 2 ≡ k
early = refl
infixl 6 _⊕_
```
"""


def tree(folder):
    files = (each for each in folder.rglob("*") if each.is_file())
    return {str(each.relative_to(folder)): each.read_text() for each in files}


@pytest.fixture
def mixed(shared_cache, tmp_path):
    repo = toy_library(tmp_path / "toy", {"Base": BASE}, "flags: --without-K\n")
    repo.write({"src/Mixed.lagda.md": MIXED})
    return repo


def test_only_lemmas_that_can_be_asked_fairly_are_mined(mixed, tmp_path):
    suite = mined(mixed, tmp_path / "suite", include=["Mixed"])
    rows = {hole: each.obligation for hole, each in by_hole(suite).items()}
    assert {hole: row.difficulty for hole, row in rows.items()} == {
        "+-zero": "routine",
        "exists": "non-obvious",
        "twice": "compositional",
        "computed": "routine",
        "about": "routine",
    }
    assert suite.provenance.left_out == {
        "its type does not fix its meaning": 5,  # one, shift, Claim, wrapped, _⊕_
        "it cannot be taken out of its module": 4,  # blank, ping, pong, early
        "it repeats an earlier lemma": 2,  # again, synonym
    }
    assert rows["+-zero"].tagged("twin") == ("Mixed.again",)
    assert rows["twice"].tagged("target") == ("Mixed.+-zero",)
    text = by_hole(suite)["+-zero"].content.decode()
    assert text.startswith("{-# OPTIONS --without-K #-}\n")
    assert text.endswith("n + 0 ≡ n\n+-zero = {!!}\n")
    assert "Prose" not in text
    cli(mixed, "bench", "verify", suite.index_file, "--only", rows["about"].id)

    [whole] = mined(mixed, tmp_path / "whole", whole_modules=True, exclude=["Base"]).problems
    hidden = [each.removeprefix("Mixed.") for each in whole.obligation.tagged("restates")]
    # `about` computes with `computed`, and `again` would show how `+-zero` goes.
    assert hidden == ["+-zero", "again", "exists", "twice", "about", "early"]
    assert whole.content.count(b"{!!}") == len(hidden)
    cli(mixed, "bench", "verify", tmp_path / "whole")


def test_a_seed_decides_the_sample_and_the_cap_holds(toy, tmp_path):
    repo, whole = toy

    def sample(name, **options):
        return set(by_hole(mined(repo, tmp_path / name, count=3, per_module=1, **options)))

    assert sample("a", seed=1) == sample("b", seed=1)
    assert tree(tmp_path / "a") == tree(tmp_path / "b")
    assert any(sample(str(seed), seed=seed) != sample(f"a{seed}", seed=1) for seed in (2, 3))
    modules = [by_hole(whole)[each].obligation.module for each in sample("c")]
    assert sorted(modules) == ["Base", "Lemmas", "User"]
    assert (whole.provenance.commit, whole.provenance.dirty) == (repo.git("rev-parse", "@"), False)
    assert whole.provenance.corpus_digest == cli(repo, "index", "--json").json["digest"]


def test_mining_refuses_a_full_folder_and_a_name_that_matches_nothing(toy, tmp_path):
    repo, suite = toy
    full = cli(repo, "bench", "mine", suite.index_file.parent, expect=2)
    assert "not an empty folder" in full.stderr
    typo = cli(repo, "bench", "mine", tmp_path / "s", "--exclude", "Lemma", expect=2)
    assert "`Lemma` matches no lemma" in typo.stderr
    assert not (tmp_path / "s").exists()


def test_mining_can_replace_an_obligation_that_does_not_verify(shared_cache, library, tmp_path):
    loose = "module Loose where\nopen import Agda.Builtin.Nat\nopen import Peano.Equality\n"
    loose += "some : {n : Nat} → Nat\nsome {n} = n\nsettles : some ≡ 0\nsettles = refl\n"
    library.write({"src/Loose.agda": f"{loose}sound : 1 + 1 ≡ 2\nsound = refl\n"})
    found = cli(library, "bench", "mine", tmp_path / "s", "--include=Loose", "--verify", "--json")
    assert found.json["left_out"]["it does not verify"] == 1
    assert list(by_hole(read_suite(tmp_path / "s"))) == ["sound"]
    assert len(list(tmp_path.glob("s/*/*"))) == 2


def test_the_shipped_suite_is_what_mining_gives_and_runs(shared_cache, library):
    cli(library, "bench", "mine", "suite")
    fresh, shipped = read_suite(library.root / "suite"), read_suite(SHIPPED)
    assert fresh.digest == shipped.digest, "Mine examples/peano-suite again."
    assert all((library.root / each.obligation.gold).is_file() for each in fresh.problems)
    assert cli(library, "bench", "verify", SHIPPED).stdout == "10 of 10 obligations verified.\n"
    run = cli(library, "bench", "run", SHIPPED, "--solver=mimer", "--only=*Order*", "--json").json
    solved = [each["patch"] for each in run["outcomes"] if each["solved"]]
    assert (run["total"], run["solved"], run["anomalies"]) == (4, 1, 0)
    assert "+0<1+n = s≤s z≤n" in solved[0]


ROW = {"id": "a", "obligation": "x/obligations/A.agda", "gold": "x/gold/A.agda", "hole": "a"}


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([], "holds no obligation"),
        ([ROW, ROW], ":2: the ID `a` is used twice"),
        ([ROW | {"id": "../a"}], "cannot be an ID"),
        ([ROW | {"gold": "gold/B.agda"}], "there is no file `gold/B.agda`"),
        ([ROW | {"tags": "x"}], "Expected `array`"),
        ([{"id": "a"}], "missing required field"),
    ],
)
def test_a_faulty_suite_is_refused_with_its_line(tmp_path, lines, message):
    for folder in ("obligations", "gold"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "A.agda").write_text("")
    (tmp_path / INDEX_FILE).write_text("".join(json.dumps(each) + "\n" for each in lines))
    with pytest.raises(AgentkitError, match=message):
        read_suite(tmp_path)
