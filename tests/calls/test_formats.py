"""Each format, whole and damaged."""

import gzip
import json
from dataclasses import replace

import pytest
import zstandard

from agentkit.calls.formats import log_file
from tests.support.transcripts import (
    BEGINNING,
    CHECK,
    EVERY_COUNT,
    EVERY_OUTCOME,
    FORMATS,
    REJECTED,
    TRANSCRIPTS,
    Session,
    iso,
    shell,
)

LINE_FORMATS = [name for name in FORMATS if name != "opencode"]


def rules(run):
    return [finding.rule for finding in run.findings]


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_gives_the_calls_that_reached_the_server(evidence, log, name):
    imported = evidence.take(log(getattr(Session(), name)()))
    run = evidence.run()
    assert (run.calls, run.outcomes) == (EVERY_COUNT, EVERY_OUTCOME)
    assert (imported.new_calls, run.findings, run.incomplete) == (6, (), False)
    assert run.log[0].reason == "type-error"
    if name != "narya":
        assert run.denied == {"fill_hole": 1}
        assert run.log[0].codes == ("UnequalTerms",)
        [make] = run.checker_runs
        assert (make.checker, make.exit_code) == ("make", None if name == "gemini_stream" else 2)
        assert len(run.others) == 3


@pytest.mark.parametrize("name", TRANSCRIPTS)
def test_a_transcript_gives_model_and_times(evidence, log, name):
    evidence.take(log(getattr(Session(), name)()))
    run = evidence.run()
    assert run.models == ("model-a",)
    assert run.efforts == (("high",) if name in ("claude", "codex", "old_codex") else ())
    assert run.started.timestamp() == BEGINNING
    assert [call.seconds for call in run.log] == [0.5] * 6


@pytest.mark.parametrize(
    "save",
    [
        gzip.compress,
        zstandard.compress,
        lambda data: zstandard.compress(data[:999]) + zstandard.compress(data[999:]),
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n\r\n"),
        lambda data: data.decode().encode("utf-16"),
        lambda data: data.rstrip(),
    ],
    ids=["gzip", "zstd", "zstd-frames", "bom-crlf", "utf-16", "no-final-newline"],
)
@pytest.mark.parametrize("name", ["claude", "codex"])
def test_how_a_log_was_saved_changes_nothing(evidence, log, name, save):
    path = log(getattr(Session(), name)())
    path.write_bytes(save(path.read_bytes()))
    evidence.take(path)
    assert (evidence.run().outcomes, evidence.run().findings) == (EVERY_OUTCOME, ())


def test_documents_laid_out_over_many_lines(evidence, log):
    header, *messages = Session(name="older-gemini", start=BEGINNING + 99).gemini()
    documents = {"a.json": next(Session().opencode()), "b.json": {**header, "messages": messages}}
    for name, document in documents.items():
        preamble = "Exporting session: ses_1\n" if "info" in document else ""
        (path := log([], name)).write_text(preamble + json.dumps(document, indent=2))
        evidence.take(path)
    assert [run.outcomes for run in evidence.runs()] == [EVERY_OUTCOME] * 2


@pytest.mark.parametrize("name", LINE_FORMATS)
def test_a_torn_last_line_costs_only_itself_until_it_is_finished(evidence, log, name):
    path = log(getattr(Session([CHECK] * 3), name)())
    whole = path.read_bytes()
    path.write_bytes(whole[:-9])
    [damage] = evidence.take(path).damage
    assert (damage.rule, damage.line) == ("torn-line", whole.count(b"\n"))
    assert evidence.run().incomplete
    assert evidence.run().outcomes["ok"] >= 2

    path.write_bytes(whole)
    evidence.take(path)
    assert (evidence.run().outcomes["ok"], len(evidence.run().log)) == (3, 3)
    assert not evidence.run().incomplete


@pytest.mark.parametrize("name", LINE_FORMATS)
@pytest.mark.parametrize(
    "junk",
    [b'{"type": "us\n', b"\xff\x00\n", b'{"a": "b', b"[" * 99999 + b"\n"],
    ids=["cut", "binary", "joined", "deep"],
)
def test_a_damaged_record_costs_only_itself(evidence, log, name, junk):
    path = log(getattr(Session(), name)())
    lines = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(b"".join([*lines[:3], junk, *lines[3:]]))
    evidence.take(path)
    run = evidence.run()
    assert run.outcomes == EVERY_OUTCOME
    assert [(each.rule, each.line) for each in run.findings] == [("damaged-record", 4)]


