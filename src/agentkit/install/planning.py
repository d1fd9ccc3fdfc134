"""What `init` would change."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from agentkit.errors import AgentkitError
from agentkit.install import private
from agentkit.install.choices import (
    Choices,
    Values,
    detected_values,
    flag_values,
    settings_wants,
    with_clients,
    with_values,
)
from agentkit.install.contents import Contents
from agentkit.install.draft import Draft
from agentkit.install.leaks import check_shared
from agentkit.install.notes import Note
from agentkit.install.ownership import (
    LOCK_FILE,
    Ownership,
    load_ownership,
    save_ownership,
    worktree_key,
)
from agentkit.install.pieces import AnyPiece, HookBlock, HookWrapper, IgnoreBlock, Setting
from agentkit.install.plan import Plan, finish, forget_tracked, in_scope, settle, settle_folders
from agentkit.install.reconciling import Want
from agentkit.install.visibility import TrackedFiles, ignored
from agentkit.install.worktree import Worktree
from agentkit.project.checkout import Checkout
from agentkit.project.project import Project
from agentkit.project.worktrees import owning_root

Attributed = tuple[str | None, Want]
"""A want with its worktree; None for one that all worktrees share."""


def plan_install(project: Project, choices: Choices) -> Plan:
    checkout, draft = project.checkout, Draft()
    is_private = choices.private or private.is_private(checkout)
    if is_private and not private.is_private(checkout):
        project = private.moved_to_private_home(project)
    ownership = load_ownership(checkout, draft, is_private)
    notes: list[Note] = []
    source = _source(choices, ownership, notes)
    project, flags = _settle_settings(project, choices, ownership, is_private, source)
    roots = checkout.worktrees() if is_private else []
    here = Worktree(checkout.root, is_private, draft, ownership, notes, TrackedFiles(roots), source)
    forget_tracked(ownership, here.is_tracked)

    contents = Contents(project, choices.ci, here)
    wants = list(_private_wants(contents, here, roots) if roots else _shared_wants(contents, here))
    wants += _attributed(checkout, here, settings_wants(here, project, flags))
    scope = in_scope(checkout, ownership, is_private)
    if choices.new_worktree:
        wants, scope = [each for each in wants if _needs_no_consent(checkout, each[1])], []
    settle(draft, ownership, wants, scope, partial(_is_frozen, contents, here), notes)

    old_folders = settle_folders(checkout, draft, ownership)
    shared = set() if is_private else _shared_files(checkout, ownership, notes)
    check_shared([want for _, want in wants if want.path in shared], flags, notes)
    save_ownership(checkout, draft, ownership, shared, is_private)
    return finish(checkout, draft, old_folders, notes, project.home if is_private else None)


def _is_frozen(contents: Contents, here: Worktree, path: Path, piece: AnyPiece) -> bool:
    """Whether a piece stays although this run does not ask for it."""
    if isinstance(piece, HookBlock | HookWrapper):
        # `core.hooksPath` is not cloned, so a teammate may not be using the project's hooks.
        in_git = _in_git_folder(contents.project.checkout, here.root, path)
        return not (in_git or here.private or contents.hook == "none")
    if isinstance(piece, Setting) or path == contents.project.settings_path:
        return True
    return piece.personal and here.source is None


def _source(choices: Choices, ownership: Ownership, notes: list[Note]) -> Path | None:
    """The `--from` folder: this run's, or else the last one, if it is still there."""
    if choices.source:
        folder = choices.source.expanduser().resolve()
        if not any((folder / name).is_dir() for name in ("skills", "templates")):
            raise AgentkitError(
                f"{folder} has neither a `skills` nor a `templates` folder",
                "Give --from the folder that holds them.",
            )
        ownership.source = folder
    if ownership.source and not ownership.source.is_dir():
        message = "is gone, so what came from it stays as it is"
        notes.append(Note("advice", ownership.source, message, "Name its new place with --from."))
        return None
    return ownership.source


def _settle_settings(
    project: Project, choices: Choices, ownership: Ownership, is_private: bool, source: Path | None
) -> tuple[Project, Values]:
    flags = flag_values(project, choices, ownership.clients)
    project = with_clients(with_values(project, flags), ownership.clients)
    if not project.settings_path.exists():
        project = with_values(project, detected_values(project, is_private, source))
    ownership.clients = project.settings.agents.clients
    return project, flags


def _shared_wants(contents: Contents, here: Worktree) -> Iterator[Attributed]:
    wants = [*contents.for_agents(here), *contents.for_git(here)]
    return _attributed(contents.project.checkout, here, wants)


def _private_wants(contents: Contents, here: Worktree, roots: list[Path]) -> Iterator[Attributed]:
    worktrees = [replace(here, root=root) for root in roots]
    linked = [worktree for worktree in worktrees if private.shares_configuration(worktree)]
    everything: list[Want] = []
    for worktree in worktrees:
        wants = list(contents.for_git(worktree, follow_worktrees=not linked))
        if not linked or any(worktree is each for each in linked):
            wants += contents.for_agents(worktree)
        else:
            message = "does not link to the shared configuration, so nothing is installed in it"
            remedy = "Link it as you did the other worktrees."
            worktree.notes.append(Note("advice", worktree.root, message, remedy))
        wants = private.hidden_wants(worktree, wants)
        everything += wants
        yield from _attributed(contents.project.checkout, worktree, wants)
    yield None, private.pointer_want(contents.project)
    for want in private.exclusion_wants(worktrees, everything):
        yield None, want


def _attributed(
    checkout: Checkout, worktree: Worktree, wants: Iterable[Want]
) -> Iterator[Attributed]:
    key = worktree_key(checkout, worktree.root)
    for want in wants:
        yield None if _in_git_folder(checkout, worktree.root, want.path) else key, want


def _in_git_folder(checkout: Checkout, root: Path, path: Path) -> bool:
    """A bare repository may hold its worktrees inside git's folder."""
    common_dir = checkout.common_dir
    return common_dir is not None and owning_root([root, common_dir], path) == common_dir


def _needs_no_consent(checkout: Checkout, want: Want) -> bool:
    """Nobody is asked about a new worktree, so only it and the ignore rules may change."""
    return want.path.is_relative_to(checkout.root) or isinstance(want.piece, IgnoreBlock)


def _shared_files(checkout: Checkout, ownership: Ownership, notes: list[Note]) -> set[Path]:
    root = checkout.root
    here = (None, worktree_key(checkout, root))
    inside = {
        path
        for path, owned in ownership.files.items()
        if path.is_relative_to(root)
        and owned.worktree in here
        and not _in_git_folder(checkout, root, path)
    }
    hidden = ignored(root, [*inside, root / LOCK_FILE]) if checkout.common_dir else set()
    if root / LOCK_FILE in hidden:
        message = "is ignored by git, but other clones need it to upgrade or uninstall"
        notes.append(Note("advice", root / LOCK_FILE, message, f"Run `git add -f {LOCK_FILE}`."))
    return inside - hidden
