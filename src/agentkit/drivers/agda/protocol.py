"""The protocol of `agda --interaction-json`: one request at a time, each ended by a prompt."""

import json
import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from agentkit.drivers.agda.executable import Executable
from agentkit.drivers.types import Position, Span
from agentkit.process.budget import Budget
from agentkit.process.child import Child, tail
from agentkit.process.errors import LimitReached, ToolFailure

Message = dict[str, Any]
_PROMPT = b"JSON> "
_SECONDS_TO_ABORT = 2.0
_REQUESTS_KEPT = 200


class Interaction:
    """After any exception the protocol may be out of step, and the process must be ended."""

    def __init__(self, agda: Executable, folder: Path, arguments: Sequence[str] = ()) -> None:
        self.command = agda.command(folder, [*arguments, "--interaction-json"])
        self.child = Child(self.command, takes_input=True)
        self._environment = agda.environment
        self._has_prompted = False
        self.requests: deque[str] = deque(maxlen=_REQUESTS_KEPT)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.child.end()

    def ask(
        self, file: Path, command: str, budget: Budget, highlighting: str = "None"
    ) -> Iterator[Message]:
        """Agda's messages as they come. Read all of them."""
        if not self._has_prompted:
            yield from self._messages(budget)
            self._has_prompted = True
        self._send(file, command, highlighting)
        yield from self._messages(budget)

    def ask_or_abort(self, file: Path, command: str, budget: Budget) -> list[Message] | None:
        """None where the time ran out. An Agda that ignores the interruption must be ended."""
        try:
            return list(self.ask(file, command, budget))
        except LimitReached as reached:
            if reached.limit != "time":
                raise
            self._send(file, "Cmd_abort")
            try:
                list(self._messages(replace(budget.renewed(), seconds=_SECONDS_TO_ABORT)))
            except LimitReached:
                raise reached from None
            return None

    def quoted(self, file: Path) -> str:
        """The path for a command."""
        return haskell_string(str(self._environment.path_within(file)))

    def _send(self, file: Path, command: str, highlighting: str = "None") -> None:
        self.requests.append(f"IOTCM {self.quoted(file)} {highlighting} Direct ({command})")
        self.child.send(f"{self.requests[-1]}\n")

    def _messages(self, budget: Budget) -> Iterator[Message]:
        stray: list[str] = []  # A launcher's banner, or a dying Agda's last words.
        try:
            for line in self.child.lines(budget, _PROMPT):
                if message := _parse(line):
                    yield message
                else:
                    stray.append(line)
        except EOFError:
            code = self.child.wait(budget)
            raise ToolFailure(
                "crash" if self._has_prompted else "spawn-failure",
                f"the interactive Agda ended with code {code}",
                "Ask again, which starts another. `check_file` may show the cause.",
                stderr_tail=tail(stray),
            ) from None


def haskell_string(text: str) -> str:
    """A Haskell literal. Agda cannot read JSON's `\\u` escapes."""
    # `\&` ends a numeric escape, which would otherwise swallow a digit that follows it.
    escaped = re.sub(r'[^ -~]|["\\]', lambda found: f"\\{ord(found[0])}\\&", text)
    return f'"{escaped}"'


def displayed(messages: Sequence[Message]) -> Message:
    """The answer among a command's messages."""
    for message in reversed(messages):
        if message["kind"] == "DisplayInfo":
            info: Message = message["info"]
            return info
    raise ToolFailure("crash", "Agda gave no answer", "Ask again, which starts another Agda.")


def span_of(entry: Message) -> Span | None:
    """Where an interaction point or a meta lies. One that Agda made itself may lie nowhere."""
    if not (intervals := entry.get("range")):
        return None
    start, end = intervals[0]["start"], intervals[-1]["end"]
    return Span(Position(start["line"], start["col"]), Position(end["line"], end["col"]))


def _parse(line: str) -> Message | None:
    try:
        message: Message = json.loads(line) if line.startswith("{") else {}
    except ValueError:
        return None
    return message if "kind" in message else None
