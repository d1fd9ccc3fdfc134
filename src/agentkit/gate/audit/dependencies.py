"""Listing what a green run read beyond its sources."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

from agentkit.gate.audit.coverage import CheckedFiles
from agentkit.gate.audit.steering import recipe_files, referenced_variables
from agentkit.gate.reuse.dependencies import CHANGING, Dependencies, FileState, state_of
from agentkit.gate.run.execute import Execution
from agentkit.project.editors import is_editors_file
from agentkit.project.worktrees import owning_root
from agentkit.runs.variables import variable_digests
from agentkit.stamps import stamp_of
from agentkit.toolchain.script import builds_with_nix

MAX_FOLDERS_NAMED = 20


def list_dependencies(execution: Execution, files: CheckedFiles) -> Dependencies | None:
    """None where nobody saw what the checker loaded. A Nix build loads what its lock pins."""
    gate = execution.job.gate
    is_unseen = execution.watch and not (execution.invocations or files.coverage)
    if is_unseen and not builds_with_nix(gate.command):
        return None
    libraries = files.libraries
    paths = {*libraries.files, *libraries.consulted, *files.loaded, *_other_paths(execution)}
    states = dict(_states(execution, sorted(paths), set(files.loaded)))
    names = [*referenced_variables(execution), *libraries.variables]
    return Dependencies(states, variable_digests(names))


def dependency_folders(execution: Execution, files: CheckedFiles) -> tuple[str, ...]:
    """The topmost folders outside the checkout that the checker loaded files from."""
    tops: list[Path] = []
    for folder in sorted({Path(path).parent for path in files.loaded}):
        if not owning_root([execution.job.root, *tops], folder):
            tops.append(folder)
    return tuple(map(str, tops[:MAX_FOLDERS_NAMED]))


def _other_paths(execution: Execution) -> Iterator[str]:
    """The checker as the launcher has it, links, outside scripts, and an ignored `local.mk`."""
    job, opened = execution.job, execution.opened
    yield from map(str, execution.programs)
    scripts = recipe_files(execution)
    yield from (str(each) for each in scripts if not each.resolve().is_relative_to(job.root))
    if tree := job.place.before.tree:
        yield from (f"{job.root}/{path}" for path in tree.links if path in job.place.before.files)
        read = opened.read_by_command - opened.written if opened else frozenset()
        for path in read.difference(tree.entries, tree.untracked, [".git"]):
            is_passing = job.roles.is_generated(path) or is_editors_file(path)
            if not (is_passing or job.roles.is_inert(path)):
                yield f"{job.root}/{path}"


def _states(
    execution: Execution, paths: list[str], loaded: set[str]
) -> Iterator[tuple[str, FileState]]:
    job, inside = execution.job, f"{execution.job.root}/"
    for path in paths:
        real = os.path.realpath(path)
        name, stamp = path.removeprefix(inside), stamp_of(path)
        is_fresh = bool(stamp and execution.began_ns <= stamp[0] <= time.time_ns())
        if real.startswith("/nix/store/") and path == real:
            continue  # Its path is a digest of its contents.
        if f"{real}/".startswith(inside):
            own = real.removeprefix(inside)
            is_made = is_fresh and own in job.roles.outputs and own not in job.roles.caches
            if own in job.place.before.files or is_made or os.path.isdir(real):  # noqa: PTH112
                continue
        elif is_fresh and path in loaded and stamp and stamp[0] > execution.checker_began_ns:
            yield name, CHANGING
            continue
        yield name, state_of(job.root, name)
