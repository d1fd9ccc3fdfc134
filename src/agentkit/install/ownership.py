"""The record of what an install owns. Whatever is not in it is the user's.

Pieces that git will carry to other clones are listed in `agentkit.lock`, which goes with them.
The rest, such as hooks, ignored files and all of a private install, are listed in git's folder.
"""

import json
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from agentkit.errors import FileError, refuse_newer
from agentkit.install.draft import Blob, Draft, real_path
from agentkit.install.pieces import AnyContainer, AnyPiece, HookBlock
from agentkit.install.pieces.base import Document
from agentkit.project.checkout import Checkout
from agentkit.project.project import home_suffix, settings_home
from agentkit.project.settings.agents import ClientName
from agentkit.project.worktrees import owning_root
from agentkit.runs.location import FALLBACK_FOLDER, common_store
from agentkit.skills.catalogue import SKILL_FILE

LOCK_FILE = "agentkit.lock"
RECORD_VERSION = 1
_RESTORE = "Restore it from git, or delete it: what it lists then counts as yours."


class OwnedFile(Struct, frozen=True, kw_only=True, omit_defaults=True):
    created: bool = False
    pieces: tuple[AnyPiece, ...]
    containers: tuple[AnyContainer, ...] = ()
    worktree: str | None = None
    """The worktree through which it was installed; None for what all of them share."""


class SourceRecord(Struct, frozen=True, kw_only=True, omit_defaults=True):
    name: str
    """As `agents.sources` lists it. A personal folder gets a name that does not show its path."""
    personal: bool = False
    commit: Annotated[str, Meta(pattern="^[0-9a-f]{40,64}$")] | None = None
    skills: tuple[str, ...] = ()
    """What it gave, which a clone that cannot read it leaves alone."""


class _Record(Struct, frozen=True, kw_only=True, omit_defaults=True):
    version: int
    clients: tuple[ClientName, ...] = ()
    sources: tuple[SourceRecord, ...] = ()
    source_folders: dict[str, str] = {}
    source: str | None = None
    """The first release's one personal folder. Only read."""
    repository: tuple[str, int] | None = None
    """The path and inode of git's folder. A move keeps one of them, and a copy neither."""
    worktrees: dict[str, str] = {}
    """Where each linked worktree was, by git's own name for it, which a move does not change."""
    folders: tuple[str, ...] = ()
    files: dict[str, OwnedFile] = {}


@dataclass
class Ownership:
    files: dict[Path, OwnedFile] = field(default_factory=dict)
    folders: set[Path] = field(default_factory=set)
    """Those that agentkit made."""
    clients: tuple[ClientName, ...] = ()
    source: Path | None = None
    """The one `--from` folder of an install that the first release made."""
    sources: tuple[SourceRecord, ...] = ()
    source_folders: dict[str, Path] = field(default_factory=dict)
    """Where this machine has the personal ones."""
    copied: bool = False
    """The record came with a copy of the repository."""

    def pieces(self, path: Path) -> tuple[AnyPiece, ...]:
        return self.files[path].pieces if path in self.files else ()


def state_folder(checkout: Checkout) -> Path:
    return (common_store(checkout) or checkout.root / FALLBACK_FOLDER) / "install"


def load_ownership(checkout: Checkout, draft: Draft, private: bool) -> Ownership:
    ownership = Ownership()
    local = _read(Document(_local_record(checkout), draft))
    ownership.copied = _is_copy(local, checkout)
    local = _within(local, checkout) if ownership.copied else _after_moves(local, checkout)
    _merge(ownership, local, _base(checkout), draft)
    ownership.source_folders = {name: Path(path) for name, path in local.source_folders.items()}
    if not private:
        lock = Document(checkout.root / LOCK_FILE, draft)
        shared = _read(lock)
        for name in (*shared.files, *shared.folders):
            # The lock may come from anyone who can commit.
            if name.startswith("/") or "\0" in name or {"..", ".git"} & {*name.lower().split("/")}:
                raise lock.fault(lock.text.find(name), f"`{name}` leaves the worktree", _RESTORE)
        _merge(ownership, shared, checkout.root, draft)
    ownership.source = Path(local.source) if local.source else None
    _adopt_first_release_source(ownership)
    return ownership


def save_ownership(
    checkout: Checkout, draft: Draft, ownership: Ownership, shared: set[Path], private: bool
) -> None:
    """`shared` are the files that git will carry to other clones."""
    root, base = checkout.root, _base(checkout)
    shared_folders = ownership.folders & {parent for path in shared for parent in path.parents}
    used = {owned.worktree for path, owned in ownership.files.items() if path not in shared}
    local = _Record(
        version=RECORD_VERSION,
        clients=ownership.clients if private else (),
        sources=ownership.sources if private else (),
        source_folders={name: str(path) for name, path in ownership.source_folders.items()},
        repository=_identity(checkout),
        worktrees={name: key for name, key in _linked_worktrees(checkout).items() if key in used},
        folders=_names(ownership.folders - shared_folders, base),
        files={
            _name(path, base): owned
            for path, owned in sorted(ownership.files.items())
            if path not in shared
        },
    )
    _write(Document(_local_record(checkout), draft), local)
    if not private:
        lock = _Record(
            version=RECORD_VERSION,
            clients=ownership.clients,
            sources=ownership.sources,
            folders=_names(shared_folders, root),
            files={
                _name(path, root): replace(ownership.files[path], worktree=None)
                for path in sorted(shared)
            },
        )
        _write(Document(root / LOCK_FILE, draft), lock)


