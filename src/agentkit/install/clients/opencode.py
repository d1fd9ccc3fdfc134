"""opencode."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from agentkit.install.clients.base import CALL_SECONDS, Client, takes_block
from agentkit.install.pieces import JsonItem, MarkdownBlock
from agentkit.install.reconciling import Want
from agentkit.install.worktree import Worktree
from agentkit.project.clients import OPENCODE

_IN_ROOT = ("opencode.json", "opencode.jsonc")
_IN_FOLDER = (".opencode/opencode.json", ".opencode/opencode.jsonc")


class Opencode(Client):
    title = OPENCODE.title
    signs = (*_IN_ROOT, OPENCODE.folder)
    servers_key = "mcp"
    variable = re.compile(r"\{env:(?P<name>\w+)\}")

    def instruction(self, worktree: Worktree, text: str) -> Iterator[Want]:
        if takes_block(worktree, "AGENTS.md"):
            yield worktree.want("AGENTS.md", MarkdownBlock(), text)
            # opencode reads CLAUDE.md only until an AGENTS.md appears.
            if worktree.holds_users_text("CLAUDE.md") and not worktree.is_users("AGENTS.md"):
                yield self._listed(worktree, "CLAUDE.md")
        else:
            yield worktree.want(".opencode/agentkit.md", MarkdownBlock(), text)
            yield self._listed(worktree, ".opencode/agentkit.md")

    def servers_file(self, worktree: Worktree) -> str:
        # Beside a tracked file in the root, a private install uses `.opencode/`.
        root_is_free = all(worktree.may_edit(name) for name in _IN_ROOT)
        names = (*_IN_ROOT, *_IN_FOLDER) if root_is_free else _IN_FOLDER
        return next(filter(worktree.exists, names), names[0])

    def server_entry(self, command: Sequence[str]) -> dict[str, Any]:
        return {"type": "local", "command": list(command), "timeout": CALL_SECONDS * 1000}

    def _listed(self, worktree: Worktree, name: str) -> Want:
        piece = JsonItem(keys=("instructions",), mark=name)
        return worktree.want(self.servers_file(worktree), piece, name)
