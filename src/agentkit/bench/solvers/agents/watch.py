"""Following a client as it works, and stopping it at a cap."""

import math
import time
from pathlib import Path

from agentkit.bench.solvers.agents.headless import Headless
from agentkit.bench.solvers.agents.limits import COST_LIMIT, TIME_LIMIT, TURN_LIMIT, AgentSettings
from agentkit.calls.discovery import session_logs
from agentkit.calls.lenient_json import parse
from agentkit.process.child import MAX_OUTPUT_BYTES, Child, Command
from agentkit.process.task import Task

_SEARCH_SECONDS = 0.5
"""Between two searches for a transcript that is yet to be written."""
_UNPRICED = (
    "it knows no price for the model, so the cap on cost cannot be kept. "
    "Set input_price and output_price, to 0 if it is free"
)


class Watch:
    def __init__(self, headless: Headless, settings: AgentSettings) -> None:
        self.stream: list[bytes] = []
        self.messages: list[str] = []
        """What it printed beside its stream."""
        self.transcript: Path | None = None
        self.cap: str | None = None
        """The one at which it was stopped from outside. What it says after that is no failure."""
        self._headless, self._settings = headless, settings
        self._transcript_size, self._searched = 0, 0.0

    @property
    def cost_usd(self) -> float | None:
        tokens = self._headless.tokens
        reckoned = self._settings.cost_of(tokens) if tokens else None
        return self._headless.cost_usd if reckoned is None else reckoned

    def run(self, command: Command, task: Task) -> int:
        """Returns the client's exit code."""
        pending, size = b"", 0
        with Child(command) as child:
            for chunk in child.output(lambda: self._must_stop(time.monotonic() - child.began)):
                task.stop_if_cancelled()
                if (size := size + len(chunk)) > MAX_OUTPUT_BYTES:
                    self._headless.failure = "it printed without end"
                    break
                *lines, pending = (pending + chunk).split(b"\n")
                for line in lines:
                    self._take(line)
                self._read_transcript()
        self._take(pending)
        self._searched = 0.0
        self._read_transcript()
        return child.exit.exit_code

    def _take(self, line: bytes) -> None:
        if isinstance(event := parse(line), dict):
            self.stream.append(line + b"\n")
            self._headless.take(event)
        elif line.strip():
            self.messages.append(line.decode(errors="replace"))
            self._headless.take_message(self.messages[-1])

    def _read_transcript(self) -> None:
        session = self._headless.session
        if session and not self.transcript and time.monotonic() - self._searched > _SEARCH_SECONDS:
            self.transcript = next(session_logs(session), None)
            self._searched = time.monotonic()
        if self.transcript and self.transcript.stat().st_size != self._transcript_size:
            text = self.transcript.read_bytes()
            self._transcript_size = len(text)
            records = map(parse, text.split(b"\n"))
            self._headless.take_transcript(each for each in records if isinstance(each, dict))

    def _must_stop(self, seconds: float) -> bool:
        headless, options = self._headless, self._headless.options
        if headless.tokens and self.cost_usd is None and options.max_cost_usd is not None:
            headless.failure = _UNPRICED
        is_late = seconds >= (options.seconds or math.inf)
        if headless.failure or headless.ending:
            return is_late or bool(headless.failure)
        if not headless.caps_turns and headless.turns >= (options.max_turns or math.inf):
            self.cap = TURN_LIMIT
        elif not headless.caps_cost and (self.cost_usd or 0) >= (options.max_cost_usd or math.inf):
            self.cap = COST_LIMIT
        elif is_late:
            self.cap = TIME_LIMIT
        return self.cap is not None
