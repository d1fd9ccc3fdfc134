"""Logs of hostile sizes, and what the commands that start often may load."""

import gzip
import subprocess
import sys
from dataclasses import replace

import pytest
import zstandard

from agentkit.calls import lenient_json
from agentkit.calls.formats import log_file, unpacking
from agentkit.calls.recorder.journal import MAX_VERBATIM_BYTES, Journal
from agentkit.calls.session_log import MAX_KEPT_CHARACTERS
from agentkit.runs.encoding import encode_run
from tests.support.transcripts import CHECK, FORMATS, Session


@pytest.mark.parametrize("compress", [gzip.compress, zstandard.compress])
@pytest.mark.parametrize(
    ("filling", "problem"),
    [(b"a" * 2_000_000, "200 times its size"), (b"{}\n" * 5000, "more lines")],
    ids=["one-line", "many-lines"],
)
def test_a_bomb_is_refused_and_costs_no_other_log(
    evidence, log, monkeypatch, compress, filling, problem
):
    monkeypatch.setattr(unpacking, "MAX_BYTES_AT_ANY_EXPANSION", 100_000)
    monkeypatch.setattr(log_file, "MAX_LINES_AT_ANY_SIZE", 1000)
    bomb = log(Session([CHECK], "bomb").claude(), "bomb.jsonl")
    bomb.write_bytes(compress(bomb.read_bytes() + filling))
    imported = evidence.take(bomb, log(Session([CHECK]).claude()))
    assert problem in imported.refusal.cause
    assert evidence.by_session() == {"session-one": 1}


def test_a_record_of_too_many_values_is_skipped(evidence, log, monkeypatch):
    monkeypatch.setattr(lenient_json, "MAX_VALUES", 1000)
    acts = [replace(CHECK, text="{}," * 600), replace(CHECK, text="x" * 9000)]
    evidence.take(log(Session(acts).claude()))
    assert [call.reason for call in evidence.calls()] == ["unanswered", "answered"]
    assert evidence.run().incomplete


def test_a_message_of_too_many_values_makes_its_run_incomplete(evidence, monkeypatch):
    monkeypatch.setattr(lenient_json, "MAX_VALUES", 1000)
    request = b'{"id": 1, "method": "tools/call", "params": [%b0]}\n' % (b"0," * MAX_VERBATIM_BYTES)
    Journal(evidence.checkout, "agda").requests.feed(request)
    assert [finding.rule for finding in evidence.run().findings] == ["message-too-large"]


@pytest.mark.parametrize("name", FORMATS)
def test_endless_names_are_cut_and_still_count_once(evidence, log, name):
    endless = "x" * 100 * MAX_KEPT_CHARACTERS
    session = Session([replace(CHECK, tool=endless)], name=endless)
    session.acts = [replace(act, key=f"call_{endless}") for act in session.acts]
    for _ in range(2):
        evidence.take(log(getattr(session, name)()))
    assert len(evidence.run().log) == 1
    assert len(encode_run(evidence.run())) < len(endless)


@pytest.mark.parametrize("arguments", [["runs", "import"], ["record", "--", "true"]], ids=" ".join)
def test_it_starts_without_the_heavy_libraries(evidence, arguments):
    command = [sys.executable, "-X", "importtime", "-m", "agentkit", *arguments]
    done = subprocess.run(
        command, cwd=evidence.checkout.root, input="", capture_output=True, text=True, check=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "agentkit.cli.main" in loaded
    assert not loaded & {"typer", "pydantic", "rich", "yaml"}
