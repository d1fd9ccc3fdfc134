"""Which files of a local folder are sent."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from agentkit.checkers.registry import CHECKERS, checked_endings
from agentkit.project.git import git

_UNTRACKED = ("ls-files", "-z", "--others", "--exclude-standard")


def files_to_send(folder: Path, generated: Sequence[str]) -> list[str]:
    """What git tracks or would add, and all proofs, less what the globs say that a build makes.

    So another ignored file, which may hold a secret, stays here. Without a repository, all goes.
    """
    listed = _listed_by_git if (folder / ".git").exists() else _walked
    return sorted(set(listed(folder, generated)))


def manifest(folder: Path, files: Sequence[str]) -> list[str]:
    """The files and their folders, as `scripts.PREPARE_COPY` reads them."""
    folders = {f"{parent}/" for name in files for parent in PurePosixPath(name).parents[:-1]}
    return sorted({*files, *folders, *_import_digests(folder, files)})


def _import_digests(folder: Path, files: Sequence[str]) -> Iterator[str]:
    """A file gets a new time there when any of its imports changes, however far down."""
    for checker in CHECKERS.values():
        sources = {folder / name: name for name in files if name.endswith(checker.suffixes)}
        imports = checker.imports(sources) if checker.imports else {}
        contents = {
            file: hashlib.sha256(file.read_bytes()).digest() for file in imports if file.is_file()
        }
        for file in imports.keys() & sources.keys():
            reached, pending = set[Path](), [file]
            while pending:
                new = set(imports[pending.pop()]) - reached
                reached |= new
                pending += new
            digest = hashlib.sha256(b"".join(contents.get(each, b"") for each in sorted(reached)))
            yield f"//{digest.hexdigest()[:16]}/{sources[file]}"


def _listed_by_git(folder: Path, generated: Sequence[str]) -> Iterator[str]:
    patterns = (each.removeprefix("./").strip("/").replace("**/", "") for each in generated)
    excluded = [f":(exclude){each}{end}" for each in patterns if each for end in ("", "/*")]
    tracked = git(folder, "ls-files", "-z", "--cached")
    others = git(folder, *_UNTRACKED, "--", ".", *excluded)
    proofs = (f"*{ending}" for ending in checked_endings())
    ignored = git(folder, *_UNTRACKED, "--ignored", "--", *proofs, *excluded).split("\0")
    names = f"{tracked}\0{others}".split("\0")
    for name in filter(None, (*names, *(each for each in ignored if not each.endswith("/")))):
        path = folder / name
        if path.is_symlink() or path.is_file():
            yield name
        elif (path / ".git").exists() and not _is_linked_worktree(path):
            yield from (f"{name.rstrip('/')}/{each}" for each in _listed_by_git(path, ()))


def _is_linked_worktree(folder: Path) -> bool:
    link = folder / ".git"
    return link.is_file() and Path(os.fsdecode(link.read_bytes())).parent.name == "worktrees"


def _walked(folder: Path, generated: Sequence[str]) -> Iterator[str]:
    endings = {each.rpartition("/")[2] for each in generated} - {"*", "**"}
    for parent, folders, files in os.walk(folder):
        links = [each for each in folders if Path(parent, each).is_symlink()]
        for name in (*files, *links):
            if not any(fnmatch(name, each) for each in endings):
                yield os.path.relpath(Path(parent, name), folder)
