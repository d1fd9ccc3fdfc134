"""Copying skills to where a client looks. A skill of the user's is never mixed with ours."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from agentkit.install.draft import Blob, new_mode, read_node, real_path
from agentkit.install.notes import Note
from agentkit.install.pieces import WholeFile
from agentkit.install.reconciling import Want
from agentkit.install.worktree import Worktree
from agentkit.resources import shipped
from agentkit.skills.catalogue import Skill


def skill_wants(worktree: Worktree, place: str, skills: Sequence[Skill]) -> Iterator[Want]:
    for skill in skills:
        folder = real_path(worktree.root / place / skill.name, follow=False)
        owned = any(str(path).startswith(f"{folder}/") for path in worktree.ownership.files)
        if folder.is_symlink() or (folder.exists() and not owned and _holds_something(folder)):
            remedy = "For agentkit's version, rename yours and run `agentkit init`."
            worktree.notes.append(Note("yours", folder, "your skill of this name stays", remedy))
        else:
            piece = WholeFile(personal=not skill.folder.is_relative_to(shipped("skills")))
            for name, source in skill.files().items():
                yield Want(real_path(folder / name, follow=False), piece, _copy(source), folder)


def _holds_something(folder: Path) -> bool:
    return not folder.is_dir() or any(folder.iterdir())


def _copy(source: Path) -> Blob:
    node = read_node(real_path(source))
    return Blob(node.data if isinstance(node, Blob) else b"", new_mode(os.access(source, os.X_OK)))
