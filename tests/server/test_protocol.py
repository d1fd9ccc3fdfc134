"""The server as a client meets it: handshakes, tools, refusals and the log of calls."""

import os

import psutil
import pytest
from msgspec.structs import replace

from agentkit.project.checkout import find_checkout
from agentkit.runs.sessions import Process, new_session, save_session
from agentkit.runs.store import Store
from tests.support.served import ORDER, one_server, serving

VERDICTS = {"check_file", "get_diagnostics", "fill_hole", "check_project"}
QUESTIONS = {"get_goal", "type_of", "normalize", "resolve_name", "definition_of", "exports_of"}
QUESTIONS |= {"load_file", "try_terms", "split", "auto"}


@pytest.mark.parametrize(
    "server",
    [(agda, mode) for agda in ("system-agda", "agda-2.8") for mode in ("auto", "legacy")],
    ids="-".join,
    indirect=True,
)
def test_a_proof_is_built_hole_by_hole(server, tree, request):
    mode = request.node.callspec.params["server"][1]
    assert (server.client.protocol_version >= "2026") == (mode == "auto")
    finished = tree.read(ORDER)
    tree.replace(ORDER, "0<1+n = s≤s z≤n", "0<1+n = {!!}")
    unfinished, path = tree.read(ORDER), tree.root / ORDER

    assert server.call("get_goal", filePath=path)["goal"] == "1 ≤ suc n"
    refused = server.call("fill_hole", filePath=path, candidate="z≤n", apply=True)
    assert (refused["status"], refused["applied"]) == ("type_error", False)
    assert refused["verdict"]["exitCode"] == 42
    assert "success" not in refused

    tried = server.call("fill_hole", filePath=path, candidate="s≤s {!!}")
    assert (tried["status"], tried["remainingHoles"], tried["newHoles"]) == ("ok", 1, 1)
    assert tree.read(ORDER) == unfinished

    (hole,) = server.call("fill_hole", filePath=path, candidate="s≤s {!!}", apply=True)["holes"]
    assert (hole["line"], hole["col"]) == (36, 13)
    last = server.call("fill_hole", filePath=path, candidate="z≤n", line=36, col=13, apply=True)
    assert (last["status"], last["remainingHoles"], last["verdict"]["exitCode"]) == ("ok", 0, 0)
    assert tree.read(ORDER) == finished
    assert server.call("check_file", filePath=path)["success"] is True
    assert tree.git("status", "--porcelain") == ""


def test_each_tool_says_which_lane_it_is(server):
    tools = {tool.name: tool for tool in server.portal.call(server.client.list_tools).tools}
    assert all(tools[name].description.startswith("A verdict") for name in VERDICTS)
    assert all("no verdict" in tools[name].description for name in QUESTIONS)
    writers = {name for name in tools if not tools[name].annotations.read_only_hint}
    assert writers & (VERDICTS | QUESTIONS) == {"fill_hole", "split", "check_project"}
    assert all(tools[name].annotations.destructive_hint for name in ("fill_hole", "split"))
    schema = tools["fill_hole"].input_schema
    assert schema["required"] == ["filePath", "candidate"]
    for name, tool in tools.items():
        arguments = tool.input_schema["properties"].values()
        assert all(each["type"] for each in arguments)
        # The index's tools explain theirs in one description, to keep the listing short.
        assert name not in VERDICTS | QUESTIONS or all(each["description"] for each in arguments)


def test_a_relative_path_resolves_against_the_stated_folder(server):
    assert str(server.main.root) in server.client.instructions
    assert server.call("check_file", filePath=ORDER)["project"]["root"] == str(server.main.root)


@one_server
def test_bad_paths_are_refused_by_name(server, tree, tmp_path):
    (outside := tmp_path / "Outside.agda").write_text("module Outside where\n")
    (tree.root / "Link.agda").symlink_to(outside)
    os.mkfifo(tree.root / "Pipe.agda")
    for path, problem in [
        ("src/Nope.agda", "missing"),
        ("x" * 300, "missing"),
        ("a\0b", "missing"),
        ("src", "notAFile"),
        ("Makefile", "notAgda"),
        (tree.root / "Pipe.agda", "notRegularFile"),
        (outside, "outsideProject"),
        (os.path.relpath(outside, server.main.root), "outsideProject"),
        (tree.root / "Link.agda", "outsideProject"),
    ]:
        refusal = server.error("check_file", filePath=path)
        assert refusal["pathError"]["problem"] == problem
        assert "`filePath`" in refusal["error"] and refusal["remedy"]
        assert "event" not in refusal
    assert str(server.main.root) in server.error("get_goal", filePath="Nope.agda")["remedy"]


@one_server
@pytest.mark.parametrize(
    ("tool", "arguments", "cause", "remedy"),
    [
        ("check_file", {"file": ORDER}, "no argument `file`", "Write `filePath`"),
        ("check_file", {"filepath": ORDER}, "no argument `filepath`", "Write `filePath`"),
        ("check_file", {}, "needs `filePath`", "filePath"),
        ("check_file", {"filePath": 3}, "`filePath`", "filePath"),
        ("check_file", {"filePath": ORDER, "profile": "all"}, "`profile`", "profile"),
        ("get_goal", {"filePath": ORDER, "col": 3}, "needs a `line`", "line"),
        ("get_goal", {"filePath": ORDER, "line": 0}, "`line`", "line"),
        ("type_of", {"filePath": ORDER, "expr": " "}, "`expr`", "expr"),
        ("type_of", {"filePath": ORDER, "expr": "x" * 200_000}, "`expr`", "expr"),
        ("check_project", {"target": "nope"}, "`nope`", "check"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_wrong_requests_are_refused_with_the_remedy(server, tool, arguments, cause, remedy):
    refusal = server.error(tool, **arguments)
    assert cause in refusal["error"]
    assert remedy in refusal["remedy"]


@pytest.mark.slow
def test_runs_join_the_session_of_a_client_that_exports_none(library):
    """Gemini CLI names its session only to the hooks. Here this process is the client."""
    store = Store(find_checkout(library.root))
    client = Process(os.getpid(), psutil.Process().create_time())
    save_session(store, replace(new_session(store, "one"), client=client))
    library.write({"src/A.agda": "module A where\nsame : {A : Set} → A → A\nsame = ?\n"})
    with serving(library.root) as server:
        made = [server.call("prove", filePath="src/A.agda"), server.call("review_changes")]
    made.append(library.agentkit("prove", "src/A.agda", "--json").json)
    assert [store.load(each["id"]).session for each in made] == ["one"] * 3


@pytest.mark.slow
def test_calls_are_logged_once_with_their_outcomes(library):
    library.write({"src/Bad.agda": "module Bad where\nx : Set\nx = Set\n"})
    with serving(library.root) as server:
        server.call("check_file", filePath=ORDER)
        server.call("check_file", filePath="src/Bad.agda")
        server.call("type_of", filePath=ORDER, expr="nope")
        server.error("check_file", file=ORDER)
        server.call("check_file", filePath=ORDER, timeoutSeconds=0.001)
        server.error("type_of", filePath=ORDER, expr="zero", timeoutSeconds=0.001, reload=True)
    (run,) = library.agentkit("runs", "list", "--json").json["runs"]
    assert run["calls"] == {"check_file": 4, "type_of": 2}
    assert run["outcomes"] == {"ok": 1, "rejected": 2, "refused": 1, "failed": 2, "unknown": 0}
