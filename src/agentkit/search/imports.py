"""How an Agda file can name a declaration, as far as the index knows, and what to import."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from agentkit.checkers.agda.literate import split_literate
from agentkit.checkers.declarations import Declaration, Opening
from agentkit.index.index import reachable
from agentkit.search.catalogue import Catalogue

_FIRST_STATEMENT = re.compile(r"^([ \t]*)(?:open|import|data|record|postulate|\S+ +:)\s", re.M)


class Import(NamedTuple):
    line: str
    spelling: str
    """Of the declaration, once the line is there."""


class Rendering(NamedTuple):
    text: str
    rung: str
    """agda-mcp's word for it: `bare`, `qualified`, `re-export` or `importing-module`."""
    via: str
    """The imported module that it comes through."""


def import_lines(catalogue: Catalogue, module: str | None) -> Callable[[Declaration], str | None]:
    """Gives the line that the module needs for a declaration, if it needs one."""
    if not catalogue.has_shapes:
        return partial(catalogue.index.language().import_line, importer=module)
    surface = ImportSurface(catalogue, module) if module else None
    return lambda each: None if surface and surface.has(each) else import_of(each).line


def import_of(declaration: Declaration, *, qualified: bool = False) -> Import:
    """A qualified import can clash with no other name."""
    module, inner = declaration.module, inner_name(declaration)
    if qualified:
        return Import(f"import {module}", f"{module}.{inner}")
    outermost, is_nested, _ = inner.partition(".")
    wanted = f"module {outermost}" if is_nested else inner
    return Import(f"open import {module} using ({wanted})", inner)


def inner_name(declaration: Declaration) -> str:
    """Its name within its file's module. A constructor needs no name of its type."""
    name = f"{_container(declaration)}.{declaration.short_name}"
    return name.removeprefix(f"{declaration.module}.")


def with_imports(file: Path, module: str, modules: Iterable[str]) -> bytes:
    """The file with an `import` of each, which adds no unqualified name."""
    text = file.read_text(encoding="utf-8-sig", errors="replace")
    code = split_literate(file.name, text).code
    header = re.compile(rf"^([ \t]*)module\s+(?:{re.escape(module)}|_)\s", re.M)
    found = header.search(code) or _FIRST_STATEMENT.search(code)
    line, indent = (code.count("\n", 0, found.start()), found[1]) if found else (0, "")
    lines = text.split("\n")
    lines[line:line] = [f"{indent}import {each}" for each in modules]
    return "\n".join(lines).encode()


class ImportSurface:
    """What one file imports. Only Agda knows its scope for certain."""

    def __init__(self, catalogue: Catalogue, module: str) -> None:
        self.module = module
        self._catalogue = catalogue
        reading = catalogue.index.reading(module)
        self.imports = [each for each in reading.openings if each.imports]
        columns = {each: _column(reading.text, each) for each in reading.openings}
        least = min(columns.values(), default=0)
        self._outermost = [each for each, column in columns.items() if column == least]
        self._openings = reading.openings
        passed_on = {
            name: {self._file_of(each.module) for each in openings}
            for name, openings in catalogue.reexports.items()
        }
        self._reach = {
            each.module: {each.module, *reachable(each.module, passed_on)} for each in self.imports
        }

    @property
    def modules(self) -> set[str]:
        """The file's own, those that it imports, and those that they re-export."""
        return {self.module}.union(*self._reach.values())

    def has(self, declaration: Declaration) -> bool:
        """Whether the file's top level can name it with no new line."""
        return declaration.module == self.module or any(
            self._opened_as(each, declaration, ()) for each in self._outermost
        )

    def renderings(self, declaration: Declaration) -> Iterator[Rendering]:
        """The spellings that may work somewhere in the file, the shortest first."""
        imports = [each for each in self.imports if declaration.module in self._reach[each.module]]
        imports.sort(key=lambda each: each.module != declaration.module)
        via = imports[0].module if imports else declaration.module
        inner = inner_name(declaration).split(".")
        renamed = (self._opened_as(each, declaration, ()) for each in self._openings)
        for name in dict.fromkeys(
            [declaration.short_name, *filter(None, renamed), ".".join(inner)]
        ):
            yield Rendering(name, "qualified" if "." in name else "bare", via)
        for each in imports:
            for start in range(len(inner)):
                rung = "importing-module" if start == len(inner) - 1 else "re-export"
                if start == 0 and each.module == declaration.module:
                    rung = "qualified"
                yield Rendering(
                    ".".join([each.known_as or each.module, *inner[start:]]), rung, each.module
                )

    def _opened_as(
        self, opening: Opening, declaration: Declaration, seen: tuple[str, ...]
    ) -> str | None:
        if not opening.opens or opening.module in seen:
            return None
        name = self._exported_as(opening.module, declaration, (*seen, opening.module))
        if name in (renamed := dict(opening.renaming)):
            return renamed[name]
        is_left_out = name in opening.hiding or (
            opening.using is not None and name not in opening.using
        )
        return None if is_left_out else name

    def _exported_as(
        self, module: str, declaration: Declaration, seen: tuple[str, ...]
    ) -> str | None:
        if _container(declaration) == module:
            return declaration.short_name
        file = self._file_of(module)
        if declaration.module not in self._reach.get(file, (declaration.module,)):
            return None
        openings = self._catalogue.reexports.get(file, ())
        names = (
            self._opened_as(each, declaration, seen)
            for each in openings
            if (each.within or file) == module
        )
        return next(filter(None, names), None)

    def _file_of(self, module: str) -> str:
        return self._catalogue.index.holder_of(module) or ""


def _container(declaration: Declaration) -> str:
    owner = declaration.parent if declaration.kind == "constructor" else None
    return (owner or declaration.name).rpartition(".")[0]


def _column(text: str, opening: Opening) -> int:
    start = opening.tokens[0].start if opening.tokens else 0
    return start - text.rfind("\n", 0, start) - 1
