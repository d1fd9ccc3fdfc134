"""Copies of a library that hold its modules and what the checker needs, and nothing else.

A copy is brought up to date and not made anew, since most of its bytes are interfaces that stay.
"""

import json
import os
import shlex
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path

import msgspec
from msgspec.structs import replace

from agentkit.checkers.registry import CHECKERS
from agentkit.project.checkout import SETTINGS_FILE, find_checkout
from agentkit.project.git import ask_git, git
from agentkit.project.profiles import profile_path
from agentkit.project.project import Project, open_project
from agentkit.runs.receipt import Receipt
from agentkit.runs.store import Store
from agentkit.toolchain.detect import gate_setup

_RECEIPTS_SEARCHED = 50


class Equipment:
    """What a copy needs besides its modules, for the checker to run as it does in the project."""

    def __init__(self, project: Project, checker: str) -> None:
        self._settings = _settings(project)
        latest = islice(
            Store(project.checkout).runs(Receipt, newest_first=True), _RECEIPTS_SEARCHED
        )
        # A driver takes its flags from the gate's last receipt.
        self._receipt = next((e for e in latest if e.acceptance and e.checker_runs), None)
        commands = (each.command for each in self._receipt.checker_runs) if self._receipt else ()
        words = [*(project.settings.server.flags or ()), *" ".join(commands).split()]
        named = (os.path.relpath(project.root / e.rpartition("=")[2], project.root) for e in words)
        endings, suffixes = CHECKERS[checker].project_files, CHECKERS[checker].suffixes
        self.files = {each for each in _listed(project.root) if each.endswith(endings)}
        """Relative to the root: the libraries' own files, and those that a flag names."""
        self.files |= {e for e in named if not (e.startswith(os.pardir) or e.endswith(suffixes))}

    def install(self, root: Path) -> Project:
        """Make the folder a project: a repository without history, with the settings."""
        if not (root / ".git").is_dir():
            git(root, "init", "--quiet", "--template=")
        settings = root / SETTINGS_FILE
        if not settings.is_file() or settings.read_bytes() != self._settings:
            settings.write_bytes(self._settings)
        store = Store(find_checkout(root))
        if store.ids() != ([self._receipt.id] if self._receipt else []):
            shutil.rmtree(store.folder("runs"))
            if self._receipt:
                store.save(self._receipt)
        return open_project(root)


def synchronise(
    source: Path,
    copy: Path,
    files: Collection[str],
    *,
    left_alone: Collection[str] = (),
    rebuilt: Collection[str] = (),
) -> None:
    """Afterwards `copy` holds those of the `files` that `source` has, and what is `left_alone`.

    Of those that the checker may have `rebuilt` in the copy, the newer stays.
    """
    copy.mkdir(parents=True, exist_ok=True)
    present = dict(_pruned(str(copy), "", files, left_alone))
    for name in files:
        original, held = _status(f"{source}/{name}"), present.get(name)
        if held and name in rebuilt and held[0] > (original or (0, 0))[0]:
            continue
        if original != held:
            (target := copy / name).unlink(missing_ok=True)
            if original:
                target.parent.mkdir(parents=True, exist_ok=True)
                # Never a link, since the checker and the solver write in place.
                shutil.copyfile(source / name, target)
                os.utime(target, ns=(original[0], original[0]))


def _pruned(
    folder: str, prefix: str, wanted: Collection[str], left_alone: Collection[str]
) -> Iterator[tuple[str, tuple[int, int] | None]]:
    """Removes all that is not wanted, and yields the status of the rest."""
    for entry in list(os.scandir(folder)):
        if (name := prefix + entry.name) in left_alone:
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _pruned(entry.path, f"{name}/", wanted, left_alone)
            with suppress(OSError):  # It is not empty.
                Path(entry.path).rmdir()
        elif name in wanted and entry.is_file(follow_symlinks=False):
            yield name, _status(entry.path)
        else:
            Path(entry.path).unlink()


def _status(path: str) -> tuple[int, int] | None:
    """A regular file's time and size."""
    if not os.path.isfile(path):  # noqa: PTH113 (thousands of calls)
        return None
    status = os.stat(path)  # noqa: PTH116
    return status.st_mtime_ns, status.st_size


def _listed(root: Path) -> Iterable[str]:
    listing = ask_git(root, "ls-files", "-zco", "--exclude-standard")
    if listing is None:
        return (str(path.relative_to(root)) for path in root.rglob("*"))
    return listing.split("\0")


def _settings(project: Project) -> bytes:
    """What would be detected, or found by a relative path, is spelled out."""
    settings, setup = project.settings, gate_setup(project)
    profile = settings.gate.profile or setup.profile.name
    if (path := profile_path(profile, project.home)).name == Path(profile).name:
        profile = str(path)
    # The launcher starts where its own files are.
    launcher = setup.launcher and f"cd {shlex.quote(str(project.root))} && {setup.launcher}"
    written = {name: getattr(settings.server, name, "") for name in CHECKERS}
    programs = {name: str(project.root / path) for name, path in written.items() if "/" in path}
    sections: Mapping[str, object] = {
        "gate": replace(settings.gate, profile=profile, launcher=launcher),
        "server": replace(settings.server, **programs),
        "index": settings.index,
    }
    return json.dumps(msgspec.to_builtins(sections), indent=2, ensure_ascii=False).encode() + b"\n"
