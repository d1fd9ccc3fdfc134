"""What every Narya tool's answer has: `ok`, and for a failure `reason` and `error`."""

from collections.abc import Callable
from typing import Annotated, Any

from msgspec import Struct

from agentkit.drivers.narya.questions import Denial
from agentkit.errors import AgentkitError
from agentkit.process.errors import DetailedError, LimitReached
from agentkit.process.task import Task
from agentkit.server.service import Service
from agentkit.server.tools.answers import Answer
from agentkit.server.tools.arguments import PathText, said
from agentkit.server.tools.narya.answers import LIMIT_REMEDY, describe_errors
from agentkit.server.tools.narya.reasons import reason_of_error
from agentkit.server.tools.tool import Tool

MAX_CHARACTERS = 8000
MAX_ITEMS = 200
# These go into the user's file, so half of one is worse than a long answer.
_NEVER_CUT = ("edit", "term")

File = Annotated[PathText, said("A .ny file")]


class NaryaArguments(Struct, frozen=True, kw_only=True):
    pass


def narya_tool(
    shape: type[NaryaArguments],
    run: Callable[[Service, Task, Any], Answer],
    description: str,
    max_items: int | None = MAX_ITEMS,
) -> Tool:
    def enveloped(service: Service, task: Task, request: NaryaArguments) -> Answer:
        return {"ok": True, **_cut(run(service, task, request), max_items)}

    return Tool(shape, enveloped, description, checker="narya", answer_failure=describe_failure)


def describe_failure(error: AgentkitError) -> Answer:
    if isinstance(error, Denial):
        return describe_errors(error.errors)
    remedy = LIMIT_REMEDY if isinstance(error, LimitReached) else error.remedy
    answer: Answer = {"ok": False, "reason": reason_of_error(error), "error": error.cause}
    answer["hint"] = remedy
    if isinstance(error, DetailedError) and (said_last := error.details.get("stderr_tail")):
        answer["raw_tail"] = said_last
    return answer


def _cut(value: Any, max_items: int | None) -> Any:
    if isinstance(value, dict):
        return {
            key: each if key in _NEVER_CUT and _is_for_the_file(value) else _cut(each, max_items)
            for key, each in value.items()
        }
    if isinstance(value, list | tuple):
        shown = [_cut(each, max_items) for each in value[:max_items]]
        more = len(value) - len(shown)
        return [*shown, f"…[{more} more items]"] if more else shown
    if isinstance(value, str) and len(value) > MAX_CHARACTERS:
        return f"{value[:MAX_CHARACTERS]}\n…[{len(value) - MAX_CHARACTERS} more characters]"
    return value


def _is_for_the_file(answer: Answer) -> bool:
    """A term that comes with its type is only for reading, and a normal form can be huge."""
    return "type" not in answer