@pytest.mark.parametrize("compress", [gzip.compress, zstandard.compress])
def test_an_archive_cut_short_keeps_its_beginning_and_says_so(evidence, log, compress):
    path = log(Session([CHECK] * 1500).claude())
    packed = compress(path.read_bytes())
    path.write_bytes(packed[: len(packed) * 3 // 4])
    evidence.take(path)
    assert 500 < len(evidence.run().log) < 1500
    assert "torn-line" in rules(evidence.run())


def test_a_record_past_the_limit_is_skipped(evidence, log, monkeypatch):
    monkeypatch.setattr(log_file, "MAX_RECORD_BYTES", 2000)
    evidence.take(log(Session([replace(CHECK, text="x" * 9000), CHECK]).claude()))
    assert [call.reason for call in evidence.calls()] == ["unanswered", "checked"]
    assert rules(evidence.run()) == ["damaged-record"]


@pytest.mark.parametrize("name", FORMATS)
def test_lone_surrogates_and_invalid_utf8_keep_their_call(evidence, log, name):
    act = replace(CHECK, arguments={"expr": "HALF"}, text='{"success": true, "type": "BYTE HALF"}')
    path = log(getattr(Session([act]), name)())
    path.write_bytes(path.read_bytes().replace(b"HALF", rb"\ud83d").replace(b"BYTE", b"\xff"))
    evidence.take(path)
    [call] = evidence.calls()
    assert (call.outcome, json.loads(call.arguments)["expr"]) == ("ok", "\ufffd")
    assert not evidence.run().incomplete


@pytest.mark.parametrize("name", ["claude", "claude_stream", "codex"])
def test_a_session_that_never_called_its_server_is_a_finding(evidence, log, name):
    evidence.take(log(getattr(Session([]), name)()))
    assert (evidence.run().calls, rules(evidence.run())) == ({}, ["server-unused"])
    assert not evidence.run().incomplete

    evidence.take(log(getattr(Session([CHECK]), name)()))
    assert (evidence.run().calls, rules(evidence.run())) == ({"check_file": 1}, [])


def notification(session, body):
    text = f"<task-notification>\n<task-id>t1</task-id>\n{body}\n</task-notification>"
    return session.claude_record("user", BEGINNING + 201, text)


def test_a_background_call_ends_with_its_notification(evidence, log):
    notice = 'MCP tool "agda/check_file" is still running after 120s. It goes on as task t1 now.'
    session = Session([replace(CHECK, text=notice)])
    evidence.take(log(session.claude()))
    assert evidence.calls()[0].outcome == "unknown"

    done = notification(
        session, f"<status>completed</status><result>{json.dumps(REJECTED)}</result>"
    )
    evidence.take(log([*session.claude(), done]))
    assert [(call.outcome, call.seconds) for call in evidence.calls()] == [("rejected", 200)]


def test_a_background_command_has_no_exit_code_until_its_notification(evidence, log):
    session = Session([shell("make check", 0)])
    records = list(session.claude())
    records[-1]["toolUseResult"] = {"backgroundTaskId": "t1"}
    evidence.take(log(records))
    assert evidence.run().checker_runs[0].exit_code is None

    evidence.take(
        log([*records, notification(session, "<summary>failed with exit code 2</summary>")])
    )
    assert evidence.run().checker_runs[0].exit_code == 2


@pytest.mark.parametrize(("kept", "reason"), [(True, "type-error"), (False, "unreadable")])
def test_a_spilled_result_is_read_from_beside_the_transcript(evidence, log, kept, reason):
    elsewhere = log([REJECTED], "elsewhere/tool-results/big.txt")
    notice = (
        f"Error: result (9,000 characters) is too large. It was saved to {elsewhere}.\nRead it."
    )
    if kept:
        log([REJECTED], "log/tool-results/big.txt")
    evidence.take(log(Session([replace(CHECK, text=notice)]).claude()))
    assert evidence.calls()[0].reason == reason


@pytest.mark.parametrize(("launched", "reasons"), [(True, ["cancelled"]), (False, [])])
def test_an_interrupted_call_counts_and_a_refused_one_does_not(evidence, log, launched, reasons):
    session = Session([replace(CHECK, kind="error", text="The user doesn't want to proceed.")])
    start = {
        "type": "call-started",
        "toolUseId": session.acts[0].key,
        "timestamp": iso(BEGINNING + 1),
    }
    evidence.take(log([*session.claude(), *[start] * launched]))
    assert [call.reason for call in evidence.calls()] == reasons


def test_a_call_that_waited_for_permission_stops_counting_when_it_is_denied(evidence, log):
    records = list(Session([replace(CHECK, kind="denied")]).claude())
    evidence.take(log(records[:-1]))
    evidence.take(log(records))
    assert (evidence.run().calls, evidence.run().denied) == ({}, {"check_file": 1})


def test_records_appended_again_by_compaction_count_once(evidence, log):
    evidence.take(log([*Session().claude(), *Session().claude()]))
    assert evidence.run().outcomes == EVERY_OUTCOME


def test_bookkeeping_of_a_new_shape_is_no_damage(evidence, log):
    evidence.take(log([*Session().claude(), {"type": "novel", "timestamp": 5, "tools": {"a": 1}}]))
    assert evidence.run().findings == ()


def test_short_call_ids_of_different_opencode_sessions_stay_apart(evidence, log):
    for number in range(2):
        session = Session([CHECK], name=f"s{number}", start=BEGINNING + 60 * number)
        session.acts = [replace(session.acts[0], key="call_0")]
        evidence.take(log(session.opencode(), f"{number}.json"))
    assert evidence.by_session() == {"ses_s0": 1, "ses_s1": 1}
