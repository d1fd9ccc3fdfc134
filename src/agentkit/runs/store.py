"""The local store: one JSON file per run, replaced atomically."""

import difflib
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from agentkit.errors import AgentkitError, FileError
from agentkit.files import locked
from agentkit.project.checkout import Checkout
from agentkit.runs.access import is_readable, make_folder, write_stored
from agentkit.runs.adoption import move_store
from agentkit.runs.encoding import encode_run, read_run
from agentkit.runs.identity import RUN_ID
from agentkit.runs.kinds import Run, kind_of_id
from agentkit.runs.location import common_store, existing_stores, writable_store
from agentkit.runs.record import Record
from agentkit.terminal import warn

Kind = TypeVar("Kind", bound=Record)


class Store:
    """Reads from every store of the repository, and writes to the best one that it can."""

    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self._roots = existing_stores(checkout)
        self._warned_of: set[str] = set()

    @cached_property
    def root(self) -> Path:
        """Where writes go. Made on first use, so that reading leaves no trace."""
        root = writable_store(self.checkout)
        self._roots = [root, *(other for other in self._roots if other != root)]
        return root

    def folder(self, name: str) -> Path:
        """A writable folder of the store, such as `logs`."""
        return make_folder(self.root / name)

    def folders(self, name: str) -> list[Path]:
        """That folder in every store that has it, for reading."""
        return [folder for root in self._roots if is_readable(folder := root / name)]

    def unreadable(self, pattern: str) -> Path | None:
        """What keeps this account from the common store's runs whose IDs match the glob."""
        if not (common := common_store(self.checkout)):
            return None
        for folder in (common, common / "runs"):
            if folder.is_dir() and not os.access(folder, os.R_OK | os.X_OK):
                return folder
        runs = common.glob(f"runs/{pattern}.json")
        return next((path for path in runs if not os.access(path, os.R_OK)), None)

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Held while a run of calls is extended, or frozen by a citation. Not re-entrant."""
        with ExitStack() as held:
            try:
                # A sandboxed process can lock git's folder too, though it cannot write there.
                held.enter_context(locked(self.checkout.common_dir or self.checkout.root))
            except OSError:
                # NFS locks only what is open for writing.
                held.enter_context(locked(self.root / "lock"))
            yield

    def move_sandbox_runs(self) -> None:
        """Move what sandboxed commands left in worktrees to the common store, if it is writable.

        Removing a worktree would delete those files. Do not call it under `lock`.
        """
        common = common_store(self.checkout)
        fallbacks = [root for root in self._roots if root != common]
        if not fallbacks or not common or self.root != common:
            return
        with self.lock():
            for fallback in fallbacks:
                move_store(fallback, common)

    def adopt_strays(self) -> None:
        """The first release's name for `move_sandbox_runs`."""
        self.move_sandbox_runs()

    def save(self, run: Run) -> None:
        if not RUN_ID.fullmatch(run.id):
            raise AgentkitError(
                f"`{run.id}` cannot be a run ID",
                "Use at most 100 letters, digits, dots, hyphens and underscores.",
            )
        write_stored(self.folder("runs") / f"{run.id}.json", encode_run(run))

    def find(self, run_id: str) -> Run | None:
        # Another process may move or remove the file between finding and reading it.
        for _ in range(2):
            with suppress(FileNotFoundError):
                path = self._file("runs", run_id, ".json")
                return read_run(path).with_current_status() if path else None
        return None

    def load(self, run_id: str) -> Run:
        if run := self.find(run_id):
            return run
        nearest = difflib.get_close_matches(run_id, self.ids(), n=1, cutoff=0.85)
        hint = f"Did you mean `{nearest[0]}`? " if nearest else ""
        raise AgentkitError(
            f"there is no run `{run_id}`", f"{hint}`agentkit runs list` shows the stored runs."
        )

    def ids(self) -> list[str]:
        """Sorted, which puts each kind's generated IDs in order of time, to the second."""
        names = {path.stem for folder in self.folders("runs") for path in folder.glob("*.json")}
        return sorted(filter(RUN_ID.fullmatch, names))

    def runs(self, kind: type[Kind], newest_first: bool = False) -> Iterator[Kind]:
        """The runs of one kind, or all for `Record`. Warns once of each that cannot be read."""
        for run_id in sorted(self.ids(), reverse=newest_first):
            # Where the ID shows the kind, the file need not be read.
            if not kind.imported and not issubclass(kind_of_id(run_id) or kind, kind):
                continue
            try:
                run = self.find(run_id)
            except FileError as error:
                if run_id not in self._warned_of:
                    self._warned_of.add(run_id)
                    warn(f"agentkit: skipped {error.cause}. {error.remedy}")
                continue
            if isinstance(run, kind):
                yield run

    def mark_cited(self, run_id: str) -> None:
        """Freeze a run. Call it under `lock`."""
        write_stored(self.folder("cited") / run_id, b"")

    def is_cited(self, run_id: str) -> bool:
        return self._file("cited", run_id) is not None

    def _file(self, folder: str, run_id: str, suffix: str = "") -> Path | None:
        if not RUN_ID.fullmatch(run_id):
            return None
        # Files move into the common store, so look there last, or one could be missed.
        paths = (root / folder / f"{run_id}{suffix}" for root in reversed(self._roots))
        found = [path for path in paths if os.path.isfile(path)]  # noqa: PTH113 (see `is_readable`)
        # A sandboxed command that extends a run can only write its copy beside the old one.
        return max(found, key=_modified) if len(found) > 1 else next(iter(found), None)


def _modified(path: Path) -> int:
    return path.stat().st_mtime_ns
