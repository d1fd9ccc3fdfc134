from typing import Annotated

from msgspec import Meta, Struct

Command = Annotated[str, Meta(min_length=1)]


class GateSettings(Struct, frozen=True, kw_only=True):
    profile: str | None = None
    """A shipped profile's name, or the path of the project's own. Detected when unset."""
    launcher: str | None = None
    """What reaches the toolchain, such as `nix develop --command`."""
    commands: dict[str, Command] = {}
    """Shell commands by gate name. The first is the acceptance command."""
    commit: str | None = None
    """The gate that the commit hook runs, if not the first or the profile's choice."""
    covers: dict[str, tuple[str, ...]] = {}
    """By gate name, globs of the files that it alone must check. With none, it checks no proofs."""
    timeout: Annotated[float, Meta(gt=0)] | None = None
    """Seconds after which a gate is stopped. There is no limit when unset."""
    strict: bool = False
    """Whether findings fail every gate, as with `--strict`. The commit hook obeys it too."""
    expected_failures: tuple[str, ...] = ()
    """Globs of files that the checker is meant to reject, and of make targets meant to fail."""
    exclude: tuple[str, ...] = ()
    """Globs of source files that need not be checked, and in which nothing is reported."""
    inert: tuple[str, ...] = ()
    """Globs of further paths that cannot change a verdict. A proof file is never inert."""
    sources: tuple[str, ...] = ()
    """Globs of paths that the gate reads, although the profile calls them inert."""
    outputs: tuple[str, ...] = ()
    """Globs of untracked or ignored files that the gate itself writes."""
    caches: tuple[str, ...] = ()
    """Globs of ignored files and folders to copy into a checkout that lacks them."""
    harmless_variables: tuple[str, ...] = ()
    """Globs of environment variables that the recipe reads, and that cannot change a verdict."""
    watch: bool = True
    """Whether a wrapper, first on PATH, notes the checker's exits and coverage."""
