"""What version 1 wrote into journals is still read, and still written."""

from typing import get_args

import msgspec

from agentkit.calls.recorder.messages import Event

VERSION_1 = b"""\
{"event":"open","version":1,"server":"agda","session":null,"session_named":false,"scripted":false}
{"event":"client","name":"claude-code","version":"2.1"}
{"event":"tools","names":["check_file"]}
{"event":"request","id":"1","tool":"t","arguments":"","key":"k","session":"s","model":"m","effort":"e"}
{"event":"answer","id":"1","ending":["ok","checked",[],null],"text":""}
{"event":"cancel","id":"1","timed_out":true}
{"event":"oversized"}
{"event":"close","server_left_first":false}
""".splitlines()


def test_every_event_keeps_its_stored_tag_and_fields():
    events = [msgspec.json.decode(line, type=Event) for line in VERSION_1]
    assert list(map(msgspec.json.encode, events)) == VERSION_1
    assert set(map(type, events)) == set(get_args(Event))
