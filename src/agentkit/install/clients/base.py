"""What an adapter says about its client. As it stands, it serves any that reads `AGENTS.md`."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from agentkit.install.draft import real_path
from agentkit.install.notes import Note
from agentkit.install.pieces import AnyPiece, JsonItem, JsonMember, JsonWrap, MarkdownBlock
from agentkit.install.pieces.base import Document, Keys
from agentkit.install.pieces.jsonc import locate
from agentkit.install.reconciling import Want
from agentkit.install.worktree import Worktree
from agentkit.project.clients import SHARED_SKILLS

BUILT_IN = ("agentkit", "serve")
CALL_SECONDS = 3600
"""`check_project` runs the gate, which outlasts the clients' own limits."""
START_SECONDS = 120
HOOK_SECONDS = 30


class Registration(NamedTuple):
    """A stdio MCP server in a client's configuration."""

    name: str
    command: tuple[str, ...]
    entry: Mapping[str, Any]

    @property
    def env(self) -> dict[str, str]:
        values = self.entry.get("env") or self.entry.get("environment")
        return (
            {name: str(value) for name, value in values.items()} if isinstance(values, dict) else {}
        )


class Approval(NamedTuple):
    """Something that only the user can grant, inside the client."""

    missing: str
    remedy: str


class Client:
    title = "another client"
    signs: tuple[str, ...] = ()
    skills_folder = SHARED_SKILLS
    servers_key = "mcpServers"
    stop_event = "Stop"
    hook_timeout = HOOK_SECONDS
    uses_login_shell = False
    variable = re.compile(r"\$\{(?P<name>\w+)(?::-(?P<default>[^}]*))?\}")
    """What the client expands in a server's entry."""

    def instruction(self, worktree: Worktree, text: str) -> Iterator[Want]:
        yield worktree.want("AGENTS.md", MarkdownBlock(), text)

    def hooks_file(self, worktree: Worktree) -> str | None:
        return None

    def servers_file(self, worktree: Worktree) -> str | None:
        return None

    def server_entry(self, command: Sequence[str]) -> dict[str, Any]:
        return {"command": command[0], "args": list(command[1:])}

    def server_piece(self, name: str) -> AnyPiece:
        return JsonMember(keys=(self.servers_key, name))

    def wrap_piece(self, name: str) -> AnyPiece:
        return JsonWrap(keys=(self.servers_key, name))

    def enable_server(self, worktree: Worktree, name: str) -> Iterator[Want]:
        return iter(())

    def register_by_hand(self, name: str, entry: Mapping[str, Any]) -> str:
        """The remedy where `init` cannot write the registration."""
        registration = json.dumps({self.servers_key: {name: entry}}, ensure_ascii=False)
        return f"Add this to its MCP configuration: {registration}"

    def registrations(self, document: Document) -> list[Registration]:
        return stdio_servers(self.read(document, (self.servers_key,)))

    def own_registrations(self, worktree: Worktree) -> list[Registration]:
        """Those in the user's own configuration that the client starts here."""
        return []

    def obstacles(self, worktree: Worktree) -> Iterator[Note]:
        """What, in the user's own files, keeps the client from seeing the install."""
        return iter(())

    def read(self, document: Document, keys: Keys) -> Any:
        value = locate(document, keys)
        return value.data if value else None

    def switched(self, files: Sequence[Path], keys: Keys, off: bool) -> Path | None:
        """The first of the files that sets the switch, if it sets it to `off`."""
        for file in files:
            if (value := self.read(Document(real_path(file)), keys)) is not None:
                return file if value is off else None
        return None

    def server_environment(self, registration: Registration) -> dict[str, str]:
        own = {name: self.expand(value) for name, value in registration.env.items()}
        return {**os.environ, **own}

    def expand(self, text: str) -> str:
        def value(match: re.Match[str]) -> str:
            default = match.groupdict().get("default")
            return os.environ.get(match["name"], match[0] if default is None else default)

        return self.variable.sub(value, text)

    def approvals(
        self, roots: Sequence[Path], servers: Sequence[Registration]
    ) -> Iterator[Approval]:
        """`roots` are this worktree and the main one."""
        return iter(())

    def agent_hooks(self, worktree: Worktree) -> Iterator[Want]:
        if not (name := self.hooks_file(worktree)):
            return
        for event, hook in (("SessionStart", "session-start"), (self.stop_event, "stop")):
            call = f"agentkit hook {hook}"
            # A teammate without agentkit, or with a broken one, is never held up.
            command = f"command -v agentkit >/dev/null && {call} || true"
            group = {
                "hooks": [{"type": "command", "command": command, "timeout": self.hook_timeout}]
            }
            yield worktree.want(name, JsonItem(keys=("hooks", event), mark=call), group)


def takes_block(worktree: Worktree, name: str) -> bool:
    """A private install keeps out of a file of the user's that is, or may yet be, committed."""
    return worktree.may_edit(name) and not (worktree.private and worktree.is_users(name))


def with_agents_md(worktree: Worktree, text: str) -> str:
    """For a file that hides `AGENTS.md`. No client follows an import in every case."""
    copy = worktree.document("AGENTS.md").text.replace("<!-- agentkit:", "<!-- ")
    return (
        f"{text}\nThe rest is a copy of `AGENTS.md`. Read that file too: it may be newer.\n\n{copy}"
    )


def stdio_servers(entries: Any) -> list[Registration]:
    found = []
    for name, entry in entries.items() if isinstance(entries, dict) else ():
        command = entry.get("command") if isinstance(entry, dict) else None
        if isinstance(command, str) and isinstance(arguments := entry.get("args", []), list):
            command = [command, *arguments]
        if command and isinstance(command, list) and all(isinstance(word, str) for word in command):
            found.append(Registration(name, tuple(command), entry))
    return found
