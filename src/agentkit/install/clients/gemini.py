"""Gemini CLI."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from agentkit.install.clients.base import CALL_SECONDS, HOOK_SECONDS, Approval, Client, Registration
from agentkit.install.draft import real_path
from agentkit.install.pieces import MarkdownBlock
from agentkit.install.pieces.base import Document
from agentkit.install.reconciling import Want
from agentkit.install.worktree import Worktree
from agentkit.project.clients import GEMINI

_SETTINGS = ".gemini/settings.json"


class Gemini(Client):
    title = GEMINI.title
    signs = ("GEMINI.md", GEMINI.folder)
    stop_event = "AfterAgent"
    hook_timeout = HOOK_SECONDS * 1000
    variable = re.compile(r"\$(\{)?(?P<name>\w+)(?(1)(?::-(?P<default>[^}]*))?\})")

    def instruction(self, worktree: Worktree, text: str) -> Iterator[Want]:
        listed = self.read(worktree.document(_SETTINGS), ("context", "fileName"))
        names = [
            name
            for name in (listed if isinstance(listed, list) else [listed])
            if isinstance(name, str) and re.fullmatch(r"\w[\w.-]*", name)
        ] or ["GEMINI.md"]
        best = min(names, key=lambda name: (not worktree.may_edit(name), name != "AGENTS.md"))
        yield worktree.want(best, MarkdownBlock(), text)

    def hooks_file(self, worktree: Worktree) -> str:
        return _SETTINGS

    def servers_file(self, worktree: Worktree) -> str:
        return _SETTINGS

    def server_entry(self, command: Sequence[str]) -> dict[str, Any]:
        return {**super().server_entry(command), "timeout": CALL_SECONDS * 1000}

    def approvals(
        self, roots: Sequence[Path], servers: Sequence[Registration]
    ) -> Iterator[Approval]:
        rules = self.read(Document(real_path(Path.home() / ".gemini/trustedFolders.json")), ())
        trusted = [
            Path(folder).parent if level == "TRUST_PARENT" else Path(folder)
            for folder, level in (rules.items() if isinstance(rules, dict) else ())
            if level != "DO_NOT_TRUST"
        ]
        if not any(roots[0].is_relative_to(folder) for folder in trusted):
            yield Approval("this folder is not trusted yet", "Start `gemini` here, and trust it.")
