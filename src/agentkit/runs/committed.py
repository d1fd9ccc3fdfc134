"""Cited copies of runs, read from git's objects, so that no branch has to be checked out."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from agentkit.errors import FileError
from agentkit.project.git import ask_git, git
from agentkit.project.trees import TreeEntry
from agentkit.runs.cited import decode_cited
from agentkit.runs.encoding import MAX_RUN_BYTES
from agentkit.runs.identity import RUN_ID
from agentkit.runs.kinds import Run
from agentkit.terminal import warn

THIS_CLONE = "this clone"
WORKING_REPORTS = "cited in the working tree"


class RunFile(NamedTuple):
    path: str
    object_id: str
    origin: str
    """Where it was found, as a reader is told."""


class FoundRun(NamedTuple):
    run: Run
    origin: str


def run_files(entries: dict[str, TreeEntry], folder: str, origin: str) -> Iterator[RunFile]:
    """Those of a tree that lie directly in that folder."""
    prefix = f"{folder}/" if folder else ""
    for path, entry in entries.items():
        is_inside = path.startswith(prefix) and path.endswith(".json")
        if is_inside and entry.mode.startswith("100") and RUN_ID.fullmatch(path[len(prefix) :]):
            yield RunFile(path, entry.object_id, origin)


def read_runs(
    root: Path, files: Iterable[RunFile], mentioning: Iterable[str] | None = None
) -> Iterator[FoundRun]:
    """Each content once, and only if it holds one of those digests. Warns of each unsound copy."""
    first = {each.object_id: each for each in reversed(list(files))}
    digests = None if mentioning is None else [each.encode() for each in set(mentioning)]
    for file, data in _contents(root, list(reversed(first.values()))):
        if digests is None or any(digest in data for digest in digests):
            try:
                yield FoundRun(decode_cited(Path(file.path), data).run, file.origin)
            except FileError as error:
                warn(f"agentkit: skipped {error.cause} ({file.origin})")


def find_committed(root: Path, run_id: str) -> FoundRun | None:
    """A run that a report cites on any branch, fetched ones included."""
    if not RUN_ID.fullmatch(run_id):
        return None
    options = ("-1", "--all", "--ignore-missing", "FETCH_HEAD", "--diff-filter=A", "--no-renames")
    shape = ("--no-show-signature", "--format=%H", "--name-only", "-z")
    found = ask_git(root, "log", *options, *shape, "--", f":(glob)**/runs/{run_id}.json")
    if not found:
        return None
    commit, path, *_ = (field.strip("\n") for field in found.split("\0"))
    file = RunFile(path, git(root, "rev-parse", f"{commit}:{path}"), committed_in(commit))
    return next(read_runs(root, [file]), None)


def committed_in(commit: str) -> str:
    return f"cited in {commit[:12]}"


def run_id_of(file: RunFile) -> str:
    return PurePosixPath(file.path).stem


def _contents(root: Path, files: list[RunFile]) -> Iterator[tuple[RunFile, bytes]]:
    def ask(mode: str, about: list[RunFile]) -> str:
        wanted = "".join(f"{each.object_id}\n" for each in about).encode()
        return git(root, "cat-file", mode, stdin=wanted) if about else ""

    sizes = {}
    for file, answer in zip(
        files, ask("--batch-check=%(objectsize)", files).splitlines(), strict=True
    ):
        if answer.isdecimal() and int(answer) <= MAX_RUN_BYTES:
            sizes[file] = int(answer)
        else:
            warn(f"agentkit: skipped {file.path}: it is too large, or missing ({file.origin})")
    data, start = os.fsencode(ask("--batch=", list(sizes))), 1
    for file, size in sizes.items():
        yield file, data[start : start + size]
        start += size + 2  # Its line end, and the next one's empty heading.
