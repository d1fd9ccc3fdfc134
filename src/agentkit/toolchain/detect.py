"""Finding a project's acceptance command."""

import os
import re
import shlex
import shutil
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from msgspec import structs

from agentkit.checkers.registry import CHECKERS
from agentkit.errors import AgentkitError, FileError
from agentkit.project.profiles import Profile, detect_profile, load_profile
from agentkit.project.project import Project
from agentkit.project.settings.remote import HOST_PATTERN, HOST_VARIABLE, RemoteSettings
from agentkit.toolchain.nested import library_folders, nested_profile

NIX_LAUNCHER = "nix develop --command"

MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_RULE = re.compile(rb"^([^\s:=#][^:=#\n]*):(?!:?=)", re.MULTILINE)
# Each ends at the word after which the command begins.
_LAUNCHER = re.compile(
    r"\s*((?:nix (?:develop|shell)(?: [^\s;&|]+)*? (?:--command|-c)"
    r"|(?:opam exec|guix shell|devenv shell|mise exec)(?: [^\s;&|]+)*? --"
    r"|direnv exec [^\s;&|]+))\s+(\S.*)",
    re.DOTALL,
)


@dataclass(frozen=True)
class GateSetup:
    profile: Profile
    launcher: str | None
    commands: dict[str, str]
    """By gate name, the acceptance command first. Empty when none was found."""
    commit_gate: str | None = None
    """The gate that commits run, if it is not the first."""
    covers: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """By gate name, the files that it alone has to check."""
    remote: RemoteSettings | None = None
    """With a host, on which the launcher and all within it run."""

    def profile_of(self, gate: str | None) -> Profile:
        """A gate that checks no proofs, such as a link check, has no checker and may read prose."""
        if gate is None or self.covers.get(gate) != ():
            return self.profile
        return structs.replace(self.profile, checker=None, inert=())


def gate_profile(project: Project) -> Profile:
    name = project.settings.gate.profile
    profile = load_profile(name, project.home) if name else _detect_profile(project.root)
    if profile.checker is not None and profile.checker not in CHECKERS:
        raise FileError(
            name or profile.name,
            None,
            f"there is no checker named `{profile.checker}`",
            f"Set `checker` to one of {', '.join(CHECKERS)}, or leave it out.",
        )
    return profile


def gate_setup(project: Project) -> GateSetup:
    """The settings, with what they leave open filled in from the profile and the files."""
    settings = project.settings.gate
    profile = gate_profile(project)
    launcher, commands = settings.launcher, settings.commands
    if not commands:
        launcher = launcher or _find_launcher(project.root, profile)
        commands = profile.commands or _find_commands(project.root, profile)
    # What the profile says of a gate counts only while the project has that gate.
    commit = settings.commit or (profile.commit if profile.commit in commands else None)
    covers = {name: globs for name, globs in profile.covers.items() if name in commands}
    commit_gate = None if commit == next(iter(commands), None) else commit
    covers |= settings.covers
    return GateSetup(profile, launcher, commands, commit_gate, covers, remote_settings(project))


def remote_settings(project: Project) -> RemoteSettings | None:
    """None for this machine. The variable beats the file, which a whole team may share."""
    settings = project.settings.remote
    if not (host := os.environ.get(HOST_VARIABLE, settings.host)):
        return None
    if not re.fullmatch(HOST_PATTERN, host):
        raise AgentkitError(
            f"{HOST_VARIABLE} is `{host}`, which is no host",
            "Give a name or `user@name`. A port and other options belong in ssh's own settings.",
        )
    return structs.replace(settings, host=host)


def split_launcher(command: str) -> tuple[str | None, str]:
    """`nix develop --command make check` as its launcher and its command."""
    found = _LAUNCHER.fullmatch(command)
    return (found[1], found[2].strip()) if found else (None, command.strip())


def _detect_profile(root: Path) -> Profile:
    profile = detect_profile(root)
    return profile if profile.checker else nested_profile(root) or profile


def find_makefile(root: Path) -> Path | None:
    return next((path for name in MAKEFILES if (path := root / name).is_file()), None)


def _find_launcher(root: Path, profile: Profile) -> str | None:
    """A launcher is for reaching the checker: one that cannot work here gives way to PATH."""
    programs = CHECKERS[profile.checker].programs if profile.checker else ()
    has_checker = any(map(shutil.which, programs))
    if words := (profile.launcher or "").split():
        return None if has_checker and not shutil.which(words[0]) else profile.launcher
    needs_flake = programs and not has_checker and not profile.commands
    if needs_flake and (root / "flake.nix").is_file() and shutil.which("nix"):
        return NIX_LAUNCHER
    return None


def _find_commands(root: Path, profile: Profile) -> dict[str, str]:
    makefile = find_makefile(root)
    if makefile and any(b"check" in rule.split() for rule in _RULE.findall(makefile.read_bytes())):
        return {"check": "make check"}
    folders = library_folders(root, profile) if profile.fallbacks else []
    inner = {folder: found for folder in folders if (found := _fallback(root / folder, profile))}
    # A library in the root speaks for those beneath it, which are often its tests or examples.
    own = _fallback(root, profile)
    if own and (len(inner) < 2 or PurePosixPath() in folders):
        return {"check": own}
    steps = [f"(cd {shlex.quote(str(folder))} && {command})" for folder, command in inner.items()]
    return {"check": " && ".join(steps)} if steps else {}


def _fallback(folder: Path, profile: Profile) -> str | None:
    for glob, command in profile.fallbacks.items():
        for path in sorted(folder.glob(glob)):
            if path.is_file() and not path.name.endswith("~"):
                return command.replace("{}", shlex.quote(str(path.relative_to(folder))))
    return None
