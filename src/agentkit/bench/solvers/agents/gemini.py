"""`gemini -p`, which takes its tools and its cap on turns from the folder's settings."""

import json
import re
from collections.abc import Iterable

from agentkit.bench.solvers.agents.headless import SERVER_COMMAND, SERVER_NAME, Event, Headless
from agentkit.bench.solvers.agents.limits import TURN_LIMIT, Tokens
from agentkit.files import write_atomically
from agentkit.project.clients import GEMINI

_RETRY = re.compile(r"Attempt \d+ failed")


class Gemini(Headless):
    client = GEMINI
    caps_turns = True

    def prepare(self) -> tuple[list[str], dict[str, str]]:
        program, *arguments = SERVER_COMMAND
        server = {"command": program, "args": arguments, "timeout": self.call_milliseconds}
        settings = {
            "mcpServers": {SERVER_NAME: server} if self.has_server else {},
            "tools": {"core": [*self.own_tools, f"mcp_{SERVER_NAME}_*"]},
            "model": {"maxSessionTurns": self.options.max_turns},
            "hooksConfig": {"enabled": False},
            "skills": {"enabled": False},
            "experimental": {"enableAgents": False},
        }
        folder = self.folder / self.client.folder
        folder.mkdir(exist_ok=True)
        write_atomically(folder / "settings.json", json.dumps(settings).encode())
        # An empty list would let in every server of the user's.
        allowed = SERVER_NAME if self.has_server else "none"
        flags = ["--approval-mode=yolo", "--extensions=none"]
        trust = {"GEMINI_CLI_TRUST_WORKSPACE": "true"}
        return [*flags, f"--allowed-mcp-server-names={allowed}"], trust

    def with_prompt(self, prompt: str) -> list[str]:
        return [f"--prompt={prompt}"]

    def take(self, event: Event) -> None:
        match event:
            case {"type": "init", "session_id": str(session)}:
                self.session = session
            case {"type": "result", "status": "success"}:
                self.ending = "finished"
            case {"type": "result", "error": {"type": "FatalTurnLimitedError"}}:
                self.ending = TURN_LIMIT
            case {"type": "result"}:
                self.failure = str(event.get("error", {}).get("message"))

    def take_message(self, line: str) -> None:
        if _RETRY.match(line):
            self.retried = line[:200]

    def take_transcript(self, records: Iterable[Event]) -> None:
        # A response is written again as its calls go on.
        responses = {}
        for record in records:
            match record:
                case {"type": "gemini", "id": response, "tokens": dict(used)}:
                    output = used.get("output", 0) + used.get("thoughts", 0)
                    responses[response] = Tokens(
                        used.get("input", 0), used.get("cached", 0), output
                    )
        self.turns = len(responses)
        self.tokens = Tokens(*map(sum, zip(*responses.values(), strict=True)))
