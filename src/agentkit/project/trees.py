"""Git trees of the index and of the working files, computed without writing to the repository."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from agentkit.errors import AgentkitError
from agentkit.project.checkout import Checkout
from agentkit.project.git import GitError, ask_git, git

LINK_MODE, SUBMODULE_MODE = "120000", "160000"

# Otherwise git may take a file for unchanged without looking, refuse one, or write to `.git`.
_SETTINGS = (
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "core.ignoreStat=false",
    "core.safecrlf=false",
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "core.untrackedCache=false",
    "index.sparse=false",
)
PLAIN_INDEX = tuple(word for setting in _SETTINGS for word in ("-c", setting))

Git = Callable[..., str]


class TreeEntry(NamedTuple):
    mode: str
    object_id: str


class Tree(NamedTuple):
    id: str
    entries: dict[str, TreeEntry]
    links: dict[str, str]
    """Where each symbolic link points, as a path from the root."""
    untracked: frozenset[str] = frozenset()
    nested: tuple[str, ...] = ()
    """Untracked folders that are repositories of their own, and so in no tree."""


def committing_index(checkout: Checkout) -> Path:
    """The index that a commit would use: `commit -a` and `commit PATH` each make their own."""
    if named := os.environ.get("GIT_INDEX_FILE"):
        return checkout.root / named
    return own_index(checkout)


def git_on_commit(checkout: Checkout) -> Git:
    """Git with that index, for questions about the commit that is being made."""
    return partial(git, checkout.root, env={"GIT_INDEX_FILE": str(committing_index(checkout))})


def own_index(checkout: Checkout) -> Path:
    if checkout.common_dir == checkout.root / ".git":
        return checkout.root / ".git/index"
    return checkout.root / git(checkout.root, "rev-parse", "--git-path", "index")


def index_tree(checkout: Checkout, index: Path) -> Tree:
    with _private_git(checkout, index) as run:
        try:
            return _read_tree(run, run("write-tree", "--missing-ok"))
        except GitError as error:
            if "unmerged" not in error.cause:
                raise
            raise AgentkitError(
                "the index has unmerged files, so there is no staged tree",
                "Resolve the conflicts and `git add` the files.",
            ) from error


def commit_tree(root: Path, commit: str) -> Tree:
    return _read_tree(partial(git, root), git(root, "rev-parse", f"{commit}^{{tree}}"))


def working_tree(
    checkout: Checkout,
    index: Path,
    trust_times: Callable[[str], bool],
    is_wanted: Callable[[str], bool] = bool,
) -> Tree:
    """What `git add --all` would stage. Each file is read again unless `trust_times` says so.

    An untracked file that is not wanted is listed as untracked, but has no entry.
    """
    with _private_git(checkout, index) as run:
        # Entering a file anew drops its cached times, and marks such as assume-unchanged.
        tracked = _fields(run("ls-files", "--stage", "-v", "-z"))
        anew = [
            line[2:]
            for line in tracked
            if line[0] != "H" or not trust_times(line.partition("\t")[2])
        ]
        if tracked:
            run("update-index", "-z", "--index-info", stdin=joined(anew))
            run("add", "--update")
            _update_submodules(run, checkout.root, tracked)
        others = _fields(run("ls-files", "--others", "--exclude-standard", "-z"))
        files = [path for path in others if not path.endswith("/")]
        # Of untracked files, which may be large, only a link's contents are needed again.
        wanted = set(filter(is_wanted, files))
        links = {path for path in wanted if (checkout.root / path).is_symlink()}
        for paths, how in ((links, "--add"), (wanted - links, "--info-only")):
            if paths:
                options = ("--add", "--remove", "--replace", how, "-z", "--stdin")
                run("update-index", *options, stdin=joined(paths))
        tree = _read_tree(run, run("write-tree", "--missing-ok"))
    nested = tuple(path.removesuffix("/") for path in others if path.endswith("/"))
    return tree._replace(untracked=frozenset(files), nested=nested)


def _update_submodules(run: Git, root: Path, tracked: list[str]) -> None:
    """In git 2.56, `add` passes over a submodule that is set to `ignore = all`."""
    paths = (line.partition("\t")[2] for line in tracked if line[2:].startswith(SUBMODULE_MODE))
    heads = {
        path: ask_git(root / path, "rev-parse", "--verify", "--quiet", "HEAD")
        for path in paths
        if (root / path / ".git").exists()
    }
    if lines := [f"{SUBMODULE_MODE} {head}\t{path}" for path, head in heads.items() if head]:
        run("update-index", "-z", "--index-info", stdin=joined(lines))


def file_id(root: Path, path: str) -> str | None:
    """The ID that the file would have in a tree. None if it cannot be read."""
    with tempfile.TemporaryDirectory(prefix="agentkit-") as scratch:
        return ask_git(root, *_lfs_store(scratch), "hash-object", "--", path)


def ignored_files(run: Git, pathspecs: tuple[str, ...]) -> list[str]:
    if not pathspecs:
        return []
    listing = run("ls-files", "--others", "--ignored", "--exclude-standard", "-z", "--", *pathspecs)
    return [path for path in _fields(listing) if not path.endswith("/")]


def joined(fields: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{field}\0" for field in fields))


def _lfs_store(scratch: str) -> tuple[str, str]:
    """LFS keeps a copy of each file that passes its filter, even one that git only hashes."""
    return "-c", f"lfs.storage={scratch}/lfs"


def _fields(output: str) -> list[str]:
    return output.split("\0")[:-1]


def _read_tree(run: Git, tree_id: str) -> Tree:
    entries = {}
    for line in _fields(run("ls-tree", "-r", "-z", "--full-tree", tree_id)):
        details, _, path = line.partition("\t")
        mode, _, object_id = details.split()
        entries[path] = TreeEntry(mode, object_id)
    return Tree(tree_id, entries, _link_targets(run, entries))


def _link_targets(run: Git, entries: dict[str, TreeEntry]) -> dict[str, str]:
    links = {path: entry.object_id for path, entry in entries.items() if entry.mode == LINK_MODE}
    if not links:
        return {}
    wanted = "".join(f"{object_id}\n" for object_id in links.values()).encode()
    answer = f"\n{run('cat-file', '--batch=%(objectname)', stdin=wanted)}"
    targets = {}
    for path, object_id in reversed(links.items()):
        answer, _, target = answer.rpartition(f"\n{object_id}\n")
        targets[path] = os.path.normpath(Path(path).parent / target)
    return targets


@contextmanager
def _private_git(checkout: Checkout, index: Path) -> Iterator[Git]:
    """Git on a copy of the index, with a folder of its own for new objects."""
    with tempfile.TemporaryDirectory(prefix="agentkit-") as scratch:
        copy, alternates = Path(scratch, "index"), Path(scratch, "info/alternates")
        with suppress(FileNotFoundError):
            # The copy keeps its time, by which git knows which cached times it cannot trust.
            shutil.copy2(index, copy)
        alternates.parent.mkdir()
        alternates.write_bytes(os.fsencode(f"{checkout.common_dir}/objects\n"))
        private = {"GIT_INDEX_FILE": str(copy), "GIT_OBJECT_DIRECTORY": scratch}
        yield partial(git, checkout.root, *PLAIN_INDEX, *_lfs_store(scratch), env=private)
