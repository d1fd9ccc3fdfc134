"""A call counts once and in its own session, whichever logs show it and in whatever order."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace
from itertools import permutations

import pytest

from agentkit.calls import read_ahead
from agentkit.calls.merge import open_run
from agentkit.calls.merge.lookup import lookup_path
from agentkit.runs.store import Store
from tests.support.transcripts import (
    BEGINNING,
    CHECK,
    EVERY_COUNT,
    EVERY_OUTCOME,
    FORMATS,
    Session,
    shell,
)

CLAUDE = {"client": "claude-code", "id_field": "claudecode/toolUseId"}
CODEX = {"client": "codex-mcp-client", "meta": {"threadId": "session-one"}}
CLIENTS = {
    "claude": ("claude_stream", CLAUDE),
    "codex": ("codex_stream", {**CODEX, "id_field": "callId"}),
    "old_codex": ("codex_stream", CODEX),
    "gemini": ("gemini_stream", {}),
    "opencode": ("opencode_stream", {"client": "opencode"}),
}


def record(evidence, session, wire=None, /, **opening):
    evidence.journal(list(session.wire(**wire or {})), **opening)
    return evidence.runs()


@pytest.mark.parametrize("order", list(permutations(range(3))), ids=str)
@pytest.mark.parametrize("client", CLIENTS)
def test_recorder_transcript_and_stream_make_one_run(evidence, log, client, order):
    session, (stream, wire) = Session(), CLIENTS[client]
    sources = [
        lambda: record(evidence, session, wire),
        lambda: evidence.take(log(getattr(session, client)(), "stored.jsonl")),
        lambda: evidence.take(log(getattr(session, stream)(), "stream.jsonl")),
    ]
    for number in order:
        sources[number]()
        assert (evidence.counts(), len(evidence.runs())) == (EVERY_COUNT, 1)
    run = evidence.run()
    assert run.session.endswith("session-one")
    assert (run.outcomes, run.models, len(run.others)) == (EVERY_OUTCOME, ("model-a",), 3)
    assert {frozenset(call.seen_by) for call in run.log} == {
        frozenset({"recorder", "transcript", "stream"})
    }
    assert [round(call.seconds, 3) for call in run.log] == [0.4] * 6
    assert "fill_hole" in run.tools_offered


@pytest.mark.parametrize("step", [1, -1])
def test_a_servers_own_log_joins_the_transcript(evidence, log, step):
    for name in ["narya", "claude"][::step]:
        evidence.take(log(getattr(Session(), name)(), name))
    assert (evidence.run().session, evidence.run().outcomes) == ("session-one", EVERY_OUTCOME)


def test_the_same_calls_at_another_time_are_other_calls(evidence, log):
    record(evidence, Session([CHECK] * 2, start=BEGINNING + 10))
    evidence.take(log(Session([CHECK] * 2).gemini()))
    assert sorted(evidence.by_session().values()) == [2, 2]


def test_sessions_that_make_the_same_calls_at_once_keep_their_own(evidence, log):
    first = Session([CHECK] * 3, name="first")
    second = Session([replace(CHECK, kind="error")] * 3, name="second", start=BEGINNING + 0.2)
    for session in (first, second):
        record(evidence, session)
    for session in (second, first):
        evidence.take(log(session.gemini(), session.name))
    outcomes = {run.session: [call.outcome for call in run.log] for run in evidence.runs()}
    assert outcomes == {"first": ["ok"] * 3, "second": ["refused"] * 3}


def test_logs_that_grow_in_turn(evidence, log):
    for length in range(1, 6):
        session = Session([CHECK] * length)
        evidence.take(log(list(session.gemini())[:-2]))
        evidence.journal(list(session.wire())).rename(evidence.store.root / "journals/a.journal")
        assert evidence.counts() == {"check_file": length}
    assert evidence.run().outcomes["ok"] == 5


def test_a_transcript_corrects_the_session_that_went_stale_on_clear(evidence, log):
    before, after = Session([CHECK], "before"), Session([CHECK] * 2, "after", start=BEGINNING + 9)
    evidence.journal([*before.wire(**CLAUDE), *after.wire(**CLAUDE)], session="before")
    assert evidence.by_session() == {"before": 3}
    assert evidence.take(log(after.claude())).new_calls == 0
    assert evidence.by_session() == {"before": 1, "after": 2}


def test_a_session_named_by_the_user_keeps_its_name(evidence, log):
    record(evidence, Session(), session="mine", session_named=True)
    evidence.take(log(Session().gemini()))
    assert (evidence.run().session, evidence.run().models) == ("mine", ("model-a",))


@pytest.mark.parametrize("step", [1, -1])
def test_a_forks_history_stays_with_its_origin(evidence, log, step):
    origin, fork = Session(), Session([CHECK], "fork", start=BEGINNING + 60)
    for path in [log(origin.claude(), "a"), log(fork.claude(origin.acts), "b")][::step]:
        evidence.take(path)
    assert evidence.by_session() == {"session-one": 6, "fork": 1}
    assert [len(run.others) for run in evidence.runs()] == [3, 0]
    assert evidence.runs()[1].started.timestamp() == BEGINNING + 60


def test_a_codex_stream_is_known_by_its_text_not_its_place(evidence, log):
    evidence.take(log(Session([CHECK]).codex_stream(), "first"))
    evidence.take(log(Session([CHECK]).codex_stream(), "copy"))
    assert evidence.counts() == {"check_file": 1}
    evidence.take(log(Session([CHECK], start=BEGINNING + 60).codex_stream(), "first"))
    assert evidence.counts() == {"check_file": 2}


def test_a_stream_without_its_subagents_is_incomplete_until_the_rollouts_come(evidence, log):
    *stream, end = Session([CHECK]).codex_stream()
    spawn = {"id": "item_9", "type": "collab_tool_call", "tool": "spawn_agent"}
    evidence.take(log([*stream, {"type": "item.completed", "item": spawn}, end]))
    assert evidence.run().incomplete
    child = Session([CHECK], "child", start=BEGINNING + 5)
    evidence.take(log(Session([CHECK]).codex(), "a"), log(child.codex(root="session-one"), "b"))
    assert (evidence.run().calls, evidence.run().incomplete) == ({"check_file": 2}, False)


@pytest.mark.parametrize("step", [1, -1])
def test_an_idle_session_seen_twice_is_one_finding(evidence, log, step):
    session = Session([shell("make", 0)])
    sources = [
        lambda: record(evidence, session, {"client": "codex-mcp-client"}),
        lambda: evidence.take(log(session.codex())),
    ]
    for source in sources[::step]:
        source()
    run = evidence.run()
    assert (run.session, [each.rule for each in run.findings]) == ("session-one", ["server-unused"])


def test_the_recorders_name_for_the_server_need_not_be_the_clients(evidence, log):
    record(evidence, Session(), CLAUDE, server="prover")
    evidence.take(log(Session().claude()))
    assert evidence.run().findings == ()


@pytest.mark.parametrize("client", ["claude", "gemini"])
def test_a_cited_run_never_changes_and_later_calls_form_a_further_run(evidence, log, client):
    wire = CLIENTS[client][1]
    [first] = record(evidence, Session([CHECK] * 2), wire, session="session-one")
    evidence.cite(first)
    assert not evidence.take(log(getattr(Session([CHECK] * 2), client)())).runs

    for length in (3, 4):
        evidence.take(log(getattr(Session([CHECK] * length), client)()))
        cited, further = evidence.runs()
        assert (cited, further.session, len(further.log)) == (first, first.session, length - 2)
    assert further.started > first.log[-1].started


@pytest.mark.parametrize(
    ("client", "cited_from"),
    [*((name, "recorder") for name in CLIENTS), ("claude", "transcript")],
)
def test_a_call_that_was_open_when_cited_counts_once(evidence, log, client, cited_from):
    early, whole = Session([CHECK] * 2), Session([CHECK] * 3)
    stream, wire = CLIENTS[client]
    if cited_from == "recorder":
        evidence.journal(list(early.wire(**wire))[:-1], session="session-one")
    else:
        evidence.take(log(list(getattr(early, client)())[:-1]))
    evidence.cite(cited := evidence.run())
    assert cited.outcomes["unknown"] == 1

    for _ in range(2):
        evidence.take(log(getattr(whole, client)()), log(getattr(whole, stream)(), "stream.jsonl"))
        assert (evidence.counts(), cited in evidence.runs()) == ({"check_file": 3}, True)
    if cited_from == "transcript":
        record(evidence, whole, wire, session="session-one")
        assert evidence.counts() == {"check_file": 3}


def test_calls_frozen_in_another_session_do_not_make_their_own_look_idle(evidence, log):
    session = Session([CHECK, shell("ls", 0)])
    evidence.cite(*record(evidence, session, CLAUDE, session="stale"))
    evidence.take(log(session.claude()))
    assert evidence.by_session() == {"stale": 1, "session-one": 0}
    assert not any(run.findings for run in evidence.runs())


def test_a_long_session_goes_on_in_a_further_run(evidence, log, monkeypatch):
    monkeypatch.setattr(open_run, "MAX_RUN_CHARACTERS", 2000)
    for length in (30, 45):
        evidence.take(log(Session([CHECK] * length).claude()))
        assert evidence.counts() == {"check_file": length}
    assert len(evidence.runs()) > 3
    assert not any(run.findings for run in evidence.runs())


@pytest.mark.parametrize("harm", ["lost", "torn", "overwritten", "stale"])
def test_the_lookup_is_only_a_cache(evidence, log, tmp_path, harm):
    origin, fork = Session(), Session([CHECK], "fork", start=BEGINNING + 60)
    evidence.take(log(Session([CHECK], "early").claude(), "early"))
    lookup = lookup_path(evidence.store)
    shutil.copy(lookup, tmp_path / "stale")
    evidence.take(log(origin.claude(), "a"))
    data = lookup.read_bytes()
    {
        "lost": lookup.unlink,
        "torn": lambda: lookup.write_bytes(data[: len(data) // 2]),
        "overwritten": lambda: lookup.write_bytes(data[:4096] + b"\xff" * (len(data) - 4096)),
        "stale": lambda: shutil.copy(tmp_path / "stale", lookup),
    }[harm]()
    assert evidence.take(log(fork.claude(origin.acts), "b")).new_calls == 1
    assert evidence.by_session() == {"early": 1, "session-one": 6, "fork": 1}


def test_a_run_that_was_lost_comes_back_from_its_log(evidence, log):
    path = log(Session().claude())
    evidence.take(path)
    (evidence.store.root / f"runs/{evidence.run().id}.json").unlink()
    assert evidence.take(path).new_calls == 6


@pytest.mark.parametrize("saves", [0, 1])
def test_a_move_that_is_cut_short_is_finished_by_the_next_reader(evidence, log, monkeypatch, saves):
    record(evidence, Session(), CLAUDE, session="stale")
    save, left = Store.save, iter(range(saves))

    def dying(store, run):
        if next(left, None) is None:
            raise KeyboardInterrupt
        save(store, run)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Store, "save", dying)
        evidence.take(log(Session().claude()))
    assert evidence.by_session() == {"stale": 0, "session-one": 6}


def test_a_finished_journal_goes_only_once_its_run_is_stored(evidence, monkeypatch):
    journal = evidence.journal(list(Session().wire()))

    def full(store, run):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(Store, "save", full)
        evidence.runs()
    assert journal.exists()
    assert evidence.counts() == EVERY_COUNT
    assert not journal.exists()


def test_a_read_only_git_folder_neither_loses_nor_doubles(evidence, log, monkeypatch):
    record(evidence, Session([CHECK]), CLAUDE, session="session-one")
    evidence.journal(list(Session([CHECK] * 2).wire(**CLAUDE)), session="session-one")
    common = evidence.store.root
    before = {path: path.read_bytes() for path in common.glob("runs/*")}
    with monkeypatch.context() as patch:
        patch.setattr("agentkit.runs.location.is_writable", lambda store: store != common)
        evidence.take(log(Session([CHECK] * 3).claude()))
        assert evidence.by_session() == {"session-one": 3}
    assert {path: path.read_bytes() for path in common.glob("runs/*")} == before

    evidence.store.move_sandbox_runs()
    evidence.take(log(Session([CHECK] * 4).claude()))
    assert evidence.by_session() == {"session-one": 4}


def test_a_journal_of_a_newer_version_is_refused_by_name_and_kept(evidence, capsys):
    journal = evidence.journal(list(Session().wire()), version=2)
    assert evidence.runs() == []
    assert "journal format version 2" in capsys.readouterr().err
    assert journal.exists()


@pytest.mark.parametrize(("may_write", "kept"), [(True, 2), (False, 0)])
def test_a_fork_shows_by_calls_that_it_never_launched(evidence, log, may_write, kept):
    """Reading tools have no `call-started` record anyway, so they prove nothing."""
    session = Session([CHECK] * 3)
    record(evidence, Session([CHECK] * 2), CLAUDE, session="origin")
    records = [each for each in session.claude() if each["type"] != "queue-operation"]
    records[-3]["mcpCallNotReadOnly"] = may_write
    evidence.take(log([*records, {"type": "call-started", "toolUseId": session.acts[2].key}]))
    assert evidence.by_session() == {"origin": kept, "session-one": 3 - kept}


JOURNAL_OF_VERSION_1 = b"""\
! 1772452800.000000 {"event": "open", "version": 1, "server": "agda", "session": "s"}
> 1772452801.000000 {"id": 1, "method": "tools/call", "params": {"name": "check_file"}}
! 1772452803.5 {"event":"answer","id":"1","ending":["rejected","unsolved",["A"],null],"text":""}
> 1772452804.000000 {"id": "1", "method": "tools/call", "params": {"name": "type_of"}}
< 1772452804.500000 {"id": "1", "method": "roots/list"}
! 1772452805.000000 {"event": "close", "server_left_first": true}
"""


def test_a_journal_of_version_1_opens(evidence):
    (evidence.store.folder("journals") / "00-73.journal").write_bytes(JOURNAL_OF_VERSION_1)
    assert [
        (call.outcome, call.reason, call.codes, call.seconds) for call in evidence.run().log
    ] == [
        ("rejected", "unsolved", ("A",), 2.5),
        ("failed", "unanswered", (), None),
    ]


def test_clear_after_a_report_leaves_no_empty_sequel(evidence, log):
    before, after = Session([CHECK], "before"), Session([CHECK], "after", start=BEGINNING + 9)
    evidence.cite(*record(evidence, before, CLAUDE, session="before"))
    record(evidence, after, CLAUDE, session="before")
    evidence.take(log(after.claude()))
    assert [(run.session, len(run.log)) for run in evidence.runs()] == [("before", 1), ("after", 1)]


@pytest.mark.parametrize("readers_die", [False, True])
def test_reading_ahead_gives_the_same_as_reading_in_turn(log, monkeypatch, readers_die):
    paths = [log(getattr(Session(), name)(), name) for name in FORMATS] + [log([{}], "unknown")]
    in_turn = list(read_ahead.read_logs(paths, 0))
    parent, read, read_here = os.getpid(), read_ahead._read, []

    def watched(path):
        read_here.append(path)
        if readers_die and os.getpid() != parent and path in paths[4:]:
            os._exit(1)
        return read(path)

    monkeypatch.setattr(read_ahead, "_read", watched)
    monkeypatch.setattr("threading.active_count", lambda: 1)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    assert list(read_ahead.read_logs(paths, read_ahead.MIN_BYTES_TO_SHARE)) == in_turn
    assert set(paths[4:]) <= set(read_here) if readers_die else not read_here


def test_readers_end_when_the_import_is_killed(log):
    script = """
import os, signal, sys, pathlib
from agentkit.calls import read_ahead
os.cpu_count = lambda: 2
readings = read_ahead.read_logs([pathlib.Path(sys.argv[1])] * 50, read_ahead.MIN_BYTES_TO_SHARE)
next(readings)
print(len(sys.modules["multiprocessing"].active_children()), flush=True)
os.kill(os.getpid(), signal.SIGKILL)
"""
    # The readers inherit stdout, so this returns only once they have all ended.
    command = [sys.executable, "-c", script, log(Session().claude())]
    assert subprocess.run(command, capture_output=True, timeout=60, check=False).stdout == b"2\n"
