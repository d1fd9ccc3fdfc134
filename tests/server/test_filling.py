"""`fill_hole` says ok only where batch Agda has nothing but holes to complain of."""

import pytest

from tests.support.served import SLOW, answer_of, descendants_with, one_server, wait_for

HEAD = "module M where\nopen import Agda.Builtin.Nat\nopen import Peano.Equality\n"


@pytest.fixture
def fill(server, tree):
    def fill(body, candidate, **arguments):
        if body is not None:
            tree.write({"src/M.agda": HEAD + body})
        path = tree.root / "src/M.agda"
        return server.call("fill_hole", filePath=path, candidate=candidate, **arguments)

    return fill


def test_what_batch_agda_rejects_is_never_ok(fill, tree):
    # The second hole makes Agda exit 42 on every candidate, so the code alone cannot tell.
    body = "f : Nat → Nat\nf n = {!!}\nother : Nat\nother = ?\n"
    tree.write({"src/M.agda": HEAD + body})
    for candidate, code in [
        ("f n", "TerminationIssue"),
        ("f n + {!!}", "TerminationIssue"),
        ("_", "UnsolvedMetaVariables"),
        ("let g : Nat → Nat; g = λ { zero → 0 } in g n", "CoverageIssue"),
        ("nope", "NotInScope"),
        ("n )", "ParseError"),
    ]:
        answer = fill(None, candidate, holeIndex=0, apply=True)
        assert (answer["status"], answer["diagnostics"][0]["code"]) == ("type_error", code)
        assert answer["diagnostics"][0]["file"] == str(tree.root / "src/M.agda")
        assert tree.read("src/M.agda") == HEAD + body
    assert fill(None, "suc n", holeIndex=0)["status"] == "ok"


def test_the_library_s_flags_hold_in_the_trial(fill, tree):
    body = "postulate axiom : Nat\nx : Nat\nx = {!!}\n"
    cheat = "axiom"
    assert fill(body, cheat)["status"] == "ok"
    tree.write({"peano.agda-lib": "name: peano\ninclude: src\nflags: --safe\n"})
    assert fill(body, cheat)["status"] == "type_error"


def test_a_warning_is_no_objection_unless_it_is_fatal(fill, tree):
    body = "{-# TERMINATING #-}\npostulate A : Set\nx y : Nat → Nat\nx = ?\ny = ?\n"
    unreachable = "λ { _ → 0 ; 0 → 1 }"
    assert fill(body, unreachable, holeIndex=0)["status"] == "ok"
    tree.write(
        {"src/M.agda": "{-# OPTIONS -Werror #-}\n" + HEAD + "x y : Nat → Nat\nx = ?\ny = ?\n"}
    )
    answer = fill(None, unreachable, holeIndex=0)
    assert answer["status"] == "type_error" and "Unreachable" in answer["message"]


def test_metas_left_for_the_candidate_s_own_holes_are_undetermined(fill, tree):
    body = "p : 1 ≡ 1\np = {!!}\nn : Nat\nn = ?\n"
    answer = fill(body, "trans {!!} {!!}", line=5, apply=True)
    assert (answer["status"], answer["applied"], answer["newHoles"]) == ("undetermined", True, 2)
    assert [(each["line"], each["col"]) for each in answer["unsolved"]] == [(5, 5)]
    # Work elsewhere may go on, but is not called ok, and may add no meta of its own.
    assert fill(None, "3", line=7)["status"] == "undetermined"
    assert fill(None, "_", line=7)["status"] == "type_error"
    assert fill(None, "refl", line=5, col=11, apply=True)["status"] == "ok"
    assert "p = trans refl {!!}\n" in tree.read("src/M.agda")


def test_metas_that_the_file_had_hide_none_of_the_candidate_s(fill):
    body = (
        "open import Agda.Builtin.List\nsize : {A : Set} → List A → Nat\nsize _ = 0\n"
        "early : Nat\nearly = ?\nx : Nat\nx = size ?\nT : Set\nT = ?\nf : T → Nat\nf = ?\n"
    )
    # Agda merges the element type of `[]` with that of `size`, and reports only the latter.
    assert fill(body, "[]", line=10)["status"] == "type_error"
    assert fill(None, "λ ()", line=14)["status"] == "type_error"
    assert fill(None, "1 +\n 1", line=8)["status"] == "undetermined"


def test_layout_holds_within_the_candidate_and_after_it(fill, tree):
    body = "x : Nat\nx = {!!} + {!!} where a = 1\n                      b = 2\ny : x ≡ 7\ny = ?\n"
    indented = "\n  let c = 1\n      d = 3\n  in c + d -- four\n"
    assert fill(body, "b", holeIndex=1)["status"] == "ok"
    for index, candidate in [(1, "a + b"), (0, indented), (0, "refl")]:
        assert fill(None, candidate, holeIndex=index, apply=True)["status"] == "ok"
    assert "?" not in tree.read("src/M.agda")


