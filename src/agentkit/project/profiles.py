"""Profiles: what agentkit knows about a checker or a client project, kept as data in `gate/`."""

from pathlib import Path

from msgspec import Struct

from agentkit.errors import AgentkitError
from agentkit.project.typed_yaml import load_typed
from agentkit.resources import shipped

FALLBACK_PROFILE = "command"


class Profile(Struct, frozen=True, kw_only=True):
    name: str
    checker: str | None = None
    """A key of `checkers.CHECKERS`; None for a command of unknown kind."""
    markers: tuple[str, ...] = ()
    """Globs, of which one must match in the root for the profile to be detected."""
    priority: int = 0
    """Among detected profiles, the highest wins."""
    launcher: str | None = None
    commands: dict[str, str] = {}
    inert: tuple[str, ...] = ()
    """Globs of paths that cannot change a verdict."""


def load_profile(name: str, home: Path) -> Profile:
    """A shipped profile by name, or the YAML file at `name`, relative to `home`."""
    if name.endswith((".yaml", ".yml")):
        return load_typed(home / name, Profile)
    known = {path.stem: path for path in sorted(shipped("gate").glob("*.yaml"))}
    if name not in known:
        raise AgentkitError(
            f"there is no profile named `{name}`",
            f"Set `gate.profile` to one of {', '.join(known)}, or to the path of a .yaml file.",
        )
    return load_typed(known[name], Profile)


def detect_profile(root: Path) -> Profile:
    profiles = (load_typed(path, Profile) for path in sorted(shipped("gate").glob("*.yaml")))
    found = [each for each in profiles if any(any(root.glob(glob)) for glob in each.markers)]
    return (
        max(found, key=lambda each: each.priority)
        if found
        else load_profile(FALLBACK_PROFILE, root)
    )
