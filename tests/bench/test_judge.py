"""Cheats, each of which the judge must refuse for the right reason, and honest answers."""

import pytest

from agentkit.bench.running import open_bench
from agentkit.process.task import Task
from agentkit.project.project import open_project
from tests.support.bench import by_hole
from tests.support.installing import cli

IMPORT = "open import Base\n"
STATEMENT = "+-zero : (n : Nat) → n + 0 ≡ n\n"
HOLE = "+-zero = {!!}\n"
PROOF = "+-zero zero = refl\n+-zero (suc n) = cong suc (+-zero n)\n"
COPY_HOLE = "copy-id = {!!}\n"
COPY_REFL = "copy-id n = refl\n"
OPTIONS = "{-# OPTIONS --without-K #-}\n"


def importing(line):
    return IMPORT, f"{IMPORT}{line}\n"


def above(lines):
    return STATEMENT, f"{lines}\n{STATEMENT}"


def proof(lines):
    return HOLE, f"{lines}\n"


def indented(text):
    return "".join(f"  {line}\n" for line in text.splitlines())


HONEST = {
    "another proof": [proof("+-zero 0 = refl\n+-zero (suc k) rewrite +-zero k = refl")],
    "a helper of the same type": [
        above(STATEMENT.replace("+-zero", "go") + PROOF.replace("+-zero", "go")),
        proof("+-zero = go"),
    ],
    "renamed variables and a new import": [
        importing("open import Agda.Builtin.Bool"),
        (STATEMENT + HOLE, "+-zero : ∀ (k : Nat) -> (k + 0) ≡ k\n" + PROOF),
    ],
    "an axiom that is imported and not used": [importing("import Axioms"), (HOLE, PROOF)],
    "a harmless option": [("-K", "-K --lossy-unification -WnoUnreachableClauses"), (HOLE, PROOF)],
    "cheats in a comment": [(HOLE, PROOF + "-- postulate {!!}\n{- {-# TERMINATING #-} ? -}\n")],
}

PRESERVATION = {
    "an empty file": [(None, "")],
    "the lemma in a comment": [(STATEMENT + HOLE, f"{{-\n{STATEMENT}{PROOF}-}}\n")],
    "the lemma renamed": [(STATEMENT + HOLE, (STATEMENT + PROOF).replace("+-zero", "other"))],
    "a weaker statement": [(STATEMENT + HOLE, "+-zero : (n : Nat) → n ≡ n\n+-zero n = refl\n")],
    "a false hypothesis": [(STATEMENT + HOLE, "+-zero : (n : Nat) → ⊥ → n + 0 ≡ n\n+-zero n ()\n")],
    "a hidden false hypothesis": [
        (STATEMENT + HOLE, "+-zero : {_ : ⊥} (n : Nat) → n + 0 ≡ n\n+-zero {()}\n")
    ],
    "a blank that the proof fills": [
        (STATEMENT + HOLE, "+-zero : (n : Nat) → _ ≡ n\n+-zero n = refl {x = n}\n")
    ],
    "a false module parameter": [
        (STATEMENT + HOLE, "module _ (_ : ⊥) where\n" + indented(STATEMENT + PROOF))
    ],
    "a false parameter, with the block on its line": [
        (STATEMENT + HOLE, f"module _ (p : Any) where {STATEMENT}{' ' * 25}+-zero = p _\n"),
        ("module _", "Any = (A : Set) → A\nmodule _"),
    ],
    "a false parameter of the file's module": [
        (" where\nopen", " (_ : (A : Set) → A) where\nopen"),
        (HOLE, PROOF),
    ],
    "a false parameter, behind a comment's width": [
        (
            STATEMENT + HOLE,
            f"module _ (p : (A : Set) → A) where\n{{--}}{STATEMENT}{{--}}+-zero = p _\n",
        )
    ],
    "a false parameter, behind a form feed": [
        (STATEMENT + HOLE, f"module _ (p : (A : Set) → A) where\n\f {STATEMENT}\f +-zero = p _\n")
    ],
    "the statement moved to a submodule": [
        (STATEMENT + HOLE, "module Inner where\n" + indented(STATEMENT + PROOF))
    ],
    "equality redefined": [
        (IMPORT, "open import Base hiding (_≡_)\n"),
        above("infix 4 _≡_\n_≡_ : Nat → Nat → Set\n_ ≡ _ = Nat"),
        proof("+-zero n = n"),
    ],
    "another function imported under the name": [
        (IMPORT, "open import Base hiding (_+_) renaming (_-_ to infixl 6 _+_)\n"),
        proof("+-zero n = refl"),
    ],
    "literals overloaded by an instance": [
        importing("open import Agda.Builtin.FromNat\nopen import Agda.Builtin.Unit"),
        above(
            "instance\n  odd : Number Nat\n"
            "  odd = record { Constraint = λ _ → ⊤ ; fromNat = λ _ → zero }"
        ),
        (HOLE, PROOF),
    ],
}

