"""Assumptions that no word in a module's text gives away, on the real checkers."""

import pytest

from agentkit.gate.exit_codes import exit_status
from agentkit.gate.summary import summarise
from tests.support.gates import GOOD, agda_project, gate, outcome, settings
from tests.support.programs import require
from tests.support.repository import Repository

LAKEFILE = 'name = "t"\ndefaultTargets = ["T"]\n[[lean_lib]]\nname = "T"\n'


def places(receipt):
    return {(each.rule, each.file, each.line) for each in receipt.findings}


@pytest.mark.parametrize(
    ("library", "command"),
    [("flags: --cubical\n", ""), ("", "--cubical")],
    ids=["library", "command"],
)
def test_agda_options_that_are_unsafe_only_together(tmp_path, agda, library, command):
    files = {
        "lib.agda-lib": f"name: lib\ninclude: .\n{library}",
        "Good.agda": "{-# OPTIONS --with-K #-}\n" + GOOD,
    }
    project = agda_project(tmp_path, files, settings(f"agda {command} Good.agda"))
    receipt = gate(project, strict=True)
    assert (exit_status(receipt), places(receipt)) == (123, {("unsafe-flag", "Good.agda", 1)})


# Agda 2.8 takes no prefix of an option, and the wheel of 2.7 no option for its runtime.
@pytest.mark.parametrize(
    ("which", "command"),
    [
        ("agda_2_7", "agda -i . -W all --exact-sp --allow-unsolved Good.agda"),
        ("agda_2_8", "agda +RTS -A8M -RTS -i . -W all --allow-unsolved-metas Good.agda"),
    ],
    ids=["prefix", "runtime"],
)
@pytest.mark.slow
def test_an_unsafe_option_on_agdas_command_line(tmp_path, request, which, command):
    request.getfixturevalue(which)
    [finding] = gate(agda_project(tmp_path, settings(command))).findings
    assert finding.message == "In the command: The option `--allow-unsolved-metas` is unsafe."


def test_an_import_of_a_dependencys_assumption(tmp_path, every_agda):
    dependency = {
        "Dep/Axiom.agda": "module Dep.Axiom where\npostulate A : Set\n",
        "Dep/Uses.agda": "module Dep.Uses where\nopen import Dep.Axiom public\n",
        "Dep/Plain.agda": "module Dep.Plain where\nimport Agda.Builtin.String\n",
    }
    Repository(tmp_path / "dep").write(dependency)
    text = "module Good where\nimport Dep.Plain\nopen import {- a -} Dep.Uses\n"
    project = agda_project(tmp_path, {"Good.agda": text}, settings("agda -i ../dep Good.agda"))
    [finding] = gate(project).findings
    assert (finding.rule, finding.file, finding.line) == ("imported-assumption", "Good.agda", 3)
    assert "`Dep.Axiom`" in finding.message


def lean_project(tmp_path, files):
    files = {"lakefile.toml": LAKEFILE, ".gitignore": ".lake\nlake-manifest.json\n", **files}
    return Repository.create(tmp_path / "lean's lib", files)


def test_lean_lists_what_its_text_does_not_show(tmp_path, lean):
    text = """\
theorem a : 1 + 1 = 3 := by apply?
def lie := true
@[implemented_by lie] def b := false
theorem c : b = true := by decide +native
theorem d (p : Prop) : p ∨ ¬p := Classical.em p
theorem e : True := Lean.trustCompiler
"""
    project = lean_project(tmp_path, {"T.lean": text})
    plain = gate(project)
    assert places(plain) == {("sorry", "T.lean", 1), ("axiom", "T.lean", 4)}
    assert "in the text only, as a fallback" in "\n".join(summarise(plain))
    strict = gate(project, strict=True)
    assert (exit_status(strict), strict.axioms_listed) == (123, True)
    assert places(strict) == {*places(plain), ("axiom", "T.lean", 6)}, strict.findings


def test_leans_standard_axioms_are_no_finding(tmp_path, lean):
    files = {
        "T.lean": "import T.A\ntheorem d (p : Prop) : p ∨ ¬p := Classical.em p\n",
        "T/A.lean": "inductive I | a | b (i : I)\nderiving Repr\n"
        "partial def f (i : I) : Bool := f i\n",
    }
    project = lean_project(tmp_path, files)
    assert gate(project).axioms_listed is False
    strict, reused = outcome(project, staged=True, strict=True)
    assert (exit_status(strict), strict.axioms_listed, reused) == (0, True, False)
    assert outcome(project, staged=True, strict=True).reused


def test_a_lakefile_that_turns_leans_kernel_off(tmp_path, lean):
    text = """\
import Lean.Elab.Command
open Lean
run_cmd Elab.Command.liftCoreM <| addDecl <| .thmDecl {
  name := `bad, levelParams := [], type := mkConst ``False, value := mkConst ``True.intro }
"""
    lakefile = LAKEFILE + "leanOptions = { debug.skipKernelTC = true }\n"
    receipt = gate(lean_project(tmp_path, {"T.lean": text, "lakefile.toml": lakefile}), strict=True)
    assert places(receipt) == {
        ("unsafe-flag", "lakefile.toml", 5),
        ("kernel-rejected", "T.lean", None),
    }


@pytest.mark.slow
def test_rocq_lists_what_its_text_does_not_show(tmp_path):
    require("coqc")
    honest = """\
Require Import Coq.Logic.Classical_Prop.
Module Type T. Axiom no : False. End T.
Section S. Context (n : nat). Definition same := n. End S.
Module F (M : T). Definition no := M.no. End F.
Module Type U. Axiom yes : True. End U.
Module Sealed : U. Definition yes := I. End Sealed.
"""
    files = {"_CoqProject": "-Q theories L\ntheories/A.v\n", "theories/A.v": honest}
    project = Repository.create(tmp_path / "rocq", files)
    receipt = gate(project, strict=True)
    assert (places(receipt), receipt.axioms_listed, exit_status(receipt)) == (set(), True, 0)

    added = "Context (h : False).\nDeclare Module M : T.\nModule N. Include T. End N.\n"
    project.write({"theories/A.v": honest + added + "Definition em := classic.\n"})
    for _ in ("cold", "warm"):
        receipt = gate(project, strict=True)
        lines = {each.line for each in receipt.findings if each.rule == "axiom"}
        assert (exit_status(receipt), lines) == (123, {7, 8, 9, None})
        assert "classic" in "".join(each.message for each in receipt.findings)
