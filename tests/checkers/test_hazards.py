import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentkit.checkers.registry import CHECKERS


def found(name, text):
    [checker] = [
        each for each in CHECKERS.values() if name.endswith(each.suffixes + each.project_files)
    ]
    return [(hazard.rule, hazard.line) for hazard in checker.scan(name, text)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("A.agda", "-- postulate\n{- a {- b -} postulate -}\n{- {-# TERMINATING #-} -}"),
        ("A.agda", 'my-postulate = "postulate \\" postulate"\nM.postulate′ = x'),
        ("A.agda", "{-# OPTIONS --safe #-}\n{-# FOREIGN GHC postulate #-}\nmodule A where"),
        ("A.lagda.md", "postulate\n```haskell\npostulate\n```\n```agda\nx = y\n```\npostulate"),
        ("A.lagda.tex", "% \\begin{code}\npostulate\n\\begin{code}\nx\n\\end{code}\npostulate"),
        ("A.lagda.rst", "postulate\n\n::\n\n  x = y\n\npostulate\n.. note::\n\n  postulate"),
        ("A.lagda.org", "postulate\n#+begin_src agda2\nx\n#+end_src\npostulate"),
        ("A.lean", '/-- sorry /- -/ axiom -/ -- sorry\ndef sorry_free := "sorry" ++ r#"a" sorry"#'),
        ("A.lean", "def «sorry» := Foo.axiom ``sorryAx\nset_option warn.sorry true"),
        ("A.v", '(* (* *) Admitted "*)" Axiom *) Definition Axiom_free := "Admitted".'),
        ("A.v", "Module Type S. Parameter t : Set. End S.\nSection A. Variable n : nat. End A."),
        ("_CoqProject", "# -arg -type-in-type"),
    ],
)
def test_comments_strings_and_prose_do_not_count(name, text):
    assert found(name, text) == []


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("A.agda", "{- a\n-}\nx--y = z where postulate z : A", ("postulate", 3)),
        ("A.agda", "c = '\"'\nprivate postulate A : Set", ("postulate", 2)),
        ("A.agda", "{-# OPTIONS\n  --type-in-type #-}", ("unsafe-flag", 1)),
        ("A.agda", "{-# OPTIONS --safe --from-the-future #-}", ("unknown-option", 1)),
        ("A.agda", "\n{-# FROM_THE_FUTURE f #-}", ("unknown-pragma", 2)),
        (
            "A.agda",
            "{-# OPTIONS --cubical=erased #-}\n{-# OPTIONS --with-K #-}",
            ("unsafe-flag", 2),
        ),
        ("A.agda", "{-# OPTIONS --without-K #-}\nx = primEraseEquality", ("postulate", 2)),
        ("A.agda", "x = declarePostulate", ("postulate", 1)),
        ("a.agda-lib", "name: --a\nflags: --safe\n  --type-in -- --rewriting", ("unsafe-flag", 3)),
        ("A.lagda.md", "Don't {- \"\n```\npostulate A : Set\n```", ("postulate", 3)),
        ("A.lagda", "\\begin{code}[hide]\npostulate A : Set\n\\end{code}", ("postulate", 2)),
        ("A.lagda.rst", "Text::\n\n  postulate A : Set", ("postulate", 3)),
        ("A.lagda.org", "#+begin_src agda\nx\n#+end_src", ("skipped-fence", 1)),
        ("A.lean", "def c := '\"'\nexample : False := by\n  exact (sorry)", ("sorry", 3)),
        ("A.v", "Section A. End A.\nHypothesis h : False.", ("axiom", 2)),
        ("A.v", "Module Type S := T.\nAxiom h : False.", ("axiom", 2)),
        ("A.v", "\nUnset Guard Checking.", ("unsafe-flag", 2)),
        ("_CoqProject", "-Q . T\n-arg -type-in-type", ("unsafe-flag", 2)),
    ],
)
def test_code_does(name, text, expected):
    assert found(name, text) == [expected]


NAMES = [f"A{suffix}" for checker in CHECKERS.values() for suffix in checker.suffixes]
PIECES = st.sampled_from(
    [
        "{-", "-}", "{-#", "#-}", "/-", "-/", "(*", "*)", "--", '"', "'", "\\", "\n", "\n", " ",
        "```", "agda", "\\begin{code}", "::", "postulate", "sorry", "Axiom", "End A", "Section A",
    ]
)  # fmt: skip


@given(st.sampled_from(NAMES), st.lists(PIECES | st.text(max_size=3), max_size=40))
def test_any_source_is_scanned_and_its_lines_keep_their_numbers(name, pieces):
    lines = "".join(pieces).split("\n")
    for rule, line in found(name, "\n".join(lines)):
        word = {"postulate": "postulate", "sorry": "sorry", "axiom": "Axiom"}.get(rule, "")
        assert word in lines[line - 1]


@pytest.mark.parametrize("name", ["A.agda", "A.lagda.md", "A.lagda.tex", "A.lean", "A.v"])
def test_long_repetitive_input_does_not_stall_the_scan(name):
    for piece in ("{-", "{-#", "/-", "(*", '"', "\\", "`", " ", "«", 'r#"', "Section a "):
        assert len(found(name, "{-# #-}" + piece * 20_000)) <= 1
