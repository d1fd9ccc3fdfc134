"""The parts of Claude Code's records that say anything about tools. The rest is never parsed."""

from typing import Any

import msgspec
from msgspec import Raw, Struct, field

from agentkit.runs.record import Moment

_ABSENT = Raw(b"null")


class Block(Struct, gc=False):
    type: str = ""
    id: str = ""
    name: str = ""
    input: Raw = _ABSENT
    tool_use_id: str = ""
    content: Raw = _ABSENT
    is_error: bool | None = None


class Message(Struct, gc=False):
    model: str | None = None
    content: list[Block] | str = ""


class Attachment(Struct, gc=False, rename="camel"):
    type: str = ""
    added_names: list[str] | None = None
    prompt: Raw = _ABSENT


class ServerStatus(Struct, gc=False):
    name: str
    status: str = ""


class ResultNote(Struct, gc=False):
    non_execution_kind: str | None = None


class Record(Struct, gc=False):
    type: str = ""
    timestamp: Moment | None = None
    cwd: str | None = None
    message: Message | str | None = None
    # A transcript's.
    session: str | None = field(default=None, name="sessionId")
    version: str | None = None
    effort: str | int | None = None
    details: Raw = field(default=_ABSENT, name="toolUseResult")
    denial: str | None = field(default=None, name="toolDenialKind")
    started_call: str | None = field(default=None, name="toolUseId")
    may_write: Any = field(default=None, name="mcpCallNotReadOnly")
    attachment: Attachment | None = None
    content: Raw = _ABSENT
    # A stream's.
    session_id: str | None = None
    subtype: str | None = None
    claude_code_version: str | None = None
    tools: list[str] | None = None
    mcp_servers: list[ServerStatus] | None = None
    tool_use_result: Raw = _ABSENT
    tool_result_meta: list[ResultNote] | None = None
    task_id: str | None = None
    summary: str | None = None


class ShellInput(Struct, gc=False):
    command: str = ""


class ShellDetails(Struct, gc=False, rename="camel"):
    background_task_id: str | None = None
    interrupted: bool = False
    return_code_interpretation: str | None = None


RECORD = msgspec.json.Decoder(Record)
SHELL_INPUT = msgspec.json.Decoder(ShellInput)
SHELL_DETAILS = msgspec.json.Decoder(ShellDetails)
