"""What a tool's module declares, in its `TOOLS`, for each of its tools."""

from collections.abc import Callable
from typing import Any, NamedTuple

from agentkit.process.task import Task
from agentkit.server.service import Service
from agentkit.server.tools.answers import Answer
from agentkit.server.tools.arguments import Arguments

# A description opens with one of these, so that an agent knows what its answer shows.
VERDICT = "A verdict."
KNOWLEDGE = "Quick, no verdict."


class Tool(NamedTuple):
    shape: type[Arguments]
    run: Callable[[Service, Task, Any], Answer]
    description: str
    read_only: bool = True
    """Whether it leaves the user's files alone. Agda's interface cache does not count."""
    rewrites: bool = False
    """Whether it can replace what the user has written."""
    checker: str | None = "agda"
    """It is offered to the projects that use this checker. With None, to all."""
