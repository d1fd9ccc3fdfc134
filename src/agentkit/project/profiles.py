"""Profiles: what agentkit knows about a checker or a client project, kept as data in `gate/`."""

from functools import cache
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct, structs

from agentkit.errors import AgentkitError
from agentkit.project.settings.gate import Command
from agentkit.project.typed_yaml import load_typed
from agentkit.resources import shipped

PROFILE_VERSION = 1
FALLBACK_PROFILE = "command"

# Relative to the root, and without `**`, so that matching never walks a large tree.
RelativeGlob = Annotated[str, Meta(pattern=r"^(?!.*\*\*)[^/]")]

_INHERITED_LISTS = ("inert", "outputs", "caches", "locks", "exclude", "expected_failures")


class Profile(Struct, frozen=True, kw_only=True):
    version: Literal[1] = 1
    name: str
    extends: str | None = None
    """A shipped profile. Its checker is the default, and its lists of paths are added to."""
    checker: str | None = None
    """A key of `checkers.registry.CHECKERS`; None for a command of unknown kind."""
    markers: tuple[RelativeGlob, ...] = ()
    """Globs, of which one must match in the root for the profile to be detected."""
    priority: int = 0
    """Among detected profiles, the highest wins."""
    launcher: str | None = None
    commands: dict[str, Command] = {}
    """By gate name, the acceptance command first."""
    commit: str | None = None
    """The gate for commits, where the first is too slow for that."""
    covers: dict[str, tuple[str, ...]] = {}
    """By gate name, globs of the files that it alone must check. With none, it checks no proofs."""
    fallbacks: dict[RelativeGlob, Command] = {}
    """Without `commands` or a `check` target: the command of the first glob that matches.

    `{}` in the command stands for the matching file.
    """
    inert: tuple[str, ...] = ()
    """Globs of paths that cannot change a verdict."""
    outputs: tuple[str, ...] = ()
    """Globs of untracked or ignored files that the gate itself writes."""
    caches: tuple[str, ...] = ()
    """Globs of what a checkout may copy from a sibling, since the checker validates it."""
    locks: tuple[RelativeGlob, ...] = ()
    """Files that pin the toolchain."""
    jobs: Annotated[int, Meta(ge=1)] | None = None
    """How many modules a cold run may check at once, if the checker can. It costs memory."""
    exclude: tuple[str, ...] = ()
    expected_failures: tuple[str, ...] = ()
    instruction: str = ""
    """Markdown that is added to the standing instruction."""
    skills: tuple[str, ...] = ()
    """Skills that `init` installs although it would not choose them."""
    skip_skills: tuple[str, ...] = ()
    binary_caches: dict[str, str] = {}
    """Nix substituters for the generated workflow: each URL, with its public key."""


def load_profile(name: str, home: Path) -> Profile:
    """A shipped profile by name, or the YAML file at `name`, relative to `home`."""
    return _read(profile_path(name, home)) if _is_a_file(name) else _shipped_profile(name)


def profile_path(name: str, home: Path) -> Path:
    return home / Path(name).expanduser() if _is_a_file(name) else shipped("gate") / f"{name}.yaml"


def shipped_profiles() -> list[Profile]:
    return [_shipped_profile(name) for name in _shipped_names()]


def detect_profile(root: Path) -> Profile:
    profiles = shipped_profiles()
    found = [each for each in profiles if any(any(root.glob(glob)) for glob in each.markers)]
    return max(found, key=lambda each: each.priority, default=_shipped_profile(FALLBACK_PROFILE))


def _is_a_file(name: str) -> bool:
    return name.lower().endswith((".yaml", ".yml"))


def _shipped_names() -> list[str]:
    return sorted(path.stem for path in shipped("gate").glob("*.yaml"))


@cache
def _shipped_profile(name: str) -> Profile:
    if name not in (known := _shipped_names()):
        raise AgentkitError(
            f"there is no profile named `{name}`",
            f"The shipped ones are {', '.join(known)}. `gate.profile` may also be the path of "
            "a .yaml file.",
        )
    return _read(shipped("gate") / f"{name}.yaml")


def _read(path: Path) -> Profile:
    profile = load_typed(path, Profile, newest_version=PROFILE_VERSION)
    if profile.extends is None:
        return profile
    base = _shipped_profile(profile.extends)
    return structs.replace(
        profile,
        checker=profile.checker or base.checker,
        launcher=profile.launcher or base.launcher,
        commands=profile.commands or base.commands,
        commit=profile.commit or base.commit,
        covers=base.covers | profile.covers,
        jobs=profile.jobs or base.jobs,
        fallbacks=profile.fallbacks or base.fallbacks,
        instruction="\n".join(filter(None, (base.instruction, profile.instruction))),
        skills=base.skills + profile.skills,
        skip_skills=(*sorted({*base.skip_skills} - {*profile.skills}), *profile.skip_skills),
        binary_caches=base.binary_caches | profile.binary_caches,
        **{name: getattr(base, name) + getattr(profile, name) for name in _INHERITED_LISTS},
    )
