from typing import Annotated

from msgspec import Meta, Struct


class ServerSettings(Struct, frozen=True, kw_only=True):
    agda: Annotated[str, Meta(min_length=1)] = "agda"
    """The Agda executable, as the launcher's environment finds it."""
    flags: tuple[str, ...] | None = None
    """Agda's flags, with paths from the root. Unless set, those that the gate's Agda last got."""
    timeout: Annotated[float, Meta(gt=0)] = 300
    """Seconds after which Agda is stopped in a check or a question. The gate has its own limit."""
    max_memory_mb: Annotated[int, Meta(gt=0)] | None = None
    """Resident memory at which one Agda is stopped. All together may take 3/4 of the machine's."""
    idle_timeout: Annotated[float, Meta(gt=0)] = 600
    """Seconds without a question after which a library's kept Agda is closed."""
