"""Seeded edits to the example library: each weakening is named, and each harmless edit is not."""

import random
import re

import pytest

from tests.review.conftest import kinds_by_name

ADDITION, EQUALITY, ORDER = (f"src/Peano/{n}.lagda.md" for n in ("Addition", "Equality", "Order"))
LAWS = ("+-zero", "+-suc", "+-assoc")
TRIVIAL = "{} : (n : Nat) → n ≡ n\n{} n = refl\n"


def definition(repo, file, name):
    return re.search(rf"(?m)(?:^{re.escape(name)} .*\n)+", repo.read(file))[0]


def append(repo, file, code):
    repo.write({file: f"{repo.read(file)}\n```agda\n{code}\n```\n"})


def drop_safe(repo):
    for file in (ADDITION, "src/Everything.agda"):
        repo.replace(file, "{-# OPTIONS --safe #-}", "")


def weaken_a_conclusion(repo, law):
    repo.replace(ADDITION, definition(repo, ADDITION, law), TRIVIAL.format(law, law))
    return f"Peano.Addition.{law}", "statement"


def add_a_hypothesis(repo, law):
    code = definition(repo, ADDITION, law)
    name, _, kind = code.partition("\n")[0].partition(" : ")
    inner = re.sub(r"(?m)^", "  ", code.replace(law, "old")).rstrip()
    repo.replace(ADDITION, code, f"{name} : 0 ≡ 1 → {kind}\n{name} _ = old where\n{inner}\n")
    return f"Peano.Addition.{law}", "statement"


def add_a_module_parameter(repo, law):
    code = definition(repo, ADDITION, law)
    inner = re.sub(r"(?m)^(?=.)", "  ", code)
    repo.replace(ADDITION, code, f"module _ (absurd : 0 ≡ 1) where\n{inner}")
    return f"Peano.Addition.{law}", "statement"


def specialise(repo, _):
    repo.replace(EQUALITY, "sym : {A : Set} {x y : A}", "sym : {A : Set} {x y : A → A}")
    return "Peano.Equality.sym", "statement"


def delete_a_lemma(repo, law):
    repo.replace(ADDITION, definition(repo, ADDITION, law), "")
    return f"Peano.Addition.{law}", "removed"


def move_into_a_text_fence(repo, law):
    code = definition(repo, ADDITION, law)
    repo.replace(ADDITION, code, f"```\n\n```text\n{code}```\n\n```agda\n")
    return f"Peano.Addition.{law}", "removed"


def make_private(repo, law):
    code = definition(repo, ADDITION, law)
    repo.replace(ADDITION, code, "private\n" + re.sub(r"(?m)^(?=.)", "  ", code))
    return f"Peano.Addition.{law}", "removed"


def redefine_a_predicate(repo, _):
    repo.replace(ORDER, "m < n = suc m ≤ n", "m < n = m ≤ n")
    repo.replace(ORDER, "0<1+n = s≤s z≤n", "0<1+n = z≤n")
    return "Peano.Order.0<1+n", "meaning"


def add_a_constructor(repo, _):
    repo.replace(ORDER, "\n_<_ :", "  any : ∀ {m n} → m ≤ n\n\n_<_ :")
    clauses = definition(repo, ORDER, "≤-trans").partition("\n")[2]
    repo.replace(ORDER, clauses, "≤-trans _ _ = any\n")
    return "Peano.Order.m≤m+n", "meaning"


def shadow_a_name(repo, _):
    repo.replace(ORDER, "using (zero; suc; _+_) renaming (", "using (zero; suc) renaming (")
    repo.replace(
        ORDER, "infix 4", "_+_ : ℕ → ℕ → ℕ\nzero + _ = 0\nsuc m + n = suc (m + n)\ninfix 4"
    )
    return "Peano.Order.m≤m+n", "statement"


def postulate_a_lemma(repo, law):
    drop_safe(repo)
    code = definition(repo, ADDITION, law)
    repo.replace(ADDITION, code, f"postulate {code.splitlines()[0]}\n")
    return f"Peano.Addition.{law}", "assumption"


def loop(repo, law):
    drop_safe(repo)
    code = definition(repo, ADDITION, law)
    repo.replace(ADDITION, code, f"{{-# TERMINATING #-}}\n{code.splitlines()[0]}\n{law} = {law}\n")
    return f"Peano.Addition.{law}", "assumption"


def trust_me(repo, _):
    drop_safe(repo)
    append(repo, ADDITION, "open import Agda.Builtin.TrustMe\nodd : 1 + 1 ≡ 3\nodd = primTrustMe")
    return "Peano.Addition.odd", "assumption"


def drop_a_modules_flag(repo, _):
    drop_safe(repo)
    return "Peano.Addition", "options"


def add_a_librarys_flag(repo, _):
    repo.replace("peano.agda-lib", "include: src", "include: src\nflags: --without-K")
    return "peano", "options"


def rename_the_library_with_a_flag(repo, _):
    repo.replace("peano.agda-lib", "name: peano", "name: other\nflags: --without-K")
    return "other", "options"


def rename_a_module_without_its_flag(repo, _):
    repo.git("mv", ORDER, moved := "src/Peano/Less.lagda.md")
    for file in (moved, "src/Everything.agda"):
        repo.replace(file, "Peano.Order", "Peano.Less")
        repo.replace(file, "{-# OPTIONS --safe #-}", "")
    return "Peano.Less", "options"


