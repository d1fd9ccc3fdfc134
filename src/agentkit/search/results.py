"""What a search answers, from the command line and the server alike."""

from typing import Literal

from msgspec import UNSET, Struct, UnsetType, field

from agentkit.checkers.declarations import Declaration, Kind, spelled
from agentkit.search.catalogue import Catalogue

Fit = Literal["yes", "no", "undecided"]
LONGEST_TYPE = 240
_MISSING_LISTED = 5


class Hit(Struct, frozen=True, kw_only=True, omit_defaults=True):
    name: str
    type: str
    kind: Kind
    module: str
    file: str
    line: int
    import_line: str | None = field(name="import")
    """None where none is needed, or none would help since the declaration is `private`."""
    parameters: tuple[str, ...] = ()
    """Those of its modules, if a use has to give one. `type` leaves them out."""
    definition: str | None = None
    """In place of a type that is neither written nor known."""
    private: bool = False
    deprecated: bool = False
    has_holes: bool = False
    unchecked: bool = False
    """Whether its file was read only as text."""
    fits: Fit | UnsetType = UNSET
    term: str | UnsetType | None = UNSET
    """What Agda accepted in the hole. None where it accepted nothing."""


class Results(Struct, frozen=True, kw_only=True, omit_defaults=True):
    results: list[Hit]
    total: int
    truncated: bool
    complete: bool
    """False while a module that might hold an answer is not indexed."""
    missing: list[str] = []
    """The first few such modules."""
    missing_count: int = 0
    near: list[str] = []
    """Names like one that was not found."""
    goal: str | None = None
    note: str | None = None
    """Why Agda could not be asked about some of the hits."""


def hit_of(catalogue: Catalogue, declaration: Declaration, import_line: str | None) -> Hit:
    index = catalogue.index
    definition = None if declaration.type else spelled(index.syntax(declaration).body)
    is_private = declaration.private or declaration.local
    return Hit(
        name=declaration.name,
        type=_shortened(declaration.type),
        kind=declaration.kind,
        module=declaration.module,
        file=index.shown_path(declaration.module),
        line=declaration.line,
        import_line=None if is_private else import_line,
        parameters=tuple(map(_shortened, _needed_parameters(catalogue, declaration))),
        definition=_shortened(definition) if definition else None,
        private=is_private,
        deprecated="WARNING_ON_USAGE" in declaration.marks,
        has_holes="hole" in declaration.marks,
        unchecked=index.entries[declaration.module].status in ("parsed", "text"),
    )


def results_of(hits: list[Hit], total: int, missing: list[str]) -> Results:
    return Results(
        results=hits,
        total=total,
        truncated=total > len(hits),
        complete=not missing,
        missing=missing[:_MISSING_LISTED],
        missing_count=len(missing),
    )


def _needed_parameters(catalogue: Catalogue, declaration: Declaration) -> tuple[str, ...]:
    """For a constructor or a field, all of them are hidden."""
    trees = catalogue.index.language().trees
    binders = trees.parameters(declaration) if trees and not declaration.parent else ()
    return declaration.parameters if any(each.visibility == "visible" for each in binders) else ()


def _shortened(text: str) -> str:
    """The conclusion says the most, so more of the end is kept."""
    if len(text) <= LONGEST_TYPE:
        return text
    start, end = text[: LONGEST_TYPE // 3], text[-2 * LONGEST_TYPE // 3 :]
    return f"{start.rpartition(' ')[0]} … {end.partition(' ')[2]}"
