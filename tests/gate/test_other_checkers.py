"""Lean and Rocq, on the real programs."""

import os

import pytest

from tests.support.gates import gate, rules, settings
from tests.support.programs import require
from tests.support.repository import Repository

LAKEFILE = 'name = "t"\ndefaultTargets = ["T"]\n[[lean_lib]]\nname = "T"\n'
FALSE = "theorem wrong : 1 = 2 := rfl\n"


def lean_project(tmp_path, files):
    files = {"lakefile.toml": LAKEFILE, ".gitignore": ".lake\n", **files}
    return Repository.create(tmp_path / "lean lib", files)


def test_what_lake_lets_through_is_found_cold_and_warm(tmp_path, lean):
    hidden = (
        "-- sorry, an axiom\n"
        "namespace N\ntheorem a : 1 = 2 := sorry\nend N\n"
        "set_option warn.sorry false\n"
        "axiom b : False\n"
        f"#exit\n{FALSE}"
    )
    project = lean_project(tmp_path, {"T.lean": hidden, "T/Orphan.lean": FALSE})
    for _ in ("cold", "warm"):
        receipt = gate(project)
        assert (receipt.verdict, receipt.command) == ("green", "lake build")
        assert (receipt.coverage.checked, receipt.coverage.missing) == (1, ("T/Orphan.lean",))
        assert {each.rule: each.line for each in receipt.findings} == {
            "unchecked-files": None,
            "sorry": 3,
            "unsafe-flag": 5,
            "axiom": 6,
            "skipped-code": 7,
        }
        assert receipt.warnings["sorry"] == 1
    assert receipt.checker_version.startswith("4.")


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("lake build", "red"),
        ("lake build | cat", "contradicted"),
        ("lean T.lean; :", "contradicted"),
    ],
)
def test_a_wrong_lean_proof(tmp_path, lean, command, verdict):
    receipt = gate(lean_project(tmp_path, {"T.lean": f"\n{FALSE}", **settings(command)}))
    assert (receipt.verdict, receipt.cause, receipt.warnings) == (verdict, "proof", {})
    assert (receipt.diagnostics[0].file, receipt.diagnostics[0].line) == ("T.lean", 2)


def test_lake_without_a_default_target_checks_nothing(tmp_path, lean):
    lakefile = LAKEFILE.replace('defaultTargets = ["T"]\n', "")
    receipt = gate(lean_project(tmp_path, {"lakefile.toml": lakefile, "T.lean": FALSE}))
    assert receipt.contradicted_by == ("nothing-checked",)


def test_a_missing_lean_library(tmp_path, lean):
    assert gate(lean_project(tmp_path, {"T.lean": "import Absent\n"})).cause == "missing-library"


WRONG = "Lemma wrong : 1 = 2.\nProof. reflexivity. Qed.\n"


@pytest.fixture
def rocq(tmp_path):
    require("coqc")
    files = {
        "_CoqProject": "-Q . T\nA.v\nB.v\n",
        "A.v": "(* Admitted *)\nDefinition a := 1.\n",
        "B.v": "Require Import T.A.\nAxiom x : False.\nLemma b : a = 2.\nAdmitted.\n",
        "Orphan.v": WRONG,
    }
    return Repository.create(tmp_path / "rocq", files)


@pytest.mark.slow
def test_a_rocq_build_is_green_cold_and_warm_until_it_is_stale(rocq):
    for runs in (2, 0):
        receipt = gate(rocq)
        assert (receipt.verdict, len(receipt.checker_runs)) == ("green", runs)
        assert (receipt.coverage.checked, receipt.coverage.missing) == (2, ("Orphan.v",))
        assert rules(receipt) == {"unchecked-files", "axiom", "admitted"}
        assert receipt.checker_version

    before = (rocq.root / "B.v").stat()
    rocq.write({"B.v": rocq.read("B.v") + WRONG})
    os.utime(rocq.root / "B.v", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert gate(rocq).contradicted_by == ("stale-build",)

    rocq.git("checkout", "B.v")
    rocq.git("rm", "--quiet", "A.v")
    rocq.replace("_CoqProject", "A.v\n", "")
    assert gate(rocq).contradicted_by == ("stale-build",)


@pytest.mark.parametrize(
    ("command", "rule"),
    [("coqc Orphan.v 2>&1 | cat", "checker-failed"), ("coqc -vos Orphan.v", "nothing-checked")],
)
def test_a_wrong_rocq_proof_that_exits_zero(rocq, command, rule):
    rocq.write(settings(command))
    assert gate(rocq).contradicted_by == (rule,)


def test_a_rocq_error_has_its_place(rocq):
    rocq.write(settings("coqc Orphan.v"))
    receipt = gate(rocq)
    [error] = receipt.diagnostics
    assert (receipt.exit_code, receipt.cause) == (1, "proof")
    assert (error.file, error.line, error.column) == ("Orphan.v", 2, 8)
