"""Which gate a request means."""

import difflib
import math
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from agentkit.checkers.checker import Checker
from agentkit.checkers.registry import CHECKERS
from agentkit.errors import AgentkitError
from agentkit.project.profiles import Profile
from agentkit.project.project import Project
from agentkit.project.settings.remote import RemoteSettings
from agentkit.sources.globs import Globs
from agentkit.toolchain.detect import gate_setup


@dataclass(frozen=True)
class Gate:
    name: str | None
    """None for a command given on the spot, which is never the project's own gate."""
    command: str
    launcher: str | None
    profile: Profile
    primary: bool = True
    timeout: float | None = None
    strict: bool = False
    audit: bool = True
    own_files: tuple[str, ...] = ()
    """Globs of the only files that it has to check."""
    others_files: tuple[str, ...] = ()
    """Globs of files that other gates have to check."""
    remote: RemoteSettings | None = None

    def files_to_check(self, paths: Iterable[str]) -> list[str]:
        if self.own_files:
            return list(filter(Globs(self.own_files).__contains__, paths))
        others = Globs(self.others_files)
        return [path for path in paths if path not in others]

    @property
    def checker(self) -> Checker | None:
        return CHECKERS[self.profile.checker] if self.profile.checker else None

    @property
    def acceptance(self) -> bool:
        return self.name is not None and self.audit


def resolve_gate(
    project: Project,
    name: str | None = None,
    command: Sequence[str] = (),
    *,
    timeout: float | None = None,
    strict: bool = False,
    audit: bool = True,
    for_commit: bool = False,
) -> Gate:
    setup, settings = gate_setup(project), project.settings.gate
    if command and name:
        raise AgentkitError(
            f"both the gate `{name}` and a command were given", "Give one of the two."
        )
    if strict and not audit:
        raise AgentkitError("`--strict` needs the audit", "Leave out `--no-audit`.")
    if timeout is not None and not 0 < timeout < math.inf:
        raise AgentkitError(f"{timeout:g} cannot be a timeout", "Give a number of seconds above 0.")
    _check_quoting(setup.launcher or "")
    for key, names in (("covers", settings.covers), ("commit", filter(None, [settings.commit]))):
        if unknown := sorted(set(names) - setup.commands.keys()):
            raise AgentkitError(
                f"`gate.{key}` names `{unknown[0]}`, which is no gate",
                f"This project has: {', '.join(setup.commands) or 'none'}. Mend agentkit.yaml.",
            )
    if for_commit and not command:
        name = name or setup.commit_gate
    name = None if command else _choose(project, setup.commands, name)
    return Gate(
        name=name,
        command=shlex.join(command) if name is None else setup.commands[name],
        launcher=setup.launcher or None,
        profile=setup.profile_of(name),
        primary=name in (None, next(iter(setup.commands), None)),
        timeout=timeout or settings.timeout,
        strict=audit and (strict or settings.strict),
        audit=audit,
        remote=setup.remote,
        own_files=setup.covers.get(name, ()) if name else (),
        others_files=tuple(glob for globs in setup.covers.values() for glob in globs if name),
    )


def _choose(project: Project, commands: dict[str, str], name: str | None) -> str:
    if not commands:
        raise AgentkitError(
            f"no gate was found in {project.root}",
            "Name the acceptance command: agentkit init --gate 'make check'",
        )
    if name is None or name in commands:
        name = next(iter(commands)) if name is None else name
        if not commands[name].strip():
            raise AgentkitError(
                f"the gate `{name}` is blank", "Give it a command in agentkit.yaml."
            )
        return name
    nearest = difflib.get_close_matches(name, commands, n=1)
    hint = f"Did you mean `{nearest[0]}`? " if nearest else ""
    raise AgentkitError(
        f"there is no gate named `{name}`",
        f"{hint}This project has: {', '.join(commands)}. Any other command goes after `--`.",
    )


def _check_quoting(launcher: str) -> None:
    try:
        shlex.split(launcher)
    except ValueError as error:
        raise AgentkitError(
            f"the launcher `{launcher}` is no shell command: {str(error).lower()}",
            "Mend `gate.launcher` in agentkit.yaml.",
        ) from error
