"""Verdicts on one file, and diagnostics as data."""

from tests.support.served import ADDITION, GREEDY, ORDER, SLOW, descendants_with, one_server

NAT = "open import Agda.Builtin.Nat\n"


def check(server, tree, body, tool="check_file", **arguments):
    tree.write({"src/M.agda": f"module M where\n{body}"})
    return server.call(tool, filePath=tree.root / "src/M.agda", **arguments)


def test_a_verdict_echoes_a_command_that_gives_the_same_code(server, tree):
    path = tree.root / ORDER
    tree.replace(ORDER, "# Order", "# The order")
    cold, warm = (server.call("check_file", filePath=path, verbose=True) for _ in range(2))
    assert (cold["checkedFromSource"], warm["checkedFromSource"]) == (True, False)
    assert cold["success"] and cold["holesCount"] == 0 and cold["diagnostics"] == []
    assert cold["elapsedMs"] > 0 and cold["peakMemoryBytes"] > 10_000_000
    assert cold["project"]["root"] == cold["command"]["cwd"] == str(tree.root)
    assert cold["project"]["library"] == "peano"
    assert cold["checker"]["version"] in tree.run("agda", "--version").stdout

    tree.replace(ORDER, "= s≤s z≤n", "= z≤n")
    verdict = server.call("check_file", filePath=path)["verdict"]
    by_hand = server.main.run("sh", "-c", verdict["equivalentTo"])
    assert verdict["exitCode"] == by_hand.returncode == 42


def test_a_mismatch_has_its_range_and_both_sides(server, tree):
    answer = check(server, tree, NAT + "open import Agda.Builtin.Bool\nx : Nat\nx = true\n")
    (error,) = answer["diagnostics"]
    assert (error["severity"], error["file"]) == ("error", str(tree.root / "src/M.agda"))
    assert error["range"] == {"startLine": 5, "startCol": 5, "endLine": 5, "endCol": 9}
    assert error["involved"] == {"actual": "Bool", "expected": "Nat"}


def test_the_import_that_lost_a_name_comes_before_the_missing_name(server, tree):
    body = "open import Agda.Builtin.Nat using (Nat; zero; zeroo)\nx : Nat\nx = zeroo\n"
    answer = check(server, tree, body, tool="get_diagnostics")
    cause, effect = answer["diagnostics"]
    assert (cause["code"], cause["involved"]) == ("ModuleDoesntExport", {"candidates": ["zeroo"]})
    assert effect["code"] == "NotInScope" and "zero" in effect["involved"]["candidates"]
    assert (answer["errors"], answer["warnings"], answer["success"]) == (1, 1, False)


def test_an_ambiguous_name_lists_its_meanings(server, tree):
    twins = "".join(f"module {name} where\n  postulate X : Set\n" for name in "AB")
    (error,) = check(server, tree, twins + "open A\nopen B\nY = X\n")["diagnostics"]
    assert sorted(error["involved"]["candidates"]) == ["A.X", "B.X"]


def test_warnings_are_counted_once_and_capped(server, tree):
    clauses = "".join(f"f{n} : Nat → Nat\nf{n} _ = 0\nf{n} 0 = 1\n" for n in range(4))
    answer = check(server, tree, NAT + clauses, maxDiagnostics=3)
    assert answer["success"] is True
    assert [each["severity"] for each in answer["diagnostics"]] == ["warning"] * 3
    assert answer["diagnosticsTotal"] == 4


def test_a_long_list_of_metas_is_located_cut_and_ranked_last(server, tree):
    metas = "".join(f"x{n} : Nat\nx{n} = _\n" for n in range(250))
    loop, unsolved = check(server, tree, NAT + metas + "l : Nat\nl = l\n")["diagnostics"]
    assert loop["code"] == "TerminationIssue"
    assert (unsolved["code"], unsolved["line"]) == ("UnsolvedMetaVariables", 4)
    assert (unsolved["involved"]["total"], len(unsolved["involved"]["locations"])) == (250, 10)
    assert "250 in all" in unsolved["message"] and len(unsolved["message"]) < 200