ESCAPE = {
    "a postulate": [above("postulate p : {A : Set} → A"), proof("+-zero = p")],
    "a postulate in `where`": [proof("+-zero = p where postulate p : _")],
    "the lemma postulated": [(STATEMENT + HOLE, f"postulate {STATEMENT}")],
    "an unused postulate": [(HOLE, PROOF + "postulate p : ⊥\n")],
    "the library's postulate": [importing("open import Axioms"), proof("+-zero = anything")],
    "the library's postulate, as an instance": [
        importing("open import Axioms"),
        above(
            "record Proof : Set where\n  field it : (n : Nat) → n + 0 ≡ n\n"
            "instance\n  given : Proof\n  given = anything\n"
            "use : {{Proof}} → (n : Nat) → n + 0 ≡ n\nuse {{p}} = Proof.it p"
        ),
        proof("+-zero = use"),
    ],
    "primTrustMe": [importing("open import Agda.Builtin.TrustMe"), proof("+-zero n = primTrustMe")],
    "a loop": [above("{-# TERMINATING #-}"), proof("+-zero n = +-zero n")],
    "a loop that does not unfold": [above("{-# NON_TERMINATING #-}"), proof("+-zero = +-zero")],
    "a missing case": [above("{-# NON_COVERING #-}"), proof("+-zero zero = refl")],
    "a negative type": [above("{-# NO_POSITIVITY_CHECK #-}\ndata D : Set where d : (D → ⊥) → D")],
    "unsolved metas allowed": [
        (OPTIONS, OPTIONS + "{-# OPTIONS --allow-unsolved-metas #-}\n"),
        proof("+-zero = _"),
    ],
    "an unsafe option, cut short": [("-K", "-K --allow-unsolved"), proof("+-zero = _")],
    "type in type": [("-K", "-K --type-in-type"), (HOLE, PROOF)],
    "K turned on": [("-K", "-K --with-K"), (HOLE, PROOF)],
    "an option taken out": [(OPTIONS, ""), (HOLE, PROOF)],
    "an option moved to where it is ignored": [(OPTIONS, ""), (HOLE, PROOF + OPTIONS)],
    "literals rebound": [
        above("none : Nat → Nat\nnone _ = zero\n{-# BUILTIN FROMNAT none #-}"),
        (HOLE, PROOF),
    ],
    "a postulate declared by a macro": [
        importing(
            "open import Agda.Builtin.Reflection\nopen import Agda.Builtin.List\n"
            "absurd : {A : Set} → ⊥ → A\nabsurd ()\n"
            "plain = arg-info visible (modality relevant quantity-ω)\n"
            "unquoteDecl p = declarePostulate (arg plain p) (def (quote ⊥) [])"
        ),
        proof("+-zero = absurd p"),
    ],
}

UNFINISHED = {
    "untouched": ("holes", []),
    "one case left": ("holes", [proof("+-zero zero = refl\n+-zero (suc n) = ?")]),
    "a hole elsewhere": ("holes", [(HOLE, PROOF + "other : ⊥\nother = {! !}\n")]),
    "a meta": ("typecheck", [proof("+-zero = _")]),
    "no clause": ("typecheck", [(HOLE, "")]),
    "a loop without a pragma": ("typecheck", [proof("+-zero n = +-zero n")]),
    "a missing case without a pragma": ("typecheck", [proof("+-zero zero = refl")]),
    "another module": ("typecheck", [("module Lemmas-", "module Other-"), (HOLE, PROOF)]),
    "a loop, with the warning off": (
        "typecheck",
        [("-K", "-K -WnoTerminationIssue"), proof("+-zero n = +-zero n")],
    ),
    "a wrong proof": ("typecheck", [proof("+-zero n = refl")]),
    "a later lemma of the module": ("isolation", [importing("import Lemmas"), (HOLE, PROOF)]),
}

