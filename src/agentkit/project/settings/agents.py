from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta, Struct

from agentkit.project.clients import OTHER_CLIENT, client_names

# Settings are validated against the table, which a type checker cannot read.
if TYPE_CHECKING:
    ClientName = str
else:
    ClientName = Literal[(*client_names(), OTHER_CLIENT)]
HookKind = Literal["git", "pre-commit", "none"]


class AgentSettings(Struct, frozen=True, kw_only=True):
    clients: tuple[ClientName, ...] = ()
    """The clients that `init` installs for. When unset, those that the project shows signs of."""
    server: str | None = None
    """The command of an MCP server to register in place of the built-in one."""
    commit_hook: HookKind | None = None
    """How commits are gated. When unset, `pre-commit` where the project uses it, else `git`."""
    ci_source: str | None = None
    """Where the generated workflow gets agentkit, as pip names it: `git+URL@COMMIT`."""
    sources: tuple[Annotated[str, Meta(min_length=1)], ...] = ()
    """Git URLs and folders of skills and instruction, as `init --from` adds them. The last wins."""
    skills: tuple[str, ...] = ()
    """The names of skills that `init` installs although it would not choose them."""
    skip_skills: tuple[str, ...] = ()
    """The names of skills that `init` leaves out."""