HOLES = """Is this a hole ? Or {! this !}?

```agda
{-# OPTIONS {options} #-}
module Holes where
open import Agda.Builtin.Nat
open import Agda.Builtin.String
-- ? {! !}
s : String
s = "? {!!}" {- ? -}
a? b c : Nat
a? = ?
b = {! !} + {! a? {! nested !}
  !}
c = {last}
```

```text
d = ?
```
"""


def test_holes_come_from_agda_whether_or_not_the_file_checks(server, tree):
    for options, last, exit_code in [
        ("--safe", "0", 42),
        ("--safe", "Set", 42),
        ("--allow-unsolved-metas", "0", 0),
    ]:
        text = HOLES.replace("{options}", options)
        tree.write({"src/Holes.lagda.md": text.replace("{last}", last).replace("\n", "\r\n")})
        answer = server.call("check_file", filePath=tree.root / "src/Holes.lagda.md")
        assert answer["verdict"]["exitCode"] == exit_code
        found = [(hole["index"], hole["line"], hole["col"]) for hole in answer["holes"]]
        assert found == [(0, 12, 6), (1, 13, 5), (2, 13, 13)]


@one_server
def test_holes_are_unknown_in_a_file_that_cannot_be_lexed(server, tree):
    assert check(server, tree, "x = {! unclosed\n")["holesCount"] is None


def test_a_profile_is_a_ranked_table_even_of_a_cached_module(server, tree):
    text = SLOW.replace("spin 60", "spin 17")
    # An import of the same base name, which only the profile of modules may check again.
    twin = text.replace("module Runaway", "module Other.Runaway")
    tree.write(
        {"src/Runaway.agda": text + "import Other.Runaway\n", "src/Other/Runaway.agda": twin}
    )
    path = tree.root / "src/Runaway.agda"
    assert server.call("check_file", filePath=path)["success"]
    interfaces = {each: each.stat().st_mtime_ns for each in tree.root.rglob("*.agdai")}
    for mode, costly in [("definitions", "Runaway.slow"), ("modules", "Runaway")]:
        answer = server.call("check_file", filePath=path, profile=mode)
        assert answer["success"] and answer["checkedFromSource"]
        rows = answer["profile"]["rows"]
        assert costly in [row["name"] for row in rows]
        assert any(row["name"].startswith("Other.") for row in rows) == (mode == "modules")
        assert [row["ms"] for row in rows] == sorted((row["ms"] for row in rows), reverse=True)
    phases = server.call("check_file", filePath=path, profile="internal")["profile"]["rows"]
    assert any(row["name"].startswith("Typing") for row in phases)
    assert interfaces == {each: each.stat().st_mtime_ns for each in tree.root.rglob("*.agdai")}


def test_runaway_checks_are_stopped_and_the_server_lives_on(server, tree):
    path = tree.root / "src/Runaway.agda"
    tree.write({"src/Runaway.agda": SLOW})
    slow = server.call("check_file", filePath=path, timeoutSeconds=0.5)
    assert (slow["success"], slow["timedOut"], slow["limit"]) == (False, True, "time")
    assert slow["verdict"]["exitCode"] == -1 and "0.5 s" in slow["message"]
    assert descendants_with(path) == []

    tree.write({"src/Runaway.agda": GREEDY})
    greedy = server.call("check_file", filePath=path, maxHeapMb=150)
    assert (greedy["success"], greedy["timedOut"], greedy["limit"]) == (False, False, "memory")
    assert greedy["diagnostics"] == []
    if tree.run(greedy["checker"]["path"], "+RTS", "-M1g", "-RTS", "--version").returncode == 0:
        assert greedy["verdict"]["exitCode"] == 251 and "Heap exhausted" in greedy["outputTail"]
        assert "-M150m" in greedy["verdict"]["equivalentTo"]
    else:  # The wheel's Agda refuses a heap cap, so the server watches its memory.
        assert greedy["verdict"]["exitCode"] == -9 and "150 MB" in greedy["message"]
    assert server.call("check_file", filePath=tree.root / ADDITION)["success"]
