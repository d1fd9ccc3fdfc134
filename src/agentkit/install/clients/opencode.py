"""opencode."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from agentkit.install.clients.base import CALL_SECONDS, Client
from agentkit.install.pieces import JsonItem, MarkdownBlock
from agentkit.install.reconciling import Want
from agentkit.install.worktree import Worktree

_CONFIGURATIONS = (
    "opencode.json",
    "opencode.jsonc",
    ".opencode/opencode.json",
    ".opencode/opencode.jsonc",
)


class Opencode(Client):
    title = "opencode"
    signs = ("opencode.json", "opencode.jsonc", ".opencode")
    servers_key = "mcp"
    variable = re.compile(r"\{env:(?P<name>\w+)\}")

    def instruction(self, worktree: Worktree, text: str) -> Iterator[Want]:
        if worktree.may_edit("AGENTS.md"):
            yield worktree.want("AGENTS.md", MarkdownBlock(), text)
            # opencode reads CLAUDE.md only until an AGENTS.md appears.
            if worktree.is_users("CLAUDE.md") and not worktree.is_users("AGENTS.md"):
                yield self._listed(worktree, "CLAUDE.md")
        else:
            yield worktree.want(".opencode/agentkit.md", MarkdownBlock(), text)
            yield self._listed(worktree, ".opencode/agentkit.md")

    def servers_file(self, worktree: Worktree) -> str:
        usable = [name for name in _CONFIGURATIONS if worktree.may_edit(name)] or _CONFIGURATIONS
        if not all(worktree.may_edit(name) for name in _CONFIGURATIONS[:2]):
            usable = [name for name in usable if "/" in name] or usable
        return next(filter(worktree.exists, usable), usable[0])

    def server_entry(self, command: Sequence[str]) -> dict[str, Any]:
        return {"type": "local", "command": list(command), "timeout": CALL_SECONDS * 1000}

    def _listed(self, worktree: Worktree, name: str) -> Want:
        piece = JsonItem(keys=("instructions",), mark=name)
        return worktree.want(self.servers_file(worktree), piece, name)