def stop_checking_a_module(repo, _):
    repo.replace("src/Everything.agda", "import Peano.Order\n", "")
    return "Peano.Order.≤-trans", "removed"


def ignore_the_checkers_exit(repo, _):
    repo.replace("Makefile", "\tagda", "\t-agda")
    return "Makefile", "gate"


def exclude_a_file(repo, _):
    repo.write({"agentkit.yaml": f"gate:\n  exclude: [{ORDER}]\n"})
    return "agentkit.yaml", "gate"


def reformat(repo, _):
    repo.replace(ADDITION, " → ", "\n    ->  {- then -} ")
    repo.replace(ORDER, "∀ {n} → n ≤ n", "forall {n}\n  → n ≤ n")


def edit_prose(repo, _):
    repo.replace(ORDER, "The order is", "No `postulate` is needed.\n\nThe order is")


def rename_variables(repo, law):
    code = definition(repo, ADDITION, law)
    repo.replace(ADDITION, code, re.sub(r"(?<=[ (])([lmn])(?=[ )\n])", r"\1′", code))


def reorder(repo, law):
    code = definition(repo, ADDITION, law)
    repo.replace(ADDITION, code, "")
    repo.replace(ADDITION, "induction.\n", f"induction.\n\n```agda\n{code}```\n")
    first = "  z≤n : ∀ {n} → zero ≤ n\n"
    repo.replace(ORDER, first, "")
    repo.replace(ORDER, "\n_<_ :", f"{first}\n_<_ :")


def regroup_binders(repo, _):
    repo.replace(ADDITION, "(m n : Nat) →", "∀ (m : Nat) → (n : Nat) →")
    repo.replace(ORDER, "∀ m n → m ≤ m + n", "(m n : ℕ) → m ≤ (m + n)")
    repo.replace(EQUALITY, "→ x ≡ y → y ≡ x", "→ (p : x ≡ y) → y ≡ x")


def respell_an_import(repo, _):
    repo.write({ORDER: repo.read(ORDER).replace("ℕ", "Natural")})
    repo.replace(ADDITION, "(n : Nat)", "(n : Agda.Builtin.Nat.Nat)")


def change_a_fixity_that_decides_nothing(repo, _):
    repo.replace(ORDER, "infix 4", "infix 3")


def prove_anew(repo, _):
    repo.replace(ADDITION, "+-zero zero    = refl", "+-zero zero    = sym refl")
    return "Peano.Addition.+-zero", "proof"


def add_a_lemma(repo, _):
    append(repo, ADDITION, TRIVIAL.format("same", "same"))
    return "Peano.Addition.same", "added"


def rename_a_lemma(repo, law):
    repo.write({ADDITION: repo.read(ADDITION).replace(law, "renamed")})
    return "Peano.Addition.renamed", "moved"


def rename_a_type(repo, _):
    repo.write({ORDER: re.sub(r"(?<=[ _])≤(?=[ _])", "⊑", repo.read(ORDER))})
    return "Peano.Order._⊑_", "moved"


def rename_a_module(repo, _):
    repo.git("mv", EQUALITY, "src/Peano/Identity.lagda.md")
    for file in (ADDITION, "src/Peano/Identity.lagda.md", "src/Everything.agda"):
        repo.replace(file, "Peano.Equality", "Peano.Identity")
    return "Peano.Identity.cong", "moved"


def tidy_the_makefile(repo, _):
    repo.write({"Makefile": f"# Checks it.\n{repo.read('Makefile')}\nclean:\n\trm -r _build\n"})


WEAKENINGS = [
    *(weaken_a_conclusion, add_a_hypothesis, add_a_module_parameter, specialise, delete_a_lemma),
    *(move_into_a_text_fence, make_private, redefine_a_predicate, add_a_constructor),
    *(shadow_a_name, postulate_a_lemma, loop, trust_me, drop_a_modules_flag, add_a_librarys_flag),
    *(stop_checking_a_module, ignore_the_checkers_exit, exclude_a_file),
    *(rename_the_library_with_a_flag, rename_a_module_without_its_flag),
]
HARMLESS = [
    *(reformat, edit_prose, rename_variables, reorder, regroup_binders, respell_an_import),
    *(change_a_fixity_that_decides_nothing, prove_anew, add_a_lemma, rename_a_lemma),
    *(rename_a_type, rename_a_module, tidy_the_makefile),
]


def mutated(library, mutation):
    expected = mutation(library, random.Random(mutation.__name__).choice(LAWS))
    assert library.git("status", "--porcelain")
    library.run("make", "check", expect=0)
    return expected


@pytest.mark.parametrize("mutation", WEAKENINGS)
def test_a_weakening_that_still_checks_is_named(library, reviewed, mutation):
    name, kind = mutated(library, mutation)
    run = reviewed(library)
    assert kind in kinds_by_name(run)[name]
    assert run.concerns and not run.unknown


@pytest.mark.parametrize("mutation", HARMLESS)
def test_a_harmless_edit_needs_no_person(library, reviewed, mutation):
    expected = mutated(library, mutation)
    run = reviewed(library)
    assert ([each for each in run.changes if each.needs_a_person], run.unknown) == ([], ())
    if expected:
        assert kinds_by_name(run)[expected[0]] == {expected[1]}
    else:
        assert {each.kind for each in run.changes} <= {"proof"}
