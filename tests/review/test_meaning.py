"""Edits that leave a statement's text as it was. `«a¦b»` is `a` at the base and `b` at the head."""

import re

import pytest

from tests.review.conftest import kinds_by_name
from tests.support.installing import cli

PRELUDE = "open import Agda.Builtin.Nat\nopen import Agda.Builtin.Equality\n"
MODULES = {
    "Operators": "infixl «6¦8» _⊕_\n_⊕_ : Nat → Nat → Nat\na ⊕ b = a + b",
    "Fixity": "open import Operators\nt : ∀ n → n ⊕ 1 * 1 ≡ n ⊕ 1 * 1\nt n = refl\n"
    "quiet : ∀ n → n ⊕ 1 ≡ n ⊕ 1\nquiet n = refl",
    "Brackets": "t : ∀ n → «(n + 1) * 0¦n + 1 * 0» ≡ «(n + 1) * 0¦n + 1 * 0»\nt n = refl",
    "One": "k : Nat\nk = 1",
    "Two": "k : Nat\nk = 2",
    "Import": "open import «One¦Two»\nt : k ≡ k\nt = refl",
    "Pointed": "record P : Set where\n  field point : Nat\n  twice = point + point",
    "Opened": "open import Pointed\nmodule _ (a b : P) where\n  open P «a¦b»\n"
    "  t : point ≡ point\n  t = refl\n  quiet : 1 ≡ 1\n  quiet = refl",
    "Qualified": "open import Pointed\nmodule _ (a b : P) where\n  module A = P a\n"
    "  module B = P b\n  t : A.point ≡ A.point → «A¦B».point ≡ «A¦B».point\n  t _ = refl",
    "Renamed": "open import Pointed\nmodule _ (a b : P) where\n"
    "  open P «a¦b» renaming (point to p)\n  t : p ≡ p\n  t = refl",
    "Offset": "module By (n : Nat) where\n  shift : Nat → Nat\n  shift m = n + m",
    "Applied": "open import Offset\nopen By «1¦2» public\nmodule N = By «1¦2»",
    "Reexport": "open import Applied\nt : shift 0 ≡ shift 0\nt = refl",
    "Defined": "open import Applied\nt : N.shift 0 ≡ N.shift 0\nt = refl",
    "Variables": "open import Agda.Builtin.Bool\nvariable x : «Nat¦Bool»\nvariable «y¦z» : Nat\n"
    "quiet : «y¦z» ≡ «y¦z»\nquiet = refl",
    "Generalised": "open import Variables\nt : x ≡ x\nt = refl",
    "Hidden": "t : «(n : Nat)¦{n : Nat}» → n ≡ n\nt «_ ¦»= refl",
    "Fields": "record R : Set where\n  field\n    a b : Nat\n    law : «a ≡ b¦a ≡ a»\n"
    "t : R → Nat\nt _ = 0",
    "Hypothesis": "record R : Set where\n  field a : Nat\n«¦  field absurd : 0 ≡ 1»\n"
    "t : R → Nat\nt _ = 0",
    "Deep": "a : Nat\na = «1¦2»\nb : Nat\nb = a\nc : Nat\nc = d where d = b\nt : c ≡ c\nt = refl",
    "Class": "record Size (A : Set) : Set where\n  field size : A → Nat\nopen Size {{...}} public\n"
    "data T : Set where tt : T\ndata U : Set where uu : U",
    "Sizes": "open import Class\ninstance\n  sT : Size T\n  sT = record { size = λ _ → «1¦2» }\n"
    "  sU : Size U\n  sU = record { size = λ _ → 1 }",
    "Instance": "open import Class\nopen import Sizes\nt : size tt ≡ size tt\nt = refl\n"
    "quiet : size uu ≡ size uu\nquiet = refl",
    "Others": "open import Class\ninstance\n  oU : Size U\n  oU = record { size = λ _ → 7 }",
    "Swapped": "open import Class\nopen import «Sizes¦Others»\nt : size uu ≡ size uu\nt = refl",
    "Axioms": "postulate\n  bad : 1 + 1 ≡ 3\n  funext : 2 ≡ 2\n"
    "data Wrong : Set where\npostulate instance wrong : Wrong",
    "Existing": "open import Axioms\n«¦t : 1 + 1 ≡ 3\nt = bad»\nquiet : 1 + 1 ≡ 3\nquiet = bad\n"
    "«¦accepted : 2 ≡ 2\naccepted = funext»",
    "Supplied": "open import Axioms\nit : {A : Set} → {{A}} → A\nit {{a}} = a\n"
    "«¦t : Wrong\nt = it»",
    "Notation": "«sum¦plus» : Nat → Nat → Nat\n«sum¦plus» = _+_\nsyntax «sum¦plus» a b = b ⊞ a\n"
    "quiet : ∀ n → (n ⊞ 0) ≡ n\nquiet n = refl",
    "Body": "open import «One¦Two»\nj : Nat\nj = k",
    "Anonymous": "«¦_ : 2 ≡ 2\n_ = refl»\n_ : 1 ≡ 1\n_ = refl",
    "Postfix": "module _ (f _⁻¹ : Nat → Nat) where\n"
    "  t : ∀ n → «f (n ⁻¹)¦(f n) ⁻¹» ≡ n → Nat\n  t n _ = n\n"
    "  quiet : ∀ n → «f (n ⁻¹)¦(f (n ⁻¹))» ≡ n → Nat\n  quiet n _ = n",
    "Section": "module _ (_∙_ : Nat → Nat → Nat) where\n  t : («_∙¦_∙_» 1) ≡ suc → Nat\n  t _ = 0",
    "Untyped": "open import Agda.Builtin.Unit\nt : «(m n : Nat)¦∀ m n» → n ≡ m → m ≡ n\n"
    "t = «λ { _ _ refl → refl }¦λ (m n : ⊤) _ → refl»\n"
    "quiet : «(n : Nat)¦∀ n» → 0 + n ≡ n\nquiet n = refl",
    "Namesake": "«¦postulate funext : 1 ≡ 2»",
    "Respelled": "open import Pointed\nmodule _ (a : P) where\n"
    "  open P a «using (point)¦renaming (point to p)»\n"
    "  quiet : «point ≡ point¦p ≡ p»\n  quiet = refl",
    "Broken": "t : 1 ≡ «1¦2»\nt = refl",
    "Above": "open import Broken",
}
EXPECTED = {
    **{
        f"{module}.t": {"statement"}
        for module in (
            *("Fixity", "Brackets", "Import", "Opened", "Qualified", "Renamed", "Reexport"),
            *("Defined", "Generalised", "Hidden", "Postfix", "Section", "Untyped"),
        )
    },
    **{
        f"{each}.t": {"meaning"} for each in ("Fields", "Hypothesis", "Deep", "Instance", "Swapped")
    },
    "Existing.t": {"added", "assumption"},
    "Supplied.t": {"added", "assumption"},
    "Namesake.funext": {"added", "assumption"},
    "Existing.accepted": {"added"},
}


