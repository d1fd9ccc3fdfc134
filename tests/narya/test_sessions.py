"""The session tools."""

import random
import re
import threading

import psutil
import pytest

from agentkit.process.task import Task
from agentkit.server.tools.narya.access import open_session
from tests.support.narya import MODE, NAT, REAL, make_edit
from tests.support.served import serving, wait_for

LEMMA = 'import "nat"\n\ndef zero_plus (n : ℕ) : Id ℕ (plus 0 n) n ≔ ?\n'
LOOP = "def loop (n : ℕ) : ℕ ≔ loop n\n"


@pytest.fixture
def session(paths, tools):
    """Starts one on `src/a.ny`, and gives a `call` that fills in its ID."""
    call = tools(paths)

    def start(text, **arguments):
        paths.write({"src/a.ny": text})
        started = call("start", file="src/a.ny", **arguments)

        def ask(tool, **given):
            return call(tool, session_id=started["session_id"], **given)

        ask.started, ask.call = started, call
        ask.timeline = open_session(call.service, started["session_id"]).kept.timeline
        return ask

    return start


@pytest.mark.slow
def test_a_proof_over_real_stdio_is_logged(paths):
    paths.write({"src/a.ny": LEMMA})
    with serving(paths.root) as server:
        listed = {tool.name for tool in server.portal.call(server.client.list_tools).tools}
        assert {
            "narya_start",
            "narya_search",
            "check_project",
        } <= listed and "check_file" not in listed
        started = server.call("narya_start", file="src/a.ny")
        (hole,) = started["holes"]
        assert (hole["at"]["line"], hole["at"]["column"], hole["context"]) == (3, 45, ["n : ℕ"])
        at = {"session_id": started["session_id"]}
        assert server.call("narya_split", **at, hole=0)["reason"] == "invalid_split"
        cases = server.call("narya_split", **at, hole=0, term="n")["term"]
        solved = server.call("narya_solve", **at, hole=0, term=cases)
        zero, successor = solved["new_holes"]
        step = f"suc. (zero_plus {successor['context'][0].split()[0]})"
        terms = ["refl n", "zero.", step]
        tried = [
            server.call("narya_try", **at, hole=each["hole"], terms=terms)
            for each in (zero, successor)
        ]
        assert [[each["ok"] for each in answer["results"]] for answer in tried] == [
            [True, True, False],
            [False, False, True],
        ]
        make_edit(solved["edit"])
        for answer in tried:
            paths.replace("src/a.ny", "?", answer["first_success"])
        synced = server.call("narya_sync", **at)
        assert (synced["ok"], synced["replayed_commands"], synced["holes"]) == (True, 1, [])
        assert server.call("narya_check_file", file="src/a.ny")["clean"]
    totals = paths.agentkit("runs", "stats", "--json").stdout
    assert all(f'"narya_{name}"' in totals for name in ("start", "try", "check_file"))


def test_edits_hold_whether_each_is_made_at_once_or_all_at_the_end(paths, session):
    for is_eager in (True, False):
        ask = session('import "nat"\r\ndef a (n : ℕ) : ℕ ≔\tplus ¿a\r\nbʔ 1 ` 𝑥\r\n')
        first = ask("solve", hole=0, term="plus ? ? ` why")
        assert first["term"] == "(plus ? ?)"
        edits = [first["edit"]]
        for hole in first["new_holes"]:
            make_edit(edits.pop()) if is_eager else None
            edits.append(ask("solve", hole=hole["hole"], term="suc. n")["edit"])
        for edit in edits:
            make_edit(edit)
        assert "≔\tplus (plus (suc. n) (suc. n)) 1 ` 𝑥\r\n" in paths.read("src/a.ny")


def test_a_question_says_when_the_disk_has_moved_on(paths, session):
    ask = session(LEMMA)
    paths.write({"src/a.ny": LEMMA})
    assert "stale_warning" not in ask("holes")
    paths.write({"src/a.ny": f"` A line more.\n{LEMMA}"})
    assert "a.ny has changed" in ask("synth", term="absent")["stale_warning"]
    assert "edit" not in ask("solve", hole=0, term="?")
    synced = ask("sync")
    assert "stale_warning" not in synced and synced["holes"][0]["at"]["line"] == 4
    paths.replace("src/nat.ny", "def plus", "def sum")
    assert "nat.ny has changed" in ask("holes")["stale_warning"]
    synced = ask("sync")
    assert (synced["reason"], "nat.ny" in synced["restarted"]) == ("scope_error", True)
    (paths.root / "src/a.ny").unlink()
    assert ask("sync")["reason"] == "not_found"


