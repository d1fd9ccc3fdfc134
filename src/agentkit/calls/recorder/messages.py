"""The events in a journal, and the MCP messages that they are read from."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from agentkit.calls.answers import read_protocol_error, read_result
from agentkit.calls.lenient_json import parse
from agentkit.calls.outcomes import Ending, ending
from agentkit.calls.session_log import canonical, cut

_CODEX_TURN = "x-codex-turn-metadata"


class _Event(Struct, frozen=True, kw_only=True, tag_field="event"):
    """Journals store each event's tag and field names, so those never change."""


class Open(_Event, frozen=True, tag="open"):
    version: int
    server: str
    session: str | None = None
    session_named: bool = False
    scripted: bool = False


class Client(_Event, frozen=True, tag="client"):
    name: str | None
    version: str | None


class Request(_Event, frozen=True, tag="request"):
    id: str
    tool: str
    arguments: str
    key: str | None
    session: str | None
    model: str | None
    effort: str | None


class Answer(_Event, frozen=True, tag="answer"):
    id: str
    ending: Ending
    text: str


class Cancel(_Event, frozen=True, tag="cancel"):
    id: str
    timed_out: bool


class Tools(_Event, frozen=True, tag="tools"):
    names: tuple[str, ...]


class Oversized(_Event, frozen=True, tag="oversized"):
    """A message was relayed, but was too large to be read."""


class Close(_Event, frozen=True, tag="close"):
    server_left_first: bool


Event = Open | Client | Request | Answer | Cancel | Tools | Oversized | Close


def read_message(line: bytes, from_client: bool) -> Iterator[Event]:
    """Nothing for a line that is no JSON-RPC: servers print other things too."""
    value = parse(line)
    for message in value if isinstance(value, list) else [value]:
        if isinstance(message, dict):
            yield from _from_client(message) if from_client else _from_server(message)


def session_in(meta: dict[str, Any]) -> str | None:
    """The session that a request's `_meta` names. Only Codex sends one."""
    turn = _object(meta, _CODEX_TURN)
    return _text(meta, "sessionId") or _text(turn, "session_id") or _text(meta, "threadId")


def condense(line: bytes, from_client: bool) -> list[bytes]:
    """A long message as short lines for the journal."""
    return [msgspec.json.encode(event) for event in read_message(line, from_client)]


def _from_client(message: dict[str, Any]) -> Iterator[Event]:
    parameters = _object(message, "params")
    meta = _object(parameters, "_meta")
    # The newer protocol has no `initialize`, and names the client in every request.
    client = _object(parameters, "clientInfo") or _object(
        meta, "io.modelcontextprotocol/clientInfo"
    )
    if client:
        yield Client(_text(client, "name"), _text(client, "version"))
    if message.get("method") == "tools/call" and "id" in message:
        turn = _object(meta, _CODEX_TURN)
        yield Request(
            id=repr(message["id"]),
            tool=_text(parameters, "name") or "(unnamed)",
            arguments=canonical(parameters.get("arguments")),
            key=_text(meta, "claudecode/toolUseId") or _text(meta, "callId"),
            session=session_in(meta),
            model=_text(turn, "model"),
            effort=_text(turn, "reasoning_effort"),
        )
    elif message.get("method") == "notifications/cancelled":
        reason = (_text(parameters, "reason") or "").lower()
        yield Cancel(
            repr(parameters.get("requestId")), "timed out" in reason or "timeout" in reason
        )


def _from_server(message: dict[str, Any]) -> Iterator[Event]:
    # The server numbers its own requests, so their IDs can equal the client's.
    if "method" in message or "id" not in message:
        return
    request = repr(message["id"])
    result = message.get("result")
    if message.get("error") is not None:
        error = _object(message, "error")
        text = _text(error, "message") or ""
        yield Answer(request, read_protocol_error(error.get("code"), text), text)
    elif not isinstance(result, dict):
        yield Answer(request, ending("unreadable"), "")
    elif isinstance(tools := result.get("tools"), list):
        names = (_text(tool, "name") for tool in tools if isinstance(tool, dict))
        yield Tools(tuple(filter(None, names)))
    elif result.get("resultType") in (None, "complete") and "task" not in result:
        ended, text = read_result(result)
        yield Answer(request, ended, cut(text))
    else:
        # A handle to a task or a question for the user. The verdict comes by another route.
        yield Answer(request, ending("unreadable"), "")


def _object(fields: dict[str, Any], name: str) -> dict[str, Any]:
    value = fields.get(name)
    return value if isinstance(value, dict) else {}


def _text(fields: dict[str, Any], name: str) -> str | None:
    value = fields.get(name)
    return cut(value) if isinstance(value, str) else None
