"""Warming a checkout with another's build products. The checker validates them, and judges."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from agentkit.files import draft_beside
from agentkit.project.project import Project
from agentkit.runs.receipt import Receipt
from agentkit.runs.store import Store
from agentkit.sources.globs import Globs
from agentkit.sources.roles import PathRoles
from agentkit.toolchain.detect import gate_profile


def warm_worktree(project: Project) -> None:
    """Give a new worktree what it lacks from the sibling that has the most."""
    caches = PathRoles(project, gate_profile(project)).caches
    worktrees = project.checkout.worktrees()
    siblings = [root for root in worktrees if root != project.root]
    if not (caches.patterns and siblings):
        return
    if _has_passed_here(project):
        return  # So a cache that the user deleted stays deleted.
    donor = max(siblings, key=lambda root: len(caches.find(root, skipped=worktrees)))
    copy_caches(donor, project.root, caches, siblings)


def _has_passed_here(project: Project) -> bool:
    # A path can be used again by a later worktree, whose `.git` file tells its age.
    link = project.root / ".git"
    made = link.stat().st_mtime if link.is_file() else 0
    receipts = Store(project.checkout).runs(Receipt, newest_first=True)
    since = takewhile(lambda each: each.started.timestamp() > made - 1, receipts)
    return any(
        (each.worktree, each.verdict) == (str(project.root), "green")
        and each.started.timestamp() > made
        for each in since
    )


def copy_caches(
    donor: Path, root: Path, caches: Globs, others: Sequence[Path] = (), refresh: bool = False
) -> None:
    """Copy what is missing, and with `refresh` the files that are newer, each in one step.

    `others` are worktrees, which may lie inside the donor and are no part of it.
    """
    for path in caches.find(donor, skipped=(root, *others)):
        source, target = donor / path, root / path
        with suppress(OSError):  # A cold check is slower, and no less right.
            if not os.path.lexists(target) or (refresh and _is_newer_file(source, target)):
                _copy(source, target)


def _is_newer_file(source: Path, target: Path) -> bool:
    return source.is_file() and source.stat().st_mtime_ns > target.stat().st_mtime_ns


def _copy(source: Path, target: Path) -> None:
    # Never a link: the checker rewrites its files in place.
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = draft_beside(target)
    try:
        if source.is_dir():
            shutil.copytree(source, draft, symlinks=True)
        else:
            shutil.copy2(source, draft)
        draft.replace(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        draft.unlink(missing_ok=True)
