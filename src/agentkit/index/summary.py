"""What an index holds, in figures."""

from msgspec import Struct

from agentkit.index.index import Entry, Index, IndexedLibrary


class LibrarySummary(Struct, frozen=True):
    name: str
    own: bool
    modules: int
    declarations: int


class Summary(Struct, frozen=True, kw_only=True):
    digest: str
    toolchain: str
    modules: int
    declarations: int
    libraries: list[LibrarySummary]
    missing: tuple[str, ...]
    problems: dict[str, str | None]
    """Why each module that is missing, or has holes, did not check."""
    skipped: tuple[str, ...]


def summarise(index: Index) -> Summary:
    entries = index.entries.values()
    by_library: dict[IndexedLibrary, list[Entry]] = {}
    for entry in entries:
        by_library.setdefault(entry.library, []).append(entry)
    return Summary(
        digest=index.digest,
        toolchain=index.toolchain,
        modules=len(entries),
        declarations=sum(each.declarations for each in entries),
        libraries=[
            LibrarySummary(library.name, library.is_own, len(its), sum(e.declarations for e in its))
            for library, its in by_library.items()
        ],
        missing=index.missing,
        problems={e.name: index.module(e.name).problem for e in entries if e.status != "checked"},
        skipped=index.skipped,
    )
