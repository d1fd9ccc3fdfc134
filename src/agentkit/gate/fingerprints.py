"""Digests of how a gate is run, and with what. Neither starts a program or enters the launcher."""

import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from agentkit import __version__
from agentkit.gate.definition import Gate
from agentkit.project.project import Project

# Flags that git's own caller, such as `make commit`, hands down. They change no verdict.
_HARMLESS_MAKE_FLAGS = ("-j", "--jobserver", "--no-print-directory")


def configuration_digest(project: Project, gate: Gate) -> str:
    # Neither the time allowed nor strictness changes what a green run showed.
    settings = msgspec.structs.replace(
        project.settings.gate, commands={}, timeout=None, strict=False
    )
    return _digest([__version__, gate.command, gate.launcher, gate.profile, settings])


def toolchain_digest(project: Project, gate: Gate) -> str:
    return _digest(_toolchain(project.root, gate))


def _toolchain(root: Path, gate: Gate) -> Iterator[object]:
    for lock in (path for glob in gate.profile.locks for path in sorted(root.glob(glob))):
        yield lock.name, _content(lock)
    first_words = (*gate.command.split()[:1], *(gate.launcher or "").split()[:1])
    for name in (*first_words, *(gate.checker.programs if gate.checker else ())):
        # A relative path is a script of the project's own, and so one of its sources.
        if (name.startswith("/") or "/" not in name) and (found := shutil.which(name)):
            program = Path(found).resolve()
            yield name, _content(program) if program.is_relative_to(root) else _metadata(program)
    flags = os.environ.get("MAKEFLAGS", "").split()
    yield [flag for flag in flags if not flag.startswith(_HARMLESS_MAKE_FLAGS)]
    if gate.checker:
        yield [os.environ.get(name) for name in gate.checker.variables]
        yield from map(_metadata, gate.checker.libraries(root))


def _content(path: Path) -> str | None:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else None


def _metadata(path: Path) -> tuple[str, int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return str(path), status.st_size, status.st_mtime_ns


def _digest(parts: Iterable[object]) -> str:
    return hashlib.sha256(ascii(list(parts)).encode()).hexdigest()
