"""The kept Agda: what it knows, and that it keeps up with the disk."""

import psutil

from tests.support.served import ADDITION, EQUALITY, ORDER, RUNAWAY, is_gone, one_server, wait_for

SCOPES = """module M where
open import Agda.Builtin.Nat
open import Peano.Equality renaming (sym to _/_)
data T : Set where
  zero : T
private
  secret : Nat
  secret = 7
f : {m : Nat} → Nat → Nat
f n = let k = n + 1 in {! !}
"""


def test_questions_are_answered_in_the_right_scope_and_carry_no_verdict(server, tree):
    tree.write({"src/M.agda": SCOPES})

    def ask(tool, **arguments):
        answer = server.call(tool, filePath=tree.root / "src/M.agda", **arguments)
        assert "success" not in answer and "verdict" not in answer
        return answer

    goal = ask("get_goal")
    assert (goal["goal"], goal["lane"]["load"]) == ("Nat", "first")
    context = [(each["name"], each["inScope"]) for each in goal["context"]]
    assert context == [("m", False), ("n", True), ("k", True)]
    assert ask("normalize", expr="1 + n", line=10)["normalForm"] == "suc n"
    assert ask("type_of", expr="\\ (α : Nat) →\n  α")["type"].endswith("→ Nat")
    assert ask("type_of", expr="f")["lane"]["load"] == "reused"

    error = ask("type_of", expr="k", line=2)["error"]
    assert (error["stage"], error["code"]) == ("expression", "NotInScope")
    assert ask("resolve_name", name="nope")["inScope"] is False
    meanings = {each["qualified"] for each in ask("resolve_name", name="zero")["candidates"]}
    assert meanings == {"M.T.zero", "Agda.Builtin.Nat.Nat.zero"}
    (local,) = ask("resolve_name", name="n", line=10)["candidates"]
    assert (local["qualified"], local["definition"]["line"]) == (None, 10)
    (renamed,) = ask("resolve_name", name="_/_")["candidates"]
    assert renamed["qualified"] == "Peano.Equality.sym"
    assert renamed["provenance"][0]["step"] == "the opening of Peano.Equality"

    (found,) = ask("definition_of", name="trans")["definitions"]
    assert (found["file"], found["line"], found["col"]) == (str(tree.root / EQUALITY), 15, 1)
    assert found["text"].splitlines()[1:] == ["trans refl q = q"]

    page = ask("exports_of", module="Peano.Equality", limit=2, offset=1)
    assert [each["name"] for each in page["exports"]] == ["cong", "refl"]
    assert (page["total"], page["truncated"]) == (5, True)
    assert ask("exports_of", pattern="F")["exports"] == [
        {"name": "f", "type": "{m : Nat} → Nat → Nat"}
    ]
    assert ask("exports_of", module="Nope")["error"]["stage"] == "module"


def test_a_finished_module_keeps_its_private_names_and_short_spellings(server, tree):
    finished = SCOPES.replace("{! !}", "k")
    head, body = finished.split("\n", 1)
    indented = "\n  ".join([head, *body.splitlines()]) + "\n"
    for text in (finished, indented):
        tree.write({"src/M.agda": text})
        path = tree.root / "src/M.agda"
        assert server.call("check_file", filePath=path)["success"]
        assert server.call("type_of", filePath=path, expr="secret")["type"] == "Nat"
        assert server.error("get_goal", filePath=path)["holesCount"] == 0


def test_edits_are_noticed_in_the_file_and_in_its_imports(server, tree):
    def module(name, body):
        tree.write({f"src/{name}.agda": f"module {name} where\n{body}\n"})

    def ask():
        answer = server.call("normalize", filePath=tree.root / "src/A.agda", expr="n")
        return answer.get("normalForm") or answer["error"]["stage"], answer["lane"]["load"]

    module("C", "open import Agda.Builtin.Nat\nn = 1")
    module("B", "open import C public")
    module("A", "open import B")
    # With interfaces at hand, Agda names those and not the sources.
    assert server.call("check_file", filePath=tree.root / "src/A.agda")["success"]
    assert ask() == ("1", "first")
    module("Unrelated", "")
    assert ask() == ("1", "reused")
    module("C", "open import Agda.Builtin.Nat\nn = 2")
    assert ask() == ("2", "changed")
    module("A", "open import D")
    assert ask() == ("load", "changed")
    module("D", "open import Agda.Builtin.Nat\nn = 3")
    assert ask() == ("3", "retry")
    server.call("type_of", filePath=tree.root / ADDITION, expr="+-zero")
    assert ask() == ("3", "switch")
    (tree.root / "src/D.agda").unlink()
    assert ask() == ("load", "changed")


@one_server
def test_a_dead_lane_restarts_and_an_idle_one_is_closed(server, tree):
    def lane():
        answer = server.call("type_of", filePath=tree.root / ORDER, expr="zero")
        assert answer["type"] == "ℕ"
        return psutil.Process(answer["lane"]["pid"])

    first = lane()
    first.kill()
    wait_for(lambda: is_gone(first))
    assert lane() != first
    tree.write({"agentkit.yaml": "server:\n  idle_timeout: 0.5\n"})
    idle = lane()
    wait_for(lambda: is_gone(idle))
    assert lane() != idle


def test_a_runaway_normalisation_is_stopped_and_the_lane_recovers(server, tree):
    tree.write({"src/Runaway.agda": RUNAWAY, "agentkit.yaml": "server:\n  max_memory_mb: 400\n"})
    path = tree.root / "src/Runaway.agda"
    assert server.call("normalize", filePath=path, expr="spin 2 true")["normalForm"] == "true"
    slow = server.error("normalize", filePath=path, expr="spin 60 true", timeoutSeconds=0.3)
    assert (slow["event"], slow["timedOut"], slow["limit"]) == ("timeout", True, "time")
    greedy = server.error("normalize", filePath=path, expr="deep 1000000000")
    assert (greedy["event"], greedy["limit"]) == ("crash", "memory")
    assert "400 MB" in greedy["error"]
    large = server.call("normalize", filePath=path, expr="grow 11 leaf")["normalForm"]
    assert len(large) < 21_000 and large.endswith("more characters)")
