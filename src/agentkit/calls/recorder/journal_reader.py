"""Reading a recorder's journal, live or finished."""

import os
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

import msgspec

from agentkit.calls.findings import DAMAGED_RECORD, LOG_NOT_WRITTEN, MESSAGE_TOO_LARGE
from agentkit.calls.lenient_json import JSON_ERRORS, decode
from agentkit.calls.outcomes import SERVER_LEFT, UNANSWERED, ending
from agentkit.calls.recorder import messages
from agentkit.calls.recorder.journal import (
    ANSWER,
    EVENT,
    INCOMPLETE_SUFFIX,
    JOURNAL_FORMAT_VERSION,
    REQUEST,
)
from agentkit.calls.session_log import (
    MADE_UP,
    RECORDER_PREFIX,
    SessionLog,
    Step,
    from_epoch,
)
from agentkit.errors import refuse_newer
from agentkit.files import try_lock
from agentkit.project.clients import AGENT_CLIENTS
from agentkit.runs.record import Finding

_TITLES = {client.mcp_name: client.title for client in AGENT_CLIENTS if client.mcp_name}
_EVENT: msgspec.json.Decoder[messages.Event] = msgspec.json.Decoder(messages.Event)


def is_live(journal: BinaryIO) -> bool:
    """Whether its recorder still runs. Ask before reading, or its last lines could be missed."""
    return not try_lock(journal.fileno(), shared=True)


def read_journal(path: Path, journal: BinaryIO, live: bool) -> list[SessionLog]:
    """One log for each session: a server's process can serve several."""
    reader = _Reader(path)
    for line in journal:
        # A line without its end was not relayed either, as each is logged first.
        if line.endswith(b"\n"):
            reader.read(line)
    if path.name.endswith(INCOMPLETE_SUFFIX):
        reader.findings.add(LOG_NOT_WRITTEN)
    return reader.finish(live, from_epoch(os.fstat(journal.fileno()).st_mtime))


class _Reader:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._name, _, digits = path.name.partition(".")[0].partition("-")
        self._opening = messages.Open(JOURNAL_FORMAT_VERSION, "unknown", _unhex(digits))
        self._client = messages.Client(None, None)
        self._tools: set[str] = set()
        self._times: list[datetime] = []
        self._session_logs: dict[str, SessionLog] = {}
        self._waiting: dict[str, list[Step]] = {}
        self._shared_ids: set[str] = set()
        """Those that several calls wait under. Servers answer in any order."""
        self._requests = 0
        self._server_left_first = False
        self.findings: set[Finding] = set()

    def read(self, line: bytes) -> None:
        try:
            mark, time, text = line.split(b" ", 2)
            at = from_epoch(float(time))
            events = list(_events(mark, text))
        except (*JSON_ERRORS, OverflowError, OSError):
            self.findings.add(DAMAGED_RECORD)
            return
        self._times[1:] = [at]
        for event in events:
            self._apply(event, at)

    def _apply(self, event: messages.Event, at: datetime) -> None:
        match event:
            case messages.Open(version=version):
                refuse_newer(self._path, version, JOURNAL_FORMAT_VERSION, name="journal format")
                self._opening = event
            case messages.Client():
                self._client = event
            case messages.Tools():
                self._tools.update(event.names)
            case messages.Request():
                self._begin(event, at)
            case messages.Answer() if step := self._end(event.id, at):
                step.ending, step.result = event.ending, event.text
            # One client cancels every call after its answer. `_end` then finds no waiting call.
            case messages.Cancel() if step := self._end(event.id, at):
                step.ending = ending("client-timeout" if event.timed_out else "cancelled")
            case messages.Oversized():
                self.findings.add(MESSAGE_TOO_LARGE)
            case messages.Close():
                self._server_left_first = event.server_left_first

    def _begin(self, request: messages.Request, at: datetime) -> None:
        self._requests += 1
        session_log = self._session_log(request.session)
        session_log.saw_model(request.model, request.effort)
        session_log.saw_time(at)
        key = request.key or f"{MADE_UP}{self._name}.{self._requests}"
        step = Step(key, request.tool, self._opening.server, at, arguments=request.arguments)
        if self._waiting.get(request.id):
            self._shared_ids.add(request.id)
        self._waiting.setdefault(request.id, []).append(session_log.begin(step))

    def _end(self, request_id: str, at: datetime) -> Step | None:
        """The call that this ends, if it can be told which."""
        if not (steps := self._waiting.get(request_id)):
            return None
        step = steps.pop(0)
        if request_id in self._shared_ids:
            step.ending = ending("ambiguous")
            if not steps:
                self._shared_ids.remove(request_id)
            return None
        step.ended = at
        return step

    def _session_log(self, told: str | None) -> SessionLog:
        opening = self._opening
        session = opening.session if opening.session_named else told or opening.session
        session = session or f"{RECORDER_PREFIX}{self._name}"
        if session not in self._session_logs:
            self._session_logs[session] = SessionLog(
                session, "recorder", session_named=opening.session_named, scripted=opening.scripted
            )
        return self._session_logs[session]

    def finish(self, live: bool, modified: datetime) -> list[SessionLog]:
        silence = SERVER_LEFT if self._server_left_first else UNANSWERED
        for request_id, steps in self._waiting.items():
            last = ending("ambiguous") if request_id in self._shared_ids else silence
            for step in steps:
                step.ending = ending("pending") if live else last
        # Codex names its session only with its first call, so a live journal waits for that.
        idle = self._times and (not live or (self._opening.session and self._client.name))
        if not self._session_logs and (idle or self.findings):
            self._session_log(None)
        session_logs = list(self._session_logs.values())
        for session_log in session_logs:
            session_log.client = _TITLES.get(self._client.name or "", self._client.name)
            session_log.client_version = self._client.version
            if self._times:
                session_log.saw_server(self._opening.server, *self._tools)
            session_log.findings.extend(sorted(self.findings, key=lambda finding: finding.rule))
            ends = [step.ended for step in session_log.steps.values()]
            for moment in (self._times or [modified]) if len(session_logs) == 1 else ends:
                session_log.saw_time(moment)
        return session_logs


def _unhex(digits: str) -> str | None:
    with suppress(ValueError):
        return bytes.fromhex(digits).decode()
    return None


def _events(mark: bytes, text: bytes) -> Iterable[messages.Event]:
    if mark == EVENT:
        return [decode(text, _EVENT)]
    if mark not in (REQUEST, ANSWER):
        raise ValueError(mark)
    return messages.read_message(text, from_client=mark == REQUEST)
