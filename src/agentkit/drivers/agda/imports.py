"""Which of a library's modules import which, by their text."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from agentkit.checkers.agda.coverage import SUFFIXES
from agentkit.drivers.agda.source import Source
from agentkit.drivers.agda.statements import Statement, imported_modules, read_statements
from agentkit.stamps import Stamp, stamp_of


class Summary(NamedTuple):
    imports: frozenset[str]
    options: frozenset[str]
    is_only_a_list: bool
    """Whether it has nothing but plain imports, as `Everything` has."""


class ImportGraph:
    def __init__(self, includes: Iterable[Path]) -> None:
        self.files = {
            ".".join((*path.relative_to(folder).parts[:-1], path.name.partition(".")[0])): path
            for folder in includes
            for path in sorted(folder.rglob("*agda*"))
            if path.name.endswith(SUFFIXES)
            and path.is_file()
            and not any(part.startswith((".", "_build")) for part in path.relative_to(folder).parts)
        }
        """By the module's name."""

    def reached_from(self, file: Path) -> set[Path]:
        """The file, and all that it imports from the library, however far down."""
        reached, waiting = {file}, [file]
        while waiting:
            imported = {self.files[n] for n in summary(waiting.pop()).imports if n in self.files}
            waiting += imported - reached
            reached |= imported
        return reached

    def importers_of(self, module: str) -> list[str]:
        """However far up. Mere lists are left out: they cannot break, and bring in all the rest."""
        imports = {name: summary(path).imports for name, path in self.files.items()}
        found, latest = set[str](), {module}
        while latest := {name for name in imports.keys() - found if imports[name] & latest}:
            found |= latest
        return sorted(n for n in found - {module} if not summary(self.files[n]).is_only_a_list)


def summary(file: Path) -> Summary:
    return _summary(file, stamp_of(file))


@lru_cache(maxsize=8192)
def _summary(file: Path, stamp: Stamp | None) -> Summary:
    whole = read_statements(file, Source(file.read_bytes() if stamp else b""))
    statements = list(whole.descendants())
    pragmas = [[word.text for word in each.words] for each in statements if each.opening == "{-#"]
    return Summary(
        imports=frozenset(imported_modules(whole)),
        options=frozenset(word for each in pragmas if "OPTIONS" in each for word in each[2:-1]),
        is_only_a_list=all(map(_only_lists, statements)),
    )


def _only_lists(statement: Statement) -> bool:
    """A plain import, a module's header without parameters, or its options."""
    is_plain = (statement.opening, len(statement.head)) in (("import", 2), ("module", 3))
    return is_plain or [each.text for each in statement.words[:2]] == ["{-#", "OPTIONS"]
