"""One headless session of a client: how it is started, and what it has said of itself so far."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from agentkit.bench.solver import SolverOptions
from agentkit.bench.solvers.agents.limits import Tokens
from agentkit.project.clients import AgentClient

SERVER_NAME = "agda"
# -P keeps a project's own Python files from shadowing ours.
SERVER_COMMAND = (sys.executable, "-P", "-m", "agentkit", "serve")
SERVER_START_SECONDS = 120

Event = dict[str, Any]


@dataclass
class Headless(ABC):
    client: ClassVar[AgentClient]
    caps_turns: ClassVar[bool] = False
    """The client stops itself at the cap. Any other is stopped from outside."""
    caps_cost: ClassVar[bool] = False

    options: SolverOptions
    folder: Path

    session: str | None = None
    """Set where the stream lacks the use of tokens, which the session's transcript then gives."""
    turns: int = 0
    """The model's responses."""
    tokens: Tokens | None = None
    cost_usd: float | None = None
    ending: str | None = None
    """Set once the client has said that it is done, or at a cap."""
    failure: str | None = None
    """What the client gave up for."""
    retried: str | None = None
    """Why it last had to ask the model again."""

    @property
    def has_server(self) -> bool:
        return self.options.arm != "shell"

    @property
    def has_shell(self) -> bool:
        return self.options.arm != "server"

    @property
    def own_tools(self) -> tuple[str, ...]:
        return (*self.client.file_tools, *(self.client.shell_tools if self.has_shell else ()))

    @property
    def call_milliseconds(self) -> int:
        """No call of the server is cut short before the attempt is."""
        return 1000 * max(round(self.options.seconds or 0), SERVER_START_SECONDS)

    @abstractmethod
    def prepare(self) -> tuple[list[str], dict[str, str]]:
        """Returns the flags and variables that give it this arm's tools, and no others."""

    def with_prompt(self, prompt: str) -> list[str]:
        """The last arguments."""
        return ["--", prompt]

    @abstractmethod
    def take(self, event: Event) -> None:
        """Note one line of its stream."""

    def take_message(self, line: str) -> None:  # noqa: B027 (most say nothing of use there)
        """Note a line that is no part of its stream."""

    def take_transcript(self, records: Iterable[Event]) -> None:
        """Note the whole transcript, as far as it is written."""
        raise NotImplementedError
