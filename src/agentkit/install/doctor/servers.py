"""Whether each client's server starts, and what the client still waits for."""

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from agentkit.errors import FileError
from agentkit.install.clients import CLIENTS
from agentkit.install.clients.base import BUILT_IN, Client, Registration
from agentkit.install.doctor.check import Check
from agentkit.install.doctor.checkers import compare_with_gate, version_of
from agentkit.install.doctor.login_shell import check_login_shell
from agentkit.install.doctor.probe import Answer, probe
from agentkit.install.servers import checker_of
from agentkit.install.worktree import Worktree
from agentkit.project.project import Project
from agentkit.project.worktrees import owning_root
from agentkit.terminal import counted
from agentkit.toolchain.detect import GateSetup

Answers = dict[object, Answer]


def check_clients(project: Project, setup: GateSetup, here: Worktree) -> Iterator[Check]:
    roots = project.checkout.worktrees()
    answers: Answers = {}
    for client in (CLIENTS[name] for name in project.settings.agents.clients):
        if client.uses_login_shell:
            yield from check_login_shell(client.title, setup)
        if not (file := client.servers_file(here)):
            continue
        own = list(filter(_is_ours, client.own_registrations(here)))
        shared = [
            each
            for each in filter(_is_ours, client.registrations(here.document(file)))
            if all(each.name != mine.name for mine in own)
        ]
        for registration in (*own, *shared):
            yield from _check_paths(client, registration, here.root, roots)
            yield from _check_server(project, setup, client, registration, answers)
        try:
            for approval in client.approvals([here.root, roots[0]], shared):
                message = f"{client.title}: {approval.missing}"
                yield Check("approval", "warning", message, approval.remedy)
        except FileError as fault:
            yield Check("approval", "unknown", f"{client.title}: {fault.cause}")


def _is_ours(registration: Registration) -> bool:
    """Other servers are none of agentkit's business, and are never started."""
    return registration.command[0] == "agentkit" or checker_of(registration) is not None


def _check_paths(
    client: Client, registration: Registration, root: Path, roots: list[Path]
) -> Iterator[Check]:
    words = [*registration.command, *registration.env.values(), registration.entry.get("cwd")]
    matches = (
        re.match(r"(?:--[\w-]+=|path:)?(/[^#:]+)", client.expand(str(word))) for word in words
    )
    for path in dict.fromkeys(Path(match[1]) for match in matches if match):
        holder = owning_root(roots, Path(os.path.realpath(path)))
        names = f"{_label(client, registration)} names {path}"
        remedy = (
            "Correct its entry. A server starts in the worktree, so a relative path follows it."
        )
        if holder and holder != root and path.is_dir():
            yield Check("path", "problem", f"{names}, which is in another worktree", remedy)
        # A missing file may be a log that the server will write.
        elif not path.exists() and not (path.suffix and path.parent.exists()):
            yield Check("path", "problem", f"{names}, which does not exist", remedy)


def _check_server(
    project: Project, setup: GateSetup, client: Client, registration: Registration, answers: Answers
) -> Iterator[Check]:
    label, entry = _label(client, registration), registration.entry
    if entry.get("enabled") is False or entry.get("disabled") is True:
        yield Check("server", "problem", f"{label} is switched off", "Enable it in its entry.")
        return
    command = tuple(map(client.expand, registration.command))
    env, built_in = client.server_environment(registration), command[:2] == BUILT_IN
    folder = project.root / client.expand(str(entry.get("cwd", ".")))
    key = (command, folder, frozenset(env.items()))
    answer = answers[key] = answers.get(key) or probe(command, env, folder, built_in)
    if not answer.tools:
        cause = f"does not start: {answer.failure}" if answer.failure else "lists no tools"
        yield Check(
            "server", "problem", f"{label} {cause}", f"Try it by hand: {shlex.join(command)}"
        )
        return
    tools = f"{counted(len(answer.tools), 'tool')}: {', '.join(answer.tools)}"
    yield Check("server", "ok", f"{label} starts, and lists {tools}")
    if answer.check_failure:
        message = f"{label} cannot check an empty module: {answer.check_failure}"
        remedy = f"See `gate.launcher` and `server.{checker_of(registration)}`."
        yield Check("checker", "problem", message, remedy)
    elif setup.profile.checker and checker_of(registration) in (setup.profile.checker, None):
        named = _named_agda(command)
        version = answer.checker_version or (
            named and version_of([named, "--version"], folder, env)
        )
        yield compare_with_gate(project, setup, label, version)


def _named_agda(command: tuple[str, ...]) -> str | None:
    """agda-mcp takes its Agda as `--agda-bin`."""
    words = [part for word in command for part in word.split("=", 1)]
    return words[words.index("--agda-bin") + 1] if "--agda-bin" in words[:-1] else None


def _label(client: Client, registration: Registration) -> str:
    return f"{client.title}'s `{registration.name}` server"
