"""One adapter for each client in `project.clients`. A new one is a module and a line here."""

from pathlib import Path

from agentkit.install.clients.base import Client
from agentkit.install.clients.claude import Claude
from agentkit.install.clients.codex import Codex
from agentkit.install.clients.gemini import Gemini
from agentkit.install.clients.opencode import Opencode
from agentkit.project.clients import CLAUDE, CODEX, GEMINI, OPENCODE, OTHER_CLIENT
from agentkit.project.settings.agents import ClientName

CLIENTS: dict[ClientName, Client] = {
    CLAUDE.name: Claude(),
    CODEX.name: Codex(),
    GEMINI.name: Gemini(),
    OPENCODE.name: Opencode(),
    OTHER_CLIENT: Client(),
}


def detect_clients(root: Path) -> tuple[ClientName, ...]:
    """Those that the project shows signs of; else Claude Code and Codex."""
    found = {
        name
        for name, client in CLIENTS.items()
        if any((root / sign).exists() for sign in client.signs)
    }
    # Many clients read AGENTS.md, so it points to Codex only where no other explains it.
    if found and OPENCODE.name not in found and (root / "AGENTS.md").exists():
        found.add(CODEX.name)
    return tuple(name for name in CLIENTS if name in (found or (CLAUDE.name, CODEX.name)))
