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
    headless: tuple[str, ...] = ()
    """The arguments with which it works on one prompt, and prints its events as JSON lines."""
    file_tools: tuple[str, ...] = ()
    """Its own tools that read, search and edit files, as its settings and logs name them."""
    shell_tools: tuple[str, ...] = ()
    reports_cost: bool = False
    """In money, and not only in tokens."""


CLAUDE = AgentClient(
    name="claude",
    title="Claude Code",
    program="claude",
    folder=".claude",
    skills_folder=".claude/skills",
    instruction_files=("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"),
    session_variable="CLAUDE_CODE_SESSION_ID",
    mcp_name="claude-code",
    headless=("--print", "--output-format=stream-json", "--verbose"),
    file_tools=("Read", "Glob", "Grep", "Edit", "Write"),
    shell_tools=("Bash",),
    reports_cost=True,
)
CODEX = AgentClient(
    name="codex",
    title="Codex",
    program="codex",
    folder=".codex",
    instruction_files=("AGENTS.override.md",),
    session_variable="CODEX_SESSION_ID",
    mcp_name="codex-mcp-client",
    headless=("exec", "--json"),
    file_tools=("apply_patch",),
    shell_tools=("shell",),
)
GEMINI = AgentClient(
    name="gemini",
    title="Gemini CLI",
    program="gemini",
    folder=".gemini",
    instruction_files=("GEMINI.md", "GEMINI.local.md"),
    mcp_name="gemini-cli-mcp-client",
    headless=("--output-format=stream-json",),
    file_tools=("read_file", "list_directory", "glob", "grep_search", "replace", "write_file"),
    shell_tools=("run_shell_command",),
)
OPENCODE = AgentClient(
    name="opencode",
    title="opencode",
    program="opencode",
    folder=".opencode",
    headless=("run", "--format=json"),
    file_tools=("read", "glob", "grep", "edit"),
    shell_tools=("bash",),
    reports_cost=True,
)

AGENT_CLIENTS = (CLAUDE, CODEX, GEMINI, OPENCODE)


def client_names() -> tuple[str, ...]:
    return tuple(client.name for client in AGENT_CLIENTS)


def agent_folders() -> tuple[str, ...]:
    """The folders in a project's root that belong to agent clients."""
    return (SHARED_FOLDER, *(client.folder for client in AGENT_CLIENTS))
