"""A Narya project's index, which is made from text alone."""

import pytest

from agentkit.checkers.declarations import NOTHING_KNOWN
from agentkit.checkers.narya.namespaces import Exports
from agentkit.checkers.narya.reading import read_module
from agentkit.index.lookup import lookup
from tests.support.repository import Repository

NAT = """\
def ℕ : Type ≔ data [ zero. | suc. (_ : ℕ) ] ` not about `plus`

` Addition,
` on the right.
def plus (m n : ℕ) : ℕ ≔ match n [ zero. ↦ m | suc. k ↦ suc. (plus m k) ]
notation(1) … m "+" n ≔ plus m n
section more ≔
  {` Twice. `}
  def double (n : ℕ) : ℕ ≔ n + n
  def four : ℕ ≔ double 2
end
"""


def declarations_of(text):
    reading = read_module("m", text, NOTHING_KNOWN, Exports(NOTHING_KNOWN))
    return {each.name.removeprefix("m."): each for each in reading.module.declarations}


def test_a_definition_has_its_statement_comment_and_uses():
    found = declarations_of(NAT)
    assert {name: each.kind for name, each in found.items()} == {
        "ℕ": "data",
        "plus": "function",
        "notations.«_ + _»": "alias",
        "more.double": "function",
        "more.four": "function",
    }
    plus, double = found["plus"], found["more.double"]
    assert (plus.type, plus.doc, plus.line) == ("(m n : ℕ) → ℕ", "Addition,\non the right.", 5)
    assert (double.doc, double.statement_uses, double.proof_uses) == (
        "Twice.",
        ("m.ℕ",),
        ("m.plus",),
    )
    assert found["more.four"].proof_uses == ("m.more.double",)


@pytest.mark.parametrize(
    ("rest", "is_used"),
    [
        ("(a : A) : A ≔ a", False),
        ("(b : B a) (a : A) : A ≔ b", True),
        ("(a : B a) : A ≔ x", True),
        (": (a : A) → B a ≔ x", False),
        (": (a : A) → A ≔ x ↦ a", True),
        (": {a : A} (b : B a) →⁽ᵉ⁾ B a ≔ x", False),
        ("≔ (a : A)", True),
        (": Id A x (a : A) → A ≔ x", True),
        ("≔ x a ↦ a", False),
        ("≔ (a : A) ↦ a", False),
        ("≔ {a} b ↦ a", False),
        ("≔ a ⤇ a.01", False),
        ("≔ (a ↦ a, a)", True),
        ("≔ f (a ↦ a) a", True),
        ("≔ (a ≔ x, b ≔ x .a)", False),
        ("≔ (a ≔ x, b ≔ a)", True),
        ("≔ let a ≔ x in a", False),
        ("≔ let a : A ≔ a in x", True),
        ("≔ let rec a : A → A ≔ y ↦ a y in x", False),
        ("≔ (let a ≔ x in a, a)", True),
        ("≔ let f ≔ a ↦ a in a", True),
        ("≔ match x [ c. (d. a) ↦ a | e. ↦ x ]", False),
        ("≔ match x [ c. a ↦ x | e. ↦ a ]", True),
        ("≔ match x, a [ c., y ↦ y ]", True),
        ("≔ a ↦ match x, y [ c., z ↦ a ]", False),
        ("≔ match x return a ↦ B a [ c. ↦ a ]", True),
        ("≔ [ .f ↦ a ↦ a | .g ↦ x ]", False),
        ("≔ sig (a : A, b : B a)", False),
        ("≔ sig #(transparent) (b : B a, a : A)", True),
        ("≔ data [ c. (a : A) (b : B a) : T a | d. ]", False),
        ("≔ data [ c. (a : A) | d. (b : B a) ]", True),
        ("≔ codata [ a .head : A | a .tail : B (a .head) ]", False),
        ("≔ codata [ a .head : A | x .tail : B a ]", True),
    ],
)
def test_a_variable_hides_a_constant_only_in_its_scope(rest, is_used):
    assert ("m.a" in declarations_of(f"axiom a : A\ndef t {rest}")["t"].uses) == is_used


def test_mutual_and_repeated_definitions():
    found = declarations_of(
        "def a : A ≔ x\ndef even : T a ≔ c. odd\n` Odd.\nand odd : A ≔ c. even\n"
        "def a : T a ≔ y\ndef b ≔ a\nquit\ndef never ≔ a"
    )
    assert {name: each.uses for name, each in found.items()} == {
        "a": (),
        "even": ("m.a", "m.odd"),
        "odd": ("m.even",),
        "a@2": ("m.a",),
        "b": ("m.a@2",),
    }
    assert (found["odd"].doc, found["odd"].line) == ("Odd.", 4)


