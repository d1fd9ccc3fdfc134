"""The identity of what a gate judges: a git tree, and that tree less its inert paths."""

import hashlib
import os
import tempfile
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

from agentkit.errors import FileError
from agentkit.project.checkout import SETTINGS_FILE, Checkout, find_checkout
from agentkit.project.editors import is_editors_file
from agentkit.project.git import ask_git, git
from agentkit.project.project import Project
from agentkit.project.settings import load_settings
from agentkit.project.trees import (
    SUBMODULE_MODE,
    Tree,
    TreeEntry,
    commit_tree,
    ignored_files,
    own_index,
    working_tree,
)
from agentkit.sources.digest import sources_digest
from agentkit.sources.roles import PathRoles
from agentkit.sources.untracked import last_reads
from agentkit.stamps import stamp_of
from agentkit.toolchain.detect import gate_profile

MAX_HASHED_BYTES = 1 << 22
"""An untracked file that is larger is known by its stamp, until a run reads it."""
_UNHASHED = "unhashed"


class Snapshot(NamedTuple):
    tree: str
    sources: str


@dataclass(frozen=True)
class SourceListing:
    """The sources, file by file."""

    files: dict[str, TreeEntry]
    snapshot: Snapshot | None
    """None outside a repository."""
    tree: Tree | None = None

    @property
    def untracked(self) -> frozenset[str]:
        return self.tree.untracked.intersection(self.files) if self.tree else frozenset()

    @property
    def unhashed(self) -> frozenset[str]:
        return frozenset(path for path, entry in self.files.items() if entry.mode == _UNHASHED)

    def without(self, paths: Collection[str]) -> "SourceListing":
        files = {path: entry for path, entry in self.files.items() if path not in paths}
        snapshot = self.snapshot and Snapshot(self.snapshot.tree, sources_digest(files))
        return SourceListing(files, snapshot, self.tree)


def working_snapshot(project: Project, reads: Mapping[str, bool] | None = None) -> Snapshot | None:
    """The files as they stand, less the untracked ones that the last gate here did not read.

    None outside a repository. `reads` stands in for the note of that gate.
    """
    if project.checkout.common_dir is None:
        return None
    roles = PathRoles(project, gate_profile(project))
    reads = last_reads(project.checkout) if reads is None else reads
    return working_listing(project.checkout, roles, reads=reads).snapshot


def snapshot_of(project: Project, revision: str) -> Snapshot:
    """Of a commit or a tree."""
    return tree_snapshot(
        commit_tree(project.root, revision), PathRoles(project, gate_profile(project))
    )


def tree_snapshot(tree: Tree, roles: PathRoles) -> Snapshot:
    return Snapshot(tree.id, sources_digest(roles.sources_in(tree)))


def working_listing(
    checkout: Checkout,
    roles: PathRoles,
    index: Path | None = None,
    reads: Mapping[str, bool] | None = None,
) -> SourceListing:
    """`reads` says which untracked files count. Of the others, all but editors' files do."""
    if checkout.common_dir is None:
        return SourceListing(_proofs_in_folder(checkout.root, roles), None)

    tree, stamped = _stamped_tree(
        checkout, index or own_index(checkout), roles.is_inert, reads or {}
    )
    files = roles.sources_in(tree._replace(entries=tree.entries | stamped))
    # An edit inside another repository changes no entry of this one's tree.
    submodules = [path for path, entry in files.items() if entry.mode == SUBMODULE_MODE]
    nested = [path for path in tree.nested if not (roles.is_inert(path) or path in roles.outputs)]
    for path in (*submodules, *nested):
        if state := _uncommitted_state(checkout, checkout.root / path, path in files):
            files[path] = TreeEntry(SUBMODULE_MODE, state)
    return SourceListing(files, Snapshot(tree.id, sources_digest(files)), tree)


def hashed_entries(checkout: Checkout, paths: Collection[str]) -> dict[str, TreeEntry]:
    """Those untracked files, as a commit would hold them."""
    if not paths:
        return {}
    tree = working_tree(checkout, own_index(checkout), lambda _: True, paths.__contains__)
    return {path: tree.entries[path] for path in paths if path in tree.entries}


