"""What the index knows of a library, on each Agda."""

from agentkit.index.assumptions import foundation_of

NAT = "Agda.Builtin.Nat.Nat"
BASE = """\
# Base

```agda
module Base where
open import Agda.Builtin.Nat renaming (Nat to ℕ)
open import Agda.Builtin.Equality
private variable n : ℕ
```

Adds a fixed amount.

```agda
module Shift (k : ℕ) where
  shift : ℕ → ℕ
  shift x = k + x
  amount = k

infixl 5 _⊕_
-- A comment above.
_⊕_ : ℕ → ℕ → ℕ
zero ⊕ y = y
suc x ⊕ y = go y
  where
  go : ℕ → ℕ
  go z = z * x

record Pair (A : Set) : Set where
  constructor pair
  field left right : A

data Tree : Set where
  leaf : Tree
data Bush : Set where
  leaf : Bush

private
  same : n ≡ n
  same = refl

bush : Bush
bush = leaf
```
"""
USER = """\
module User where
open import Agda.Builtin.Nat
open import Agda.Builtin.List
open import Agda.Builtin.Reflection
open import Base renaming (_⊕_ to _⊞_)
postulate secret : Nat
open Shift secret public renaming (amount to size)
twice : Nat → Nat
twice x = x ⊞ x
unquoteDecl made =
  bindTC (inferType (lit (nat 1))) λ t → bindTC (quoteTC (arg-info visible m)) λ _ →
  bindTC (declareDef (arg (arg-info visible m) made) t) λ _ →
  defineFun made (clause [] [] (lit (nat 1)) ∷ [])
""".replace("visible m", "visible (modality relevant quantity-ω)")
TOP = """\
module Top where
open import Agda.Builtin.Nat
open import User
moved : Nat
moved = shift 1
plain : Nat
plain = twice 1
"""
DRAFT = "module Draft where\nopen import Base\nfresh : Tree\nfresh = leaf\nw : Tree\nw = {! !}\n"
BROKEN = "module Broken where\nopen import Base\nwrong : Bush\nwrong = nowhere bush\n"
SIZED = "{-# OPTIONS --guardedness --sized-types #-}\nmodule Sized where\nU : Set₁\nU = Set\n"


def test_a_library_is_read_as_agda_resolves_it(every_agda, make_library, refresh):
    library = make_library(
        {
            "Base.lagda.md": BASE.replace("\n", "\r\n"),
            "User.agda": USER,
            "Top.agda": TOP,
            "Draft.agda": DRAFT,
            "Broken.agda": BROKEN,
            "Behind.agda": "module Behind where\nimport Broken\nlate : Set₁\nlate = Set\n",
            "Sized.agda": SIZED,
        }
    )
    index = refresh(library)
    get = index.get
    assert library.git("status", "--porcelain", "--ignored") == ""

    shift = get("Base.Shift.shift")
    assert (shift.type, shift.parameters, shift.line) == ("ℕ → ℕ", ("(k : ℕ)",), 14)
    assert shift.doc == "Adds a fixed amount."
    assert (shift.statement_uses, shift.proof_uses) == ((NAT,), ("Agda.Builtin.Nat._+_",))
    assert get("Base.Shift.amount").type == "(k : Nat) → Nat"

    plus = get("Base._⊕_")
    assert (plus.doc, plus.fixity) == ("A comment above.", ("left", 5))
    assert plus.proof_uses == (f"{NAT}.zero", f"{NAT}.suc", NAT, "Agda.Builtin.Nat._*_")
    assert index.source(plus).endswith("go z = z * x")
    assert (get("Base._⊕_.go").local, get("Base._⊕_.go").parent) == (True, plus.name)
    syntax, text = index.syntax(plus), index.reading("Base").text
    assert text[slice(*syntax.signature)] == "_⊕_ : ℕ → ℕ → ℕ"
    assert text[slice(*syntax.clauses[0])] == "zero ⊕ y = y"
    binder, use = syntax.body[2], syntax.body[4]
    assert (use.role, use.binder, syntax.body[1].target) == ("bound", binder.start, plus.name)

    assert get("Base.pair").type == "(left : A) → (right : A) → Pair A"
    assert get("Base.Pair.right").kind == "field"
    assert get("Base.bush").proof_uses == ("Base.Bush.leaf",)
    same = get("Base.same")
    assert (same.private, index.syntax(same).variables) == (True, ("Base.n",))
    assert NAT in same.statement_uses

    assert get("User.twice").proof_uses == (plus.name,)
    assert index.used_by(plus.name) == ("User._⊞_", "User.twice")
    assert (get("User.shift").original, get("User.shift").type) == (shift.name, "Nat → Nat")
    assert (get("User.size").original, get("User.size").type) == ("Base.Shift.amount", "Nat")
    assert index.used_by("User.shift") == ("Top.moved",)
    assert (get("User.made").type, get("User.made").marks) == ("Nat", ("generated",))

    def assumed(name):
        return [(each.name, each.kind) for each in foundation_of(index, get(name)).assumptions]

    assert assumed("Top.moved") == [("User.secret", "postulate")]
    assert assumed("Top.plain") == assumed("Draft.fresh") == []
    assert assumed("Draft.w") == [("Draft.w", "hole")]
    assert assumed("Sized.U") == [("Sized", "option")]

    assert index.entries["Draft"].status == "open"
    assert get("Draft.fresh").proof_uses == ("Base.Tree.leaf",)
    assert index.missing == ("Behind", "Broken")
    assert "nowhere" in index.module("Broken").problem
    assert get("Broken.wrong").proof_uses == ("Base.bush",)
    assert foundation_of(index, get("Broken.wrong")).unknown == ("Broken",)
    assert get("Behind.late").type == "Set₁"
    assert all(get(name) for each in index.declarations() for name in each.uses)


def test_modules_that_cannot_meet_are_both_resolved(agda_2_8, make_library, refresh):
    own = "module {} where\ndata N : Set where\n  z : N\n  s : N → N\n{{-# BUILTIN NATURAL N #-}}\n"
    library = make_library({f"{name}.agda": own.format(name) for name in "AB"})
    index = refresh(library)
    assert (index.missing, index.get("B.N.s").statement_uses) == ((), ("B.N",))


def test_a_cycle_of_imports_is_read_as_text(agda_2_8, make_library, refresh):
    cycle = "module {} where\nopen import {} public\nU : Set₁\nU = Set\n"
    index = refresh(make_library({"A.agda": cycle.format(*"AB"), "B.agda": cycle.format(*"BA")}))
    assert index.missing == ("A", "B")
    assert index.get("A.U")


def test_a_module_that_takes_too_long_costs_only_itself(agda_2_8, make_library, refresh):
    slow = """module Slow where
open import Agda.Builtin.Nat
open import Agda.Builtin.Equality
{-# TERMINATING #-}
spin : Nat → Nat
spin n = spin n
stuck : spin 0 ≡ 0
stuck = refl
"""
    library = make_library({"Slow.agda": slow, "Whole.agda": "module Whole where\nU = Set\n"})
    library.write({"agentkit.yaml": "server:\n  timeout: 5\n"})
    index = refresh(library)
    assert index.missing == ("Slow",)
    assert "time limit" in index.module("Slow").problem
    assert index.get("Slow.spin").marks == ("TERMINATING",)
    library.write({"agentkit.yaml": "server:\n  timeout: 4\n"})
    assert "limit of 4 s. Look" in refresh(library).module("Slow").problem
