"""What a tool's module declares, in its `TOOLS`, for each of its tools."""

from collections.abc import Callable
from typing import Any, NamedTuple

from msgspec import Struct

from agentkit.errors import AgentkitError
from agentkit.process.errors import ToolFailure
from agentkit.process.task import Task
from agentkit.server.service import Service
from agentkit.server.tools.answers import Answer

# A description opens with one of these, so that an agent knows what its answer shows.
VERDICT = "A verdict."
KNOWLEDGE = "Quick, no verdict."


class InternalError(ToolFailure):
    """A fault of agentkit's own."""


class Tool(NamedTuple):
    shape: type[Struct]
    run: Callable[[Service, Task, Any], Answer]
    description: str
    read_only: bool = True
    """Whether it leaves the user's files alone. Agda's interface cache does not count."""
    rewrites: bool = False
    """Whether it can replace what the user has written."""
    checker: str | None = "agda"
    """It is offered to the projects that use this checker. With None, to all."""
    answer_failure: Callable[[AgentkitError], Answer] | None = None
    """For a tool whose failures are ordinary results, and not marked as errors."""
