"""Claude Code."""

import json
import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from agentkit.install.clients.base import (
    BUILT_IN,
    CALL_SECONDS,
    Approval,
    Client,
    Registration,
    stdio_servers,
    with_agents_md,
)
from agentkit.install.draft import Blob, Symlink, real_path
from agentkit.install.notes import Note
from agentkit.install.pieces import JsonItem, Link, MarkdownBlock
from agentkit.install.pieces.base import Document, lookup
from agentkit.install.reconciling import Want
from agentkit.install.worktree import Worktree
from agentkit.project.checkout import find_checkout
from agentkit.project.clients import CLAUDE

_RULE = ".claude/rules/agentkit.md"
_LOCAL_SETTINGS = ".claude/settings.local.json"


class Claude(Client):
    title = CLAUDE.title
    signs = ("CLAUDE.md", "CLAUDE.local.md", CLAUDE.folder, ".mcp.json")
    skills_folder = CLAUDE.skills_folder

    def instruction(self, worktree: Worktree, text: str) -> Iterator[Want]:
        own = next(
            (name for name in ("CLAUDE.md", ".claude/CLAUDE.md") if worktree.exists(name)), None
        )
        # Claude reads AGENTS.md only until a CLAUDE.md or a CLAUDE.local.md appears.
        would_hide = own is None and worktree.holds_users_text("AGENTS.md")
        if worktree.private:
            yield _private_instruction(worktree, text, would_hide)
        elif would_hide or _has_our_link(worktree):
            # A link, since an import is skipped when a headless session starts in a subfolder.
            yield worktree.want("CLAUDE.md", Link(), Symlink("AGENTS.md"))
            yield worktree.want("AGENTS.md", MarkdownBlock(), text)
        elif own == "CLAUDE.md" and re.fullmatch(r"\s*@AGENTS\.md\s*", worktree.document(own).text):
            yield worktree.want("AGENTS.md", MarkdownBlock(), text)
        else:
            yield worktree.want(own or "CLAUDE.md", MarkdownBlock(), text)

    def hooks_file(self, worktree: Worktree) -> str:
        return _LOCAL_SETTINGS if worktree.private else ".claude/settings.json"

    def servers_file(self, worktree: Worktree) -> str:
        return ".mcp.json"

    def server_entry(self, command: Sequence[str]) -> dict[str, Any]:
        entry = {**super().server_entry(command), "timeout": CALL_SECONDS * 1000}
        # Otherwise a headless session's first turn is not told of the tools. These few are small.
        return {**entry, "alwaysLoad": True} if tuple(command) == BUILT_IN else entry

    def enable_server(self, worktree: Worktree, name: str) -> Iterator[Want]:
        # In a shared file this would approve the server for teammates, who decide for themselves.
        if worktree.private:
            piece = JsonItem(keys=("enabledMcpjsonServers",), mark=name)
            yield worktree.want(_LOCAL_SETTINGS, piece, name)

    def register_by_hand(self, name: str, entry: Mapping[str, Any]) -> str:
        words = [CLAUDE.program, "mcp", "add-json", "--scope", "local", name, json.dumps(entry)]
        return f"Register it for yourself alone: {shlex.join(words)}"

    def own_registrations(self, worktree: Worktree) -> list[Registration]:
        main = find_checkout(worktree.root).worktrees()[0]
        return stdio_servers(lookup(_projects(), (str(main), "mcpServers")))

    def obstacles(self, worktree: Worktree) -> Iterator[Note]:
        for name in (self.servers_file(worktree), self.hooks_file(worktree)):
            document = worktree.document(name)
            try:
                json.loads(document.text.rstrip() or "{}")
            except (ValueError, RecursionError) as error:
                line = getattr(error, "lineno", 1)
                message = f"is not strict JSON (line {line}), so Claude Code ignores all of it"
                yield Note(
                    "skipped", document.path, message, "Take out comments and trailing commas."
                )

    def approvals(
        self, roots: Sequence[Path], servers: Sequence[Registration]
    ) -> Iterator[Approval]:
        projects = _projects()
        folders = [folder for root in roots for folder in (root, *root.parents)]
        if not any(lookup(projects, (str(each), "hasTrustDialogAccepted")) for each in folders):
            yield Approval("this folder is not trusted yet", "Start `claude` here, and accept.")
        files = [roots[0] / _LOCAL_SETTINGS, roots[0] / ".claude/settings.json"]
        files.append(
            Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude", "settings.json")
        )
        sources = [self.read(Document(real_path(path)), ()) for path in files]
        if file := self.switched(files, ("disableAllHooks",), off=True):
            yield Approval(f"`disableAllHooks` in {file} switches the hooks off", "Take it out.")
        sources += [lookup(projects, (str(root),)) for root in roots]
        for name in (server.name for server in servers):
            if _is_listed(sources, "disabledMcpjsonServers", name):
                yield Approval(f"`{name}` was declined", "Run `claude mcp reset-project-choices`.")
            elif not _is_listed(sources, "enabledMcpjsonServers", name) and not any(
                lookup(source, ("enableAllProjectMcpServers",)) for source in sources
            ):
                yield Approval(
                    f"`{name}` is not approved yet", "Start `claude` here, and approve it."
                )


def _private_instruction(worktree: Worktree, text: str, would_hide: bool) -> Want:
    linked = worktree.links_out(".claude")
    # A rule hides nothing, but is read only if it really lies in this folder or in one above.
    places = (folder / _RULE for folder in (worktree.root, *worktree.root.parents))
    if (linked or would_hide) and real_path(worktree.root / _RULE) in places:
        return worktree.want(_RULE, MarkdownBlock(), text)
    if would_hide:
        return worktree.want("CLAUDE.local.md", MarkdownBlock(), with_agents_md(worktree, text))
    return worktree.want(
        ".claude/CLAUDE.md" if linked else "CLAUDE.local.md", MarkdownBlock(), text
    )


def _has_our_link(worktree: Worktree) -> bool:
    node = worktree.draft[worktree.root / "CLAUDE.md"]
    replaced = isinstance(node, Blob) and node.data != b"AGENTS.md"
    return worktree.owns("CLAUDE.md", Link()) and not replaced


def _projects() -> Any:
    """What Claude remembers for each folder. The file is its own, and can be large."""
    path = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json")
    try:
        return lookup(json.loads(path.read_bytes()), ("projects",))
    except (OSError, ValueError):
        return None


def _is_listed(sources: Sequence[Any], key: str, name: str) -> bool:
    lists = (lookup(source, (key,)) for source in sources)
    return any(isinstance(names, list) and name in names for names in lists)
