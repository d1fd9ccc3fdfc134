"""A module's structure, from its layout. Expressions stay as words. No text makes it fail."""

from dataclasses import replace

from agentkit.checkers.agda.reading.drafts import Draft, Outline, Scope
from agentkit.checkers.agda.reading.layout import (
    NESTING,
    Words,
    find,
    find_where,
    outermost,
    statements,
)
from agentkit.checkers.agda.reading.lexer import Word
from agentkit.checkers.agda.reading.openings import (
    FIXITIES,
    fixity_of,
    read_inner_openings,
    read_opening,
)
from agentkit.checkers.agda.reading.prose import prose_between
from agentkit.checkers.declarations import Kind

_BLOCK_KINDS: dict[str, Kind] = {
    "field": "field",
    "macro": "macro",
    "postulate": "postulate",
    "primitive": "primitive",
    "variable": "variable",
}
_BLOCK_MARKS = ("abstract", "instance", "opaque")
_RECORD_DIRECTIVES = ("inductive", "coinductive", "eta-equality", "no-eta-equality")
# These name nothing, and apply to what follows. In a `mutual` block they apply to all of it.
_LEADING_PRAGMAS = (
    "NON_COVERING",
    "NON_TERMINATING",
    "NO_POSITIVITY_CHECK",
    "NO_TERMINATION_CHECK",
    "NO_UNIVERSE_CHECK",
    "TERMINATING",
)
_MAX_DEPTH = 100


def parse(module: str, text: str, words: Words) -> Outline:
    parser = _Parser(module, text)
    parser.read_file(words)
    return parser.outline


