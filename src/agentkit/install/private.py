"""A private install: its home outside the repository, and keeping its files out of git's sight."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from agentkit.errors import AgentkitError
from agentkit.files import user_folder
from agentkit.install.draft import Blob, real_path
from agentkit.install.notes import Note
from agentkit.install.ownership import LOCK_FILE
from agentkit.install.pieces import HookWrapper, IgnoreBlock, WholeFile
from agentkit.install.pieces.whole import set_aside
from agentkit.install.reconciling import Want
from agentkit.install.visibility import exclude_file, exclude_pattern, unhideable
from agentkit.install.worktree import Worktree
from agentkit.project.checkout import SETTINGS_FILE, Checkout
from agentkit.project.clients import agent_folders
from agentkit.project.project import Project, home_suffix, private_home_pointer, settings_home
from agentkit.project.settings import load_settings
from agentkit.project.worktrees import owning_root


def is_private(checkout: Checkout) -> bool:
    return settings_home(checkout) != checkout.root


def moved_to_private_home(project: Project) -> Project:
    """The project as a first `init --private` sees it. It starts from any shared settings."""
    checkout = project.checkout
    if checkout.common_dir is None:
        raise AgentkitError("--private needs a git repository", "Leave it out, or run `git init`.")
    if (checkout.root / LOCK_FILE).exists():
        raise AgentkitError(
            f"this project has a shared install, as {LOCK_FILE} shows",
            "Use it with `agentkit init`, or run `agentkit uninstall` first.",
        )
    home = private_home(checkout)
    if (home / SETTINGS_FILE).exists():
        return Project(checkout, home, load_settings(home / SETTINGS_FILE))
    return replace(project, home=home)


def private_home(checkout: Checkout) -> Path:
    """Where a new private install of this repository keeps its settings and reports."""
    roots = checkout.worktrees()
    home = real_path(user_folder("data") / f"{roots[0].name}{home_suffix(checkout)}")
    if owning_root([*roots, checkout.common_dir or checkout.root], home):
        raise AgentkitError(
            f"the private home {home} would lie inside the repository",
            "Set XDG_DATA_HOME to a folder outside it.",
        )
    return home


def pointer_want(project: Project) -> Want:
    pointer = private_home_pointer(project.checkout)
    assert pointer, "a private install has a repository"
    return Want(pointer, WholeFile(), Blob(os.fsencode(project.home) + b"\n", 0o600))


def shares_configuration(worktree: Worktree) -> bool:
    """Whether it links to a configuration folder that the user keeps for all worktrees."""
    return any(map(worktree.links_out, agent_folders()))


def hidden_wants(worktree: Worktree, wants: Sequence[Want]) -> list[Want]:
    """The wants less those that `git status` would show, which are named as skipped."""
    new = [want.path for want in wants if _is_new_in(worktree, want)]
    shown = unhideable(worktree.root, new)
    reasons = {
        want.skill or want.path: "is tracked"
        if worktree.is_tracked(want.path)
        else "cannot be hidden from git, because of a `!` rule in .gitignore"
        for want in wants
        if want.path in shown or worktree.is_tracked(want.path)
    }
    for path, reason in reasons.items():
        message = f"{reason}, so a private install leaves it alone"
        remedy = "Do without this part, or install for everyone: `agentkit init --share`."
        worktree.notes.append(Note("skipped", path, message, remedy))
    return [want for want in wants if (want.skill or want.path) not in reasons]


def exclusion_wants(worktrees: Sequence[Worktree], wants: Sequence[Want]) -> list[Want]:
    """Rules in `info/exclude`, which all worktrees share, for the files that the install makes."""
    roots = {worktree.root: worktree for worktree in worktrees}
    patterns = set()
    for want in wants:
        root = owning_root(roots, want.path)
        if root and _is_new_in(roots[root], want):
            pattern = exclude_pattern((want.skill or want.path).relative_to(root))
            patterns.add(pattern + "/**" if want.skill else pattern)
        if root and isinstance(want.piece, HookWrapper) and ".git" not in want.path.parts:
            patterns.add(exclude_pattern(set_aside(want.path).relative_to(root)))
    path = real_path(exclude_file(worktrees[0].root))
    return [Want(path, IgnoreBlock(), "\n".join(sorted(patterns)))] if patterns else []


def _is_new_in(worktree: Worktree, want: Want) -> bool:
    """A file in the worktree that agentkit makes, or made."""
    owned = worktree.ownership.files.get(want.path)
    inside = want.path.is_relative_to(worktree.root) and ".git" not in want.path.parts
    return inside and (not os.path.lexists(want.path) or bool(owned and owned.created))
