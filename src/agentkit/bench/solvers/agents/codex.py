"""`codex exec`, whose stream tells the use of tokens only at its end."""

import json
import os
from collections.abc import Iterable

from agentkit.bench.solvers.agents.headless import (
    SERVER_COMMAND,
    SERVER_NAME,
    SERVER_START_SECONDS,
    Event,
    Headless,
)
from agentkit.bench.solvers.agents.limits import Tokens
from agentkit.project.clients import CODEX

_OTHER_FEATURES = ("apps", "goals", "hooks", "image_generation", "multi_agent", "plugins")


class Codex(Headless):
    client = CODEX

    def prepare(self) -> tuple[list[str], dict[str, str]]:
        settings: dict[str, object] = {
            "approval_policy": "never",
            "web_search": "disabled",
            "agents.enabled": False,
            "features.shell_tool": self.has_shell,
            **{f"features.{name}": False for name in _OTHER_FEATURES},
        }
        server = {
            "command": SERVER_COMMAND[0],
            "args": SERVER_COMMAND[1:],
            # The other clients hand their whole environment to a server, too.
            "env_vars": sorted(os.environ),
            "required": True,
            "default_tools_approval_mode": "approve",
            "startup_timeout_sec": SERVER_START_SECONDS,
            "tool_timeout_sec": self.call_milliseconds // 1000,
        }
        if self.has_server:
            settings |= {f"mcp_servers.{SERVER_NAME}.{key}": each for key, each in server.items()}
        # JSON's strings, numbers and arrays are TOML's as well.
        flags = [f"--config={k}={json.dumps(v, ensure_ascii=False)}" for k, v in settings.items()]
        return ["--ignore-user-config", "--sandbox=workspace-write", *flags], {}

    def take(self, event: Event) -> None:
        match event:
            case {"type": "thread.started", "thread_id": str(session)}:
                self.session = session
            case {"type": "error", "message": str(message)}:
                self.retried = message
            case {"type": "turn.failed"}:
                self.failure = str(event.get("error", {}).get("message"))
            case {"type": "turn.completed"}:
                self.ending = "finished"

    def take_transcript(self, records: Iterable[Event]) -> None:
        # A count follows each response, once its calls have ended. It may be repeated.
        totals: set[Tokens] = set()
        for record in records:
            match record.get("payload"):
                case {"type": "token_count", "info": {"total_token_usage": dict(used)}}:
                    keys = ("input_tokens", "cached_input_tokens", "output_tokens")
                    totals.add(Tokens(*(used.get(key, 0) for key in keys)))
        self.turns, self.tokens = len(totals), max(totals, default=None)
