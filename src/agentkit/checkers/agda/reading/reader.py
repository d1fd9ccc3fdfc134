"""Putting a module's reading together."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from msgspec.structs import replace

from agentkit.checkers.agda.reading.arguments import with_indirect_uses
from agentkit.checkers.agda.reading.assumptions import with_assumptions
from agentkit.checkers.agda.reading.drafts import Draft, OpeningDraft
from agentkit.checkers.agda.reading.exports import Exports
from agentkit.checkers.agda.reading.layout import Words
from agentkit.checkers.agda.reading.lexer import Site, Word, code_of, lex
from agentkit.checkers.agda.reading.names import Names
from agentkit.checkers.agda.reading.parser import parse
from agentkit.checkers.agda.reading.types import Asker, with_types, written_type
from agentkit.checkers.agda.reading.uses import with_uses
from agentkit.checkers.declarations import (
    Declaration,
    Extent,
    Known,
    Module,
    Opening,
    Reading,
    Role,
    Status,
    Syntax,
    spelled,
)

# Pragmas that are followed by the names that they apply to, after so many other words.
_NAMING_PRAGMAS = {
    **dict.fromkeys(("REWRITE", "INJECTIVE", "POLARITY", "ETA", "WARNING_ON_USAGE"), 1),
    **dict.fromkeys(("BUILTIN", "COMPILE"), 2),
}


class Link(NamedTuple):
    role: Role
    site: Site | None


def read_module(
    name: str,
    file: str,
    text: str,
    known: Known,
    *,
    status: Status = "text",
    problem: str | None = None,
    inherited: Sequence[str] = (),
    links: Mapping[int, Link] = {},
    ask: Asker = lambda questions: {},
) -> Reading:
    """`links` are by offset. `inherited` are the options that it has from its library."""
    words = lex(code_of(file, text))
    for word in words:
        if (link := links.get(word.start)) and word.role in ("name", "literal"):
            word.role, word.site = link
    reader = _Reader(name, text, words, known)
    reading = reader.read(Module(name=name, status=status, problem=problem))
    reading = with_types(with_uses(reading, known), known, ask)
    reading = with_indirect_uses(reading, known, Exports(reading, known))
    return with_assumptions(reading, inherited)


class _Reader:
    def __init__(self, name: str, text: str, words: Words, known: Known) -> None:
        self._text = text
        self._known = known
        self._outline = parse(name, text, words)
        self._outline.drafts.sort(key=lambda draft: draft.word.start)
        self._names = Names(name, self._outline, known)
        self._apply_fixities_and_pragmas()

    def read(self, module: Module) -> Reading:
        outline, tokens = self._outline, self._names.tokens
        bare = Reading(
            module=replace(module, declarations=tuple(map(self._declaration, outline.drafts))),
            text=self._text,
            openings=tuple(map(self._opening, outline.openings)),
        )
        exports = Exports(bare, self._known)
        if module.status == "text":
            self._names.guess_by(_spellings(bare, exports))
        applied = {
            draft: index
            for index, draft in enumerate(outline.openings)
            if exports.is_applied(bare.openings[index])
        }
        declarations = list(map(self._declaration, outline.drafts))
        syntax = {each.name: self._syntax(each, applied) for each in outline.drafts}
        for draft, index in applied.items():
            for alias, parts in self._instances(draft, exports.through, bare.openings[index]):
                if alias.name not in syntax:
                    declarations.append(alias)
                    syntax[alias.name] = replace(parts, openings=(index,))
        pragmas = tuple(tokens(words) for words, _ in outline.pragmas)
        module = replace(
            module,
            imports=tuple(dict.fromkeys(o.module.text for o in outline.openings if o.imports)),
            options=tuple(
                t.text for each in pragmas if each[0].text == "OPTIONS" for t in each[1:]
            ),
            parameters=spelled(outline.parameters),
            declarations=tuple(sorted(declarations, key=lambda each: each.line)),
        )
        openings = tuple(map(self._opening, outline.openings))
        sites = self._names.sites
        return replace(
            bare, module=module, syntax=syntax, pragmas=pragmas, openings=openings, sites=sites
        )

    def _apply_fixities_and_pragmas(self) -> None:
        by_spelling: dict[str, list[Draft]] = {}
        for draft in self._outline.drafts:
            by_spelling.setdefault(draft.word.text, []).append(draft)

        def named(word: Word, holder: str) -> list[Draft]:
            """Declared in the holder, or as a constructor one step inside or outside it."""
            return [
                each
                for each in by_spelling.get(word.text, ())
                if holder == (inside := self._names.of(each.scope))
                or (each.kind == "constructor" and _are_adjacent(holder, inside))
            ]

        for word, scope, fixity in self._outline.fixities:
            for draft in named(word, self._names.of(scope)):
                draft.fixity = fixity
        for words, scope in self._outline.pragmas:
            head, holder = words[0].text, self._names.of(scope)
            if head == "syntax" and len(words) > 1:
                for draft in named(words[1], holder):
                    draft.notation = spelled(words)
            elif head in _NAMING_PRAGMAS:
                subjects = words[_NAMING_PRAGMAS[head] :]
                for word in subjects if head == "REWRITE" else subjects[:1]:
                    for draft in named(word, holder):
                        draft.marks.append(head)

    def _declaration(self, draft: Draft) -> Declaration:
        parts = [each for each in (draft.signature, *draft.clauses) if each]
        hole = ["hole"] if any(word.role == "hole" for each in parts for word in each) else []
        last = parts[-1][-1]
        return Declaration(
            name=draft.name,
            module=self._names.module,
            kind=draft.kind,
            line=parts[0][0].line,
            end_line=last.line + last.text.count("\n"),
            type=written_type(draft, self._outline.drafts),
            parameters=tuple(map(spelled, draft.scope.parameters)),
            doc=draft.doc,
            private=draft.scope.private or draft.word.text == "_",
            parent=draft.scope.parent.name if draft.scope.parent else None,
            local=draft.scope.local,
            marks=tuple(dict.fromkeys([*draft.marks, *hole])),
            fixity=draft.fixity,
            original=self._names.tokens([draft.renames])[0].target if draft.renames else None,
            notation=draft.notation,
        )

    def _syntax(self, draft: Draft, applied: Mapping[OpeningDraft, int]) -> Syntax:
        tokens = self._names.tokens
        source = draft.source
        return Syntax(
            signature=_extent(draft.signature) if draft.signature else None,
            clauses=tuple(map(_extent, draft.clauses)),
            statement=tokens(draft.statement),
            parameters=tuple(map(tokens, draft.scope.parameters)),
            body=tokens([source.module, *source.arguments] if source else chain(*draft.clauses)),
            openings=tuple(applied[each] for each in draft.openings if each in applied),
        )

    def _opening(self, draft: OpeningDraft) -> Opening:
        return Opening(
            module=draft.module.text if draft.imports else self._names.module_named(draft.module),
            line=draft.words[0].line,
            tokens=self._names.tokens(draft.words),
            arguments=self._names.tokens(draft.arguments),
            within=self._names.of(draft.scope),
            imports=draft.imports,
            opens=draft.opens,
            public=draft.public and not draft.scope.private,
            known_as=draft.known_as.text if draft.known_as else None,
            using=None if draft.using is None else tuple(word.text for word in draft.using),
            hiding=tuple(word.text for word in draft.hiding),
            renaming=tuple((old.text, new.text) for old, new in draft.renaming),
        )

    def _instances(
        self,
        draft: OpeningDraft,
        through: Callable[[Opening], Mapping[str, Declaration]],
        opening: Opening,
    ) -> Iterator[tuple[Declaration, Syntax]]:
        """The names that it re-exports with arguments applied.

        Not in a record, where each step of a hierarchy would list all the laws beneath it again.
        """
        if not opening.public or draft.scope.parent:
            return
        lines = {word.text: word.line for word in draft.using or ()}
        parameters = draft.scope.parameters
        syntax = Syntax(
            signature=_extent(draft.words),
            parameters=tuple(map(self._names.tokens, parameters)),
            body=self._names.tokens([draft.module, *draft.arguments]),
        )
        for short_name, original in through(opening).items():
            if original.kind != "variable" and original.name != f"{opening.within}.{short_name}":
                alias = Declaration(
                    name=f"{opening.within}.{short_name}",
                    module=self._names.module,
                    kind="alias",
                    line=lines.get(short_name, opening.line),
                    end_line=lines.get(short_name, draft.words[-1].line),
                    parameters=tuple(map(spelled, parameters)),
                    marks=("instantiated",),
                    original=original.name,
                )
                yield alias, syntax


def _spellings(reading: Reading, exports: Exports) -> dict[str, str]:
    """What each word would most likely mean, for a file that Agda did not resolve."""
    found: dict[str, str] = {}
    for opening in reading.openings:
        offered = exports.of(opening.module)
        qualifier = opening.known_as or opening.module
        found |= {f"{qualifier}.{name}": each.name for name, each in offered.items()}
        if opening.opens:
            found |= {name: each.name for name, each in exports.through(opening).items()}
        found |= {old: offered[old].name for old, _ in opening.renaming if old in offered}
    for each in sorted(reading.module.declarations, key=lambda each: not each.local):
        found[each.short_name] = each.name
    parts = {part: name for spelling, name in found.items() for part in spelling.split("_")}
    return parts | found


def _extent(words: Words) -> Extent:
    return Extent(words[0].start, words[-1].end)


def _are_adjacent(first: str, second: str) -> bool:
    return first.rpartition(".")[0] == second or second.rpartition(".")[0] == first