def side(number):
    def text(name, code):
        code = re.sub(r"(?s)«(.*?)¦(.*?)»", lambda both: both[number], code)
        return f"module {name} where\n{PRELUDE}{code}\n"

    return {f"{name}.agda": text(name, code) for name, code in MODULES.items()}


@pytest.mark.usefixtures("every_agda")
def test_the_same_text_with_another_meaning(make_library, reviewed):
    repo = make_library(side(1))
    repo.write({"agentkit.yaml": "review:\n  accepted_assumptions: [funext]\n"})
    repo.commit("Accept an axiom")
    repo.write({f"src/{name}": text for name, text in side(2).items()})
    run = reviewed(repo)
    found = kinds_by_name(run)
    assert run.unknown == ("Above", "Broken")
    assert {name: found.get(name) for name in EXPECTED} == EXPECTED
    assert not [name for name in found if name.endswith(".quiet") or name.startswith("Broken")]
    assert [found[name] for name in found if name.startswith("Anonymous")] == [{"added"}]

    changes = {(each.name, each.kind): each for each in run.changes}
    assert changes["Deep.t", "meaning"].because == ("Deep.c", "Deep.b", "Deep.a")
    assert changes["Import.t", "statement"].because == ("k was One.k, and is Two.k",)
    assert changes["Body.j", "proof"].because == ("k was One.k, and is Two.k",)
    assert found["Notation.plus"] == {"moved"}
    assert changes["Existing.t", "assumption"].because == ("Axioms.bad",)
    assert "Axioms.wrong" in changes["Supplied.t", "assumption"].because

    assumed = cli(repo, "lookup", "Supplied.t", "--json").json["assumptions"]
    assert {"name": "Axioms.wrong", "kind": "postulate", "inferred": True} in assumed
    shown = cli(repo, "lookup", "Supplied.t").stdout
    assert "Axioms.wrong (postulate, if the checker supplied it)" in shown