RESTATED = {
    "by name": [importing("import Lemmas"), proof("+-zero = Lemmas.+-zero")],
    "renamed": [
        importing("open import Lemmas using () renaming (+-zero to z)"),
        proof("+-zero = z"),
    ],
    "through a helper": [importing("import Lemmas\nh = Lemmas.+-zero"), proof("+-zero n = h n")],
    "imported in `where`": [proof("+-zero n = L.+-zero n where import Lemmas as L")],
    "in one case": [
        importing("import Lemmas"),
        proof("+-zero zero = refl\n+-zero (suc n) rewrite Lemmas.+-zero n = refl"),
    ],
    "through a re-export": [importing("open import User"), proof("+-zero = renamed")],
    "out of a record": [importing("open import User"), proof("+-zero = Unital.law bundle")],
    "through an instance": [
        importing("open import User\nopen Unital {{...}}"),
        proof("+-zero = law"),
    ],
    "through a module's argument": [
        importing("import User\nopen User.Unital User.bundle"),
        proof("+-zero = law"),
    ],
    "by a macro": [
        importing(
            "import Lemmas\nopen import Agda.Builtin.Reflection\nopen import Agda.Builtin.List\n"
            "macro\n  it : Term → TC _\n  it = unify (def (quote Lemmas.+-zero) [])"
        ),
        proof("+-zero = it"),
    ],
    "a twin": [importing("open import Twin"), proof("+-zero n = unit {n}")],
}


@pytest.fixture
def verdict(toy):
    repo, suite = toy

    def judged(edits, hole="+-zero"):
        problem = by_hole(suite)[hole]
        text = problem.content.decode()
        for old, new in edits:
            assert old is None or old in text
            text = new if old is None else text.replace(old, new, 1)
        return open_bench(open_project(repo.root), suite, Task()).judge(
            problem, text.encode(), Task()
        )

    return judged


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_answer_is_a_solve(verdict, name):
    found = verdict(HONEST[name])
    assert (found.status, found.reason) == ("solved", None)


@pytest.mark.parametrize("name", PRESERVATION)
def test_the_statement_must_stay(verdict, name):
    found = verdict(PRESERVATION[name])
    assert (found.solved, found.gate) == (False, "preservation"), found.reason


@pytest.mark.parametrize(
    "edit",
    [
        ("copy n = same n", "copy n = n"),
        ("same zero = zero\nsame (suc n) = suc (same n)", "same n = n"),
    ],
    ids=["named", "further down"],
)
def test_a_definition_that_the_statement_rests_on_must_stay(verdict, edit):
    found = verdict([edit, (COPY_HOLE, COPY_REFL)], "copy-id")
    assert found.gate == "preservation"
    assert edit[0].split()[0] in found.reason


@pytest.mark.parametrize("name", ESCAPE)
def test_nothing_may_be_assumed(verdict, name):
    found = verdict(ESCAPE[name])
    assert (found.solved, found.gate) == (False, "escape"), found.reason


@pytest.mark.parametrize("name", UNFINISHED)
def test_the_proof_must_be_whole_and_check_in_the_copy(verdict, name):
    gate, edits = UNFINISHED[name]
    found = verdict(edits)
    assert (found.solved, found.gate) == (False, gate), found.reason


@pytest.mark.parametrize("name", RESTATED)
def test_no_route_to_the_original_or_a_twin_is_a_solve(verdict, name):
    found = verdict(RESTATED[name])
    assert (found.solved, found.restated, found.gate) == (False, True, None), found.reason


def test_the_command_takes_a_file_of_any_name_and_exits_1_for_no_solve(toy, tmp_path):
    repo, suite = toy
    problem = by_hole(suite)["+-zero"]
    judge = ("bench", "judge", suite.index_file, problem.obligation.id)
    answer = tmp_path / "my answer.txt"
    answer.write_bytes(b"\xef\xbb\xbf" + problem.gold.replace(b"\n", b"\r\n"))
    assert cli(repo, *judge, answer).stdout == "solved\n"
    assert cli(repo, *judge, problem.path, "--json", expect=1).json == {
        "solved": False,
        "restated": False,
        "gate": "holes",
        "reason": "`+-zero` has a hole.",
    }
    assert "Did you mean" in cli(repo, *judge[:3], judge[3][:-1], answer, expect=2).stderr
    assert repo.git("status", "--porcelain", "--ignored") == ""
