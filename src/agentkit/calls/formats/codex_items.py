"""Codex's record of one tool use, which its rollouts and its stream share."""

import re
import shlex
from typing import Any

from msgspec import Struct

from agentkit.calls.answers import read_client_error, read_error, read_remains, read_result, text_of
from agentkit.calls.outcomes import ending
from agentkit.calls.session_log import Step, canonical

SHELL = "shell"
# A large result is stored as the text of its own JSON, less the middle.
_CUT_RESULT = '{"content":['
_DENIED = re.compile(
    r"(?:MCP tool call (?:requires approval|blocked)|user (?:cancelled|rejected) MCP tool call"
    r"|Tool call blocked by)"
)
# By an item's type in lower case without underscores, as the two logs spell it differently.
_OWN_TOOLS = {
    "commandexecution": SHELL,
    "filechange": "apply_patch",
    "websearch": "web_search",
    "imageview": "view_image",
    "collabtoolcall": "collaboration",
    "collabagenttoolcall": "collaboration",
}


class Failure(Struct):
    message: str


class Item(Struct):
    id: str
    type: str
    server: str | None = None
    tool: str | None = None
    arguments: Any = None
    status: str | None = None
    result: dict[str, Any] | None = None
    error: Failure | None = None
    command: list[str] | str | None = None
    exit_code: int | None = None


def is_tool_item(fields: Any) -> bool:
    kind = _kind(fields.get("type")) if isinstance(fields, dict) else None
    return kind == "mcptoolcall" or kind in _OWN_TOOLS


def step_of(item: Item, key: str) -> Step:
    if _kind(item.type) in _OWN_TOOLS:
        step = Step(key, _OWN_TOOLS[_kind(item.type)], exit_code=item.exit_code)
        step.run_in_shell(script_of(item.command))
        step.stopped = "denied" if item.status == "declined" else None
        return step
    if not item.server or not item.tool:
        raise ValueError("a call without a name")
    step = Step(key, item.tool, item.server, arguments=canonical(item.arguments))
    if item.error and _DENIED.match(item.error.message):
        step.stopped = "denied"
    elif item.error:
        step.answer(read_client_error(item.error.message), item.error.message)
    elif item.result is not None:
        # The stream drops `isError`, and only the status tells.
        _answer(step, item.result, item.status == "failed" or bool(item.result.get("isError")))
    elif item.status != "in_progress":
        step.ending = ending("unreadable")
    return step


def _answer(step: Step, result: dict[str, Any], is_error: bool) -> None:
    text = text_of(result.get("content"))
    if not text.startswith(_CUT_RESULT):
        step.answer(*read_result({**result, "isError": is_error}))
    elif is_error:
        step.answer(read_error(text), text)
    else:
        step.answer(read_remains(text), text)


def script_of(command: object) -> str:
    """The script in `bash -lc SCRIPT`, or else the command as a shell would take it."""
    if isinstance(command, str):
        try:
            command = shlex.split(command) if " -lc " in command[:100] else command
        except ValueError:
            return ""
    if not isinstance(command, list):
        return command if isinstance(command, str) else ""
    words = list(map(str, command))
    return words[2] if len(words) == 3 and words[1] in ("-lc", "-c") else shlex.join(words)


def _kind(name: object) -> str:
    return str(name).replace("_", "").lower()
