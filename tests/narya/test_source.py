"""Narya's text, read without Narya."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentkit.checkers.narya.arguments import flags_asked_for, read_arguments
from agentkit.checkers.narya.commands import split_commands
from agentkit.checkers.narya.hazards import gaps
from agentkit.checkers.narya.imports import import_closure
from agentkit.checkers.narya.tokens import code_tokens, tokens

PIECES = ["def", "axiom", " ", "\n", "x", ".", "`", "{`", "`}", '"', "\\", "¿", "ʔ", "?", "«", "»"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("def a ≔ b def c ≔ d and e ≔ f", ["def a ≔ b", "def c ≔ d and e ≔ f"]),
        ("` def x\n{` {` def y `} def z `}axiom a : A ` end\n", ["axiom a : A"]),
        ('notation "def" ≔ a\necho ¿ def ¿ʔ ` ʔ', ['notation "def" ≔ a', "echo ¿ def ¿ʔ ` ʔ"]),
        ("def «a def b» ≔ x.end .def end. undef", ["def «a def b» ≔ x.end .def end. undef"]),
        ("section s≔def a≔(b)end", ["section s≔", "def a≔(b)", "end"]),
        ("stray def a ≔ {` open", ["stray", "def a ≔ {` open"]),
        ("fmt 0 ≔ def a ≔ b\r\necho a", ["fmt 0 ≔ def a ≔ b", "echo a"]),
    ],
)
def test_only_a_keyword_in_code_starts_a_command(text, expected):
    assert [each.text for each in split_commands(text)] == expected


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2)).map("".join))
def test_splitting_loses_nothing(text):
    blank = dict.fromkeys(map(ord, " \t\r\n"))
    assert "".join(each.text for each in tokens(text)).translate(blank) == text.translate(blank)
    commands = split_commands(text)
    assert [token for each in commands for token in each.tokens] == list(code_tokens(text))
    for each in commands:
        assert text.split("\n")[each.line - 1][each.column - 1] == each.text[0]


def test_a_clause_ends_its_statement_at_its_own_sign():
    (command,) = split_commands("def a (p : (x := y)) : let z ≔ w in z := b and c ≔ d")
    first, second = command.clauses
    assert (first.statement[-1].text, first.body[0].text, second.name.text) == ("z", "b", "c")
    assert split_commands("axiom #(nonparametric) a : A")[0].name == "a"


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("axiom a : A def b ≔ ¿cʔ echo ?", ["axiom", "hole"]),
        ("quit axiom a : A", ["quit"]),
        ("def a ≔ b quit", []),
        ("def p : P ≔ p", ["recursion"]),
        ("def p : P ≔ q and q : P ≔ p", ["recursion"]),
        ("def p : P ≔ let rec q : P ≔ q in q", ["recursion"]),
        ("def p (n : ℕ) : P ≔ match n [ zero. ↦ z | suc. k ↦ p n ]", ["recursion"]),
        ("def p (n : ℕ) : P ≔ match n [ zero. ↦ z | suc. k ↦ p (suc. k) ]", ["recursion"]),
        ("def p (n : ℕ) : P ≔ match n [ suc. k ↦ z | zero. ↦ p k ]", ["recursion"]),
        ("def p (n : ℕ) : P ≔ match n [ zero. ↦ z | suc. k ↦ f (p k) ]", []),
        ("def p : ℕ → P ≔ [ suc. (suc. k) |-> p (suc. k) ]", []),
        ("def p : T → P ≔ [ sup. f ↦ g (x ↦ p (f x)) ]", []),
        ("def p : P ≔ q and q : P ≔ z", []),
        ("def T : Type ≔ data [ c. (_ : T) ] def s : S ≔ [ .head ↦ z | .tail ↦ s ]", []),
        ("def fst : R ≔ (fst ≔ z)", []),
    ],
)
def test_what_passes_without_proving_is_found(text, kinds):
    assert [each.kind for each in gaps(split_commands(text))] == kinds


def test_imports_follow_chdir_and_stop_at_quit(repo):
    repo.write({"a/main.ny": 'import "b" import b chdir ".." export "c" quit import "d"'})
    repo.write({"a/b.ny": 'import "main" ` import "e"'})
    closure = import_closure([repo.root / "a/main.ny"])
    found = {str(file.relative_to(repo.root)): each is not None for file, each in closure.items()}
    assert found == {"a/main.ny": True, "a/b.ny": True, "c.ny": False}


def test_flags_are_told_from_inputs():
    words = ["-v", "-arity", "1", "a.ny", "-e", "b.ny", "-parametric", "-no-reformat"]
    assert read_arguments(words) == (("a.ny",), ("-arity", "1", "-parametric"))
    header = '{` -*- narya-prog-args: ("-proofgeneral" "-dtt") -*- `}\n'
    assert (flags_asked_for(header), flags_asked_for(f"\n{header}")) == (("-dtt",), ())
