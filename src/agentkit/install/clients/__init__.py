"""One adapter for each agent client. A new client is one module and one line here."""

from pathlib import Path

from agentkit.install.clients.base import Client
from agentkit.install.clients.claude import Claude
from agentkit.install.clients.codex import Codex
from agentkit.install.clients.gemini import Gemini
from agentkit.install.clients.opencode import Opencode
from agentkit.project.settings.agents import ClientName

CLIENTS: dict[ClientName, Client] = {
    "claude": Claude(),
    "codex": Codex(),
    "gemini": Gemini(),
    "opencode": Opencode(),
    "other": Client(),
}


def detect_clients(root: Path) -> tuple[ClientName, ...]:
    """Those that the project shows signs of; else Claude Code and Codex."""
    found = {
        name
        for name, client in CLIENTS.items()
        if any((root / sign).exists() for sign in client.signs)
    }
    # Many clients read AGENTS.md, so it points to Codex only where no other explains it.
    if found and "opencode" not in found and (root / "AGENTS.md").exists():
        found.add("codex")
    return tuple(name for name in CLIENTS if name in (found or ("claude", "codex")))
