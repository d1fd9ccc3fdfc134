"""What Narya's own rules tell from an index. It has no instances, and files take no arguments."""

import posixpath
from contextlib import suppress
from functools import cache
from itertools import pairwise

from agentkit.checkers.declarations import Declaration, Tokens
from agentkit.checkers.language import Indexed, IndexedReadings, Language
from agentkit.checkers.narya.namespaces import Exports, UnreadableModifier, modified
from agentkit.checkers.narya.tokens import CLOSING, OPENING


class NaryaLanguage(Language):
    def __init__(self, index: Indexed) -> None:
        super().__init__(index)
        self._exports = Exports(IndexedReadings(index))
        self._imported = cache(self._names_imported)

    def is_proposition(self, declaration: Declaration) -> bool:
        """It ends in a path, in the empty type, or in a relation between terms."""
        head = next(iter(_conclusion(self.index.syntax(declaration).statement)), None)
        family = head and self.index.get(self.index.original(head.target or ""))
        if not family:
            return bool(head and head.text == "Id")
        syntax = self.index.syntax(family)
        if [each.text for each in syntax.body] == ["data", "[", "]"]:
            return True
        kinds = [after for before, after in pairwise(syntax.statement) if before.text == ":"]
        # A family that is given a type holds its values, unless it is given one of those too.
        is_given_a_type = any(each.text == "Type" for each in kinds)
        return any(each.role == "bound" for each in kinds) if is_given_a_type else bool(kinds)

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


def _conclusion(statement: Tokens) -> Tokens:
    """What follows the last arrow outside all brackets."""
    depth = start = 0
    for number, token in enumerate(statement, 1):
        depth += (token.text in OPENING) - (token.text in CLOSING)
        start = number if depth == 0 and token.text == "→" else start
    return statement[start:]
