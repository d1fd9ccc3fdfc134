"""What the checker read, set against the sources that the receipt names."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from agentkit.checkers.checker import Checker, Libraries, Observation
from agentkit.gate.run.execute import Execution, Job
from agentkit.project.git import git
from agentkit.project.trees import SUBMODULE_MODE
from agentkit.project.worktrees import owning_root
from agentkit.runs.receipt import Coverage
from agentkit.sources.snapshot import stray_proofs

MAX_MISSING = 2000


@dataclass(frozen=True)
class CheckedFiles:
    coverage: Coverage | None = None
    checked: frozenset[str] = frozenset()
    """The project's own files."""
    checked_anything: bool = False
    stale: tuple[str, ...] = ()
    foreign: tuple[Path, ...] = ()
    """Another worktree's copies of the project's files."""
    unlisted: tuple[str, ...] = ()
    """Files in the checkout that were checked, or may have been, but are not among the sources."""
    loaded: tuple[str, ...] = ()
    """The real path of every other source file that the checker loaded, wherever it lies."""
    libraries: Libraries = field(default_factory=Libraries)


def checked_files(execution: Execution) -> CheckedFiles:
    job = execution.job
    if job.gate.checker is None:
        return CheckedFiles(unlisted=execution.remote.strays if execution.remote else ())
    if not (remote := execution.remote):
        return _as_the_checker_says(execution, job.gate.checker)
    # Whatever a build left on this machine says nothing of the other's.
    if job.gate.checker.reads_build:
        files = CheckedFiles(unlisted=tuple(stray_proofs(job.place.checkout, job.roles)))
    else:
        files = _as_the_checker_says(execution, job.gate.checker)
    unlisted = tuple(dict.fromkeys((*files.unlisted, *remote.strays)))
    return replace(files, stale=(), foreign=remote.foreign, unlisted=unlisted)


def _as_the_checker_says(execution: Execution, checker: Checker) -> CheckedFiles:
    job = execution.job
    proofs = sorted(filter(job.roles.is_proof, job.place.before.files))
    succeeded = [each for each in execution.invocations if each.exit_code == 0]
    evidence = checker.evidence(succeeded, job.root, proofs)
    if find := checker.libraries_read:
        answer = execution.watch.answer() if execution.watch else ""
        libraries = find(Observation(job.root, succeeded, evidence.checked or frozenset(), answer))
    else:
        libraries = checker.libraries(job.root)
    stale = tuple(filter(None, map(job.relative, (*evidence.stale, *libraries.stale))))
    if evidence.checked is None:
        unlisted = tuple(stray_proofs(job.place.checkout, job.roles))
        return CheckedFiles(stale=stale, unlisted=unlisted, libraries=libraries)
    resolve = _resolver()
    real = {resolve(str(path)) for path in evidence.checked}
    own = {path: resolve(f"{job.root}/{path}") for path in proofs}
    checked = frozenset(path for path in proofs if own[path] in real)
    audited = job.gate.files_to_check(filter(job.roles.is_audited, proofs))
    missing = [path for path in audited if path not in checked]
    others = real - set(own.values())
    loaded = sorted({*others, *(resolve(str(path)) for path in libraries.loaded)} - {*own.values()})
    foreign, unlisted = _outside_the_sources(job, loaded)
    return CheckedFiles(
        coverage=Coverage(
            checked=len(audited) - len(missing),
            total=len(audited),
            missing=tuple(missing[:MAX_MISSING]),
        ),
        checked=checked,
        checked_anything=bool(checked or any(map(job.relative, map(Path, others)))),
        stale=stale,
        foreign=foreign,
        unlisted=unlisted,
        loaded=tuple(loaded),
        libraries=libraries,
    )


def _resolver() -> Callable[[str], str]:
    """`os.path.realpath` for thousands of files in far fewer folders."""
    real_folder = cache(os.path.realpath)

    def resolve(path: str) -> str:
        if os.path.islink(path):  # noqa: PTH114
            return os.path.realpath(path)
        folder, _, name = path.rpartition("/")
        return f"{real_folder(folder)}/{name}"

    return resolve


def _outside_the_sources(job: Job, paths: list[str]) -> tuple[tuple[Path, ...], tuple[str, ...]]:
    files, roles = job.place.before.files, job.roles
    inner = tuple(f"{path}/" for path, entry in files.items() if entry.mode == SUBMODULE_MODE)
    roots = {job.root, *job.worktrees}
    is_held = _inner_repositories()
    foreign, unlisted = [], []
    for path in paths:
        if not (owner := owning_root(roots, path)):
            continue
        name = path.removeprefix(f"{owner}/")
        if owner != job.root:
            foreign += [Path(path)] if name in files else []
        elif not (roles.is_generated(name) or (name.startswith(inner) and is_held(Path(path)))):
            unlisted.append(name)
    return tuple(foreign), tuple(unlisted)


def _inner_repositories() -> Callable[[Path], bool]:
    """Whether the submodule that a file lies in tracks it, or would once it is added."""

    @cache
    def listed(folder: Path) -> frozenset[Path]:
        if not (folder / ".git").exists():
            return listed(folder.parent)
        names = git(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        return frozenset(folder / name for name in names.split("\0"))

    return lambda path: path in listed(path.parent)
