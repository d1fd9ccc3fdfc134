"""agentkit's folders in the user's home, where the XDG specification puts them."""

import os
from pathlib import Path
from typing import Literal

_DEFAULTS = {"cache": ".cache", "data": ".local/share", "state": ".local/state"}


def user_folder(kind: Literal["cache", "data", "state"]) -> Path:
    """It may not exist yet."""
    named = Path(os.environ.get(f"XDG_{kind.upper()}_HOME", ""))
    return (named if named.is_absolute() else Path.home() / _DEFAULTS[kind]) / "agentkit"
