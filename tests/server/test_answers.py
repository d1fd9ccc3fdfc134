"""Answers that a person can read: whole definitions, short types, and named causes."""

import pytest

pytestmark = pytest.mark.usefixtures("agda_2_8")

FAR = """# Far

```agda
open import Agda.Builtin.Nat
module Deep.Far (base : Nat) where
module _ (step : Nat)
         {unused : Nat} where
  _⊕_ : Nat → Nat → Nat

  zero ⊕ n = step
```
Prose.
```agda
  suc m ⊕ n with n
  ... | k = more

    where more = k
  next = base
data Box : Set where box : Box
```
"""
USER = """module M where
open import Agda.Builtin.Nat
open import Agda.Builtin.Equality
open import Deep.Far 1 renaming (_⊕_ to plus)
Long : Set → Set
Long A = (A → A → A → A) → (A → A → A → A) → (A → A → A → A) → (A → A → A → A) → A
record Show (A : Set) : Set where
show : {A : Set} → ⦃ Show A ⦄ → A → Nat
show _ = 0
opaque
  two : Nat
  two = 2
f : Long Nat → Long Nat
f x = ?
p : two ≡ 2
p = ?
"""


@pytest.fixture
def ask(repo, direct):
    repo.write({"Deep/Far.lagda.md": FAR, "M.agda": USER})
    tools = direct(repo.root)
    return lambda tool, **arguments: tools(tool, filePath="M.agda", **arguments)


def test_a_definition_is_quoted_whole_with_its_parameters(ask):
    (found,) = ask("definition_of", name="plus")["definitions"]
    assert found["text"].split("\n")[-1] == "    where more = k" and "Prose" not in found["text"]
    assert (found["source"]["startLine"], found["source"]["endLine"]) == (8, 17)
    assert found["parameters"] == [
        "module Deep.Far (base : Nat)",
        "module _ (step : Nat) {unused : Nat}",
    ]
    assert not found["truncated"] and "error" not in ask("type_of", expr=found["qualified"])
    assert ask("definition_of", name="plus", maxLines=2)["definitions"][0]["truncated"]


def test_a_module_that_is_opened_with_arguments_has_exports(ask):
    names = {each["name"] for each in ask("exports_of", module="Deep.Far")["exports"]}
    assert {"_⊕_", "next", "Box"} <= names
    answer = ask("try_terms", line=14, terms=["x", "Deep.Far.box"])
    assert [each["fits"] for each in answer["results"]] == ["yes", "no"]
    assert answer["lane"]["load"] == "reused"
    assert ask("type_of", expr="Deep.Far.box")["error"]["code"] == "NotInScope"


def test_a_type_is_named_as_written_unless_its_normal_form_is_asked_for(ask):
    goal = ask("get_goal", line=14)
    assert (goal["goal"], goal["context"][0]["type"], goal["module"]) == (*["Long Nat"] * 2, "M")
    unfolded = ask("get_goal", line=14, rewrite="Normalised")
    assert len(unfolded["addressed"]["goal"]) < 90 < len(unfolded["goal"])
    assert ask("type_of", expr="f")["type"] == "Long Nat → Long Nat"


def test_qualifiers_go_unless_the_rest_means_something_else(ask, repo):
    head = (
        "module M where\nimport Agda.Builtin.Nat\nimport Agda.Builtin.Bool\npostulate Nat : Set\n"
    )
    repo.write({"M.agda": head + "postulate f : Agda.Builtin.Nat.Nat → Agda.Builtin.Bool.Bool\n"})
    assert ask("type_of", expr="f")["type"] == "Agda.Builtin.Nat.Nat → Bool"
    assert ask("type_of", expr="f", verbose=True)["type"].endswith("Agda.Builtin.Bool.Bool")


def test_a_missing_instance_and_an_opaque_definition_are_named(ask):
    (cause,) = ask("try_terms", line=14, terms=["λ _ _ _ _ → show 1"])["causes"]
    assert (cause["kind"], cause["name"]) == ("instance", "Show Nat")
    for answer in (
        ask("try_terms", line=16, terms=["refl"]),
        ask("fill_hole", line=16, candidate="refl"),
    ):
        (cause,) = answer["causes"]
        assert (cause["kind"], cause["name"], cause["line"]) == ("opaque", "two", 11)
