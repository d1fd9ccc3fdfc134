"""What a place in a file may use: all above it, and all that the file could import."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from agentkit.search.catalogue import Catalogue
from agentkit.search.postings import Array
from agentkit.search.sheets import Trait

# A module with any option of a group can import only modules that have one of that group too.
_REQUIRED_OF_IMPORTS = ({"--safe"}, {"--without-K", "--cubical-compatible", "--cubical"})
# A module with one of these can be imported only by modules that have it too.
_REQUIRED_OF_IMPORTERS = {"--cohesion", "--cubical", "--erased-cubical", "--erasure", "--guarded"}
_REQUIRED_OF_IMPORTERS |= {"--guardedness", "--prop", "--rewriting", "--sized-types", "--two-level"}


@dataclass(frozen=True)
class Scope:
    modules: frozenset[str]
    """The module itself, and those that it may import."""
    existing: Array
    """The rows of those modules, up to the place. Only their proofs are consulted."""
    usable: Array
    """Those that the place can name."""
    above: range
    """The module's own rows before the place."""

    def without(self, catalogue: Catalogue, names: Iterable[str]) -> "Scope":
        """These declarations and their aliases are neither offered nor consulted."""
        kept = ~np.isin(catalogue.tables.original_of, catalogue.originals(names))
        return replace(self, existing=self.existing & kept, usable=self.usable & kept)


def scope_at(catalogue: Catalogue, module: str, line: int | None = None) -> Scope:
    """Without a line, at the end of the file. The declaration that holds the line is left out."""
    modules = importable_by(catalogue, module)
    rows = catalogue.rows_of(module)
    if line is not None:
        declarations = catalogue.index.module(module).declarations
        line = min(
            (each.line for each in declarations if each.line <= line <= each.end_line), default=line
        )
        rows = rows[: int(np.sum(catalogue.tables.lines[rows.start : rows.stop] < line))]
    existing = catalogue.in_modules(modules)
    usable = existing & ~catalogue.having(Trait.PRIVATE)
    above = slice(rows.start, rows.stop)
    existing[above] = True
    usable[above] = ~catalogue.having(Trait.LOCAL)[above]
    return Scope(frozenset({module, *modules}), existing, usable, rows)


def importable_by(catalogue: Catalogue, module: str) -> set[str]:
    """The other modules that would close no cycle, and whose options allow the import."""
    index, tables = catalogue.index, catalogue.tables
    own = index.entries[module]
    ours = {*own.library.options, *index.module(module).options}
    barred = {module, *index.importers_of(module)}
    verdicts: dict[tuple[str, ...], bool] = {}
    found = index.imported_by(module) - barred
    for name, options in zip(tables.modules, tables.options, strict=True):
        library = index.entries[name].library
        if (theirs := library.options + options) not in verdicts:
            verdicts[theirs] = allow_import(ours, set(theirs))
        is_in_reach = own.library.is_own or not library.is_own  # No dependency imports the project.
        if verdicts[theirs] and name not in barred and is_in_reach:
            found.add(name)
    return found


def allow_import(ours: set[str], theirs: set[str]) -> bool:
    if "--cubical" in ours:
        ours = ours | {"--erased-cubical", "--two-level"}
    if "--with-K" in ours:
        ours = ours - {"--without-K", "--cubical-compatible"}
    if "--with-K" in theirs:
        theirs = theirs - {"--without-K", "--cubical-compatible"}
    return theirs & _REQUIRED_OF_IMPORTERS <= ours and all(
        group & theirs for group in _REQUIRED_OF_IMPORTS if group & ours
    )
