"""Running one tool call to its answer. Whatever goes wrong, the answer says what and why."""

import json
import os
import traceback
from collections.abc import Mapping
from typing import Any, NamedTuple

from agentkit.errors import AgentkitError
from agentkit.process.errors import Cancelled, ToolFailure
from agentkit.process.task import Task
from agentkit.server.service import Service
from agentkit.server.tools.answers import Answer, describe_failure
from agentkit.server.tools.arguments import read_arguments
from agentkit.server.tools.registry import TOOLS, find_tool
from agentkit.server.tools.tool import InternalError


class Reply(NamedTuple):
    text: str
    is_error: bool


def dispatch(service: Service, task: Task, name: str, given: Mapping[str, Any]) -> Reply:
    try:
        return Reply(_as_json(_run(service, task, name, given)), is_error=False)
    except Exception as error:
        answer_failure = TOOLS[name].answer_failure if name in TOOLS else None
        answer = (answer_failure or describe_failure)(_explained(error))
        return Reply(_as_json(answer), is_error=answer_failure is None)


def _run(service: Service, task: Task, name: str, given: Mapping[str, Any]) -> Answer:
    tool = find_tool(name, TOOLS)
    return tool.run(service, task, read_arguments(name, tool.shape, given))


def _explained(error: Exception) -> AgentkitError:
    if isinstance(error, AgentkitError):
        return error
    if isinstance(error, Cancelled):
        return ToolFailure("crash", "the server was stopped during the call", "Call again.")
    if isinstance(error, OSError):
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        return ToolFailure("crash", cause, "Check the path, its permissions and the disk space.")
    traceback.print_exception(error)
    return InternalError(
        "crash",
        f"internal error in agentkit: {type(error).__name__}: {error}",
        "Please report it, with the traceback from the server's stderr.",
    )


def _as_json(answer: Answer) -> str:
    text = json.dumps(answer, ensure_ascii=False, separators=(",", ":"), default=os.fspath)
    # A file's invalid bytes arrive as lone surrogates, which the protocol cannot carry.
    return text.encode(errors="replace").decode()
