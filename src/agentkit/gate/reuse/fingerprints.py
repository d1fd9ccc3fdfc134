"""Everything but the sources that reuse depends on. Nothing here enters the launcher."""

import glob
from pathlib import Path

import msgspec

from agentkit import __version__
from agentkit.checkers.checker import Libraries
from agentkit.gate.definition import Gate
from agentkit.gate.reuse.inputs import Inputs, digest_of, receipt_digest
from agentkit.project.profiles import profile_path
from agentkit.project.project import Project, private_home_pointer
from agentkit.runs.location import FALLBACK_FOLDER, common_store


def configuration_digest(project: Project, gate: Gate) -> str:
    # Neither the time allowed nor strictness changes what a green run showed.
    settings = msgspec.structs.replace(
        project.settings.gate, commands={}, timeout=None, strict=False
    )
    return digest_of([__version__, gate.command, gate.launcher, gate.profile, settings])


def toolchain_digest(project: Project, gate: Gate) -> str:
    return receipt_digest(reuse_inputs(project, gate), project.root)


def reuse_inputs(project: Project, gate: Gate) -> list[Inputs]:
    """The one list. An input that is added here reaches both the receipt and the cache."""
    root, checker = project.root, gate.checker
    libraries = checker.libraries(root) if checker else Libraries()
    reports = project.home / Path(project.settings.reports.folder).expanduser()
    return [
        Inputs("globs", [f"{glob.escape(str(root))}/{lock}" for lock in gate.profile.locks]),
        Inputs("files", libraries.files),
        Inputs("programs", _programs(gate)),
        Inputs("make-flags", ["MAKEFLAGS", "GNUMAKEFLAGS", "MAKEFILES"]),
        Inputs("variables", checker.variables if checker else ()),
        # What decides which files the libraries are, and where the settings are.
        Inputs("files", libraries.consulted, in_receipt=False),
        Inputs("variables", [*libraries.variables, "HOME", "XDG_CONFIG_HOME"], in_receipt=False),
        Inputs("files", _settings_files(project), in_receipt=False),
        # Which paths are inert depends on where this leads.
        Inputs("links", [str(reports)], in_receipt=False),
        # A later receipt may overrule this one.
        Inputs("files", _receipt_folders(project), in_receipt=False),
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


def _receipt_folders(project: Project) -> list[str]:
    """With git's list of worktrees, since a new one may bring a store of its own."""
    checkout = project.checkout
    stores = [common_store(checkout), *(root / FALLBACK_FOLDER for root in checkout.worktrees())]
    return [*(f"{store}/runs" for store in stores if store), f"{checkout.common_dir}/worktrees"]
