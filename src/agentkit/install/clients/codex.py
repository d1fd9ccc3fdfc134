"""Codex."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from agentkit.checkers.registry import CHECKERS
from agentkit.install.clients.base import (
    CALL_SECONDS,
    START_SECONDS,
    Approval,
    Client,
    Registration,
    stdio_servers,
    takes_block,
    with_agents_md,
)
from agentkit.install.draft import real_path
from agentkit.install.notes import Note
from agentkit.install.pieces import MarkdownBlock, TomlTable, TomlWrap
from agentkit.install.pieces.base import Document, Keys, lookup
from agentkit.install.pieces.blocks import CODEX_INSTRUCTION_BYTES
from agentkit.install.pieces.jsonc import locate
from agentkit.install.pieces.toml import parse_toml
from agentkit.install.reconciling import Want
from agentkit.install.worktree import Worktree
from agentkit.project.clients import CODEX

_OVERRIDE = "AGENTS.override.md"
_HOOKS = ".codex/hooks.json"
# All that Codex hands to a server unless its entry names more.
_INHERITED = ("HOME", "LANG", "LC_ALL", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "TZ", "USER")
# What the recorder and a toolchain need beyond those.
_FORWARDED = (
    "AGENTKIT_SCRIPTED",
    "AGENTKIT_SESSION",
    *(name for checker in CHECKERS.values() for name in checker.setup_variables),
    "GHCRTS",
    "LOCALE_ARCHIVE",
    "NIX_PATH",
    "NIX_REMOTE",
    "NIX_SSL_CERT_FILE",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
)


class _Option(NamedTuple):
    key: str
    value: str
    otherwise: str


# `init` sets neither: approval is the user's, and a required server that fails stops Codex itself.
_HEADLESS = (
    _Option("required", "true", "does not wait for `{name}` to start"),
    _Option("default_tools_approval_mode", "approve", "refuses `{name}` tools that can write"),
)


class Codex(Client):
    title = CODEX.title
    signs = (CODEX.folder, _OVERRIDE)
    servers_key = "mcp_servers"
    uses_login_shell = True
    variable = re.compile("(?!)")  # Matches nothing: Codex expands no variables.

    def instruction(self, worktree: Worktree, text: str) -> Iterator[Want]:
        if worktree.is_users(_OVERRIDE):
            yield worktree.want(_OVERRIDE, MarkdownBlock(), text)
        elif takes_block(worktree, "AGENTS.md"):
            yield worktree.want("AGENTS.md", MarkdownBlock(), text)
        else:
            yield worktree.want(_OVERRIDE, MarkdownBlock(), with_agents_md(worktree, text))

    def obstacles(self, worktree: Worktree) -> Iterator[Note]:
        document = worktree.document("AGENTS.md")
        _, end = MarkdownBlock().span(document) or (0, 0)
        if len(document.text[:end].encode(errors="replace")) > CODEX_INSTRUCTION_BYTES:
            message = "Codex reads only the first 32 KiB, and the agentkit block ends later"
            yield Note("skipped", document.path, message, "Move the block to the top of the file.")

    def hooks_file(self, worktree: Worktree) -> str:
        return _HOOKS

    def servers_file(self, worktree: Worktree) -> str:
        return ".codex/config.toml"

    def server_entry(self, command: Sequence[str]) -> dict[str, Any]:
        return {
            **super().server_entry(command),
            "env_vars": list(_FORWARDED),
            "startup_timeout_sec": START_SECONDS,
            "tool_timeout_sec": CALL_SECONDS,
        }

    def server_piece(self, name: str) -> TomlTable:
        return TomlTable(keys=(self.servers_key, name))

    def wrap_piece(self, name: str) -> TomlWrap:
        return TomlWrap(keys=(self.servers_key, name))

    def register_by_hand(self, name: str, entry: Mapping[str, Any]) -> str:
        words = ["codex", "mcp", "add", name, "--", entry["command"], *entry["args"]]
        return f"Register it for yourself alone: {shlex.join(words)}"

    def own_registrations(self, worktree: Worktree) -> list[Registration]:
        project = self.registrations(worktree.document(self.servers_file(worktree)))
        own = stdio_servers(_user_config().get(self.servers_key))
        return [each for each in own if all(each.name != other.name for other in project)]

    def read(self, document: Document, keys: Keys) -> Any:
        return lookup(parse_toml(document), keys)

    def server_environment(self, registration: Registration) -> dict[str, str]:
        named = registration.entry.get("env_vars")
        passed = (*_INHERITED, *(named if isinstance(named, list) else ()))
        inherited = {name: value for name, value in os.environ.items() if name in passed}
        return inherited | registration.env

    def approvals(
        self, roots: Sequence[Path], servers: Sequence[Registration]
    ) -> Iterator[Approval]:
        config = _user_config()
        levels = (lookup(config, ("projects", str(root), "trust_level")) for root in roots)
        if "trusted" not in levels:
            yield Approval(
                "this folder is not trusted yet, so its server and hooks are ignored",
                "Start `codex` here, and trust it.",
            )
        if not any(_hooks_are_reviewed(config, root / _HOOKS) for root in roots):
            yield Approval(
                "Codex has saved no review of the hooks, and `codex exec` skips unreviewed ones",
                "Start `codex` here, and accept them when it asks.",
            )
        for server in servers:
            if unset := [each for each in _HEADLESS if each.key not in server.entry]:
                flags = (f"-c mcp_servers.{server.name}.{each.key}={each.value}" for each in unset)
                effects = ", and ".join(each.otherwise for each in unset)
                yield Approval(
                    f"`codex exec` {effects.format(name=server.name)}", f"Pass it {' '.join(flags)}"
                )


def _hooks_are_reviewed(config: dict[str, Any], path: Path) -> bool:
    """Codex records a review under the hook's file, event and position."""
    hooks = locate(Document(real_path(path)), ("hooks",))
    keys = [
        f"{path}:{label}:{position}:0"
        for event, label in (("SessionStart", "session_start"), ("Stop", "stop"))
        for position, group in enumerate(lookup(hooks and hooks.data, (event,)) or ())
        if "agentkit hook" in str(group)
    ]
    return bool(keys) and all(
        lookup(config, ("hooks", "state", key, "trusted_hash")) for key in keys
    )


def _user_config() -> dict[str, Any]:
    path = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "config.toml")
    return parse_toml(Document(real_path(path)))
