"""From `init`'s flags to the project's settings, and to the edits that save them."""

import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
import yaml

from agentkit.errors import AgentkitError
from agentkit.install.clients import detect_clients
from agentkit.install.draft import Blob, new_mode, real_path
from agentkit.install.pieces import Setting, WholeFile
from agentkit.install.pieces.base import Document, Keys, lookup, with_value
from agentkit.install.reconciling import Want
from agentkit.install.workflow import own_source
from agentkit.install.worktree import Worktree
from agentkit.project.project import Project
from agentkit.project.settings import Settings
from agentkit.project.settings.agents import ClientName, HookKind
from agentkit.rendering import render
from agentkit.toolchain.detect import gate_setup, split_launcher

Values = Mapping[Keys, Any]
_SCAFFOLDS = ("adr.md.j2", "report.md.j2", "skill.md.j2", "site")


@dataclass(frozen=True)
class Choices:
    clients: tuple[ClientName, ...] = ()
    gate: str | None = None
    launcher: str | None = None
    server: str | None = None
    hook: HookKind | None = None
    private: bool = False
    source: Path | None = None
    ci: bool = False
    new_worktree: bool = False
    """Only give this worktree the private install that the others have."""
    sources: tuple[str, ...] = ()
    """Folders and git URLs to add, after `source`."""
    without: tuple[str, ...] = ()
    newest: bool = False
    """Move each git source to its newest commit."""
    ci_source: str | None = None
    share: bool = False
    """Make the private install the team's."""
    record: bool = False


def flag_values(project: Project, choices: Choices, installed: tuple[ClientName, ...]) -> Values:
    """The settings that the flags change. `--agent` adds to the `installed` clients."""
    values: dict[Keys, Any] = {}
    launcher = choices.launcher
    if choices.gate is not None:
        found, command = split_launcher(choices.gate)
        if not command:
            raise AgentkitError("--gate is empty", "Name a command: --gate 'make check'")
        if launcher is None or found in (None, launcher):
            launcher = found if launcher is None else launcher
        else:
            command = choices.gate
        values["gate", "commands", next(iter(project.settings.gate.commands), "check")] = command
    if launcher is not None:
        values["gate", "launcher"] = launcher
    if choices.clients:
        before = project.settings.agents.clients or installed
        values["agents", "clients"] = list(dict.fromkeys((*before, *choices.clients)))
    if choices.server is not None:
        values["agents", "server"] = choices.server
    known = project.settings.agents.ci_source
    if ci_source := choices.ci_source or (choices.ci and not known and own_source()):
        values["agents", "ci_source"] = ci_source
    if choices.hook:
        values["agents", "commit_hook"] = choices.hook
    now = msgspec.json.decode(msgspec.json.encode(project.settings))
    return {keys: value for keys, value in values.items() if (lookup(now, keys) or "") != value}


def with_values(project: Project, values: Values) -> Project:
    data = msgspec.to_builtins(project.settings)
    for keys, value in values.items():
        data = with_value(data, keys, value)
    settings = msgspec.convert(data, Settings)
    for name, command in (("launcher", settings.gate.launcher), ("server", settings.agents.server)):
        _check_words(name, command)
    return replace(project, settings=settings)


def with_clients(project: Project, installed: tuple[ClientName, ...]) -> Project:
    clients = project.settings.agents.clients or installed or detect_clients(project.root)
    return with_values(project, {("agents", "clients"): clients})


def detected_values(project: Project, private: bool, source: Path | None) -> Values:
    """What a new settings file starts with, so that the user can see it and change it."""
    setup = gate_setup(project)
    values: dict[Keys, Any] = {}
    if setup.commands:
        values["gate", "profile"] = project.settings.gate.profile or setup.profile.name
    # A launcher that this machine lacks stays open, for the machines that have it.
    if setup.launcher or not setup.profile.launcher:
        values["gate", "launcher"] = setup.launcher
        values["gate", "commands"] = setup.commands
    if private:
        values["reports", "visibility"] = "private"
        # The install itself reads its sources. Reports and new skills know only this setting.
        if source and any((source / "templates" / name).exists() for name in _SCAFFOLDS):
            values["templates",] = str(source / "templates")
    return values


def settings_wants(worktree: Worktree, project: Project, flags: Values) -> Iterator[Want]:
    """The whole file while it is as `init` wrote it; after that, single values."""
    path = real_path(project.settings_path, follow=False)
    found = WholeFile().find(Document(path, worktree.draft))
    if found is None or (
        flags and found in [each.digest for each in worktree.ownership.pieces(path)]
    ):
        values = {"version": project.settings.version, **_changed(project.settings)}
        body = yaml.safe_dump(values, sort_keys=False, allow_unicode=True, width=1 << 20)
        text = render("agentkit.yaml.j2", settings=body)
        yield Want(path, WholeFile(), Blob(text.encode(), new_mode()))
    else:
        for keys, value in flags.items():
            yield Want(real_path(path), Setting(keys=keys), value)


def _changed(section: msgspec.Struct) -> dict[str, Any]:
    """The settings that differ from their defaults."""
    defaults, changed = type(section)(), {}
    for field in msgspec.structs.fields(section):
        value = getattr(section, field.name)
        if value != getattr(defaults, field.name):
            nested = isinstance(value, msgspec.Struct)
            changed[field.encode_name] = _changed(value) if nested else msgspec.to_builtins(value)
    return changed


def _check_words(name: str, command: str | None) -> None:
    try:
        if command and not shlex.split(command):
            raise ValueError("it is blank")
    except ValueError as error:
        raise AgentkitError(
            f"the {name} `{command}` is not a command ({str(error).lower()})",
            "Write it as you would in a shell.",
        ) from error
