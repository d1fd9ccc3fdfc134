"""Bringing one file from what is owned to what is wanted, around whatever the user has edited."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from agentkit.install.diffs import unified_diff
from agentkit.install.draft import Blob
from agentkit.install.notes import Note
from agentkit.install.ownership import OwnedFile
from agentkit.install.pieces import AnyPiece, MarkdownBlock, Setting
from agentkit.install.pieces.base import Document
from agentkit.install.pieces.blocks import Block


class Want(NamedTuple):
    path: Path
    """With links resolved."""
    piece: AnyPiece
    content: Any = None
    skill: Path | None = None
    """The folder of the skill that it belongs to."""


def reconcile(
    document: Document,
    owned: OwnedFile | None,
    wants: Sequence[Want],
    frozen: Callable[[AnyPiece], bool],
    notes: list[Note],
) -> OwnedFile | None:
    """Edit the document, and return what is owned in it then. `frozen` pieces stay as they are."""
    owned = owned or OwnedFile(pieces=())
    created = owned.created or document.node is None
    document.containers = list(owned.containers)
    wanted = {_identity(want.piece): want for want in reversed(wants)}
    pieces = {_identity(piece): piece for piece in owned.pieces}
    for identity, piece in reversed(list(pieces.items())):
        if identity not in wanted and not (frozen(piece) and piece.find(document)):
            _remove(document, pieces.pop(identity), notes)
    for identity in dict.fromkeys(_identity(want.piece) for want in wants):
        known = pieces.get(identity)
        if known and known.personal and frozen(known) and known.find(document):
            continue
        if installed := _install(document, wanted[identity], known, notes):
            pieces[identity] = installed
    containers = _release_containers(document)
    if pieces:
        return replace(owned, created=created, pieces=(*pieces.values(),), containers=containers)
    if owned.created and isinstance(document.node, Blob) and not document.node.data:
        document.node = None
    return None


def _identity(piece: AnyPiece) -> tuple[type, str]:
    return type(piece), piece.label


def _install(
    document: Document, want: Want, known: AnyPiece | None, notes: list[Note]
) -> AnyPiece | None:
    piece = want.piece
    found, expected = piece.find(document), piece.expected(want.content)
    if found is None:
        piece = piece.add(document, want.content)
    elif found == expected:
        # Without a record, only markers or a skill's folder show that agentkit wrote it.
        if not (known or want.skill) and not (isinstance(piece, Block) and piece.span(document)):
            return None
        piece = known or piece
    elif known and found == known.digest:
        piece = known.replace(document, want.content)
    elif isinstance(piece, Setting):
        piece = piece.add(document, want.content)
    else:
        message = f"{piece.label} {'has your edits' if known else 'is yours'}, and stays"
        remedy = "For agentkit's version, delete it and run `agentkit init`."
        if known and want.skill:
            remedy += (
                f" To keep it for all projects: `agentkit skills carry-back {want.skill.name}`."
            )
        diff = _edits(document, known, want) if known else None
        notes.append(Note("edited" if known else "yours", document.path, message, remedy, diff))
        return known and replace(known, personal=want.piece.personal)
    return replace(piece, digest=expected, personal=want.piece.personal)


def _edits(document: Document, piece: AnyPiece, want: Want) -> str | None:
    """Only of prose: the lines around an edit in a configuration file may hold secrets."""
    if not (want.skill or isinstance(piece, MarkdownBlock)):
        return None
    unedited = Document(document.path)
    unedited.node = document.node
    piece.replace(unedited, want.content)
    return unified_diff(document.path.name, unedited.node, document.node)


def _remove(document: Document, piece: AnyPiece, notes: list[Note]) -> None:
    found = piece.find(document)
    if found == piece.digest:
        piece.remove(document)
    elif found is not None:
        notes.append(Note("edited", document.path, f"{piece.label} has your edits, and stays"))


def _release_containers(document: Document) -> tuple[Any, ...]:
    innermost_first = sorted(document.containers, key=lambda each: -len(each.keys))
    released = [container for container in innermost_first if container.release(document)]
    return tuple(container for container in document.containers if container not in released)