def test_trying_leaves_the_hole_and_needs_no_written_type(session):
    ask = session(f"{NAT}def T : Type ≔ ?\ndef f (x : T) (x : ℕ) : Id ℕ x ? → T ≔ ?\n")
    terms = ["_ ↦ ?", "x", "y", "a) | c. ↦ (b", "p ↦ f ? x p"]
    answer = ask("try", hole=2, terms=terms)
    assert [each.get("reason") for each in answer["results"]] == [
        None, "type_mismatch", "scope_error", "parse_error", "type_mismatch",
    ]  # fmt: skip
    assert answer["results"][0]["leaves_holes"] == 1
    assert [each["hole"] for each in ask("holes")["holes"]] == [0, 1, 2]
    assert ask("try", hole=9, terms=["x"])["reason"] == "hole_not_found"


def test_a_circular_candidate_is_marked_and_not_preferred(session):
    ask = session(f"{NAT}def p (n : ℕ) : Id ℕ n n ≔ ?\n")
    answer = ask("try", hole=0, terms=["p n", "refl n"])
    assert ("warning" in answer["results"][0], answer["first_success"]) == (True, "refl n")
    assert "warning" in ask("solve", hole=0, term="p n")


def test_synth_exec_and_check(session):
    ask = session(LEMMA)
    assert ask("synth", term="plus n 1", hole=0, normalize=True) == {
        "ok": True, "term": "suc. n", "type": "ℕ",
    }  # fmt: skip
    ran = ask("exec", commands="def two : ℕ ≔ 2\necho double two\ndef bad : ℕ ≔ Type\necho two")
    assert (ran["reason"], [each["ok"] for each in ran["results"]]) == (
        "type_mismatch",
        [True, True, False],
    )
    assert (ran["results"][1]["output"], ran["results"][2]["messages"][0]["line"]) == (
        "4\n  : ℕ",
        3,
    )
    checked = ask.call("check", source="def three : ℕ ≔ suc. two", file="src/a.ny")
    assert (checked["ok"], checked["session_id"]) == (True, ask.started["session_id"])
    assert [ask("synth", term=name)["ok"] for name in ("two", "three")] == [True, False]
    assert ask("exec", commands="undo 2")["ok"] and ask("holes")["executed_commands"] == 1
    assert ask("sync")["replayed_commands"] == 1
    pid = ask.timeline.process.pid
    harmful = [ask("exec", commands=each) for each in ("quit", "undo 3", "echo (? : ℕ)")]
    assert [each["reason"] for each in harmful] == ["validation", "undo_desync", "unimplemented"]
    assert (ask("synth", term="plus")["ok"], ask.timeline.process.pid) == (True, pid)


def test_a_line_moves_the_session_both_ways(session):
    ask = session(f"{NAT}def a : ℕ ≔\n  ?\ndef b : ℕ ≔ ?\n", line=2)
    assert (ask.started["loaded_through_line"], len(ask.started["holes"])) == (3, 1)
    assert len(ask("sync")["holes"]) == 2
    assert (ask("sync", line=1)["retracted_commands"], ask("holes")["holes"]) == (2, [])


def test_a_session_without_a_file(paths, tools):
    call = tools(paths)
    name = call("start", imports=["nat"], directory="src")["session_id"]
    assert call("synth", session_id=name, term="double")["type"] == "(n : ℕ) → ℕ"
    assert call("start", imports=["absent"])["import_error"][0]["code"] == "E2304"


def test_the_oldest_session_makes_room_unless_all_are_at_work(paths, tools):
    paths.write({"agentkit.yaml": "server: {max_sessions: 1}\n"})
    call = tools(paths)
    first = call("start", file="src/nat.ny")["session_id"]
    with open_session(call.service, first).kept.lock:
        assert call("start", file="src/nat.ny")["reason"] == "busy"
    second = call("start", file="src/nat.ny")
    (listed,) = call("sessions")["sessions"]
    assert (second["evicted_sessions"], listed["session_id"]) == ([first], second["session_id"])
    closed = [call("close", session_id=name)["closed"] for name in (first, second["session_id"])]
    assert (closed, call("health")["sessions"]) == ([False, True], [])


