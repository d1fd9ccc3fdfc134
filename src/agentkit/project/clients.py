"""The agent clients that agentkit knows. The hooks and the recorder load this, so it is light."""

from typing import NamedTuple

# Not of one client: any client may read these.
SHARED_FOLDER = ".agents"
SHARED_SKILLS = f"{SHARED_FOLDER}/skills"
OTHER_CLIENT = "other"
"""In settings, a client that is not in the table, and reads `AGENTS.md`."""


class AgentClient(NamedTuple):
    name: str
    """In `--agent` and `agents.clients`. Installs store it, so it never changes."""
    title: str
    """In messages and reports. Runs store it, so it never changes."""
    program: str
    folder: str
    """Holds its configuration, in a project's root."""
    skills_folder: str = SHARED_SKILLS
    """Where skills must be put for it to find them."""
    instruction_files: tuple[str, ...] = ()
    """What it reads beside `AGENTS.md`, or in its place."""
    session_variable: str | None = None
    """Holds the session's ID, in the commands that the client starts."""
    mcp_name: str | None = None
    """What it calls itself to an MCP server, where that differs from its title."""


CLAUDE = AgentClient(
    name="claude",
    title="Claude Code",
    program="claude",
    folder=".claude",
    skills_folder=".claude/skills",
    instruction_files=("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"),
    session_variable="CLAUDE_CODE_SESSION_ID",
    mcp_name="claude-code",
)
CODEX = AgentClient(
    name="codex",
    title="Codex",
    program="codex",
    folder=".codex",
    instruction_files=("AGENTS.override.md",),
    session_variable="CODEX_SESSION_ID",
    mcp_name="codex-mcp-client",
)
GEMINI = AgentClient(
    name="gemini",
    title="Gemini CLI",
    program="gemini",
    folder=".gemini",
    instruction_files=("GEMINI.md", "GEMINI.local.md"),
    mcp_name="gemini-cli-mcp-client",
)
OPENCODE = AgentClient(name="opencode", title="opencode", program="opencode", folder=".opencode")

AGENT_CLIENTS = (CLAUDE, CODEX, GEMINI, OPENCODE)


def client_names() -> tuple[str, ...]:
    return tuple(client.name for client in AGENT_CLIENTS)


def agent_folders() -> tuple[str, ...]:
    """The folders in a project's root that belong to agent clients."""
    return (SHARED_FOLDER, *(client.folder for client in AGENT_CLIENTS))