@pytest.mark.parametrize(
    ("passing", "term", "used"),
    [
        ('export "../nat"', "1 + more.four", ["plus", "more.four"]),
        ('import "../nat"', "plus more.four", []),
        ('export "../nat" | only more', "plus (1 + more.four)", ["more.four"]),
        ('export "../nat" | except more', "plus more.four", ["plus"]),
        ('export "../nat" | renaming . n', "plus (1 + n.more.four)", ["more.four"]),
        ('export "../nat" | in more renaming four vier', "more.four more.vier", ["more.four"]),
        ('export "../nat" | seq (only more, renaming more .)', "four ℕ", ["more.four"]),
        ('export "../nat" | union (only ℕ, only notations)', "(1 + 1 : ℕ)", ["ℕ", "plus"]),
        ('import "../nat" export more', "double more.four", ["more.double"]),
        ('section s ≔ export "../nat" end', "s.plus ℕ", ["plus"]),
    ],
)
def test_names_come_through_exports_and_their_modifiers(tmp_path, refresh, passing, term, used):
    files = {"nat.ny": NAT, "lib/via.ny": passing, "user.ny": f'import "lib/via" def t ≔ {term}'}
    index = refresh(Repository.create(tmp_path / "p", files))
    assert sorted(index.get("user.t").uses) == sorted(f"nat.{each}" for each in used)
    assert index.complete


def test_of_two_exports_of_one_name_the_later_wins(tmp_path, refresh):
    files = {"a.ny": "axiom x : A axiom y : A", "b.ny": 'export "a"\naxiom x : A\naxiom y : A'}
    files |= {"c.ny": 'export "b"\nexport "a"\naxiom y : A', "d.ny": 'import "c" def t ≔ x y'}
    assert refresh(Repository.create(tmp_path / "p", files)).get("d.t").uses == ("a.x", "c.y")


def test_an_edit_reaches_the_files_whose_names_it_changes(tmp_path, refresh):
    files = {"a.ny": "axiom x : A", "b.ny": 'export "a" | renaming y z'}
    repo = Repository.create(tmp_path / "p", files | {"c.ny": 'import "b" def t ≔ x z'})
    assert refresh(repo).get("c.t").uses == ("a.x",)
    repo.write({"a.ny": "axiom y : A"})
    assert refresh(repo).get("c.t").uses == ("a.y",)
    (repo.root / "new").mkdir()
    refresh(repo)
    repo.write({"new/d.ny": "def u ≔ ?"})
    assert refresh(repo).get("new/d.u").marks == ("hole",)


def test_assumptions_are_followed_out_of_the_project(tmp_path, refresh):
    (tmp_path / "other.ny").write_text("axiom funext : A\ndef via ≔ funext")
    text = 'import "../other"\ndef loop : A ≔ loop\ndef open : A ≔ ?\ndef t ≔ (via, loop, open)'
    index = refresh(Repository.create(tmp_path / "p", {"src/x/a.ny": "", "b.ny": text}))
    assert not index.entries["../other"].library.is_own
    assert {(each.name, each.kind) for each in lookup(index, "t").assumptions} == {
        ("../other.funext", "postulate"),
        ("b.loop", "recursion"),
        ("b.open", "hole"),
    }
    assert index.language().import_line(index.get("b.t"), "src/x/a") == 'import "../../b"'


def test_a_comment_that_swallows_lines_ending_in_a_carriage_return_is_reported(tmp_path, refresh):
    text = "` About a.\ndef a ≔ b\n"
    files = {"cr.ny": text.replace("\n", "\r"), "crlf.ny": text.replace("\n", "\r\n")}
    index = refresh(Repository.create(tmp_path / "p", files | {"bare.ny": "{` \r `}def a ≔ b\r"}))
    assert index.missing == ("cr",)
    assert "LF or CRLF" in index.reading("cr").module.problem
    assert index.get("crlf.a") and index.get("bare.a") and not index.get("cr.a")


def test_a_file_that_cannot_be_read_whole_is_missing(tmp_path, refresh):
    files = {
        "absent.ny": 'import "nowhere" def a ≔ b',
        "cycle.ny": 'import "cycle"',
        "open.ny": "def a ≔ b {` never closed",
        "user.ny": 'import "open"',
        "ignored.ny": "{`",
        ".gitignore": "ignored.ny",
        "fine.ny": "def a ≔ b",
    }
    repo = Repository.create(tmp_path / "p", files)
    assert refresh(repo).missing == ("absent", "cycle", "open", "user")
    repo.write({"nowhere.ny": "axiom b : A"})
    assert refresh(repo).get("absent.a").uses == ("nowhere.b",)
