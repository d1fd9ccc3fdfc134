"""A plan: every change that `init` or `uninstall` would make, worked out before any is made."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from agentkit.install.draft import Change, Draft
from agentkit.install.notes import Note
from agentkit.install.ownership import Ownership, state_folder, worktree_at
from agentkit.install.pieces import AnyPiece
from agentkit.install.pieces.base import Document
from agentkit.install.reconciling import Want, reconcile
from agentkit.install.transaction import Transaction
from agentkit.project.checkout import Checkout
from agentkit.project.worktrees import owning_root


@dataclass(frozen=True)
class Plan:
    checkout: Checkout
    transaction: Transaction
    notes: tuple[Note, ...]
    outside: tuple[Path, ...]
    """Changed files that a link or `core.hooksPath` puts outside the repository."""
    private_home: Path | None

    @property
    def changes(self) -> list[Change]:
        """Without agentkit's own bookkeeping in git's folder."""
        store = state_folder(self.checkout).parent
        return [each for each in self.transaction.changes if not each.path.is_relative_to(store)]


def in_scope(checkout: Checkout, ownership: Ownership, is_private: bool) -> list[Path]:
    """The owned files, less those of a shared install that belong to another worktree."""
    return [
        path
        for path, owned in ownership.files.items()
        if is_private
        or owned.worktree is None
        or (root := worktree_at(checkout, owned.worktree)) == checkout.root
        or not root.is_dir()
    ]


def forget_tracked(ownership: Ownership, is_tracked: Callable[[Path], bool]) -> None:
    """A checkout overwrites ignored files, so one of a private install can become tracked."""
    for path in list(filter(is_tracked, ownership.files)):
        del ownership.files[path]


def settle(
    draft: Draft,
    ownership: Ownership,
    wants: Iterable[tuple[str | None, Want]],
    scope: Iterable[Path],
    frozen: Callable[[Path, AnyPiece], bool],
    notes: list[Note],
) -> None:
    """Reconcile the wanted files and the owned ones in `scope`. Each want names its worktree."""
    by_path: dict[Path, list[Want]] = defaultdict(list)
    worktrees: dict[Path, str | None] = {}
    for worktree, want in wants:
        by_path[want.path].append(want)
        worktrees.setdefault(want.path, worktree)
    for path in dict.fromkeys((*by_path, *scope)):
        known = ownership.files.pop(path, None)
        document = Document(path, draft)
        owned = reconcile(document, known, by_path[path], partial(frozen, path), notes)
        if owned:
            first = known and known.worktree
            ownership.files[path] = replace(owned, worktree=first or worktrees.get(path))


def settle_folders(checkout: Checkout, draft: Draft, ownership: Ownership) -> tuple[Path, ...]:
    """Own the folders that the plan makes. Give up, and return, those that hold nothing owned."""
    store = state_folder(checkout).parent
    ownership.folders |= {
        each for each in _missing_folders(draft) if not each.is_relative_to(store)
    }
    unused = ownership.folders - {parent for path in ownership.files for parent in path.parents}
    ownership.folders -= unused
    return tuple(sorted(unused))


def finish(
    checkout: Checkout,
    draft: Draft,
    old_folders: tuple[Path, ...],
    notes: Sequence[Note],
    private_home: Path | None,
) -> Plan:
    # New files first and removals last, so a hook that is set aside is on disk at every moment.
    changes = sorted(draft.changes(), key=lambda each: (each.after is None, bool(each.before)))
    own = [checkout.common_dir, private_home]
    own += checkout.worktrees() if private_home else [checkout.root]
    return Plan(
        checkout,
        Transaction(
            changes=tuple(changes), new_folders=_missing_folders(draft), old_folders=old_folders
        ),
        tuple(dict.fromkeys(notes)),
        tuple(each.path for each in changes if not owning_root(filter(None, own), each.path)),
        private_home,
    )


def _missing_folders(draft: Draft) -> tuple[Path, ...]:
    parents = {parent for each in draft.changes() if each.after for parent in each.path.parents}
    return tuple(sorted(folder for folder in parents if not folder.exists()))
