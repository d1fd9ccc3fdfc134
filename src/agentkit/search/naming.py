"""Asks Agda how a declaration is spelled at a place in a file."""

from pathlib import Path
from typing import NamedTuple

from agentkit.checkers.declarations import Declaration
from agentkit.checkers.trees import unqualified
from agentkit.drivers.base import Session
from agentkit.drivers.errors import Rejection
from agentkit.drivers.types import Hole, Meaning
from agentkit.index.index import Index
from agentkit.search.imports import ImportSurface, Rendering


class Naming(NamedTuple):
    rendering: Rendering | None
    """None if the place cannot name it."""
    tried: tuple[str, ...]


def meanings(session: Session, name: str, hole: Hole | None) -> tuple[Meaning, ...]:
    try:
        return session.resolve(name, hole)
    except Rejection:  # Agda does not take it for a name.
        return ()


def find_naming(
    session: Session, hole: Hole | None, index: Index, surface: ImportSurface, wanted: Declaration
) -> Naming:
    """The first spelling that means this declaration and, constructors apart, nothing else."""
    tried = []
    for rendering in surface.renderings(wanted):
        if rendering.text in tried:
            continue
        tried.append(rendering.text)
        found = [each for each in meanings(session, rendering.text, hole) if _is_a_term(each)]
        verdicts = [_denotes(each, index, wanted) for each in found]
        if any(verdicts) and (all(verdicts) or wanted.kind in ("constructor", "field")):
            return Naming(rendering, tuple(tried))
    return Naming(None, tuple(tried))


def _is_a_term(meaning: Meaning) -> bool:
    return not meaning.is_a("module")


def _denotes(meaning: Meaning, index: Index, declaration: Declaration) -> bool:
    if meaning.qualified is None:
        return False
    qualified = meaning.qualified.replace("._.", ".")
    if qualified == declaration.name:
        return True
    if original := index.get(declaration.original or ""):
        # Agda calls a renaming by its original's name, and an instance by one in its own module.
        is_instance = qualified.startswith(f"{declaration.module}.")
        names = {original.short_name, unqualified(index.original(original.name))}
        return qualified == original.name or (is_instance and unqualified(qualified) in names)
    # A module that was opened with arguments holds copies, which keep their original's place.
    place, path = meaning.definition, index.entries[declaration.module].path
    return (
        place is not None
        and Path(place.file).resolve() == path.resolve()
        and declaration.line <= place.span.start.line <= declaration.end_line
        and unqualified(qualified) == declaration.short_name
    )
