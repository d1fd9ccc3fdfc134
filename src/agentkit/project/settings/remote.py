from typing import Annotated

from msgspec import Meta, Struct

HOST_VARIABLE = "AGENTKIT_REMOTE"
HOST_PATTERN = r"^\w[\w.@+-]*$"


class RemoteSettings(Struct, frozen=True, kw_only=True):
    host: Annotated[str, Meta(pattern=HOST_PATTERN)] | None = None
    """The machine for the gate and the server's checker, as ssh names it. This one if unset."""
    ssh: Annotated[tuple[str, ...], Meta(min_length=1)] = ("ssh",)
    """The ssh program, with any options."""
    folder: Annotated[str, Meta(pattern=r"^[^\n]+$")] = ".cache/agentkit/remote"
    """Where the copies lie on that machine, from its home folder."""
    patience: Annotated[int, Meta(ge=2)] = 30
    """Seconds of silence after which the connection counts as lost, and its run is stopped."""
