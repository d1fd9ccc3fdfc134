import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentkit.checkers.agda import parse_diagnostics
from agentkit.checkers.registry import CHECKERS
from tests.support.repository import Repository

HEAD = "open import Agda.Builtin.Nat\n"
WARNED = 'old = 1\n{-# WARNING_ON_USAGE old "Gone" #-}\nuse = old\n'
CASES = {
    "type": ("x : Nat\nx = Set\n", {("error", "UnequalTerms", 4)}),
    "scope": ("x = absent\n", {("error", "NotInScope", 3)}),
    "parse": ("x = =\n", {("error", "ParseError", 3)}),
    "cites-a-place": (
        "module A where postulate X : Set\nopen A\nmodule B where postulate X : Set\n",
        {("error", "ClashingDefinition", 5)},
    ),
    "import": ("import Absent\n", {("error", "FileNotFound", 3)}),
    "imported-hole": ("import Holed\n", {("error", "SolvedButOpenHoles", 3)}),
    "several": (
        "x y : Nat\nx = ?\ny = _\nf : Nat\nf = f\n",
        {
            ("error", "UnsolvedInteractionMetas", 4),
            ("error", "UnsolvedMetaVariables", 5),
            ("error", "TerminationIssue", 6),
        },
    ),
    "warnings": (
        WARNED + "f : Nat → Nat\nf _ = 0\nf 0 = 1\n",
        {("warning", "UserWarning", 5), ("warning", "UnreachableClauses", 8)},
    ),
    "warning-then-error": (
        "import Warned\nx = absent\n",
        {("warning", "UserWarning", 5), ("error", "NotInScope", 4)},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_real_agda_reads_alike_in_each_version(tmp_path, each_agda, case):
    body, expected = CASES[case]
    folder = Repository(tmp_path / "a b")
    folder.write(
        {
            "M.agda": f"module M where\n{HEAD}{body}",
            "Holed.agda": "module Holed where\nx : Set\nx = ?\n",
            "Warned.agda": f"module Warned where\n{HEAD}{WARNED}",
        }
    )
    for _ in ("cold", "warm") if "warning" in case else ("cold",):
        found = list(parse_diagnostics(folder.run("agda", "M.agda").stdout.splitlines()))
        assert {(each.severity, each.code, each.line) for each in found} == expected
        assert all(each.message and each.file.startswith(str(folder.root)) for each in found)


def test_the_shape_of_agda_2_7():
    lines = ["/a/F.agda:4,5-5,4", "warning: -W[no]UselessPrivate", "Idle", "/a/F.agda:9,1-2", "No"]
    warning, error = parse_diagnostics(lines)
    assert (warning.severity, warning.code, warning.message) == (
        "warning",
        "UselessPrivate",
        "Idle",
    )
    assert (warning.line, warning.column, warning.end_line, warning.end_column) == (4, 5, 5, 4)
    assert (error.severity, error.line, error.message) == ("error", 9, "No")


def test_errors_without_a_file():
    lines = ["error: [UnsolvedConstraints]", "Failed to solve the following constraints:", "  x"]
    assert [(each.file, each.code) for each in parse_diagnostics(lines)] == [
        (None, "UnsolvedConstraints")
    ]
    [given_expression] = parse_diagnostics(["1,1-4", "Set !=< Nat"])
    assert (given_expression.file, given_expression.message) == (None, "Set !=< Nat")


def test_a_count_on_a_line_of_its_own_is_no_range():
    assert list(parse_diagnostics(["2.8", "1,024", "done"])) == []


def test_a_rocq_warning_has_its_category():
    lines = ['File "./A.v", line 1, characters 0-3:', "Warning: Old.", "[old-thing,deprecated]"]
    [warning] = CHECKERS["rocq"].parse_diagnostics(lines)
    assert (warning.file, warning.severity, warning.code) == ("A.v", "warning", "old-thing")


PIECES = st.sampled_from(
    [
        "/a/F.agda:1,2-3", "/a/F.lagda.md:1.2-3.4: ", "error: ", "warning: ", "[E]", "-W[no]W",
        "A.lean:1:0: ", 'File "a.v", line 1, characters 0-1:', "Error:", "Warning:",
        "———— All done; warnings encountered", " Checking A (", "make: ", "1,1-4", "\n", "\n",
        "Unsolved metas",
    ]
)  # fmt: skip


@pytest.mark.parametrize("checker", CHECKERS)
@given(st.lists(PIECES | st.text(max_size=5), max_size=30))
def test_any_output_parses(checker, pieces):
    lines = "".join(pieces).split("\n")
    found = list(CHECKERS[checker].parse_diagnostics(lines))
    assert len(found) <= len(lines)
    assert all((each.file is None) == (each.line is None) for each in found)


@given(st.lists(PIECES | st.text(max_size=5), max_size=20))
def test_a_labelled_agda_error_is_found_after_anything(pieces):
    lines = [*"".join(pieces).split("\n"), "/z/Z.agda:7.1-2: error: [Last]", "Text"]
    last = list(parse_diagnostics(lines))[-1]
    assert (last.severity, last.code, last.line) == ("error", "Last", 7)
