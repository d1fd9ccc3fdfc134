"""Which checker the gate runs, and whether a server runs the same one."""

import re
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from agentkit.checkers.registry import CHECKERS
from agentkit.install.clients.base import START_SECONDS
from agentkit.install.doctor.check import Check
from agentkit.install.gate_program import missing_gate_program, shown_gate
from agentkit.project.git import clean_environment
from agentkit.project.project import Project
from agentkit.runs.receipt import Receipt
from agentkit.runs.store import Store
from agentkit.sources.roles import PathRoles
from agentkit.toolchain.detect import GateSetup
from agentkit.toolchain.launcher import launched
from agentkit.toolchain.nested import UNAUDITED_REMEDY, unaudited_proofs

_OWN_TOOLCHAIN = re.compile(r"\s*(?:nix|guix|docker|podman|ssh)\b")
"""Gates that do not use the checker on PATH."""
_VERSION = re.compile(r"\d+(?:\.\d+)+|[0-9a-f]{7,40}$")
"""Narya has no releases, and names its commit."""


class _GateChecker(NamedTuple):
    version: str
    evidence: str
    """How the version is known."""


def check_gate(project: Project, setup: GateSetup) -> Iterator[Check]:
    if not setup.commands:
        return
    gate = shown_gate(setup)
    if program := missing_gate_program(setup):
        message = f"the gate is {gate}, but `{program}` is not on PATH"
        remedy = "Install it, or change the gate with `agentkit init --gate`."
        yield Check("gate", "problem", message, remedy)
    elif not setup.profile.checker:
        if proofs := unaudited_proofs(project.root, PathRoles(project, setup.profile).is_audited):
            message = f"the gate is {gate}, a command that is not audited as a checker's, "
            message += f"although the tree has proof files such as {proofs[0]}"
            yield Check("gate", "warning", message, UNAUDITED_REMEDY)
        else:
            yield Check("gate", "ok", f"the gate is {gate}")
    elif found := _gate_checker(project, setup):
        checker = f"{setup.profile.checker} {found.version} ({found.evidence})"
        yield Check("gate", "ok", f"the gate is {gate}, with {checker}")
    else:
        message = f"the gate is {gate}, and its {setup.profile.checker} version is not known"
        yield Check(
            "gate", "unknown", message, "Run `agentkit gate`, and see what its receipt says."
        )


def compare_with_gate(project: Project, setup: GateSetup, label: str, version: str | None) -> Check:
    """`version` is that of the checker behind the server that `label` names."""
    checker, found = setup.profile.checker, _gate_checker(project, setup)
    server = _VERSION.search(version or "")
    if not server:
        message = f"{label} does not say which checker it runs"
        return Check("checker", "unknown", message, "Make sure that it is the gate's.")
    if not found:
        message = f"{label} runs {checker} {server[0]}; the gate's version is not known"
        remedy = "If the gate brings its own toolchain, set `gate.launcher`: `serve` uses it."
        return Check("checker", "unknown", message, remedy)
    if server[0] == found.version:
        message = f"{label} runs {checker} {server[0]}, as the gate does ({found.evidence})"
        return Check("checker", "ok", message)
    return Check(
        "checker",
        "problem",
        f"{label} runs {checker} {server[0]}, but the gate runs {found.version} ({found.evidence})",
        "Give both one toolchain: see `gate.launcher`, `server.agda` and the server's own "
        "arguments. If the gate's has changed, run `agentkit gate` again.",
    )


def _gate_checker(project: Project, setup: GateSetup) -> _GateChecker | None:
    """A receipt comes first: a recipe may pick its own."""
    command = next(iter(setup.commands.values()), None)
    host = setup.remote.host if setup.remote else None
    for run in Store(project.checkout).runs(Receipt, newest_first=True):
        same_gate = run.acceptance and (run.host, run.launcher, run.command) == (
            host,
            setup.launcher,
            command,
        )
        if same_gate and (seen := _VERSION.search(run.checker_version or "")):
            return _GateChecker(seen[0], f"by receipt {run.id}")
    if host or _OWN_TOOLCHAIN.match(command or ""):
        return None
    if not (checker := CHECKERS.get(setup.profile.checker or "")):
        return None
    programs = checker.programs
    named = [word for word in (command or "").split() if Path(word).name in programs]
    for program in (*named, *programs):
        if version := _version_in(setup.launcher, program, checker.version_option, project.root):
            return _GateChecker(version, "in its launcher" if setup.launcher else "on PATH")
    return None


def version_of(command: Sequence[str], root: Path, env: Mapping[str, str]) -> str | None:
    """The version that a checker's `--version` command prints."""
    try:
        done = subprocess.run(
            command,
            cwd=root,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=START_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    # A launcher's banner comes first, and may name versions too.
    versions = re.findall(r"\b(?:version (?=\d)|from commit )(\d+(?:\.\d+)+|\w{7,40})", done.stdout)
    return versions[-1] if versions and done.returncode == 0 else None


@cache
def _version_in(launcher: str | None, program: str, option: str, root: Path) -> str | None:
    return version_of(launched(launcher, f"{program} {option}"), root, clean_environment())
