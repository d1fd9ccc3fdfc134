from typing import Literal

from msgspec import Struct


class AgentSettings(Struct, frozen=True, kw_only=True):
    clients: tuple[Literal["claude", "codex"], ...] = ("claude", "codex")
    """The agent clients that `init` installs for."""
