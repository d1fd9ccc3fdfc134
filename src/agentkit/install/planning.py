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
from agentkit.install.homes import shared_with_team, with_own_home
from agentkit.install.husky import is_husky_stubs
from agentkit.install.layers import Layer, choose_sources, open_layers, source_name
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
from agentkit.install.record import record_values
from agentkit.install.visibility import TrackedFiles, ignored, lifted_rules
from agentkit.install.worktree import Worktree
from agentkit.project.checkout import Checkout
from agentkit.project.project import Project, open_project, private_home_pointer
from agentkit.project.worktrees import owning_root

Attributed = tuple[str | None, Want]
"""A want with its worktree; None for one that all worktrees share."""


def plan_install(project: Project, choices: Choices) -> Plan:
    checkout, draft = project.checkout, Draft()
    was_private = private.is_private(checkout)
    is_private = (choices.private or was_private) and not choices.share
    if is_private and not was_private:
        project = private.moved_to_private_home(project)
    ownership = load_ownership(checkout, draft, is_private)
    notes: list[Note] = []
    is_new = not project.settings_path.exists()
    if choices.share:
        project = shared_with_team(project, draft, ownership, notes)
    project, layers, flags = _settle_settings(project, choices, ownership, is_private, notes)
    if is_new and not project.settings.reports.shared:
        top = layers[-1].folder if layers and layers[-1].record.personal else None
        project = with_values(project, detected_values(project, is_private, top))
    roots = checkout.worktrees() if is_private else []
    here = Worktree(checkout.root, is_private, draft, ownership, notes, TrackedFiles(roots))
    forget_tracked(
        ownership, TrackedFiles(checkout.worktrees()) if choices.share else here.is_tracked
    )

    contents = Contents(project, choices.ci, here, layers)
    if is_private and ownership.copied:
        project = contents.project = with_own_home(project, draft, notes)
    wants = list(_private_wants(contents, here, roots) if roots else _shared_wants(contents, here))
    wants += _attributed(checkout, here, settings_wants(here, project, flags))
    scope = in_scope(checkout, ownership, is_private or was_private)
    if choices.new_worktree:
        wants, scope = [each for each in wants if _needs_no_consent(checkout, each[1])], []
    settle(draft, ownership, wants, scope, partial(_is_frozen, contents, here), notes)

    old_folders = settle_folders(checkout, draft, ownership)
    shared = set() if is_private else _shared_files(checkout, ownership, draft, notes)
    check_shared([want for _, want in wants if want.path in shared], flags, notes)
    save_ownership(checkout, draft, ownership, shared, is_private)
    return finish(checkout, draft, old_folders, notes, project.home if is_private else None)


def plan_update(checkout: Checkout) -> Plan:
    if not is_installed(checkout):
        raise AgentkitError("agentkit is not installed in this worktree", "Run `agentkit init`.")
    return plan_install(open_project(checkout.root), Choices(newest=True))


def is_installed(checkout: Checkout) -> bool:
    is_private = private.is_private(checkout)
    ownership = load_ownership(checkout, Draft(), is_private)
    return bool(ownership.clients and in_scope(checkout, ownership, is_private))


def _is_frozen(contents: Contents, here: Worktree, path: Path, piece: AnyPiece) -> bool:
    """Whether a piece stays although this run does not ask for it."""
    if isinstance(piece, HookBlock | HookWrapper):
        # `core.hooksPath` is not cloned, so a teammate may not be using the project's hooks.
        in_git = _in_git_folder(contents.project.checkout, here.root, path)
        return not (
            in_git or is_husky_stubs(path.parent) or here.private or contents.hook == "none"
        )
    if isinstance(piece, Setting) or path == contents.project.settings_path:
        return True
    return contents.keeps(path, piece)


def _settle_settings(
    project: Project, choices: Choices, ownership: Ownership, is_private: bool, notes: list[Note]
) -> tuple[Project, list[Layer], Values]:
    """The project under the flags, its layers, and the settings that the flags change."""
    added, dropped = (
        [source_name(project, is_private, str(each)) for each in given if each is not None]
        for given in ((choices.source, *choices.sources), choices.without)
    )
    team = choose_sources(project, ownership, added, dropped)
    flags = dict(flag_values(project, choices, ownership.clients))
    flags |= record_values(project, choices, is_private, is_first=not ownership.clients)
    if (added or dropped) and tuple(team) != project.settings.agents.sources:
        flags["agents", "sources"] = team
    project = with_clients(with_values(project, flags), ownership.clients)
    ownership.clients = project.settings.agents.clients
    layers = open_layers(project, ownership, choices.newest, notes)
    for record in ownership.sources if added or dropped or choices.newest else ():
        if record.personal and record.name not in ownership.source_folders:
            message = f"the source `{record.name}` is a teammate's folder, so the instruction stays"
            remedy = f"Name your copy of it with --from, or drop it: --without {record.name}"
            notes.append(Note("advice", None, message, remedy))
    return project, layers, flags


def _shared_wants(contents: Contents, here: Worktree) -> Iterator[Attributed]:
    if contents.project.settings.reports.shared:
        wants = [contents.workflow(here)] if contents.ci else []
    else:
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
    """Nobody is asked about a new worktree, so only it and agentkit's bookkeeping may change."""
    is_pointer = want.path == private_home_pointer(checkout)
    return (
        is_pointer or want.path.is_relative_to(checkout.root) or isinstance(want.piece, IgnoreBlock)
    )


def _shared_files(
    checkout: Checkout, ownership: Ownership, draft: Draft, notes: list[Note]
) -> set[Path]:
    root = checkout.root
    here = (None, worktree_key(checkout, root))
    inside = {
        path
        for path, owned in ownership.files.items()
        if path.is_relative_to(root)
        and owned.worktree in here
        and not _in_git_folder(checkout, root, path)
    }
    paths = [*inside, root / LOCK_FILE]
    hidden = ignored(root, paths, lifted_rules(draft)) if checkout.common_dir else set()
    if root / LOCK_FILE in hidden:
        message = "is ignored by git, but other clones need it to upgrade or uninstall"
        notes.append(Note("advice", root / LOCK_FILE, message, f"Run `git add -f {LOCK_FILE}`."))
    return inside - hidden