def worktree_key(checkout: Checkout, root: Path) -> str:
    return _name(root, _base(checkout))


def worktree_at(checkout: Checkout, key: str) -> Path:
    return _base(checkout) / key


def _local_record(checkout: Checkout) -> Path:
    return state_folder(checkout) / "owned"


def _base(checkout: Checkout) -> Path:
    """Local paths are relative to this where they can be, so the repository may move."""
    return checkout.common_dir.parent if checkout.common_dir else checkout.root


def _name(path: Path, base: Path) -> str:
    return str(path.relative_to(base) if path.is_relative_to(base) else path)


def _names(paths: Iterable[Path], base: Path) -> tuple[str, ...]:
    return tuple(_name(path, base) for path in sorted(paths))


def _linked_worktrees(checkout: Checkout) -> dict[str, str]:
    pointers = checkout.common_dir.glob("worktrees/*/gitdir") if checkout.common_dir else ()
    roots = {
        pointer.parent.name: real_path(pointer.parent / os.fsdecode(pointer.read_bytes())).parent
        for pointer in sorted(pointers)
    }
    return {name: worktree_key(checkout, root) for name, root in roots.items()}


def _after_moves(record: _Record, checkout: Checkout) -> _Record:
    """The record with the paths that `git worktree move` has changed since."""
    now = _linked_worktrees(checkout) if record.worktrees else {}
    moves = {old: now.get(name, old) for name, old in record.worktrees.items()}

    def moved(name: str) -> str:
        old = max((old for old in moves if f"{name}/".startswith(f"{old}/")), default=None)
        return moves[old] + name.removeprefix(old) if old else name

    files = {
        moved(name): replace(owned, worktree=owned.worktree and moved(owned.worktree))
        for name, owned in record.files.items()
    }
    return replace(record, files=files, folders=tuple(map(moved, record.folders)))


def _identity(checkout: Checkout) -> tuple[str, int]:
    folder = checkout.common_dir or checkout.root
    return str(folder), folder.stat().st_ino


def _is_copy(record: _Record, checkout: Checkout) -> bool:
    if record.repository:
        return not set(record.repository) & set(_identity(checkout))
    # The first release kept no identity, but named a private home for the repository's path.
    home = settings_home(checkout)
    return home != checkout.root and not home.name.endswith(home_suffix(checkout))


def _within(record: _Record, checkout: Checkout) -> _Record:
    """A copy owns what was copied with it, and nothing that the original still uses."""
    roots = [*checkout.worktrees(), checkout.common_dir or checkout.root]

    def inside(name: str) -> bool:
        return owning_root(roots, real_path(_base(checkout) / name, follow=False)) is not None

    files = {name: owned for name, owned in record.files.items() if inside(name)}
    return replace(record, files=files, folders=tuple(filter(inside, record.folders)))


def _adopt_first_release_source(ownership: Ownership) -> None:
    """It had one source, and marked only the pieces that came from it."""
    marked = [
        path
        for path, owned in ownership.files.items()
        if any(piece.personal for piece in owned.pieces)
    ]
    if marked and not ownership.sources:
        skills = sorted({path.parent.name for path in marked if path.name == SKILL_FILE})
        ownership.sources = (SourceRecord(name="folder", personal=True, skills=tuple(skills)),)
    if ownership.source:
        ownership.source_folders["folder"] = ownership.source


def _merge(ownership: Ownership, record: _Record, base: Path, draft: Draft) -> None:
    ownership.clients = record.clients or ownership.clients
    ownership.sources = record.sources or ownership.sources
    ownership.folders |= {real_path(base / name, follow=False) for name in record.folders}
    for name, owned in record.files.items():
        path = real_path(base / name, all(piece.follows_links for piece in owned.pieces))
        if any(isinstance(piece, HookBlock) for piece in owned.pieces):
            path = _moved_by_pre_commit(path, draft)
        if path == base / name:
            ownership.files[path] = owned
        else:
            ownership.files.setdefault(path, owned)


def _moved_by_pre_commit(hook: Path, draft: Draft) -> Path:
    """`pre-commit install` renames the hook that it finds."""
    legacy = hook.with_name(hook.name + ".legacy")
    node = draft[legacy]
    return legacy if isinstance(node, Blob) and b"# agentkit:begin" in node.data else hook


def _read(document: Document) -> _Record:
    if document.node is None:
        return _Record(version=RECORD_VERSION)
    try:
        data = json.loads(document.text)
        version = data.get("version") if isinstance(data, dict) else None
        if isinstance(version, int):
            refuse_newer(document.path, version, RECORD_VERSION)
        return msgspec.convert(data, _Record)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        conflict = re.search("(?m)^<{7} ", document.text)
        problem = "holds a merge conflict" if conflict else f"not an install's lock ({error})"
        remedy = "Keep either side, then run `agentkit init`." if conflict else _RESTORE
        raise FileError(document.path, getattr(error, "lineno", None), problem, remedy) from error


def _write(document: Document, record: _Record) -> None:
    if not record.files and not record.source_folders:
        document.node = None
    elif _read(document) != record:
        # One line for each file, so that diffs and merges are about files.
        fields = msgspec.to_builtins(record)
        files = ",\n".join(f"    {line}" for line in _members(fields.pop("files", {})))
        lines = [*_members(fields), f'"files": {{\n{files}\n  }}']
        document.text = document.lines("{\n  " + ",\n  ".join(lines) + "\n}\n")


def _members(fields: dict[str, object]) -> list[str]:
    return [f"{json.dumps(name)}: {json.dumps(value)}" for name, value in fields.items()]
