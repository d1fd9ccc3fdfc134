import json
import threading

import pytest

from agentkit.index.indexer import Indexer
from agentkit.process.task import Task
from agentkit.project.project import open_project
from agentkit.search.catalogues import Catalogues
from agentkit.search.query import Query, search
from agentkit.search.sheets import SheetMaker
from tests.search.conftest import catalogue_of
from tests.support.installing import cli


def hits(repository, *arguments):
    return cli(repository, "search", "--json", *arguments).json["results"]


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ({"words": "commutativity of addition"}, "+-comm"),
        ({"words": "right identity of plus"}, "+-identityʳ"),
        ({"words": "steps of a ladder"}, "≤-trans"),
        ({"words": "+-suc"}, "+-suc"),
        ({"name": "TWICE"}, "twice"),
        ({"name": "Addition.+-identity"}, "+-identity"),
        ({"name": "comm", "pattern": "twice"}, "twice-comm"),
    ],
)
def test_the_wanted_declaration_comes_first(found, query, first):
    assert found(**query)[0] == first


def test_the_command_answers_with_the_contracts_keys(arith):
    assert cli(arith, "search", "--name", "+-", "--limit", "1", "--json").json == {
        "results": [
            {
                "name": "Arith.Addition.+-suc",
                "type": "∀ m n → m + suc n ≡ suc (m + n)",
                "kind": "function",
                "module": "Arith.Addition",
                "file": "src/Arith/Addition.agda",
                "line": 15,
                "import": "open import Arith.Addition using (+-suc)",
            }
        ],
        "total": 5,
        "truncated": True,
        "complete": True,
    }


def test_a_miss_suggests_near_names(arith):
    assert "Near names: +-assoc" in cli(arith, "search", "--name", "+-asoc").stdout


def test_a_file_is_offered_only_what_it_may_import(found):
    everywhere, there = found(pattern="_ + _"), found("src/Arith/Order.lagda.md", pattern="_ + _")
    cycle, unsafe, private = "turn-inside", "twice-comm", "swap-ends"
    assert {cycle, unsafe, private, "+-comm", "m≤m+n"} <= set(everywhere)
    assert {cycle, unsafe, private, "+-comm", "m≤m+n"} & set(there) == {"+-comm", "m≤m+n"}


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("Addition.+-suc", None),
        ("_≡_.refl", None),
        ("Work.untrue", None),
        ("Addition.+-comm", "open import Arith.Addition using (+-comm)"),
        ("s≤s", "open import Arith.Order using (s≤s)"),
        ("widen", "open import Arith.Order using (module Between)"),
    ],
)
def test_the_import_line_is_null_when_the_file_has_the_name(arith, name, line):
    assert hits(arith, "--name", name, "--in", "src/Work.agda")[0]["import"] == line


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "nothing to search for"),
        (["x", "--in", "src/Absent.agda"], "no such file"),
        (["x", "--in", "arith.agda-lib"], "no module of the indexed libraries"),
        (["--for", "src/Work.agda:0"], "count from 1"),
        (["--for", "src/Work.agda:7", "--in", "src/Logic.agda"], "different files"),
    ],
)
def test_bad_arguments_are_refused(arith, arguments, cause):
    assert cause in cli(arith, "search", *arguments, expect=2).stderr


def test_edits_are_found_with_no_command(own_arith, monkeypatch):
    catalogue_of(own_arith)
    made, make = [], SheetMaker.make
    monkeypatch.setattr(SheetMaker, "make", lambda *each: made.append(each[1]) or make(*each))

    own_arith.write(
        {"src/Work.agda": own_arith.read("src/Work.agda") + "new : 2 + 2 ≡ 4\nnew = ?\n"}
    )
    assert [each["name"] for each in hits(own_arith, "--type", "_ ≡ 4")] == ["Work.new"]
    assert made == ["Work"]

    # What a law unfolds to changes, in a file that does not.
    own_arith.replace("src/Laws.agda", "Involutive f = ∀ x → f (f x) ≈ x", "Involutive f = A")
    own_arith.write(
        {"src/Flip.agda": "open import Arith.Addition\nopen import Logic\n"
         "open import Laws {ℕ} _≡_\npostulate flips : Involutive twice\n"}
    )  # fmt: skip
    assert hits(own_arith, "--type", "twice (twice _)") == []
    own_arith.git("checkout", "src/Laws.agda")
    assert [each["name"] for each in hits(own_arith, "--type", "twice (twice _)")] == ["Flip.flips"]

    own_arith.write({"src/Flip.agda": "flops : ∀ n → twice n + 0 ≡ n\nflops = oops\n"})
    answer = cli(own_arith, "search", "--name", "flops", "--json").json
    assert (answer["complete"], answer["missing"]) == (False, ["Flip"])
    assert answer["results"][0]["unchecked"]


@pytest.mark.parametrize("damage", [b"", b"\x93\x01", json.dumps({"digest": 1}).encode()])
def test_damaged_tables_cost_only_time(arith, shared, damage):
    before = hits(arith, "--type", "_ + _ ≡ _ + _")
    files = [*arith.root.glob(".git/agentkit/index/*/search/*"), *shared.glob("cache/**/search/*")]
    assert len(files) >= 3
    for each in files:
        each.write_bytes(damage)
    assert hits(arith, "--type", "_ + _ ≡ _ + _") == before


def test_a_slow_build_answers_with_the_modules_that_are_ready(own_arith, monkeypatch):
    project, release, make = open_project(own_arith.root), threading.Event(), SheetMaker.make
    index, reached = Indexer(project).refresh(Task()), threading.Event()

    def slowly(maker, module):
        if module == "Later":
            reached.set()
            release.wait(60)
        return make(maker, module)

    monkeypatch.setattr(SheetMaker, "make", slowly)
    catalogues = Catalogues(project)
    catalogues.current(index, Task(), 0)
    assert reached.wait(60)
    partial = catalogues.current(index, Task(), 0)
    assert "Later" in partial.missing and "Arith.Addition.+-comm" in partial.names
    release.set()
    assert catalogues.current(index, Task(), 60).missing == ()
    catalogues.close()


def test_a_hit_without_a_type_shows_its_definition(own_arith):
    own_arith.write({"src/Short.agda": "module Short where\nprivate Universe = Set\n"})
    [hit] = search(catalogue_of(own_arith), Query(name="Short.Universe"), Task()).results
    assert (hit.type, hit.definition) == ("", "Universe = Set")


def test_a_lemma_that_a_barrel_passes_on_is_listed_once(own_arith):
    barrel = "module Barrel {A : Set} (_≈_ : A → A → Set) where\nopen import Laws _≈_ public\n"
    own_arith.write({"src/Barrel.agda": barrel})
    catalogue = catalogue_of(own_arith)

    def found(name):
        results = search(catalogue, Query(name=name), Task())
        return [each.name for each in results.results], results.truncated

    assert found("samePoint") == (["Laws.samePoint"], False)
    assert found("Barrel.samePoint") == (["Barrel.samePoint"], False)
