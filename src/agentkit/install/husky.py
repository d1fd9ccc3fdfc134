"""husky 9. Git runs its stubs, which each `npm install` rewrites. They run the user's scripts."""

from pathlib import Path


def is_husky_stubs(hooks: Path) -> bool:
    """A new worktree has the setting that names the folder before it has the folder."""
    return hooks.name == "_" and (hooks.parent.name == ".husky" or (hooks / "h").is_file())


def husky_folder(root: Path, hooks: Path) -> Path | None:
    """Where husky keeps the scripts, if it runs the hooks or will after `npm install`."""
    if is_husky_stubs(hooks):
        return hooks.parent
    usual = root / ".husky"
    # Before version 9, git ran the scripts themselves.
    return usual if hooks != usual and usual.is_dir() else None