def test_a_dead_narya_is_rebuilt_with_the_same_holes(paths, session):
    ask = session(LEMMA)
    ask("try", hole=0, terms=["?"])
    ask("solve", hole=0, term="match n [ zero. ↦ ? | suc. k ↦ ? ]")
    ask("exec", commands="def two : ℕ ≔ 2")
    before = ask("holes")
    psutil.Process(ask.timeline.process.pid).kill()
    wait_for(lambda: not ask.timeline.is_alive)
    assert ask("holes") == before | {"rebuilt": True}
    assert ask("synth", term="two")["ok"]
    ask.timeline.stop()
    paths.replace("src/nat.ny", "Twice", "Two times")
    assert ask("holes")["reason"] == "undo_desync"
    assert "lost" in ask("holes")["stale_warning"] and len(ask("sync")["holes"]) == 1


@pytest.mark.slow
def test_a_slow_command_is_interrupted_and_the_session_survives(session):
    ask = session(LEMMA + LOOP)
    pid = ask.timeline.process.pid
    answer = ask("synth", term="loop 0", normalize=True, timeout=0.5)
    assert answer["reason"] == "interrupted"
    assert (len(ask("holes")["holes"]), ask.timeline.process.pid) == (1, pid)


@pytest.mark.slow
def test_a_session_outlives_the_memory_limit_and_a_cancelled_call(real_narya, repo, tools):
    greedy = "def grow (n : ℕ) : ℕ ≔ suc. (grow n)\necho grow 0\n"
    repo.write({"a.ny": f"{NAT}def a : ℕ ≔ ?\n{LOOP}{greedy}"})
    repo.write({"agentkit.yaml": "server: {max_memory_mb: 100}\n"})
    call = tools(repo)
    started = call("start", file="a.ny")
    assert (started["reason"], started["error_at"]["line"]) == ("memory_exhausted", 5)
    at, task = {"session_id": started["session_id"]}, Task()
    threading.Timer(0.1, task.cancelled.set).start()
    assert not call("synth", task, **at, term="loop 0", normalize=True)["ok"]
    assert call("solve", **at, hole=started["holes"][0]["hole"], term="1")["open_holes"] == 0


LINES = [
    "def a : ℕ ≔ 1",
    "def a : ℕ ≔ ?",
    "def b : ℕ ≔ suc. a",
    "def b (n : ℕ) : Id ℕ a a ≔\n\t¿hintʔ",
    "def a : Type ≔ ℕ",
    "echo a",
    "` def a : ℕ ≔ 7",
    "section s ≔ def a : ℕ ≔ ? end",
    'notation(0) x "+" y ≔ plus x y echo 1 + 1',
    'import "extra"',
    "display chars ≔ ascii echo plus",
    "{` open",
    "`}",
    "undo 1",
]


def state(answer):
    """Less what counts work, and the numbers of holes, which Narya never gives out twice."""
    keys = ("ok", "reason", "error_at", "executed_commands", "messages", "outputs", "results")
    holes = [(each["at"], each["context"], each["type"]) for each in answer.get("holes", ())]
    return re.sub(r"\?\d+", "?", repr([holes, *map(answer.get, keys)]))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12 if REAL and MODE != "record" else 1))
def test_no_edit_leaves_a_synced_session_unlike_a_fresh_one(paths, session, seed):
    chance, lines = random.Random(seed), ['import "nat"', *LINES[1:4]]
    paths.write({"src/extra.ny": 'import "nat"\ndef a : ℕ ≔ 5\n'})
    ask = session("\n".join(lines))
    for turn in range(25):
        holes = ask("holes")["holes"]
        if holes and chance.random() < 0.3:
            ask("solve", hole=chance.choice(holes)["hole"], term=chance.choice(["3", "suc. ?"]))
        if chance.random() < 0.2:
            ask("exec", commands=chance.choice(["def a : ℕ ≔ 9", "section t ≔", "undo 1"]))
        if chance.random() < 0.15:
            paths.write({"src/extra.ny": f'import "nat"\ndef a : ℕ ≔ {turn}\n'})
        at = chance.randint(1, len(lines))
        lines[at : at + chance.randint(0, 1)] = chance.sample(LINES, chance.randint(0, 1))
        paths.write({"src/a.ny": "\n".join(lines)})
        synced, fresh = ask("sync"), ask.call("start", file="src/a.ny")
        assert state(synced) == state(fresh), lines
        probe = {"commands": "synth plus echo a synth b"}
        asked = ask.call("exec", session_id=fresh["session_id"], **probe)
        assert state(ask("exec", **probe)) == state(asked), lines
        ask.call("close", session_id=fresh["session_id"])
        if not synced["ok"] and chance.random() < 0.7:
            lines = [each for each in lines if each not in LINES[-3:]][:5]
