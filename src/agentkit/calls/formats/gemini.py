"""Gemini CLI's stored chats, and its `-o stream-json`."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from msgspec import Struct, convert

from agentkit.calls.answers import (
    read_answer,
    read_client_error,
    read_remains,
    read_result,
    text_of,
)
from agentkit.calls.findings import SUBAGENTS_MISSING
from agentkit.calls.formats.log_file import LogFile
from agentkit.calls.lenient_json import parse
from agentkit.calls.outcomes import ending
from agentkit.calls.session_log import SessionLog, Step, Stop, canonical
from agentkit.errors import FileError
from agentkit.files import read_text
from agentkit.project.clients import GEMINI
from agentkit.runs.record import Moment

_SHELL = "run_shell_command"
_SUBAGENT_TOOLS = ("invoke_agent", "delegate_to_agent", "codebase_investigator", "generalist")
_DISPLAY_NAME = re.compile(r"(\S+) \((.+) MCP Server\)")
_SERVER_INSTRUCTIONS = re.compile(r"instructions provided by the tool server '([^'\n]{1,100})'")
_EXIT_CODE = re.compile(r"^Exit Code: (\d{1,3})$", re.MULTILINE)
_SHELL_UNFINISHED = re.compile(r"^(?:Signal: |Command (?:was|moved|is running))", re.MULTILINE)
_STOPS: tuple[tuple[Stop, re.Pattern[str]], ...] = (
    ("unknown-tool", re.compile(r'Tool "[^"]*" not found')),
    (
        "denied",
        re.compile(r"Tool execution (?:.{0,100}denied|blocked)|.{0,40}User (?:denied|did not)"),
    ),
    ("not-started", re.compile(r"params(?:/\S+)? must")),
)


class _Header(Struct, rename="camel"):
    session_id: str
    start_time: Moment | None = None
    kind: str | None = None


class _ToolCall(Struct, rename="camel"):
    id: str
    name: str
    args: Any = None
    status: str = ""
    timestamp: Moment | None = None
    display_name: str = ""
    result: Any = None
    result_display: Any = None


class _Message(Struct, rename="camel"):
    timestamp: Moment | None = None
    model: str | None = None
    content: Any = None
    tool_calls: list[_ToolCall] = []


class _Failure(Struct):
    message: str = ""


class _Event(Struct):
    type: str
    timestamp: Moment | None = None
    session_id: str | None = None
    model: str | None = None
    tool_id: str = ""
    tool_name: str = ""
    parameters: Any = None
    status: str = ""
    output: str | None = None
    error: _Failure | None = None


def is_chat(record: dict[str, Any]) -> bool:
    return {"sessionId", "projectHash"} <= record.keys() or record.get("type") == "gemini"


def is_stream(record: dict[str, Any]) -> bool:
    kind = record.get("type")
    return (kind == "init" and "session_id" in record) or (
        kind == "tool_use" and "tool_id" in record
    )


def project_folder(chat: Path) -> str | None:
    """The folder that the client ran in, which it notes above its chats."""
    for chats in (folder for folder in chat.parents if folder.name == "chats"):
        with suppress(FileError):
            return read_text(chats.with_name(".project_root")).strip()
    return None


def read_chat(log: LogFile) -> Iterable[SessionLog]:
    session_log = SessionLog(
        log.path.stem, "transcript", GEMINI.title, folder=project_folder(log.path)
    )

    def take(record: dict[str, Any]) -> None:
        if "sessionId" in record:
            header = convert(record, _Header)
            nested = header.kind == "subagent" and log.path.parent.parent.name == "chats"
            session_log.session = log.path.parent.name if nested else header.session_id
            session_log.saw_time(header.start_time)
        # Older releases keep one document, and `$set` can replace all the messages.
        holder = record["$set"] if isinstance(record.get("$set"), dict) else record
        for message in convert(holder.get("messages", [record]), list[_Message]):
            _take_message(session_log, message)

    log.read_records(take)
    return [session_log]


def read_stream(log: LogFile) -> Iterable[SessionLog]:
    session_logs = [SessionLog(log.path.name, "stream", GEMINI.title)]

    def take(record: dict[str, Any]) -> None:
        if record.get("type") not in ("init", "tool_use", "tool_result", "result"):
            return
        event = convert(record, _Event)
        if event.type == "init" and event.session_id:
            session_logs.append(SessionLog(event.session_id, "stream", GEMINI.title))
            session_logs[-1].saw_model(event.model)
        session_log = session_logs[-1]
        session_log.saw_time(event.timestamp)
        if event.type == "tool_use":
            session_log.begin(
                _step(event.tool_id, event.tool_name, event.parameters, event.timestamp)
            )
            if event.tool_name in _SUBAGENT_TOOLS:
                session_log.findings.append(SUBAGENTS_MISSING)
        elif step := session_log.steps.get(event.tool_id):
            step.ended = event.timestamp
            if event.error or event.status != "success":
                _fail(step, event.error.message if event.error else event.output or "")
            elif step.server:
                step.answer(read_answer(event.output or ""), event.output or "")

    log.read_records(take)
    return session_logs[1:] if len(session_logs) > 1 and not session_logs[0].steps else session_logs


def _take_message(session_log: SessionLog, message: _Message) -> None:
    """A message is written again as its calls go on, so the last state of each stands."""
    session_log.saw_time(message.timestamp)
    session_log.saw_model(message.model)
    for server in _SERVER_INSTRUCTIONS.findall(text_of(message.content)):
        session_log.saw_server(server)
    for call in message.tool_calls:
        step = session_log.begin(_step(call.id, call.name, call.args, message.timestamp))
        if named := _DISPLAY_NAME.fullmatch(call.display_name[:300]):
            step.tool, step.server, step.arguments = named[1], named[2], canonical(call.args)
        if call.status in ("success", "error", "cancelled"):
            step.ended = call.timestamp
            session_log.saw_time(call.timestamp)
            _finish(step, call)


def _step(key: str, name: str, arguments: Any, started: datetime | None) -> Step:
    if not key or not name:
        raise ValueError("a call without a name")
    step = Step(key, name, started=started)
    if name.startswith("mcp_"):
        step.server, _, step.tool = name.removeprefix("mcp_").partition("_")
        step.arguments = canonical(arguments)
    elif name == _SHELL and isinstance(arguments, dict):
        step.run_in_shell(str(arguments.get("command")))
    return step


def _finish(step: Step, call: _ToolCall) -> None:
    response = _response(call.result)
    output = text_of(response.get("output"))
    if call.status != "success":
        _fail(step, text_of(response.get("error")) or text_of(call.result_display))
        if call.status == "cancelled":
            step.ending = ending("cancelled")
    elif step.server and (shown := text_of(call.result_display)):
        step.answer(read_answer(shown), shown)
    elif step.server:
        step.answer(read_remains(output), output)
    elif step.command and output and not _SHELL_UNFINISHED.search(output):
        # A command that succeeded has no such line, and one that failed has it last.
        step.exit_code = int([0, *_EXIT_CODE.findall(output)][-1])


def _fail(step: Step, text: str) -> None:
    step.stopped = next((stop for stop, words in _STOPS if words.match(text)), None)
    if not step.server:
        return
    response = _response(parse(text[text.rfind(" with response: [{") :].partition(": ")[2]))
    result = response.get("error", response)
    if isinstance(result, dict) and "content" in result:
        step.answer(*read_result({**result, "isError": True}))
    else:
        text = (isinstance(result, dict) and text_of(result.get("message"))) or text
        step.answer(read_client_error(text), text)


def _response(parts: Any) -> dict[str, Any]:
    match parts:
        case [{"functionResponse": {"response": dict() as response}}, *_]:
            return response
    return {}
