"""Codex's stored rollouts, old and new.

One request of the model can run a script that makes many calls, so calls are read from events.
"""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Annotated, Any

from msgspec import Meta, Struct, convert, field

from agentkit.calls.answers import read_answer, text_of
from agentkit.calls.formats.codex_items import (
    SHELL,
    Failure,
    Item,
    is_tool_item,
    script_of,
    step_of,
)
from agentkit.calls.formats.log_file import LogFile
from agentkit.calls.lenient_json import parse
from agentkit.calls.outcomes import ending
from agentkit.calls.session_log import SessionLog, Step, canonical, split_mcp_name
from agentkit.project.clients import CODEX
from agentkit.runs.record import Moment

_SHELL_TOOLS = ("exec_command", "shell", "shell_command")
# These only carry other tools' calls, which have events of their own.
_SCRIPT_TOOLS = ("exec", "wait")
_NAMESPACE = re.compile(r"^- mcp__([\w-]+?)_*(?::|$)", re.MULTILINE)
_EXIT_CODE = re.compile(
    r'(?:^Process exited with code |^Exit code: |"exit_code": ?)(-?\d{1,3})\b', re.M
)
_THREAD = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class _Record(Struct):
    type: str
    payload: dict[str, Any]
    timestamp: Moment | None = None
    ordinal: int | None = None


class _Opening(Struct):
    id: str
    session_id: str | None = None
    timestamp: Moment | None = None
    cwd: str | None = None
    cli_version: str | None = None
    source: Any = None
    subagent_history_start_ordinal: int | None = None


class _Turn(Struct):
    model: str | None = None
    effort: str | None = None


class _Duration(Struct):
    secs: Annotated[int, Meta(ge=0, le=10**8)]
    nanos: Annotated[int, Meta(ge=0, le=10**9)]


class _Invocation(Struct):
    server: str
    tool: str
    arguments: Any = None


class _OldResult(Struct):
    ok: dict[str, Any] | None = field(default=None, name="Ok")
    error: str | None = field(default=None, name="Err")


class _OldCallEnd(Struct):
    call_id: str
    invocation: _Invocation
    result: _OldResult


class _Request(Struct):
    call_id: str
    name: str
    namespace: str | None = None
    arguments: str = ""


class _Output(Struct):
    call_id: str
    output: Any = None


def is_rollout(record: dict[str, Any]) -> bool:
    kinds = ("session_meta", "turn_context", "response_item", "event_msg")
    return record.get("type") in kinds and isinstance(record.get("payload"), dict)


def read_rollout(log: LogFile) -> Iterable[SessionLog]:
    # The file's name stands in for a first line that is damaged.
    thread = _THREAD.search(log.path.name)
    reader = _Reader(SessionLog(thread[0] if thread else log.path.name, "transcript", CODEX.title))
    log.read_records(reader.take)
    return [reader.session_log]


