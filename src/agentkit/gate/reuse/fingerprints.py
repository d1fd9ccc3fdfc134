"""What reuse depends on, as far as it is known before a run. Nothing here enters the launcher."""

import glob
from pathlib import Path

import msgspec

from agentkit import __version__
from agentkit.gate.definition import Gate
from agentkit.gate.reuse.inputs import Inputs, digest_of, receipt_digest
from agentkit.project.profiles import profile_path
from agentkit.project.project import Project, private_home_pointer
from agentkit.project.settings.remote import HOST_VARIABLE
from agentkit.runs.location import FALLBACK_FOLDER, common_store
from agentkit.sources.globs import Globs


def configuration_digest(project: Project, gate: Gate) -> str:
    # Neither the time allowed nor strictness changes what a green run showed.
    settings = msgspec.structs.replace(
        project.settings.gate, commands={}, timeout=None, strict=False
    )
    host = [gate.remote.host] if gate.remote else []
    return digest_of([__version__, gate.command, gate.launcher, gate.profile, settings, *host])


def toolchain_digest(project: Project, gate: Gate) -> str:
    return receipt_digest(_toolchain_inputs(project, gate), project.root)


def toolchain_parts(project: Project, gate: Gate) -> dict[str, str]:
    """The same by name, so that a difference can be named."""
    parts = {}
    for kind, names, _ in _toolchain_inputs(project, gate):
        for name in names:
            label = name.removeprefix(f"{glob.escape(str(project.root))}/")
            label = f"the variable {name}" if kind in ("variables", "make-flags") else label
            parts[label] = receipt_digest([Inputs(kind, [name])], project.root)[:8]
    return parts


def reuse_inputs(project: Project, gate: Gate) -> list[Inputs]:
    """The one list. An input that is added here reaches both the receipt and the cache."""
    reports = project.home / Path(project.settings.reports.folder).expanduser()
    return [
        *_toolchain_inputs(project, gate),
        # What decides where the settings are, and what they leave open.
        Inputs("variables", ["HOME", HOST_VARIABLE], in_receipt=False),
        Inputs("files", _settings_files(project), in_receipt=False),
        Inputs("programs", (gate.profile.launcher or "").split()[:1], in_receipt=False),
        # Which paths are inert depends on where this leads.
        Inputs("links", [str(reports)], in_receipt=False),
        # A later receipt may overrule this one, and a new worktree may bring a store of its own.
        Inputs("globs", _receipt_patterns(project), in_receipt=False),
        Inputs("files", [f"{project.checkout.common_dir}/worktrees"], in_receipt=False),
    ]


def _toolchain_inputs(project: Project, gate: Gate) -> list[Inputs]:
    root, harmless = glob.escape(str(project.root)), Globs(project.settings.gate.harmless_variables)
    variables = gate.checker.variables if gate.checker else ()
    return [
        Inputs("globs", [f"{root}/{lock}" for lock in gate.profile.locks]),
        Inputs("programs", _programs(gate)),
        Inputs("make-flags", ["MAKEFLAGS", "GNUMAKEFLAGS", "MAKEFILES"]),
        Inputs("variables", [name for name in variables if name not in harmless]),
    ]


def _programs(gate: Gate) -> list[str]:
    first_words = (*gate.command.split()[:1], *(gate.launcher or "").split()[:1])
    # A relative path is a script of the project's own, and so one of its sources.
    named = (word for word in first_words if word.startswith("/") or "/" not in word)
    return [*named, *(gate.checker.programs if gate.checker else ())]


def _settings_files(project: Project) -> list[str]:
    """What `configuration_digest` is read from."""
    profile = project.settings.gate.profile
    paths = [project.settings_path, private_home_pointer(project.checkout)]
    return [str(path) for path in (*paths, profile and profile_path(profile, project.home)) if path]


def _receipt_patterns(project: Project) -> list[str]:
    """Not their folders, which every recorded call changes."""
    checkout = project.checkout
    stores = [common_store(checkout), *(root / FALLBACK_FOLDER for root in checkout.worktrees())]
    return [f"{glob.escape(str(store))}/runs/gate-*.json" for store in stores if store]