class _Parser:
    def __init__(self, module: str, text: str) -> None:
        self.outline = Outline()
        self._module = module
        self._text = text
        self._doc = ""
        """Waits for the next declaration, past any `private` or `module _` line."""
        self._pragmas: list[str] = []
        self._depth = 0

    def read_file(self, words: Words) -> None:
        scope, is_preamble = Scope(), True
        for each in statements(words):
            where = find_where(each)
            if is_preamble and self._is_header(each, where):
                self.outline.parameters = each[2:where]
                scope = self._module_scope(each[2:where], scope)
                self.outline.modules.append((each[1], scope))
                self._doc, is_preamble = "", False
                self._block(each[where + 1 :], scope)
            else:
                self._statement(each, scope)

    def _is_header(self, words: Words, where: int) -> bool:
        if words[0].text != "module" or not 1 < where < len(words):
            return False
        is_first = all(each.kind == "alias" for each in self.outline.drafts)
        return words[1].text == self._module or (words[1].text == "_" and is_first)

    def _block(self, words: Words, scope: Scope) -> None:
        self._depth += 1
        for each in statements(words) if self._depth < _MAX_DEPTH else ():
            self._statement(each, scope)
        self._depth -= 1

    def _statement(self, words: Words, scope: Scope) -> None:
        first = words[0]
        if first.gap is not None:
            self._doc = prose_between(self._text, first.gap, first.start) or self._doc
        head = first.text
        if head == "{-#":
            self._pragma(words, scope)
        elif head == "private":
            self._block(words[1:], replace(scope, private=True))
        elif head in _BLOCK_MARKS:
            self._block(words[1:], replace(scope, marks=(*scope.marks, head)))
        elif head in _BLOCK_KINDS:
            self._block(words[1:], replace(scope, kind=_BLOCK_KINDS[head]))
        elif head in ("mutual", "interleaved"):
            self._mutual(words[1 if head == "mutual" else 2 :], scope)
        elif head == "module" and (where := find_where(words)) < len(words):
            self._submodule(words, where, scope)
        elif head in ("open", "import", "module"):
            read_opening(words, scope, self.outline)
        elif head in FIXITIES:
            if fixity := fixity_of(words):
                self.outline.fixities += [(word, scope, fixity) for word in words[2:]]
        elif head in ("data", "record"):
            self._type(words, scope)
        elif head == "constructor":
            self._constructor(words, scope)
        elif head == "pattern" and len(words) > 1:
            self._declare(words[1], "pattern", scope).clauses.append(words)
        elif head in ("unquoteDecl", "unquoteDef"):
            self._macro_call(words, scope)
        elif head in ("syntax", "unfolding"):
            self.outline.pragmas.append((words, scope))
        elif head not in (*_RECORD_DIRECTIVES, "pattern"):
            self._signature_or_clause(words, scope)

    def _declare(self, word: Word, kind: Kind, scope: Scope) -> Draft:
        draft = Draft(word, kind, scope, self._doc, openings=tuple(scope.openings))
        draft.marks = [*scope.marks, *self._pragmas]
        self._doc, self._pragmas = "", []
        self.outline.drafts.append(draft)
        return draft

    def _pragma(self, words: Words, scope: Scope) -> None:
        end = next((index for index, word in enumerate(words) if word.text == "#-}"), len(words))
        if inner := words[1:end]:
            self.outline.pragmas.append((inner, scope))
            if inner[0].text in _LEADING_PRAGMAS:
                self._pragmas.append(inner[0].text)
            elif inner[0].text == "BUILTIN" and len(inner) == 3 and self._binds(inner[2]):
                self._declare(inner[2], "primitive", scope).signature = words[: end + 1]
            elif inner[0].text == "OPTIONS":
                self._doc = ""
        self._block(words[end + 1 :], scope)

    def _mutual(self, words: Words, scope: Scope) -> None:
        first = len(self.outline.drafts)
        self._block(words, scope)
        members = [each for each in self.outline.drafts[first:] if each.scope.path == scope.path]
        shared = [mark for each in members for mark in each.marks if mark in _LEADING_PRAGMAS]
        for each in members:
            each.marks += shared

    def _submodule(self, words: Words, where: int, scope: Scope) -> None:
        name = _name_position(words[:where])
        if words[name].text != "_":
            scope = replace(scope, path=(*scope.path, words[name].text))
        inside = self._module_scope(words[name + 1 : where], scope)
        self.outline.modules.append((words[name], inside))
        self._block(words[where + 1 :], inside)

    def _module_scope(self, parameters: Words, scope: Scope) -> Scope:
        inside = replace(
            scope,
            parameters=(*scope.parameters, parameters) if parameters else scope.parameters,
            openings=list(scope.openings),
            functions=[],
        )
        read_inner_openings(parameters, inside, self.outline)
        return inside

    def _type(self, words: Words, scope: Scope) -> None:
        where = find_where(words)
        name = _name_position(words[:where])
        if not name:
            return
        if words[name].text == "_":  # More constructors, in an interleaved `mutual` block.
            self._constructor(words[where:], scope)
            return
        kind: Kind = "data" if words[0].text == "data" else "record"
        declared = (
            each
            for each in reversed(self.outline.drafts)
            if (each.kind, each.word.text, each.scope.path) == (kind, words[name].text, scope.path)
        )
        if (draft := next(declared, None)) is None:
            draft = self._declare(words[name], kind, scope)
            draft.signature, draft.statement = words[:where], words[name + 1 : where]
            body = words[where:]
        else:
            draft.marks += self._pragmas
            self._pragmas, body = [], words
        if body:
            draft.clauses.append(body)
        self._members(words[where + 1 :], draft, scope)

    def _members(self, words: Words, draft: Draft, scope: Scope) -> None:
        around = replace(
            scope,
            path=(*scope.path, draft),
            parent=draft,
            marks=tuple(mark for mark in scope.marks if mark != "instance"),
            kind="constructor" if draft.kind == "data" else "function",
        )
        parameters = draft.statement[: find(draft.statement, (":",))]
        self._block(words, self._module_scope(parameters, around))

    def _constructor(self, words: Words, scope: Scope) -> None:
        if find(words, (":",)) == len(words):
            if len(words) > 1 and scope.parent:
                outside = replace(scope, path=scope.path[:-1])
                self._declare(words[1], "constructor", outside).signature = words
            return
        for each in statements(words[1:]):
            types = {
                draft.word.text: draft for draft in self.outline.drafts if draft.kind == "data"
            }
            arrows = [index for index, word in outermost(each) if word.text in (":", "→", "->")]
            result = each[arrows[-1] :] if arrows else ()
            if owner := next((types[word.text] for word in result if word.text in types), None):
                self._members(each, owner, scope)

    def _macro_call(self, words: Words, scope: Scope) -> None:
        names = [word for word in words[1 : find(words, ("=",))] if word.role != "keyword"]
        if not names:
            self.outline.pragmas.append((words, scope))
        is_data = len(words) > 1 and words[1].text == "data"
        doc = self._doc
        for word in names:
            draft = self._owner([word], scope) if words[0].text == "unquoteDef" else None
            if draft is None:
                draft = self._declare(word, "data" if is_data else scope.kind, scope)
                draft.doc = doc
            if draft.kind == "data":
                is_data = False
                scope = replace(scope, path=(*scope.path, draft), parent=draft, kind="constructor")
            draft.marks.append("generated")
            draft.clauses.append(words)

    def _signature_or_clause(self, words: Words, scope: Scope) -> None:
        if scope.kind in ("field", "variable") and words[0].text in ("{", "⦃", "overlap"):
            colon = next((index for index, word in enumerate(words) if word.text == ":"), 0)
            names = words[:colon]
        else:
            colon = find(words, (":", "=", "with", "rewrite", "where", "|"))
            names = [word for _, word in outermost(words[:colon])]
        if colon < len(words) and words[colon].text == ":":
            self._signature(words, colon, names, scope)
        else:
            self._clause(words, colon, scope)

    def _signature(self, words: Words, colon: int, names: Words, scope: Scope) -> None:
        doc, pragmas = self._doc, self._pragmas
        # In `field ⦃ x : A ⦄`, the last word closes a bracket from before the colon.
        unclosed = sum(NESTING.get(word.text, 0) for word in words[:colon])
        statement = words[colon + 1 : len(words) - max(0, unclosed)]
        draft = None
        for index, word in enumerate(names):
            is_attribute = index > 0 and names[index - 1].text == "@"
            if (word.role in ("symbol", "keyword") and word.text != "_") or is_attribute:
                continue
            self._doc, self._pragmas = doc, pragmas
            draft = self._declare(word, scope.kind, scope)
            draft.signature, draft.statement = words, statement
            if words[0].text == "⦃" or [each.text for each in words[:2]] == ["{", "{"]:
                draft.marks.append("instance")
            if scope.kind in ("function", "macro"):
                scope.functions.append(draft)
        if draft:
            self._inner_openings(statement, draft)

    def _clause(self, words: Words, left_end: int, scope: Scope) -> None:
        left = words[:left_end]
        if words[0].text in ("...", "…"):
            draft = scope.functions[-1] if scope.functions else None
        elif (draft := self._owner(left, scope)) is None and left and left_end < len(words):
            name = next((word for word in left if self._binds(word)), left[0])
            draft = self._declare(name, "function", scope)
            scope.functions.append(draft)
        if draft is None:
            return
        # The last in the list is the one that `...` continues.
        scope.functions.remove(draft)
        scope.functions.append(draft)
        draft.clauses.append(words)
        draft.marks += self._pragmas
        self._doc, self._pragmas = "", []
        self._where_block(words, draft, scope)

    def _where_block(self, clause: Words, draft: Draft, scope: Scope) -> None:
        end = where = find_where(clause)
        inside = _inside(draft, scope)
        if 2 < where < len(clause) and clause[where - 2].text == "module":
            end = where - 2
            self.outline.modules.append((clause[where - 1], inside))
        read_inner_openings(clause[:end], inside, self.outline)
        self._block(clause[where + 1 :], inside)
        self._doc = ""

    def _inner_openings(self, words: Words, draft: Draft) -> None:
        if any(word.text in ("open", "module") for word in words):
            read_inner_openings(words, _inside(draft, draft.scope), self.outline)

    def _owner(self, left: Words, scope: Scope) -> Draft | None:
        """The function that a clause defines. A dot pattern may name another, further inside."""
        depths: dict[object, int] = {}
        depth, is_resolved = 0, any(word.site for word in left)
        for index, word in enumerate(left):
            depth += NESTING.get(word.text, 0)
            is_dotted = index > 0 and left[index - 1].text == "."
            depths.setdefault(word.site if is_resolved else word.text, depth + is_dotted)
        best: tuple[bool, int] | None = None
        owner = None
        for draft in reversed(scope.functions):
            name = draft.word.text
            keys: list[object] = [(self._module, draft.word.start)] if is_resolved else [name]
            if not is_resolved and name not in depths:
                keys = [*filter(None, name.split("_"))]
            if not keys or not all(key in depths for key in keys):
                continue
            if name == "_" and draft.clauses:
                continue
            is_finished = bool(draft.clauses) and draft is not scope.functions[-1]
            rank = is_finished, max(depths[key] for key in keys)
            if best is None or rank < best:
                best, owner = rank, draft
        if owner is None and [word.text for word in left] == ["_"] and scope.functions:
            last = scope.functions[-1]
            return last if last.word.text == "_" and not last.clauses else None
        return owner

    def _binds(self, word: Word) -> bool:
        return word.role == "global" and word.site == (self._module, word.start)


def _name_position(header: Words) -> int:
    """After the keyword and any attribute, such as `@0`. Zero if there is no name."""
    position = 1
    while position < len(header) and header[position].text == "@":
        position += 2
    return position if position < len(header) else 0


def _inside(draft: Draft, scope: Scope) -> Scope:
    return Scope(
        path=(*draft.scope.path, draft),
        parameters=scope.parameters,
        openings=list(scope.openings),
        parent=draft,
        private=True,
        local=True,
    )
