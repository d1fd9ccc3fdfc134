from typing import Annotated

from msgspec import Meta, Struct


class ServerSettings(Struct, frozen=True, kw_only=True):
    agda: Annotated[str, Meta(min_length=1)] = "agda"
    """The Agda executable, as the launcher's environment finds it."""
    flags: tuple[str, ...] | None = None
    """Agda's flags, with paths from the root. Unless set, those that the gate's Agda last got."""
    narya: Annotated[str, Meta(min_length=1)] = "narya"
    """The Narya executable, as the launcher's environment finds it."""
    narya_flags: tuple[str, ...] | None = None
    """Narya's flags, such as `-parametric`. Unless set, those that the gate's Narya last got."""
    timeout: Annotated[float, Meta(gt=0)] = 300
    """Seconds after which a check, a question to Agda or an import in Narya is stopped."""
    command_timeout: Annotated[float, Meta(gt=0)] = 120
    """Seconds after which any other command in a Narya session is interrupted."""
    max_memory_mb: Annotated[int, Meta(gt=0)] | None = None
    """Resident memory at which one checker is stopped. Together they may take 3/4 of the RAM."""
    idle_timeout: Annotated[float, Meta(gt=0)] = 600
    """Seconds without a question after which a kept checker's process is ended."""
    max_sessions: Annotated[int, Meta(gt=0)] = 4
    """Narya sessions in one worktree. One more closes the one that has been unused longest."""
