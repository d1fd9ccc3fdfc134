from typing import Literal

from msgspec import Struct

ClientName = Literal["claude", "codex", "gemini", "opencode", "other"]
HookKind = Literal["git", "pre-commit", "none"]


class AgentSettings(Struct, frozen=True, kw_only=True):
    clients: tuple[ClientName, ...] = ()
    """The clients that `init` installs for. When unset, those that the project shows signs of."""
    server: str | None = None
    """The command of an MCP server to register in place of the built-in one."""
    commit_hook: HookKind | None = None
    """How commits are gated. When unset, `pre-commit` where the project uses it, else `git`."""
    skip_skills: tuple[str, ...] = ()
    """The names of skills that `init` leaves out."""