def stray_proofs(checkout: Checkout, roles: PathRoles, index: Path | None = None) -> list[str]:
    """Ignored proof files, which can satisfy an import that a commit leaves dangling."""
    if checkout.common_dir is None:
        return []
    ask = partial(git, checkout.root, env={"GIT_INDEX_FILE": str(index)} if index else None)
    ignored = filterfalse(is_editors_file, ignored_files(ask, roles.proof_pathspecs))
    return [path for path in ignored if not (roles.is_generated(path) or roles.is_inert(path))]


def project_at(project: Project, tree: Tree) -> Project:
    """The project under the settings in that tree, which an unstaged edit cannot soften."""
    entry = tree.entries.get(SETTINGS_FILE)
    if entry is None or project.home != project.root or SETTINGS_FILE in tree.links:
        return project
    text = os.fsencode(git(project.root, "cat-file", "blob", entry.object_id) + "\n")
    if project.settings_path.is_file() and project.settings_path.read_bytes() == text:
        return project
    with tempfile.NamedTemporaryFile(prefix="agentkit-") as copy:
        # `git` drops one final newline, which in UTF-16 is half of a character.
        utf16 = text.startswith((b"\xff\xfe", b"\xfe\xff"))
        copy.write(text[: len(text) // 2 * 2] if utf16 else text)
        copy.flush()
        try:
            return replace(project, settings=load_settings(Path(copy.name)))
        except FileError as error:
            place = f"{SETTINGS_FILE} (as staged or committed)"
            raise FileError(place, error.line, error.problem, error.remedy) from error


def _stamped_tree(
    checkout: Checkout, index: Path, trust_times: Callable[[str], bool], reads: Mapping[str, bool]
) -> tuple[Tree, dict[str, TreeEntry]]:
    """The tree of the files that count, and beside it entries for those too large to hash."""

    def counts(path: str) -> bool:
        return reads.get(path, not is_editors_file(path))

    def is_hashed(path: str) -> bool:
        _, size, _ = stamp_of(checkout.root / path) or (0, 0, 0)
        return counts(path) and size <= MAX_HASHED_BYTES

    tree = working_tree(checkout, index, trust_times, is_hashed)
    large = sorted(filter(counts, tree.untracked.difference(tree.entries)))
    return tree, {path: TreeEntry(_UNHASHED, str(stamp_of(checkout.root / path))) for path in large}


def _uncommitted_state(outer: Checkout, folder: Path, is_submodule: bool) -> str | None:
    """A digest of an inner repository's files; None where a submodule's commit says it all."""
    if not (folder / ".git").exists():
        return None
    inner = find_checkout(folder)
    if inner.common_dir == outer.common_dir:
        return None  # Another worktree, kept inside this one.
    dirty = ("--no-optional-locks", "status", "--porcelain", "--untracked-files=normal")
    if is_submodule and not git(folder, *dirty, "--ignore-submodules=none"):
        return None
    tree, stamped = _stamped_tree(inner, own_index(inner), lambda path: True, {})
    deeper = (
        _uncommitted_state(inner, folder / path, is_submodule=True)
        for path, entry in tree.entries.items()
        if entry.mode == SUBMODULE_MODE
    )
    rest = [*filter(None, deeper), *map(str, stamped.items())]
    if (
        is_submodule
        and not (rest or tree.nested)
        and tree.id == ask_git(folder, "rev-parse", "HEAD:")
    ):
        return None  # Only editors' files lie there.
    return "+".join(["files", tree.id, *rest])


def _proofs_in_folder(root: Path, roles: PathRoles) -> dict[str, TreeEntry]:
    files = {}
    for parent, folders, names in os.walk(root) if roles.proof_pathspecs else ():
        folders[:] = [name for name in folders if not name.startswith(".")]
        for file in (Path(parent, name) for name in names if roles.is_proof(name)):
            if (path := str(file.relative_to(root))) not in roles.outputs and file.is_file():
                files[path] = TreeEntry("file", hashlib.sha256(file.read_bytes()).hexdigest())
    return files
