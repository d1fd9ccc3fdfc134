"""Claude Code's stored transcripts, and its `--output-format stream-json`."""

from collections.abc import Iterable
from datetime import datetime
from itertools import takewhile
from typing import Any

import msgspec

from agentkit.calls.findings import DAMAGED_RECORD
from agentkit.calls.formats.claude_records import RECORD, SHELL_INPUT, Block, Message, Record
from agentkit.calls.formats.claude_results import Results
from agentkit.calls.formats.log_file import LogFile
from agentkit.calls.lenient_json import JSON_ERRORS, decode, parse
from agentkit.calls.outcomes import ending
from agentkit.calls.session_log import SessionLog, Step, canonical, split_mcp_name
from agentkit.project.clients import CLAUDE
from agentkit.runs.calls import Witness

_CONVERSATION = ("assistant", "user")
_BOOKKEEPING = ("queue-operation", "api-request-route", "last-prompt", "permission-mode", "mode")


def is_transcript(record: dict[str, Any]) -> bool:
    kind = record.get("type")
    if "sessionId" in record:
        return kind in _BOOKKEEPING or (kind in _CONVERSATION and "message" in record)
    return kind == "file-history-snapshot" or (kind == "summary" and "leafUuid" in record)


def is_stream(record: dict[str, Any]) -> bool:
    kind = record.get("type")
    return "session_id" in record and (
        (kind == "system" and "subtype" in record)
        or (kind in _CONVERSATION and "message" in record)
    )


def read_transcript(log: LogFile) -> Iterable[SessionLog]:
    return _Reader(log, "transcript").read()


def read_stream(log: LogFile) -> Iterable[SessionLog]:
    return _Reader(log, "stream").read()


class _Reader:
    def __init__(self, log: LogFile, witness: Witness) -> None:
        self._log = log
        self._witness = witness
        self._session_logs: dict[str, SessionLog] = {}
        self._steps: dict[str, Step] = {}
        self._waiting: dict[str, Step] = {}
        self._results = Results(log.path)
        self._launched: dict[str, datetime | None] = {}
        """When each call was really sent. Newer releases say, unless the tool only reads."""
        self._writers: set[str] = set()
        self._born: datetime | None = None
        """When this file's first prompt was queued. What is older came with a fork."""
        self._conversing = False

    def read(self) -> Iterable[SessionLog]:
        for number, line in self._log.lines():
            try:
                self._take(RECORD.decode(line))
            except JSON_ERRORS:
                self._take_with_care(number, line)
        self._conclude()
        return self._session_logs.values()

    def _take_with_care(self, number: int, line: bytes) -> None:
        fields = parse(line)
        if not isinstance(fields, dict):
            fields = self._log.salvage(number, line)
        try:
            if fields:
                self._take(RECORD.decode(msgspec.json.encode(fields)))
        except JSON_ERRORS:
            # Other records change shape between releases, and hold no call.
            if fields and fields.get("type") in _CONVERSATION:
                self._log.note(DAMAGED_RECORD, number)

    def _take(self, record: Record) -> None:
        if record.type in _CONVERSATION:
            self._take_message(record)
        elif record.type == "call-started" and record.started_call:
            self._launched.setdefault(record.started_call, record.timestamp)
        elif record.type == "queue-operation":
            if not self._conversing:
                self._born = self._born or record.timestamp
            self._results.take_notification(_string(record.content), record)
        elif record.attachment:
            self._take_attachment(record)
        elif record.type == "system" and record.subtype == "init":
            self._take_opening(record)
        elif record.subtype == "task_notification":
            self._results.end_task(record.task_id or "", record.summary or "", record)

    def _session_log(self, record: Record) -> SessionLog:
        session = record.session or record.session_id
        if not session:
            raise ValueError("an entry of no session")
        if (session_log := self._session_logs.get(session)) is None:
            session_log = self._session_logs[session] = SessionLog(
                session, self._witness, CLAUDE.title
            )
        if session_log.folder is None:
            session_log.folder = record.cwd
            session_log.client_version = record.version or record.claude_code_version
        return session_log

    def _take_message(self, record: Record) -> None:
        self._conversing = True
        session_log, message, at = self._session_log(record), record.message, record.timestamp
        if not isinstance(message, Message):
            raise ValueError("an entry without its message")
        copied = self._born is not None and at is not None and at < self._born
        if not copied:
            session_log.saw_time(at)
            if message.model and message.model != "<synthetic>":
                session_log.saw_model(message.model, str(record.effort or ""))
        if isinstance(message.content, str):
            self._results.take_notification(message.content, record)
            return
        for block in message.content:
            if block.type == "tool_use" and block.id not in self._steps:
                step = session_log.steps[block.id] = _step(block, record, copied)
                self._steps[block.id] = self._waiting[block.id] = step
            elif block.type == "tool_result" and block.tool_use_id in self._waiting:
                self._results.take(self._waiting.pop(block.tool_use_id), block, record)
                if record.may_write:
                    self._writers.add(block.tool_use_id)

    def _take_attachment(self, record: Record) -> None:
        assert record.attachment
        names = record.attachment.added_names or ()
        if record.attachment.type == "deferred_tools_delta":
            _offer(self._session_log(record), names)
        elif record.attachment.type == "mcp_instructions_delta":
            for server in names:
                self._session_log(record).saw_server(_as_in_tool_names(server))
        elif record.attachment.type == "queued_command":
            self._results.take_notification(_string(record.attachment.prompt), record)

    def _take_opening(self, record: Record) -> None:
        session_log = self._session_log(record)
        _offer(session_log, record.tools or ())
        for server in record.mcp_servers or ():
            if server.status == "connected":
                session_log.saw_server(_as_in_tool_names(server.name))

    def _conclude(self) -> None:
        """Apply the `call-started` records, which can come before or after their calls."""
        for step in self._results.refused_by_user:
            if step.key in self._launched:
                step.ending = ending("cancelled")
            else:
                step.stopped = "denied"
        for key, moment in self._launched.items():
            if moment and key in self._steps:
                # The wait for permission is no part of a call's time.
                self._steps[key].started = moment
        # A fork copies calls but not those records, which every call that may write gets.
        history = takewhile(lambda key: key not in self._launched, self._steps)
        copying = False
        for key in reversed(list(history) if self._launched else []):
            copying = copying or key in self._writers
            self._steps[key].copied |= copying


def _step(block: Block, record: Record, copied: bool) -> Step:
    if not block.id or not block.name:
        raise ValueError("a call without a name")
    server, tool = split_mcp_name(block.name)
    step = Step(block.id, tool, server, record.timestamp, copied=copied)
    if server:
        step.arguments = canonical(parse(block.input))
    elif tool == "Bash":
        step.run_in_shell(_command(block))
    return step


def _command(block: Block) -> str:
    try:
        return decode(block.input, SHELL_INPUT).command
    except JSON_ERRORS:
        return ""  # The model sent bad input, and the client logs an error result for it.


def _offer(session_log: SessionLog, names: Iterable[str]) -> None:
    for server, tool in map(split_mcp_name, names):
        if server:
            session_log.saw_server(server, tool)


def _as_in_tool_names(server: str) -> str:
    return "".join(each if each.isalnum() or each == "-" else "_" for each in server)


def _string(raw: msgspec.Raw) -> str:
    value = parse(raw)
    return value if isinstance(value, str) else ""
