"""Gemini CLI."""

import os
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
        home = Path(os.environ.get("GEMINI_CLI_HOME") or Path.home(), GEMINI.folder)
        files = [roots[0] / _SETTINGS, home / "settings.json"]
        if file := self.switched(files, ("hooksConfig", "enabled"), off=False):
            yield Approval(
                f"`hooksConfig.enabled` in {file} switches the hooks off", "Take it out."
            )
        for file in files:
            if "agentkit hook" in str(
                self.read(Document(real_path(file)), ("hooksConfig", "disabled"))
            ):
                yield Approval(f"`hooksConfig.disabled` in {file} lists a hook", "Take it out.")
        rules = self.read(Document(real_path(home / "trustedFolders.json")), ())
        folder, level = _deciding_rule(rules if isinstance(rules, dict) else {}, roots[0])
        if level is None:
            yield Approval("this folder is not trusted yet", "Start `gemini` here, and trust it.")
        elif level == "DO_NOT_TRUST":
            yield Approval(
                f"{folder} is marked DO_NOT_TRUST, so the server and hooks are ignored",
                "Start `gemini` here, and trust it with `/permissions`.",
            )


def _deciding_rule(rules: dict[str, Any], root: Path) -> tuple[str, Any]:
    """Of the rules that cover the folder, Gemini follows the one with the longest path."""
    covering = (
        (folder, level)
        for folder, level in rules.items()
        if root.is_relative_to(
            real_path(Path(folder).parent if level == "TRUST_PARENT" else Path(folder))
        )
    )
    return max(covering, key=lambda rule: len(rule[0]), default=("", None))