class _Reader:
    def __init__(self, session_log: SessionLog) -> None:
        self.session_log = session_log
        self._opening: _Opening | None = None
        self._requested: dict[str, Step] = {}
        """Steps known only from the model's request, until an event says more."""

    def take(self, fields: dict[str, Any]) -> None:
        if not is_rollout(fields):
            return
        record = convert(fields, _Record)
        payload, at = record.payload, record.timestamp
        self.session_log.saw_time(at)
        if record.type == "session_meta":
            self._open(convert(payload, _Opening))
        elif record.type == "turn_context":
            turn = convert(payload, _Turn)
            self.session_log.saw_model(turn.model, turn.effort)
        elif self._is_parents(record):
            return
        elif payload.get("type") == "item_completed" and is_tool_item(payload.get("item")):
            self._end(convert(payload["item"], Item), payload["item"].get("duration"), at)
        elif payload.get("type") == "mcp_tool_call_end":
            self._end(_as_item(convert(payload, _OldCallEnd)), payload.get("duration"), at)
        elif payload.get("type") in ("function_call", "custom_tool_call"):
            self._request(convert(payload, _Request), at)
        elif payload.get("type") in ("function_call_output", "custom_tool_call_output"):
            self._output(convert(payload, _Output), at)
        elif payload.get("role") == "developer":
            self._find_servers(payload.get("content"))

    def _open(self, opening: _Opening) -> None:
        if self._opening:
            return  # A subagent's rollout repeats its parent's.
        self._opening = opening
        parent = opening.source
        for name in ("subagent", "thread_spawn", "parent_thread_id"):
            parent = parent.get(name) if isinstance(parent, dict) else None
        self.session_log.session = opening.session_id or str(parent or opening.id)
        self.session_log.folder = opening.cwd
        self.session_log.client_version = opening.cli_version
        self.session_log.saw_time(opening.timestamp)

    def _is_parents(self, record: _Record) -> bool:
        own_from = self._opening and self._opening.subagent_history_start_ordinal
        return bool(own_from and record.ordinal is not None and record.ordinal < own_from)

    def _end(self, item: Item, duration: Any, at: datetime | None) -> None:
        step = step_of(item, item.id)
        requested = self._requested.pop(item.id, None)
        step.started, step.ended = requested.started if requested else at, at if requested else None
        if duration and at and at.year > 1970:
            took = convert(duration, _Duration)
            step.started = at - timedelta(seconds=took.secs, microseconds=took.nanos // 1000)
            step.ended = at
        if requested or item.id not in self.session_log.steps:
            self.session_log.steps[item.id] = step

    def _request(self, request: _Request, at: datetime | None) -> None:
        if request.call_id in self.session_log.steps:
            return
        if request.name in _SCRIPT_TOOLS and not request.namespace:
            return
        namespace = (request.namespace or "").removesuffix("__")
        in_server = namespace.startswith("mcp__")
        server, tool = split_mcp_name(f"{namespace}__{request.name}" if in_server else request.name)
        step = Step(request.call_id, tool, server, at)
        arguments = parse(request.arguments)
        if server:
            step.arguments = canonical(arguments)
        elif tool in _SHELL_TOOLS and isinstance(arguments, dict):
            step.tool = SHELL
            step.run_in_shell(script_of(arguments.get("cmd") or arguments.get("command")))
        self._requested[step.key] = self.session_log.begin(step)

    def _output(self, output: _Output, at: datetime | None) -> None:
        """All that is known of a step for which no event was kept."""
        step = self._requested.get(output.call_id)
        if not step:
            return
        step.ended = at
        text = text_of(output.output)
        heading, _, body = text.partition("\nOutput:\n")
        if text.startswith(("unsupported call", "unsupported custom tool call")):
            step.stopped = "unknown-tool"
        elif text.startswith("failed to parse function arguments"):
            step.stopped = "not-started"
        elif text.startswith(("Tool call blocked by", "Command blocked by")):
            step.stopped = "denied"
        elif step.server and "aborted by user" in heading[:100]:
            step.ending = ending("cancelled")
        elif step.server:
            answer = text_of(parse(body or text)) or body or text
            # An error result looks like any other here, so only a verdict is believed.
            told = read_answer(answer)
            step.answer(ending("unreadable") if told.reason == "answered" else told, answer)
        elif step.command and (code := _EXIT_CODE.search(heading)):
            step.exit_code = int(code[1])

    def _find_servers(self, content: Any) -> None:
        for block in content if isinstance(content, list) else ():
            if (text := text_of([block])).startswith("<tools>"):
                for server in _NAMESPACE.findall(text):
                    self.session_log.saw_server(server)


def _as_item(end: _OldCallEnd) -> Item:
    return Item(
        id=end.call_id,
        type="McpToolCall",
        server=end.invocation.server,
        tool=end.invocation.tool,
        arguments=end.invocation.arguments,
        result=end.result.ok,
        error=None if end.result.error is None else Failure(end.result.error),
    )
