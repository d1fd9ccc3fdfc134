from typing import Annotated

from msgspec import Meta, Struct


class GateSettings(Struct, frozen=True, kw_only=True):
    profile: str | None = None
    """A shipped profile's name, or the path of the project's own. Detected when unset."""
    launcher: str | None = None
    """What reaches the toolchain, such as `nix develop --command`."""
    commands: dict[str, str] = {}
    """Shell commands by gate name. The first is the acceptance command."""
    timeout: Annotated[float, Meta(gt=0)] | None = None
    """Seconds."""
