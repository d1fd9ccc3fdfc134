"""`claude -p`, which keeps the caps on turns and cost itself."""

import json
from dataclasses import dataclass, field

from agentkit.bench.solvers.agents.headless import (
    SERVER_COMMAND,
    SERVER_NAME,
    SERVER_START_SECONDS,
    Event,
    Headless,
)
from agentkit.bench.solvers.agents.limits import COST_LIMIT, TURN_LIMIT
from agentkit.project.clients import CLAUDE

_CAPS = {"error_max_turns": TURN_LIMIT, "error_max_budget_usd": COST_LIMIT}


@dataclass
class Claude(Headless):
    client = CLAUDE
    caps_turns = caps_cost = True

    _responses: set[str] = field(default_factory=set)

    def prepare(self) -> tuple[list[str], dict[str, str]]:
        program, *arguments = SERVER_COMMAND
        # Without `alwaysLoad` it would begin before a slow server is up.
        server = {"command": program, "args": arguments, "alwaysLoad": True}
        servers = {SERVER_NAME: server} if self.has_server else {}
        # The file tools are not listed, so that they may touch the working folder only.
        allowed = (f"mcp__{SERVER_NAME}", *self.client.shell_tools)
        flags = [
            f"--tools={','.join(self.own_tools)}",
            f"--allowedTools={','.join(allowed)}",
            "--permission-mode=acceptEdits",
            f"--mcp-config={json.dumps({'mcpServers': servers})}",
            "--strict-mcp-config",
            "--setting-sources=",
            "--disable-slash-commands",
            "--no-session-persistence",
            f"--max-turns={self.options.max_turns}",
            f"--max-budget-usd={self.options.max_cost_usd}",
        ]
        return flags, {
            "MCP_TIMEOUT": str(1000 * SERVER_START_SECONDS),
            "MCP_CONNECT_TIMEOUT_MS": str(1000 * SERVER_START_SECONDS),
            "MCP_TOOL_TIMEOUT": str(self.call_milliseconds),
            "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
        }

    def take(self, event: Event) -> None:
        match event:
            case {"subtype": "init", "mcp_servers": [{"status": state}]} if state != "connected":
                self.failure = f"it began while the server was {state}"
            case {"type": "system", "subtype": "api_retry"}:
                self.retried = str(event.get("error"))
            case {"type": "assistant", "message": {"id": str(response), "model": model}}:
                # The client words its own errors as responses of a model by this name.
                if model != "<synthetic>":
                    self._responses.add(response)
                    self.turns = len(self._responses)
            case {"type": "result", "subtype": str(kind), "total_cost_usd": int() | float()}:
                self.cost_usd = event["total_cost_usd"]
                if kind in _CAPS or not event.get("is_error"):
                    self.ending = _CAPS.get(kind, "finished")
                else:
                    self.failure = str(event.get("result") or event.get("errors") or kind)
