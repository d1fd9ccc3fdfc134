"""Digests of how a gate is run, and with what. Neither starts a program or enters the launcher."""

import glob
import hashlib
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

import msgspec

from agentkit import __version__
from agentkit.checkers.checker import Libraries
from agentkit.gate.definition import Gate
from agentkit.gate.reuse.cache_read import Inputs
from agentkit.project.project import Project

_MAKE_VARIABLES = ("MAKEFLAGS", "GNUMAKEFLAGS", "MAKEFILES")
# Flags that git's own caller, such as `make commit`, hands down. They change no verdict.
_HARMLESS_MAKE_FLAGS = ("-j", "--jobserver", "--no-print-directory")


def configuration_digest(project: Project, gate: Gate) -> str:
    # Neither the time allowed nor strictness changes what a green run showed.
    settings = msgspec.structs.replace(
        project.settings.gate, commands={}, timeout=None, strict=False
    )
    return _digest([__version__, gate.command, gate.launcher, gate.profile, settings])


def toolchain_digest(project: Project, gate: Gate) -> str:
    root = project.root
    files = [*_locks(root, gate), *_libraries(root, gate).files]
    programs = (os.path.realpath(found) for found in map(shutil.which, _programs(gate)) if found)
    return _digest(
        [
            *(_identity(path, f"{root}/") for path in (*files, *programs)),
            *map(_words_of, _variables(gate)),
        ]
    )


def toolchain_inputs(root: Path, gate: Gate) -> Inputs:
    """While these stand, so does `toolchain_digest`."""
    libraries = _libraries(root, gate)
    return Inputs(
        files=[*_locks(root, gate), *libraries.files, *libraries.consulted],
        programs=_programs(gate),
        variables=[*_variables(gate), *libraries.variables],
        globs=[f"{glob.escape(str(root))}/{pattern}" for pattern in gate.profile.locks],
    )


def _locks(root: Path, gate: Gate) -> list[str]:
    return [str(path) for pattern in gate.profile.locks for path in sorted(root.glob(pattern))]


def _libraries(root: Path, gate: Gate) -> Libraries:
    return gate.checker.libraries(root) if gate.checker else Libraries()


def _programs(gate: Gate) -> list[str]:
    first_words = (*gate.command.split()[:1], *(gate.launcher or "").split()[:1])
    # A relative path is a script of the project's own, and so one of its sources.
    named = (word for word in first_words if word.startswith("/") or "/" not in word)
    return [*named, *(gate.checker.programs if gate.checker else ())]


def _variables(gate: Gate) -> list[str]:
    return [*_MAKE_VARIABLES, *(gate.checker.variables if gate.checker else ())]


def _identity(path: str, root: str) -> tuple[object, ...] | None:
    """Inside the checkout it is the contents, which a launcher may write anew each time."""
    try:
        if path.startswith(root):
            return path.removeprefix(root), hashlib.sha256(Path(path).read_bytes()).hexdigest()
        status = os.stat(path)  # noqa: PTH116 (thousands of files, and `Path` is slow to make)
    except OSError:
        return None
    return path, status.st_size, status.st_mtime_ns


def _words_of(variable: str) -> list[str]:
    words = os.environ.get(variable, "").split()
    return [word for word in words if not word.startswith(_HARMLESS_MAKE_FLAGS)]


def _digest(parts: Iterable[object]) -> str:
    return hashlib.sha256(ascii(list(parts)).encode()).hexdigest()
