"""Whatever a log holds, reading it gives calls that can be stored, or damage that is reported."""

import io
import json
from contextlib import suppress

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentkit.calls import answers
from agentkit.calls.formats import FORMATS, UnreadableLogError, read_log
from agentkit.calls.formats.log_file import LogFile
from agentkit.calls.merge.duplicates import RunCandidates, find_duplicates
from agentkit.calls.outcomes import REASONS
from agentkit.calls.recorder import journal
from agentkit.calls.recorder.journal_reader import read_journal
from agentkit.calls.session_log import Step, from_epoch
from agentkit.calls.shell import find_checker
from tests.support import transcripts
from tests.support.transcripts import Session

SCALARS = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(st.characters(), max_size=6)
    | st.sampled_from(
        ["", "{", "mcp__", "mcp_", "_", "0001-01-01T00:00:00+23:00", "\ud83d", 10**30]
    )
)
VALUES = st.recursive(
    SCALARS,
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=3,
)


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def mutated(data, records):
    records = json.loads(json.dumps(list(records)))
    every = list(places(records))
    for number in data.draw(st.lists(st.integers(0, len(every) - 1), min_size=1, max_size=6)):
        holder, key = every[number]
        holder[key] = data.draw(VALUES)
    return [json.dumps(record).encode() for record in records]


def assert_storable(session_logs):
    for session_log in session_logs:
        labels = (
            session_log.session,
            session_log.client,
            *session_log.models,
            *session_log.servers,
        )
        msgspec.json.decode(msgspec.json.encode(labels), type=list[str | None])
        for use in session_log.uses():
            assert msgspec.json.decode(msgspec.json.encode(use), type=type(use)) == use
            assert getattr(use, "reason", "checked") in REASONS


@pytest.mark.parametrize("name", transcripts.FORMATS)
@given(data=st.data())
def test_a_log_with_any_values(tmp_path_factory, name, data):
    path = tmp_path_factory.getbasetemp() / f"{name}.jsonl"
    path.write_bytes(b"\n".join(mutated(data, getattr(Session(), name)())))
    with suppress(UnreadableLogError):
        assert_storable(read_log(LogFile(path)))


@given(st.sampled_from([b"", b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"\xff\xfe", b"{\n"]), st.binary())
def test_any_bytes_hold_no_call(tmp_path_factory, start, rest):
    path = tmp_path_factory.getbasetemp() / "bytes.jsonl"
    path.write_bytes(start + rest)
    with pytest.raises(UnreadableLogError):
        read_log(LogFile(path))
    assert not any(each.steps for known in FORMATS for each in known.read(LogFile(path)))


@given(st.data())
def test_a_journal_with_any_messages(tmp_path_factory, data):
    wire = list(Session().wire(id_field="callId"))
    marks = [journal.REQUEST if from_client else journal.ANSWER for _, from_client, _ in wire]
    lines = zip(marks, mutated(data, (message for _, _, message in wire)), strict=True)
    path = tmp_path_factory.getbasetemp() / "any.journal"
    path.write_bytes(b"".join(b"%b 5.0 %b\n" % line for line in lines) + data.draw(st.binary()))
    with io.FileIO(path) as file:
        assert_storable(read_journal(path, io.BufferedReader(file), live=False))


@given(
    st.dictionaries(st.sampled_from(answers._Answer.__struct_encode_fields__), VALUES), st.text()
)
def test_every_answer_has_a_reason_from_the_set(fields, text):
    for read in (answers.read_answer, answers.read_client_error, answers.read_remains):
        assert {read(json.dumps(fields)).reason, read(text).reason} <= REASONS.keys()
    assert answers.read_error(json.dumps(fields)).outcome != "ok"


@given(st.lists(st.sampled_from([*"'\"\\|&;()<>#\n ", "<<E", "E", "sh -c ", "lake env ", "make "])))
def test_a_quoted_command_is_no_checker_run(pieces):
    script = "".join(pieces)
    assert find_checker(script) is None or "make" in script
    assert find_checker("echo '" + script.replace("'", "").replace("<<", "") + "'") is None


@given(st.lists(st.tuples(st.floats(0, 2), st.floats(0, 3), st.floats(0, 0.5), st.booleans())))
def test_the_same_calls_seen_from_both_sides_all_pair_off(calls):
    client, server, time = [], [], 1e9
    for number, (gap, took, lag, other_file) in enumerate(calls):
        time += gap
        times = [from_epoch(time + each) for each in (0, took + 2 * lag, lag, took + lag)]
        arguments = str(other_file)
        client.append(Step(f"c{number}", "t", "s", *times[:2], arguments).as_use(("transcript",)))
        server.append(Step(f"~{number}", "t", "s", *times[2:], arguments).as_use(("recorder",)))
        time += took + 2 * lag + 0.001
    for seen, stored in ((client, server), (server, client)):
        pairs = [
            (use.key[1:], duplicate.key[1:])
            for use, _, duplicate in find_duplicates(seen, [RunCandidates(False, stored)])
        ]
        assert pairs == [(str(number),) * 2 for number in range(len(calls))]
