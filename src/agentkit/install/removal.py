"""What `uninstall` would change. It reads no settings, so broken ones cannot stop it."""

from collections.abc import Iterator
from pathlib import Path

from agentkit.install.draft import Draft
from agentkit.install.notes import Note
from agentkit.install.ownership import LOCK_FILE, load_ownership, save_ownership
from agentkit.install.plan import Plan, finish, forget_tracked, in_scope, settle, settle_folders
from agentkit.install.private import is_private
from agentkit.install.visibility import TrackedFiles
from agentkit.project.checkout import Checkout
from agentkit.project.project import settings_home


def plan_uninstall(checkout: Checkout) -> Plan:
    draft, private = Draft(), is_private(checkout)
    home = settings_home(checkout) if private else None
    ownership = load_ownership(checkout, draft, private)
    if private:
        forget_tracked(ownership, TrackedFiles(checkout.worktrees()))
    notes: list[Note] = []
    settle(draft, ownership, [], in_scope(checkout, ownership, private), lambda *_: False, notes)
    old_folders = settle_folders(checkout, draft, ownership)
    ownership.source_folders.clear()
    save_ownership(checkout, draft, ownership, set(), private)
    if draft.changes() and not ownership.copied:
        notes += _what_remains(checkout, home, draft)
    return finish(checkout, draft, old_folders, notes, home)


def _what_remains(checkout: Checkout, home: Path | None, draft: Draft) -> Iterator[Note]:
    if home and any(path.is_dir() or draft[path] for path in home.glob("*")):
        yield Note("advice", home, "still holds your reports or settings")
    for root in checkout.worktrees():
        if not home and root != checkout.root and (root / LOCK_FILE).exists():
            message = "still has the install, but shares the git hooks that are taken out here"
            yield Note("advice", root, message, "To keep them, run `agentkit init` there.")
