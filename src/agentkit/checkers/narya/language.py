"""What Narya's own rules tell from an index. It has no instances, and files take no arguments."""

import posixpath
from contextlib import suppress
from functools import cache

from agentkit.checkers.declarations import Declaration
from agentkit.checkers.language import Indexed, IndexedReadings, Language
from agentkit.checkers.narya.namespaces import Exports, UnreadableModifier, modified


class NaryaLanguage(Language):
    def __init__(self, index: Indexed) -> None:
        super().__init__(index)
        self._exports = Exports(IndexedReadings(index))
        self._imported = cache(self._names_imported)

    def import_line(self, declaration: Declaration, importer: str | None) -> str | None:
        module = declaration.module
        if importer and (importer == module or declaration.name in self._imported(importer)):
            return None
        # Beneath a made-up root, so that no part of the path depends on the working folder.
        root = "/_" * f"{module}{importer}".count("../")
        path = posixpath.relpath(f"{root}/{module}", posixpath.dirname(f"{root}/{importer or ''}"))
        return f'import "{path}"'

    def _names_imported(self, module: str) -> set[str]:
        found: set[str] = set()
        for each in self.index.reading(module).openings:
            names = self._exports.of(each.module) if each.imports else {}
            with suppress(UnreadableModifier):
                found.update(modified(names, [word.text for word in each.tokens[3:]]).values())
        return found
