"""Which MCP server each client gets: its own, wrapped in the recorder, or one that init adds."""

import re
import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agentkit.checkers.registry import DEFAULT_CHECKER, checker_names, has_driver
from agentkit.install.clients.base import BUILT_IN, Client, Registration
from agentkit.install.notes import Note
from agentkit.install.pieces.base import recorder_words
from agentkit.install.reconciling import Want
from agentkit.install.worktree import Worktree
from agentkit.runs.redaction import find_leaks

_CHECKER = f"({'|'.join(checker_names())})4?"
_NAME = re.compile(rf"(?:mcp[-_])?{_CHECKER}(?:[-_](?:lsp|mcp|server))*", re.IGNORECASE)
_PROGRAM = re.compile(
    rf"(?<![a-z])(?:{_CHECKER}(?:[-_]lsp)?[-_]mcp|mcp[-_](?:server[-_])?{_CHECKER}(?![a-z]))",
    re.IGNORECASE,
)


class Server(NamedTuple):
    name: str
    command: tuple[str, ...]


class ServerPlan(NamedTuple):
    wants: list[Want]
    name: str | None
    """For the instruction to mention."""


def checker_of(registration: Registration) -> str | None:
    """The checker that the server's name or program names. None for any other server."""
    programs = (_PROGRAM.search(word) for word in registration.command)
    match = _NAME.fullmatch(registration.name) or next(filter(None, programs), None)
    if match:
        return next(filter(None, match.groups())).lower()
    if registration.command[:2] != BUILT_IN:
        return None
    return next(filter(has_driver, registration.command), DEFAULT_CHECKER)


def plan_servers(
    worktree: Worktree, clients: Sequence[Client], checker: str | None, chosen: str | None
) -> ServerPlan:
    """`chosen` is the command from `--server`."""
    existing = {client: _users_servers(worktree, client) for client in clients}
    fitting = {
        client: [each for each in found if not has_driver(checker) or checker_of(each) == checker]
        for client, found in existing.items()
    }
    known = [
        each
        for client, found in fitting.items()
        if found and not worktree.is_personal(client.servers_file(worktree) or "")
        for each in found
    ]
    default = _default_server(checker, chosen, known)
    if checker and not default and not any(existing.values()):
        message = f"no {checker} MCP server is registered, and the built-in one does not serve it"
        remedy = "The gate and reports work without one. To add one: agentkit init --server CMD"
        worktree.notes.append(Note("advice", None, message, remedy))
    wants: list[Want] = []
    for client in clients:
        taken = [each.name for each in fitting[client]]
        needed = (
            default if not taken or (chosen and default and default.name not in taken) else None
        )
        if chosen and taken and not needed:
            message = f"{client.title} keeps its own `{taken[0]}` server, in place of `{chosen}`"
            worktree.notes.append(Note("yours", None, message, "Remove that entry to switch."))
        wants += _register(worktree, client, existing[client], needed)
    first = known[0] if known and not chosen else default
    return ServerPlan(wants, first.name if first else None)


def _users_servers(worktree: Worktree, client: Client) -> list[Registration]:
    if not (file := client.servers_file(worktree)):
        return []
    return [
        each
        for each in client.registrations(worktree.document(file))
        if checker_of(each)
        and not (
            each.command[0] == "agentkit" and worktree.owns(file, client.server_piece(each.name))
        )
    ]


def _default_server(
    checker: str | None, chosen: str | None, known: Sequence[Registration]
) -> Server | None:
    if chosen:
        return _recorded(checker or DEFAULT_CHECKER, shlex.split(chosen))
    for registration in filter(_is_portable, known):
        return _recorded(registration.name, registration.command)
    if not (checker and has_driver(checker)):
        return None
    naming = () if checker == DEFAULT_CHECKER else ("--name", checker)
    return Server(checker, (*BUILT_IN, *naming))


def _recorded(name: str, command: Sequence[str]) -> Server:
    prefix = () if command[0] == "agentkit" else recorder_words(name)
    return Server(name, (*prefix, *command))


def _is_portable(registration: Registration) -> bool:
    """Whether its command means the same to another client, and may enter a tracked file."""
    local = any(re.search(r"(?:^|[=:])[/~]|\$|\{env:", word) for word in registration.command)
    extras = registration.env or registration.entry.get("cwd")
    return not (local or extras or find_leaks(" ".join(registration.command)))


def _register(
    worktree: Worktree, client: Client, existing: Sequence[Registration], new: Server | None
) -> Iterator[Want]:
    file = client.servers_file(worktree)
    if file is None or not worktree.may_edit(file):
        worktree.notes.extend(_by_hand(worktree, client, file, existing, new))
        return
    for registration in existing:
        piece = client.wrap_piece(registration.name)
        if registration.command[0] != "agentkit" or worktree.owns(file, piece):
            yield worktree.want(file, piece)
    if new:
        yield worktree.want(file, client.server_piece(new.name), client.server_entry(new.command))
        yield from client.enable_server(worktree, new.name)


def _by_hand(
    worktree: Worktree,
    client: Client,
    file: str | None,
    existing: Sequence[Registration],
    new: Server | None,
) -> Iterator[Note]:
    entries = {new.name: client.server_entry(new.command)} if new else {}
    for each in existing:
        if each.command[0] != "agentkit":
            wrapped = _recorded(each.name, each.command).command
            entries[each.name] = {**each.entry, **client.server_entry(wrapped)}
    for done in client.own_registrations(worktree) if entries else ():
        if done.command[0] == "agentkit":
            entries.pop(done.name, None)
    for name, entry in entries.items():
        remedy = client.register_by_hand(name, entry)
        if file is None:
            yield Note(
                "advice",
                None,
                f"the `{name}` server is yours to register in {client.title}",
                remedy,
            )
        else:
            message = f"is tracked, so {client.title}'s calls to `{name}` are not logged"
            yield Note("skipped", worktree.root / file, message, remedy)
