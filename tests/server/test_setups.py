"""Links, flags, importers and agda-mcp's options: the server sees the library as the gate does."""

import json
import subprocess

import pytest

from tests.support.served import ADDITION, EQUALITY, ORDER

pytestmark = pytest.mark.usefixtures("each_agda")
HOLE = "module {} where\nopen import Peano.Equality\npostulate A : Set\nB : Set\nB = {}\n"


def test_a_trial_agrees_with_a_check_through_links_and_a_broken_up_include(library, direct):
    library.write(
        {
            "peano.agda-lib": "include:\n  src\n\n-- Ours.\n  extra\n",
            "extra/E.agda": HOLE.format("E", "?"),
            "shared/Real.agda": HOLE.format("Real", "?"),
            "folder/In.agda": HOLE.format("Linked.In", "?"),
        }
    )
    (library.root / "src/Real.agda").symlink_to("../shared/Real.agda")
    (library.root / "src/Linked").symlink_to("../folder")
    tools = direct(library.root)
    for path in ("extra/E.agda", "src/Real.agda", "src/Linked/In.agda"):
        assert tools("fill_hole", filePath=path, candidate="A")["status"] == "ok", path
        assert library.read(path).endswith("?\n")
        assert tools("fill_hole", filePath=path, candidate="A", apply=True)["applied"]
        assert tools("check_file", filePath=path)["success"], path
    assert (library.root / "src/Real.agda").is_symlink()


def test_the_gate_s_flags_hold_until_the_settings_replace_them(library, direct):
    library.write(
        {
            "peano.agda-lib": "include: src\n",
            "Makefile": "check:\n\tcd src && agda --safe -i ../extra Good.agda\n",
            "extra/Far.agda": "module Far where\n",
            "src/Good.agda": "module Good where\nimport Far\n",
            "src/M.agda": "module M where\nimport Far\npostulate A : Set\n",
        }
    )
    receipt = library.agentkit("gate", "--json").json["id"]
    tools = direct(library.root)
    answer = tools("check_file", filePath="src/Good.agda")
    assert answer["success"] and answer["checker"]["flagsFrom"] == [receipt]
    assert answer["checker"]["flags"] == ["--safe", f"--include-path={library.root}/extra"]
    for tool in ("check_file", "load_file"):
        assert tools(tool, filePath="src/M.agda")["diagnostics"][0]["code"] == "SafeFlagPostulate"
    library.write({"agentkit.yaml": "server:\n  flags: [-i, extra]\n"})
    assert tools("check_file", filePath="src/M.agda")["success"]


def test_a_wrapper_that_is_written_again_with_the_same_bytes_keeps_agda(library, direct):
    def lane(text):
        (wrapper := library.root / "wrapper").unlink(missing_ok=True)
        wrapper.write_text(f'#!/bin/sh\n{text}\nexec agda "$@"\n')
        wrapper.chmod(0o755)
        return tools("load_file", filePath=EQUALITY)["lane"]["spawned"]

    library.write({"agentkit.yaml": "server:\n  agda: ./wrapper\n"})
    tools = direct(library.root)
    assert [lane("# a"), lane("# a"), lane("# b")] == [True, False, True]


def test_importers_are_checked_in_one_run(library, direct):
    broken = "module Apart where\nx : Set\nx = Set\n"
    user = "{-# OPTIONS --guardedness #-}\nmodule User where\nopen import Peano.Addition\n"
    library.write({"src/Apart.agda": broken + "-- import Peano.Equality\n", "src/User.agda": user})
    tools = direct(library.root)
    answer = tools("check_file", filePath=EQUALITY, importers=True)
    assert answer["success"] and {"Peano.Addition", "User"} <= set(answer["importers"]), answer
    library.write({EQUALITY: library.read(EQUALITY).replace("cong", "congruence")})
    assert tools("check_file", filePath=EQUALITY)["success"]
    answer = tools("check_file", filePath=EQUALITY, importers=True)
    assert answer["diagnostics"][0]["file"] == str(library.root / ADDITION)
    assert answer["verdict"]["exitCode"] == 42


def test_agda_mcp_s_options_and_bare_requests_are_understood(library, tmp_path):
    library.write({"tasks/T.agda": HOLE.format("T", "?"), "peano.agda-lib": "include: src\n"})
    options = ["--cwd", library.root, "--agda-flags", "-i src --without-K", "--timeout", "600"]
    options += ["--agda-bin", "agda", "--expose", "fill_hole,get_goal", "--verbose"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["agentkit", "serve", *options], cwd=tmp_path, **pipes) as server:

        def send(line):
            print(line, file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())

        def request(method, **params):
            return send(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))

        assert request("initialize")["result"]["serverInfo"]["name"] == "agda"
        reply = send("{not JSON")
        assert (reply["id"], reply["error"]["code"]) == (None, -32700)
        listed = request("tools/list")["result"]["tools"]
        assert [each["name"] for each in listed] == ["fill_hole", "get_goal"]
        hidden = request("tools/call", name="check_file", arguments={"filePath": ORDER})
        assert hidden["error"]["code"] == -32602
        arguments = {"filePath": "tasks/T.agda", "candidate": "A"}
        result = request("tools/call", name="fill_hole", arguments=arguments)["result"]
        answer = json.loads(result["content"][0]["text"])
        assert (answer["status"], answer["checker"]["flags"][0]) == ("ok", "--without-K"), answer
