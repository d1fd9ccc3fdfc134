"""Where the local store is. Light enough for the recorder and the hooks to import."""

from pathlib import Path

from agentkit.errors import AgentkitError
from agentkit.project.checkout import Checkout
from agentkit.runs.access import is_readable, is_writable, make_store

FALLBACK_FOLDER = ".agentkit"
FILES_FOLDER = "files"
"""Has a folder for each run that keeps files beside its JSON, named by the run's ID."""


def common_store(checkout: Checkout) -> Path | None:
    """The store that all worktrees share, and that `git status` never shows."""
    return checkout.common_dir / "agentkit" if checkout.common_dir else None


def writable_store(checkout: Checkout) -> Path:
    """The common store; or, where a sandbox or another account closes it, one in the worktree."""
    common = common_store(checkout)
    if common and _prepare(common):
        return common
    fallback = checkout.root / FALLBACK_FOLDER
    if not _prepare(fallback):
        raise AgentkitError(
            f"runs cannot be stored: {fallback} is not writable, nor is a git folder",
            "Free some disk space, or run agentkit in a checkout that you can write to.",
        )
    if not (ignore := fallback / ".gitignore").exists() or ignore.stat().st_size == 0:
        ignore.write_text("*\n", encoding="utf-8")
    return fallback


def existing_stores(checkout: Checkout) -> list[Path]:
    """The common store first, then each worktree's fallback."""
    common = common_store(checkout)
    return [*([common] if common and is_readable(common) else []), *fallback_stores(checkout)]


def fallback_stores(checkout: Checkout) -> list[Path]:
    # Asking git for the worktrees costs a process, which most repositories can do without.
    linked = checkout.common_dir and (checkout.common_dir / "worktrees").is_dir()
    roots = checkout.worktrees() if linked else [checkout.root]
    return [folder for root in roots if is_readable(folder := root / FALLBACK_FOLDER)]


def _prepare(folder: Path) -> bool:
    try:
        make_store(folder)
    except OSError:
        return False
    return is_writable(folder)
