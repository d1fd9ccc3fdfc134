import json

import pytest

from agentkit.errors import AgentkitError
from agentkit.process.task import Task
from agentkit.prove import request
from agentkit.search import live
from agentkit.search.catalogue import Catalogue
from agentkit.search.catalogues import Catalogues
from agentkit.search.tables import join_sheets
from agentkit.server.dispatch import dispatch
from agentkit.server.service import Service
from agentkit.server.tools.library import TOOLS
from agentkit.server.tools.registry import describe_tool
from tests.support.served import serving, wait_for

WORK = "src/Work.agda"


@pytest.fixture
def call(arith, catalogue, monkeypatch):
    monkeypatch.setattr(live, "_FIRST_WAIT_SECONDS", 60)
    service = Service(arith.root)

    def answer(tool, is_error=False, **arguments):
        reply = dispatch(service, Task(), tool, arguments)
        assert reply.is_error == is_error, reply.text
        return json.loads(reply.text)

    yield answer
    service.close()


def names(rows):
    return [each["prettyQname"].rpartition(".")[2] for each in rows]


def test_every_argument_has_a_description():
    def undescribed(schema):
        for name, each in schema.get("properties", {}).items():
            yield from undescribed(each) if "description" in each else [name]

    schemas = [describe_tool(*each)["inputSchema"] for each in TOOLS.items()]
    assert [name for each in schemas for name in undescribed(each)] == []


def test_a_new_server_builds_the_index_and_finds_the_lemma_for_a_hole(own_arith):
    with serving(own_arith.root) as served:
        wait_for(lambda: served.call("search", type="_ + _ ≡ _ + _")["complete"], 120)
        [hit] = served.call("search", filePath=WORK, line=7, limit=1)["results"]
        assert (hit["fits"], hit["term"]) == ("yes", "+-comm (suc a) (b + a)")
        assert served.call("lookup", name="+-comm")["line"] == 19
        assert served.call("outline", filePath=WORK)["declarations"][0]["name"] == "turned"

        own_arith.write({"src/Broken.agda": "twice-even : Set\ntwice-even = oops\n"})
        wait_for(lambda: served.call("search", name="twice-even")["results"])
        assert served.call("search_by_name", pattern="twice-even")[0]["complete"] is False
        assert served.error("search_by_name", pattern="no-such-name")["complete"] is False


def test_a_hit_shows_the_parameters_that_a_use_has_to_give(call):
    def parameters(name):
        return call("search", name=name, limit=1)["results"][0].get("parameters")

    assert parameters("Laws.Commutative") == ["{A : Set} (_≈_ : A → A → Set)"]
    assert parameters("+-comm") is None


def test_prove_never_ranks_a_part_of_the_library(call, monkeypatch):
    def only_ask(_request, _index, catalogue, _task):
        raise AgentkitError(f"missing: {catalogue().missing}", "")

    def none_ready(_self, index, _task, _seconds):
        return Catalogue(index, join_sheets("", {}))

    monkeypatch.setattr(Catalogues, "current", none_ready)
    monkeypatch.setattr(request, "prove", only_ask)
    assert call("prove", is_error=True, filePath=WORK)["error"] == "missing: ()"


def test_a_file_without_a_hole_narrows_the_search(call):
    assert call("search", name="turn-inside")["total"] == 1
    assert call("search", name="turn-inside", filePath="src/Logic.agda")["total"] == 0
    assert "needs a `filePath`" in call("search", is_error=True, query="x", line=1)["error"]


@pytest.mark.parametrize("place", [{"column": 3}, {"line": 7, "column": 3, "col": 4}])
def test_a_column_that_names_no_place_is_a_wrong_argument(call, place):
    place = {"filePath": WORK, **place}
    by_name = call("search_by_name", is_error=True, pattern="+", inScopeAt=place)
    assert by_name["error"].startswith("wrong arguments")
    assert call("search", is_error=True, **place)["error"].startswith("wrong arguments")


def test_search_by_name_is_a_bare_array(call):
    assert call("search_by_name", pattern="+-COMM", limit=0) == [
        {
            "prettyQname": "Arith.Addition.+-comm",
            "type": "Commutative _+_",
            "defKind": "function",
            "module": "Arith.Addition",
            "hasBody": True,
        }
    ]
    assert call("search_by_name", pattern="no-such-name") == []
    there = call("search_by_name", pattern="ℕ", inScopeAt={"filePath": WORK})
    assert [each["rendering"] for each in there["results"]] == ["ℕ"]


def test_search_by_type_reads_text_and_then_patterns(call):
    assert names(call("search_by_type", pattern="commutative  _+_")) == ["+-comm"]
    assert names(call("search_by_type", patterns=["twice", "≗"])) == ["twice-suc"]
    assert names(call("search_by_type", pattern="x + 0 ≡ x"))[0] == "+-identityʳ"
    [row] = call("search_by_type", pattern="Laws.Commutative", qualified=True)
    assert row["type"] == "Laws.Commutative Agda.Builtin.Nat._+_"
    assert "needs `pattern`" in call("search_by_type", is_error=True)["error"]


def test_dependencies_are_those_of_the_type_with_the_proofs_beside_them(call):
    answer = call("get_dependencies", name="Arith.Addition.+-comm", expand=True)
    assert set(answer["dependencies"]) == {"Laws.Commutative", "Agda.Builtin.Nat._+_"}
    assert "Arith.Addition.+-suc" in answer["proofDependencies"]
    assert "Commutative" in names(answer["neighbors"])
    assert "+-comm" in call("get_dependencies", is_error=True, name="+-com")["remedy"]


def test_in_scope_search_counts_every_cut(call):
    answer = call("search_in_scope", filePath=WORK, line=13, limit=2)
    ledger = answer["ledger"]
    assert answer["query"] == {"name": None, "tokens": ["+", "≡"], "source": "goal"}
    assert ledger["hits"] == ledger["inScope"] + ledger["outOfScope"] > ledger["inScope"]
    assert ledger["inScope"] == ledger["nonFunction"] + ledger["ranked"]
    assert (ledger["accepted"], ledger["truncated"], ledger["stoppedBy"]) == (2, True, "limit")


def test_in_scope_search_spells_names_as_the_file_can(call):
    answer = call("search_in_scope", filePath=WORK, query={"name": "+-"})
    rungs = {each["rendering"]: each["via"]["rung"] for each in answer["results"]}
    assert (rungs["+-suc"], rungs["Arith.Addition.+-comm"]) == ("bare", "qualified")


def test_in_scope_search_names_its_exclusions(call):
    def excluded(**exclude):
        answer = call("search_in_scope", filePath=WORK, query={"name": "+-"}, exclude=exclude)
        [row] = answer["ledger"]["excluded"]
        assert row["prettyQname"] not in [each["prettyQname"] for each in answer["results"]]
        return names([row])[0], row["reason"]

    assert excluded(names=["+-assoc"]) == ("+-assoc", "name")
    assert excluded(statement="∀ a b → a + suc b ≡ suc (a + b)") == ("+-suc", "statement")
    assert excluded(statement="(a b : ℕ) → a + b ≡ b + a") == ("+-comm", "lane-statement")


def test_in_scope_search_reports_its_faults_in_the_answer(call):
    assert call("search_in_scope", filePath=WORK)["error"]["stage"] == "query"
