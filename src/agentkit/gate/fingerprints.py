"""Digests of how a gate is run, and with what. Neither starts a program or enters the launcher."""

import hashlib
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

import msgspec

from agentkit import __version__
from agentkit.gate.definition import Gate
from agentkit.gate.shortcut import Inputs
from agentkit.project.project import Project

# Flags that git's own caller, such as `make commit`, hands down. They change no verdict.
_HARMLESS_MAKE_FLAGS = ("-j", "--jobserver", "--no-print-directory")


def configuration_digest(project: Project, gate: Gate) -> str:
    # Neither the time allowed nor strictness changes what a green run showed.
    settings = msgspec.structs.replace(
        project.settings.gate, commands={}, timeout=None, strict=False
    )
    return _digest([__version__, gate.command, gate.launcher, gate.profile, settings])


def toolchain_inputs(root: Path, gate: Gate) -> Inputs:
    checker = gate.checker
    # A lock file that is absent now is named all the same, since it may appear.
    locks = (
        path for glob in gate.profile.locks for path in sorted(root.glob(glob)) or [root / glob]
    )
    first_words = (*gate.command.split()[:1], *(gate.launcher or "").split()[:1])
    return Inputs(
        files=[*map(str, locks), *map(str, checker.libraries(root) if checker else ())],
        programs=[
            # A relative path is a script of the project's own, and so one of its sources.
            *(word for word in first_words if word.startswith("/") or "/" not in word),
            *(checker.programs if checker else ()),
        ],
        variables=["MAKEFLAGS", *(checker.variables if checker else ())],
    )


def toolchain_digest(project: Project, gate: Gate) -> str:
    inputs = toolchain_inputs(project.root, gate)
    programs = (os.path.realpath(found) for found in map(shutil.which, inputs.programs) if found)
    return _digest(
        [
            *(_identity(path, f"{project.root}/") for path in (*inputs.files, *programs)),
            *map(_words_of, inputs.variables),
        ]
    )


def _identity(path: str, root: str) -> tuple[object, ...] | None:
    """Inside the checkout it is the contents, which a launcher may write anew each time."""
    try:
        if path.startswith(root):
            return path.removeprefix(root), hashlib.sha256(Path(path).read_bytes()).hexdigest()
        status = Path(path).stat()
    except OSError:
        return None
    return path, status.st_size, status.st_mtime_ns


def _words_of(variable: str) -> list[str]:
    words = os.environ.get(variable, "").split()
    return [word for word in words if not word.startswith(_HARMLESS_MAKE_FLAGS)]


def _digest(parts: Iterable[object]) -> str:
    return hashlib.sha256(ascii(list(parts)).encode()).hexdigest()