@one_server
def test_a_loose_file_is_not_tried_in_the_main_worktree_s_library(server, tree):
    (tree.root / "peano.agda-lib").unlink()
    tree.write({"Q/W.agda": "module Q.W where\npostulate A : Set\nB : Set\nB = ?\n"})
    answer = server.call("fill_hole", filePath=tree.root / "Q/W.agda", candidate="A")
    assert (answer["status"], answer["project"]["rootSource"]) == ("ok", "module-name")


@one_server
def test_a_candidate_stays_one_term(fill, tree):
    body = "x : Nat\nx = 2 * {!!}\nok : x ≡ 4\nok = ?\n"
    answer = fill(body, "1 +\n  1", line=5, apply=True, patch=True)
    assert "x = 2 * (1 +\n           1)\n" in tree.read("src/M.agda")
    tree.run("git", "apply", "--reverse", stdin=answer["patch"], expect=0)
    assert tree.read("src/M.agda") == HEAD + body
    escape = fill(None, "1) + (1", line=5)
    assert (escape["status"], escape["message"]) == (
        "type_error",
        "The candidate does not parse as one term.",
    )


@one_server
def test_the_trial_sees_an_edit_to_an_import_that_keeps_its_size_and_time(fill, tree):
    body = "open import N\np : n ≡ 1\np = {!!}\n"
    tree.write({"src/N.agda": "module N where\nopen import Agda.Builtin.Nat\nn = 1\n"})
    assert fill(body, "refl")["status"] == "ok"
    tree.run("sh", "-c", "cp -p N.agda t && sed s/1/2/ t >N.agda && touch -r t N.agda", cwd="src")
    assert fill(None, "refl")["status"] == "type_error"
    (tree.root / "src/N.agda").unlink()
    answer = fill(None, "refl")
    assert answer["status"] == "type_error" and "not tried" in answer["message"]


@one_server
def test_a_hole_is_never_guessed(server, tree):
    tree.write({"src/M.agda": HEAD + "x : Nat\nx = ? + ? -- ?\n"})
    for address in [{}, {"line": 5}, {"line": 4}, {"line": 5, "col": 14}, {"holeIndex": 2}]:
        path = tree.root / "src/M.agda"
        refusal = server.error("fill_hole", filePath=path, candidate="1", **address)
        assert [(hole["line"], hole["col"]) for hole in refusal["holes"]] == [(5, 5), (5, 9)]


@pytest.mark.parametrize(
    ("suffix", "opening", "closing"),
    [
        (".lagda", "? \\begin{code}\n", "\\end{code}"),
        (".lagda.org", "?\n#+begin_src agda2\n", "#+end_src\n"),
        (".lagda.rst", "?\n\n::\n\n", "\n?"),
        (".lagda.md", "\ufeff?\n```agda\n", "```\n"),
    ],
)
def test_only_the_hole_s_bytes_change(server, tree, suffix, opening, closing):
    code = "  module L where\n  private postulate 𝔸 : Set\n  𝔹 = 𝔸 → {! 𝔸 !}\n"
    text = (opening + code + closing).replace("\n", "\r\n")
    tree.write({f"src/L{suffix}": text})
    path = tree.root / f"src/L{suffix}"
    assert server.call("fill_hole", filePath=path, candidate="𝔸", apply=True)["status"] == "ok"
    assert tree.read(path) == text.replace("{! 𝔸 !}", "𝔸")
    assert server.call("type_of", filePath=path, expr="𝔸")["type"] == "Set"


@one_server
def test_a_trial_that_is_stopped_or_killed_leaves_the_file_alone(server, tree):
    text = SLOW.replace("= refl", "= {!!}")
    tree.write({"src/Runaway.agda": text})
    path = tree.root / "src/Runaway.agda"
    server.call("get_goal", filePath=path, rewrite="AsIs")
    request = {"filePath": path, "candidate": "refl", "apply": True}
    assert server.call("fill_hole", timeoutSeconds=0.5, **request)["status"] == "timeout"

    pending = server.start("fill_hole", **request)
    (agda,) = wait_for(lambda: descendants_with(f"trials{path}"))
    assert tree.read(path) == text
    agda.kill()
    answer = answer_of(pending)
    assert (answer["status"], answer["verdict"]["exitCode"]) == ("crash", -9)
    assert tree.read(path) == text


def test_a_file_that_changed_during_the_trial_is_not_overwritten(library, direct):
    # This Agda stands in for an editor that saves the file while a trial runs.
    editor = 'case "$*" in *trials*) echo "-- saved" >>"$SAVED" ;; esac\nexec agda "$@"\n'
    path = library.root / "src/M.agda"
    library.write(
        {
            "src/M.agda": HEAD + "x : Nat\nx = ?\n",
            "editor": f"#!/bin/sh\nSAVED='{path}'\n{editor}",
            "agentkit.yaml": "server:\n  agda: ./editor\n",
        }
    )
    (library.root / "editor").chmod(0o755)
    tools = direct(library.root)
    assert "fileChanged" in tools("fill_hole", True, filePath=path, candidate="1", apply=True)
    assert library.read(path).endswith("x = ?\n-- saved\n")
