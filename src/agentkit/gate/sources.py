"""The identity of what a gate judges: a git tree, and that tree less its inert paths."""

import hashlib
import os
import tempfile
from collections.abc import Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from agentkit.gate.detection import gate_setup
from agentkit.project.git import git
from agentkit.project.project import Project


class Snapshot(NamedTuple):
    tree: str
    sources: str


def working_snapshot(project: Project) -> Snapshot | None:
    """The files as they stand, untracked ones included. None outside a repository."""
    common_dir = project.checkout.common_dir
    if common_dir is None:
        return None
    entries = git(project.root, "ls-files", "--stage", "-z")
    with tempfile.TemporaryDirectory(prefix="agentkit-") as scratch:
        # A private index and object folder, so that looking stores nothing in the repository.
        private = {
            "GIT_INDEX_FILE": str(Path(scratch, "index")),
            "GIT_OBJECT_DIRECTORY": scratch,
            "GIT_ALTERNATE_OBJECT_DIRECTORIES": str(common_dir / "objects"),
        }
        # Entries without their cached file times, so that git reads every file again.
        stdin = os.fsencode(entries)
        git(project.root, "update-index", "-z", "--index-info", env=private, stdin=stdin)
        git(project.root, "add", "--all", env=private)
        return snapshot_of(project, git(project.root, "write-tree", env=private), private)


def snapshot_of(project: Project, tree: str, env: Mapping[str, str] | None = None) -> Snapshot:
    inert = list(gate_setup(project).profile.inert)
    if project.reports_folder.is_relative_to(project.root):
        inert.append(f"{project.reports_folder.relative_to(project.root)}/*")
    digest = hashlib.sha256()
    for entry in git(project.root, "ls-tree", "-r", "-z", tree, env=env).split("\0"):
        path = entry.partition("\t")[2]
        if not any(fnmatchcase(path, pattern) for pattern in inert):
            digest.update(os.fsencode(entry) + b"\0")
    return Snapshot(tree, digest.hexdigest())
