"""The statements that bring names in: `import`, `open`, and `module M = N arguments`."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from agentkit.checkers.agda.reading.drafts import Draft, OpeningDraft, Outline, Scope
from agentkit.checkers.agda.reading.layout import Words, find, inner_statement, outermost
from agentkit.checkers.declarations import Fixity

FIXITIES: dict[str, Fixity] = {
    "infix": Fixity("none", 20),
    "infixl": Fixity("left", 20),
    "infixr": Fixity("right", 20),
}
_DIRECTIVES = ("using", "hiding", "renaming", "public")


def fixity_of(words: Words) -> Fixity | None:
    """Of words that begin as `infixl 6` does."""
    with suppress(ValueError, KeyError, IndexError):
        return FIXITIES[words[0].text]._replace(level=float(words[1].text))
    return None


def read_opening(words: Words, scope: Scope, outline: Outline) -> None:
    rest = words[1:] if words[0].text == "open" else words
    known_as, inside = None, scope
    if rest and rest[0].text == "module":
        known_as = rest[1] if len(rest) > 1 and rest[1].text != "_" else None
        rest = rest[find(rest, ("=",)) + 1 :]
        if known_as:
            inside = replace(scope, path=(*scope.path, known_as.text))
            outline.modules.append((known_as, inside))
    elif rest and rest[0].text == "import":
        rest = rest[1:]
    if not rest:
        return
    end = find(rest, _DIRECTIVES)
    arguments = rest[1:end]
    if len(arguments) > 1 and arguments[-2].text == "as":
        known_as, arguments = arguments[-1], arguments[:-2]
        if arguments:
            outline.modules.append((known_as, replace(scope, path=(*scope.path, known_as.text))))
        else:
            outline.module_aliases.append((known_as, rest[0]))
    opening = OpeningDraft(words, scope, rest[0], arguments, known_as)
    _read_directives(rest[end:], opening, inside, outline)
    outline.openings.append(opening)
    scope.openings.append(opening)


def read_inner_openings(words: Words, scope: Scope, outline: Outline) -> None:
    """Those in the `let`s and telescopes of an expression."""
    for index, word in enumerate(words):
        if word.role != "keyword":
            continue
        follows = words[index - 1].text if index else ""
        if word.text == "open" or (word.text == "module" and follows not in ("open", "(", ";")):
            read_opening(inner_statement(words[index:]), scope, outline)


def _read_directives(words: Words, opening: OpeningDraft, inside: Scope, outline: Outline) -> None:
    opening.public = any(word.text == "public" for word in words)
    if opening.opens or opening.imports:
        inside = replace(opening.scope, private=opening.scope.private or not opening.public)
    for index, word in outermost(words):
        if word.text not in ("using", "hiding", "renaming"):
            continue
        items = list(_items(words[index + 1 :]))
        names = [item[0] for item in items if item[0].text != "module"]
        if word.text == "using":
            opening.using = [*(opening.using or ()), *names]
        elif word.text == "hiding":
            opening.hiding += names
        else:
            for item in items:
                _read_renaming(item, opening, inside, outline)


def _read_renaming(item: Words, opening: OpeningDraft, scope: Scope, outline: Outline) -> None:
    if len(item) < 3:
        return
    if item[0].text == "module":
        outline.module_aliases.append((item[-1], item[1]))
        return
    opening.renaming.append((item[0], item[-1]))
    alias = Draft(item[-1], "alias", scope, signature=item, renames=item[0], source=opening)
    alias.fixity = fixity_of(item[2:])
    alias.openings = (*opening.scope.openings, opening)
    outline.drafts.append(alias)


def _items(words: Words) -> Iterator[Words]:
    """Of the list in brackets that these words begin with."""
    start = 1
    for index, word in enumerate(words):
        if word.text in (";", ")"):
            if index > start:
                yield words[start:index]
            if word.text == ")":
                return
            start = index + 1
