"""Finding a definition in a Narya project, from the server and the command line."""

from tests.support.installing import cli

LEMMA = """\
import "everything"
import "nat"

def swap (a b : ℕ) : Id ℕ (plus (double a) b) (plus b (double a)) ≔ ?

def later (a b : ℕ) : Id ℕ (plus a b) (plus b a) ≔ ?
"""


def names(answer):
    return [each["name"] for each in answer["results"]]


def test_search_finds_by_words_and_puts_a_whole_name_first(paths, tools):
    call = tools(paths)
    answer = call("search", query="commutativity of addition", limit=1)
    assert answer["results"][0].pop("score") > 0
    assert answer["results"] == [
        {
            "name": "plus_comm",
            "kind": "def",
            "file": str(paths.root / "src/addition.ny"),
            "line": 21,
            "end_line": 26,
            "signature": "(m n : ℕ) : Id ℕ (plus m n) (plus n m)",
            "doc": "Commutativity of addition.",
        }
    ]
    assert (answer["indexed_from"], answer["complete"]) == ("source text", True)
    assert names(call("search", query="plus_zero"))[0] == "plus_zero"
    assert names(call("search", query="zero_plus"))[0] == "zero_plus"
    assert names(call("search", query="list", kind="data")) == ["List"]
    assert call("search")["reason"] == call("search", hole=0)["reason"] == "validation"


def test_a_file_keeps_what_it_imports_and_what_is_above(paths, tools):
    call = tools(paths)
    assert names(call("search", query="plus", file="src/list.ny")) == ["plus", "length_append"]
    assert names(call("search", query="plus", file="src/list.ny", line=20)) == ["plus"]


def test_a_match_that_the_file_does_not_import_is_named_apart(paths, tools):
    call = tools(paths)
    answer = call("search", query="zero left unit", file="src/list.ny")
    first = answer["not_imported"][0]
    assert (first["name"], first["import"]) == ("zero_plus", 'import "addition"')
    assert "zero_plus" not in names(answer)
    # To import `addition` there would close a cycle.
    assert "not_imported" not in call("search", query="zero left unit", file="src/nat.ny")
    assert "not_imported" not in call("search", query="zero left unit", file="src/everything.ny")


def test_a_hole_ranks_lemmas_for_its_goal(paths, tools):
    paths.write({"src/a.ny": LEMMA})
    call = tools(paths)
    session = call("start", file="src/a.ny")["session_id"]
    answer = call("search", session_id=session, hole=0)
    assert answer["hole_constants"] == ["double", "plus", "ℕ"]
    assert "later" not in names(answer)
    assert answer["results"][names(answer).index("plus_comm")]["import"] == 'import "addition"'
    assert call("search", session_id=session, hole=7)["reason"] == "hole_not_found"


def test_lookup_gives_every_definition_of_a_name(paths, tools):
    paths.write({"src/other.ny": "section s ≔\n  axiom\n    double : Type\nend\n"})
    call = tools(paths)
    [found] = call("lookup", name="double")["declarations"]
    assert found["source"] == "def double (n : ℕ) : ℕ ≔ plus n n"
    [found] = call("lookup", name="s.double")["declarations"]
    assert (found["kind"], found["signature"]) == ("axiom", ": Type")
    missed = call("lookup", name="plus_com")
    assert missed["reason"] == "not_found" and "similar: plus_comm" in missed["error"]


def test_the_argument_that_gemini_cli_adds_is_let_through(paths, tools):
    call = tools(paths)
    assert call("toc", file="src/nat.ny", wait_for_previous=True) == call("toc", file="src/nat.ny")
    assert call("toc", file="src/nat.ny", wait_for_next=True)["reason"] == "validation"


def test_toc_lists_commands_and_marks_holes(paths, tools):
    paths.write({"src/a.ny": 'import "nat"\n` Why?\ndef a : ℕ\n  ≔ ?\ndef b : ℕ ≔ 0 ` Sure?\n'})
    assert tools(paths)("toc", file="src/a.ny")["commands"] == [
        {"index": 0, "keyword": "import", "line": 1, "end_line": 1, "text": 'import "nat"'},
        {"index": 1, "keyword": "def", "name": "a", "line": 3, "end_line": 4, "has_holes": True},
        {"index": 2, "keyword": "def", "name": "b", "line": 5, "end_line": 5},
    ]


def test_the_tools_read_narya_where_the_project_has_agda_too(paths, tools):
    paths.write({"M.agda": "module M where\n"})
    assert names(tools(paths)("search", query="double"))[0] == "double"


def test_the_commands_work_on_a_narya_project(paths):
    paths.write({"src/a.ny": LEMMA})
    [hit] = cli(paths, "search", "--json", "--name", "concat").json["results"]
    assert (hit["name"], hit["import"], hit["unchecked"]) == (
        "src/path.concat",
        'import "src/path"',
        True,
    )
    within = cli(paths, "search", "--json", "--name", "plus", "--in", "src/list.ny").json
    lines = {each["name"]: each["import"] for each in within["results"]}
    assert (lines["src/nat.plus"], lines["src/addition.plus_comm"]) == (None, 'import "addition"')
    ranked = cli(paths, "search", "--json", "--for", "src/a.ny:4").json
    assert "src/addition.plus_comm" in names(ranked) and "src/a.later" not in names(ranked)
    assert {each["fits"] for each in ranked["results"]} == {"undecided"}
    assert "src/path.inverse" in cli(paths, "lookup", "--json", "addition.plus_comm").json["uses"]
    assert "holes in 2" in cli(paths, "search", "--for", "src/a.ny", expect=2).stderr
    assert "pattern" in cli(paths, "search", "--type", "Id _ _ _", expect=2).stderr
    assert "Agda" in cli(paths, "corpus", "export", "../corpus", expect=2).stderr
    methods = cli(paths, "bench", "retrieval", "--json").json["methods"]
    assert all(0 < each["recall"]["mean"] <= 1 for each in methods if "BM25" in each["name"])
