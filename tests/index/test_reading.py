"""Agda's layout and declaration forms, read from text alone."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentkit.checkers.agda.reading.lexer import has_holes, imports_in
from agentkit.checkers.agda.reading.reader import read_module
from agentkit.checkers.declarations import NOTHING_KNOWN


def declared(body, file="M.agda"):
    reading = read_module("M", file, body, NOTHING_KNOWN)
    return {each.name.removeprefix("M."): each for each in reading.module.declarations}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("private variable\n  a b : A\n  c : B", "a b c"),
        ("module M where\n  f : A\n  module N where\n    g : A\n  h : A", "f N.g h"),
        ("module _ (x : A) where\n  f : A\nmodule _ where private\n  f : A", "f f@2"),
        ("postulate a : A; b : B", "a b"),
        ("f : A\nf = let a = 1; b = 2 in a\ng : A", "f g"),
        ("f : A\nf = λ where\n  x → y\n where y = 1", "f f.y"),
        (
            "f : A\nf x with x\n... | a = go where go = 1\n... | b = go where go = 2",
            "f f.go f.go@2",
        ),
        ("data D : Set\nf : A\ndata D where\n  c : D", "D f D.c"),
        ("record R : Set where\n  instance constructor r\n  field ⦃ i ⦄ {j} : A", "R r R.i R.j"),
        ("interleaved mutual\n  data D : Set\n  data _ where\n    c : A → D", "D D.c"),
        ("_ : A\n_ = a\n_ : B\n_ = b", "_ _@2"),
        ("unquoteDecl a b = m\nunquoteDecl data D constructor c = m", "a b D D.c"),
        ("f : A\nf = let open N renaming (a to b) in b", "f f.b"),
        ('{- g : A {- -} -}\nf : A\nf = "h : A -- {-"\nx--y : A\ninfixed : A', "f x--y infixed"),
        ("_\\\\_ \\\\-cong : A\nx \\\\ y = \\z → z", "_\\\\_ \\\\-cong"),
        ("opaque\n  unfolding g\n  @0 f : A\npattern p = c", "f p"),
        ("data @erased D : Set\nmodule @erased N where\n  f : A\nrecord @0 R : Set", "D N.f R"),
    ],
)
def test_names(body, expected):
    assert list(declared(body)) == expected.split()


def test_clauses_go_to_their_function_in_a_mutual_block():
    found = declared("{-# TERMINATING #-}\nmutual\n  f : A\n  _∙_ : A\n  x ∙ y = f\n  f = a\ng : A")
    assert [(each.line, each.end_line) for each in found.values()] == [(3, 6), (4, 5), (7, 7)]
    assert [each.marks for each in found.values()] == [("TERMINATING",), ("TERMINATING",), ()]


def test_a_public_name_is_not_renumbered_by_a_private_one():
    found = declared("module _ where\n  open N renaming (a to f)\nf : A")
    assert (found["f"].kind, found["f@2"].kind) == ("function", "alias")


def test_a_header_may_span_fences_with_prose_between():
    text = "```agda\nmodule M\n```\nprose\n<!--\n"
    text += "```agda\n (x : A) where\n```\n-->\nWhy.\n```\nf : A\n```"
    found = declared(text, "M.lagda.md")["f"]
    assert (found.parameters, found.doc, found.line) == (("(x : A)",), "Why.", 12)


def test_imports_and_holes_are_only_those_in_code():
    text = '-- import A ?\n{- import B -}\nopen import C.D\nx = "import E ?" my-import F is?'
    assert (imports_in("M.agda", text), has_holes("M.agda", text)) == (("C.D",), False)
    assert has_holes("M.agda", "x = (?)")


_WORDS = """module open import where data record field constructor private mutual interleaved f _ M
( ) { } ; : = ... renaming using to as public syntax pattern infixl 1 {-# #-} BUILTIN REWRITE {! let
in unquoteDecl unquoteDef variable with @ λ ⦃ ⦄""".split()  # noqa: SIM905


@given(st.lists(st.sampled_from([*_WORDS, "\n", "\n ", "\n  "]), max_size=25))
def test_any_text_can_be_read(words):
    reading = read_module("M", "M.agda", " ".join(words), NOTHING_KNOWN)
    assert sorted(reading.syntax) == sorted(each.name for each in reading.module.declarations)
