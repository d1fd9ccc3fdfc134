"""`opencode run`, whose stream gives each response's cost."""

import json

from agentkit.bench.solvers.agents.headless import SERVER_COMMAND, SERVER_NAME, Event, Headless
from agentkit.bench.solvers.agents.limits import Tokens
from agentkit.project.clients import OPENCODE


class Opencode(Headless):
    client = OPENCODE

    def prepare(self) -> tuple[list[str], dict[str, str]]:
        server = {"type": "local", "command": SERVER_COMMAND, "timeout": self.call_milliseconds}
        allowed = (*self.own_tools, *([f"{SERVER_NAME}_*"] if self.has_server else []))
        configuration = {
            "mcp": {SERVER_NAME: server | {"enabled": self.has_server}},
            "permission": {"*": "deny", **dict.fromkeys(allowed, "allow")},
            "share": "disabled",
            "snapshot": False,
        }
        # With a title of its own, it spends no request on making one up.
        return ["--pure", "--title=agentkit bench", "--print-logs", "--log-level=ERROR"], {
            "OPENCODE_CONFIG_CONTENT": json.dumps(configuration),
            "OPENCODE_DISABLE_PROJECT_CONFIG": "1",
        }

    def take(self, event: Event) -> None:
        match event:
            case {"type": "step_finish", "part": {"tokens": dict(used)} as part}:
                self.turns += 1
                self._spend(used, part.get("cost", 0))
                self.ending = None if part.get("reason") == "tool-calls" else "finished"
            case {"type": "error", "error": dict(error)}:
                self.failure = str(error.get("data", {}).get("message") or error.get("name"))

    def take_message(self, line: str) -> None:
        # Its stream says nothing while it waits out a rate limit. Only its log does.
        if "stream error" in line:
            self.retried = line[-200:]

    def _spend(self, used: Event, cost: float) -> None:
        # It reports a cost of 0 for a model whose prices it does not know.
        self.cost_usd = (self.cost_usd or 0) + cost or None
        was, cache = self.tokens or Tokens(), used["cache"]
        self.tokens = Tokens(
            input=was.input + used["input"] + cache["read"] + cache["write"],
            cached=was.cached + cache["read"],
            output=was.output + used["output"] + used["reasoning"],
        )
