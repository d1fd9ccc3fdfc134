"""The output of `opencode export`, and of `opencode run --format json`."""

import re
from collections.abc import Iterable
from typing import Any

from msgspec import Struct, convert, field

from agentkit.calls.answers import read_answer, read_client_error
from agentkit.calls.findings import DAMAGED_RECORD, SUBAGENTS_MISSING
from agentkit.calls.formats.log_file import LogFile
from agentkit.calls.outcomes import ending
from agentkit.calls.session_log import (
    EpochMilliseconds,
    SessionLog,
    Step,
    canonical,
    from_epoch,
)
from agentkit.project.clients import OPENCODE

# A server's tool is named SERVER_TOOL, with no mark. These are the client's own names of that form.
_OWN_TOOLS = re.compile(r"apply_patch|plan_(?:enter|exit)|lsp_\w+|(?:list|read)_mcp_\w+")
_DENIED = re.compile(r"The user (?:rejected permission|has specified a rule)")
# Where settings deny every tool that they do not list, `invalid` is denied too.
_UNAVAILABLE = "Model tried to call unavailable tool"
# Some providers number their calls, so a shorter ID is no identity on its own.
_UNIQUE_ID_LENGTH = 20


class _Times(Struct):
    start: EpochMilliseconds | None = None
    end: EpochMilliseconds | None = None
    created: EpochMilliseconds | None = None
    completed: EpochMilliseconds | None = None


class _State(Struct):
    status: str
    input: dict[str, Any] = {}
    output: str = ""
    error: str = ""
    metadata: dict[str, Any] = {}
    time: _Times = field(default_factory=_Times)


class _ToolPart(Struct):
    tool: str
    state: _State
    call: str = field(name="callID")


class _Session(Struct):
    id: str
    parent: str | None = field(default=None, name="parentID")
    directory: str | None = None
    version: str | None = None
    time: _Times = field(default_factory=_Times)


class _MessageInfo(Struct):
    model: str | None = field(default=None, name="modelID")
    variant: str | None = None
    time: _Times = field(default_factory=_Times)


class _Message(Struct):
    info: _MessageInfo
    parts: list[dict[str, Any]]


class _Export(Struct):
    info: _Session
    messages: list[Any]


class _Event(Struct):
    session: str = field(name="sessionID")
    timestamp: EpochMilliseconds | None = None
    part: dict[str, Any] = {}


def is_export(record: dict[str, Any]) -> bool:
    match record:
        case {"info": {"id": str() as session}, "messages": list()}:
            return session.startswith("ses_")
    return False


def is_stream(record: dict[str, Any]) -> bool:
    return {"type", "sessionID", "part"} <= record.keys()


def read_export(log: LogFile) -> Iterable[SessionLog]:
    session_logs = []

    def take(record: dict[str, Any]) -> None:
        export = convert(record, _Export)
        session = export.info
        session_log = SessionLog(
            session.parent or session.id,
            "transcript",
            OPENCODE.title,
            session.version,
            session.directory,
        )
        session_logs.append(session_log)
        _saw_times(session_log, session.time)
        for message in export.messages:
            try:
                _take_message(session_log, convert(message, _Message), session.time.created)
            except ValueError:
                log.note(DAMAGED_RECORD, 1)

    log.read_records(take)
    return session_logs


def read_stream(log: LogFile) -> Iterable[SessionLog]:
    session_logs: dict[str, SessionLog] = {}

    def take(record: dict[str, Any]) -> None:
        event = convert(record, _Event)
        session_log = session_logs.setdefault(
            event.session, SessionLog(event.session, "stream", OPENCODE.title)
        )
        _saw_times(session_log, _Times(end=event.timestamp))
        if event.part.get("type") == "tool":
            _take_part(session_log, convert(event.part, _ToolPart), copied=False)
            if event.part["tool"] == "task":
                session_log.findings.append(SUBAGENTS_MISSING)

    log.read_records(take)
    return session_logs.values()


def _take_message(
    session_log: SessionLog, message: _Message, session_created: float | None
) -> None:
    info = message.info
    copied = bool(session_created and info.time.created and info.time.created < session_created)
    if not copied:
        _saw_times(session_log, info.time)
        session_log.saw_model(info.model, None if info.variant == "default" else info.variant)
    for part in message.parts:
        if part.get("type") == "tool":
            _take_part(session_log, convert(part, _ToolPart), copied)


def _take_part(session_log: SessionLog, part: _ToolPart, copied: bool) -> None:
    state = part.state
    if state.status == "pending":
        return
    if not copied:
        _saw_times(session_log, state.time)
    unique = len(part.call) >= _UNIQUE_ID_LENGTH
    name = str(state.input.get("tool")) if part.tool == "invalid" else part.tool
    step = Step(part.call if unique else f"{part.call}@{state.time.start}", name, copied=copied)
    step.started = from_epoch(state.time.start / 1000) if state.time.start else None
    step.ended = from_epoch(state.time.end / 1000) if state.time.end else None
    if "_" in name.strip("_") and not _OWN_TOOLS.fullmatch(name):
        step.server, _, step.tool = name.strip("_").partition("_")
        step.arguments = canonical(state.input)
    if part.tool == "invalid":
        step.stopped = "unknown-tool" if "unavailable tool" in state.output else "not-started"
    elif state.error.startswith(_UNAVAILABLE):
        step.stopped = "unknown-tool"
    elif _DENIED.match(state.error):
        step.stopped = "denied"
    elif step.server:
        _answer(step, state)
    elif name == "bash":
        step.run_in_shell(str(state.input.get("command")))
        code = state.metadata.get("exit")
        step.exit_code = code if type(code) is int and step.command else None
    session_log.steps[step.key] = step


def _answer(step: Step, state: _State) -> None:
    if state.error == "Tool execution aborted":
        step.ending = ending("cancelled")
    elif state.status == "error":
        step.answer(read_client_error(state.error), state.error)
    elif state.status == "completed":
        told = read_answer(state.output)
        lost = state.metadata.get("truncated") and told.reason == "answered"
        step.answer(ending("unreadable") if lost else told, state.output)


def _saw_times(session_log: SessionLog, times: _Times) -> None:
    for milliseconds in filter(None, (times.start, times.end, times.created, times.completed)):
        session_log.saw_time(from_epoch(milliseconds / 1000))
